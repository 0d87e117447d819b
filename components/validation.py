"""pydantic's complaints, as problems that name the field and the mend."""

import re
from collections.abc import Sequence
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import suggest

M = TypeVar("M", bound=BaseModel)
LONGEST_VALUE_SHOWN = 60
#: What pydantic adds to a location for each type that a value may have.
_ALTERNATIVE = re.compile(r"constrained-\w+|[\w-]+\[.+\]|bool|int|float|str")
EMPTY = "it cannot be empty"
#: Plain words for pydantic's kinds of error. Braces are filled from the error's context.
PLAIN = {
    "greater_than": "it must be greater than {gt}",
    "greater_than_equal": "it must be at least {ge}",
    "less_than": "it must be less than {lt}",
    "less_than_equal": "it must be at most {le}",
    "finite_number": "it must be a finite number",
    "string_too_long": "it must have at most {max_length} characters",
    "string_too_short": "it must have at least {min_length} characters",
    "string_pattern_mismatch": "it is not written in the form that is needed here",
    "too_long": "give at most {max_length}, not {actual_length}",
    "too_short": "give at least {min_length}, not {actual_length}",
    "missing": "this is required",
    "string_type": "it must be text",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "it must be a whole number"),
    **dict.fromkeys(("float_type", "float_parsing"), "it must be a number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "it must be true or false"),
    **dict.fromkeys(("list_type", "tuple_type", "set_type"), "it must be a list"),
    **dict.fromkeys(
        ("dict_type", "model_type", "model_attributes_type"),
        "it must be a table of keys and values",
    ),
}


def validate(model: type[M], data: Any, file: str = "", field: str = "") -> M:
    """Validate data, or raise with every problem in it."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise TownsfolkError(*problems_in(error, model, file, field)) from None


def problems_in(
    error: ValidationError, model: type[BaseModel], file: str = "", field: str = ""
) -> list[Problem]:
    details = _one_for_each_value(error.errors(include_url=False))
    return [_problem(detail, model, file, field) for detail in details]


def _one_for_each_value(details: list[ErrorDetails]) -> list[ErrorDetails]:
    """A value that fits none of its types has an error for each. Keep the one that got furthest."""
    groups: dict[object, list[ErrorDetails]] = {}
    for number, detail in enumerate(details):
        steps = [at for at, step in enumerate(detail["loc"]) if _is_alternative(step)]
        groups.setdefault(detail["loc"][: steps[0]] if steps else number, []).append(detail)
    kept = []
    for group in groups.values():
        best = max(group, key=lambda detail: len(detail["loc"]))
        if len(group) > 1:
            best["loc"] = tuple(step for step in best["loc"] if not _is_alternative(step))
        kept.append(best)
    return kept


def _is_alternative(step: str | int) -> bool:
    return isinstance(step, str) and bool(_ALTERNATIVE.fullmatch(step))


def field_name(location: Sequence[str | int], prefix: str = "") -> str:
    steps = (
        f"[{step}]" if isinstance(step, int) else f".{step}" for step in location if step != "[key]"
    )
    return (prefix + "".join(steps)).lstrip(".")


def _problem(detail: ErrorDetails, model: type[BaseModel], file: str, prefix: str) -> Problem:
    location, value, mend = detail["loc"], detail["input"], ""
    message = in_plain_words(detail)
    if detail["type"] == "extra_forbidden":
        message, mend = "unknown key", suggest(str(location[-1]), _keys_at(model, location[:-1]))
        if len(location) == 1 and isinstance(value, dict) and "extensions" in model.model_fields:
            mend += f" An extension's section is written [extensions.{location[0]}]."
    elif detail["type"] == "literal_error":
        allowed = str(detail["ctx"]["expected"]).replace(" or ", ", ").replace("'", "").split(", ")
        message, mend = f"{value!r} is not allowed here", suggest(str(value), allowed)
    elif (
        detail["type"] not in ("value_error", "missing")
        and message != EMPTY
        and isinstance(value, str | int | float)
    ):
        message += f", not {repr(value)[:LONGEST_VALUE_SHOWN]}"
    return Problem(message, field_name(location, prefix), file, mend.strip())


def in_plain_words(detail: ErrorDetails) -> str:
    kind, value = detail["type"], detail["input"]
    if kind in ("string_too_short", "string_pattern_mismatch") and not str(value).strip():
        return EMPTY
    if kind in PLAIN:
        context = detail.get("ctx", {}).items()
        return PLAIN[kind].format_map({key: str(each).removesuffix(".0") for key, each in context})
    message = re.sub("^Input should", "it must", detail["msg"].removeprefix("Value error, "))
    return message[0].lower() + message[1:]


def _keys_at(model: type[BaseModel], location: Sequence[str | int]) -> list[str]:
    keyed = False
    for step in location:
        if isinstance(step, str) and not keyed and step in model.model_fields:
            hint = model.model_fields[step].annotation
            keyed = getattr(hint, "__origin__", None) is dict
            model = _model_in(hint) or model
        else:
            keyed = False
    return list(model.model_fields)


def _model_in(hint: Any) -> type[BaseModel] | None:
    if isinstance(hint, type) and issubclass(hint, BaseModel):
        return hint
    return next(filter(None, map(_model_in, get_args(hint))), None)


def forbidding_extras(model: type[M]) -> type[M]:
    """The model, with an unknown key as an error, unless it says otherwise itself."""
    if "extra" in model.model_config:
        return model
    return type(model.__name__, (model,), {"model_config": {"extra": "forbid"}})
