"""The server's errors. Each error response is a list of problems, each with its field."""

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
from pydantic_core import ErrorDetails
from starlette.exceptions import HTTPException

from townsfolk.components.validation import field_name, in_plain_words
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.minds.model import ModelError

MAX_PROBLEMS = 200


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
    """Limit the number of problems, and hide the server's folders in their file names."""
    return [replace(each, file=PurePath(each.file).name) for each in problems][:MAX_PROBLEMS]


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


def _problem(detail: ErrorDetails) -> Problem:
    part, *location = detail["loc"]
    return Problem(in_plain_words(detail), field_name(location) or str(part))
