"""The server's errors. Each error response is a list of problems, each with its field."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from http import HTTPStatus
from pathlib import PurePath
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from townsfolk.components.validation import field_name
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.minds.model import ModelError

MAX_PROBLEMS = 200
#: What pydantic says, and what a person would.
PLAIN_WORDS = {
    r"string should match pattern '\\S'.*|string should have at least 1 character.*": (
        "this cannot be empty"
    ),
    r"string should match pattern '.*?'(?=, not |$)": "this is not written in the right form",
    r"string should have": "it must have",
    r"input should be a valid integer[^']*?(?=, not |$)": "it must be a whole number",
    r"input should be a valid number[^']*?(?=, not |$)": "it must be a number",
    r"input should be greater than or equal to": "it must be at least",
    r"input should be less than or equal to": "it must be at most",
    r"input should": "it must",
    r"field required": "this is required",
}


class Refusal(BaseModel):
    """The body of an error response."""

    #: The first problem, as text.
    message: str
    problems: list[Problem]


class CheckResult(BaseModel):
    """The result of checking a document."""

    ok: bool = Field(description="It can run: its problems, if any, are warnings.")
    problems: list[Problem]


class RefusedError(TownsfolkError):
    """An error with an HTTP status."""

    status: int = HTTPStatus.UNPROCESSABLE_ENTITY


class NotFoundError(RefusedError):
    """The request names something that does not exist."""

    status = HTTPStatus.NOT_FOUND


class ConflictError(RefusedError):
    """The request is valid, but not possible in the current state."""

    status = HTTPStatus.CONFLICT


class FullError(RefusedError):
    """A limit on runs, jobs, inputs or clients is reached."""

    status = HTTPStatus.TOO_MANY_REQUESTS


#: For the OpenAPI document.
ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Refusal, "description": "The request was refused."}
}


@contextmanager
def as_not_found(field: str) -> Iterator[None]:
    """Turn each `TownsfolkError` in the block into a `NotFoundError` for `field`."""
    try:
        yield
    except TownsfolkError as error:
        raise NotFoundError(*(replace(each, field=field) for each in error.problems)) from None


def for_client(problems: Iterable[Problem]) -> list[Problem]:
    """Limit the number of problems, word them plainly, and hide the server's folders."""
    return [
        replace(each, message=_plain(each.message), file=PurePath(each.file).name)
        for each in problems
    ][:MAX_PROBLEMS]


def _plain(message: str) -> str:
    for pattern, words in PLAIN_WORDS.items():
        if found := re.match(pattern, message):
            return words + message[found.end() :]
    return re.sub(r"entity (\d+) is not an agent", r"nobody here has the number \1", message)


def error_response(
    status: int, problems: Iterable[Problem], headers: Mapping[str, str] | None = None
) -> Response:
    problems = for_client(problems)
    body = Refusal(message=str(problems[0]), problems=problems).model_dump_json()
    return Response(body, status, headers, "application/json")


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(TownsfolkError)
    async def bad_input(_: Request, error: TownsfolkError) -> Response:
        if isinstance(error, ModelError):
            return error_response(HTTPStatus.FAILED_DEPENDENCY, error.problems)
        status = error.status if isinstance(error, RefusedError) else RefusedError.status
        return error_response(status, error.problems)

    @app.exception_handler(RequestValidationError)
    async def bad_request(_: Request, error: RequestValidationError) -> Response:
        return error_response(RefusedError.status, map(_problem, error.errors()))

    @app.exception_handler(HTTPException)
    async def bad_route(_: Request, error: HTTPException) -> Response:
        return error_response(error.status_code, [Problem(error.detail.lower())], error.headers)


def _problem(detail: Mapping[str, Any]) -> Problem:
    part, *location = detail["loc"]
    message = detail["msg"].removeprefix("Value error, ")
    return Problem(message[0].lower() + message[1:], field_name(location) or part)
