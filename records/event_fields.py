"""The types of an event's fields, by name. A run stores them, so it can be exported without code."""

from datetime import datetime
from functools import cache
from numbers import Integral, Real
from types import GenericAlias, NoneType, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np
from pydantic import AfterValidator

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.ids import is_built_in

E = TypeVar("E")
_SINGLE = {kind.__name__: kind for kind in (bool, int, float, str)}
#: Only built-in events may have it, since nothing checks that its values can be logged.
JSON_OBJECT = dict[str, Any]
TYPES: dict[str, Any] = (
    _SINGLE
    | {"datetime": datetime, "object": JSON_OBJECT}
    | {f"list[{name}]": GenericAlias(list, kind) for name, kind in _SINGLE.items()}
    | {f"dict[str, {name}]": GenericAlias(dict, (str, kind)) for name, kind in _SINGLE.items()}
)
#: numpy's scalars are as good as Python's.
_ALIKE: dict[type, Any] = {bool: (bool, np.bool_), int: Integral, float: Real}
#: Exports add these columns.
RESERVED = ("tick", "event")


def _known(name: str) -> str:
    if name not in TYPES:
        raise ValueError(f"{name!r} is no type that an event can have")
    return name


TypeName = Annotated[str, AfterValidator(_known)]


def field_types(kind: type) -> dict[str, str]:
    """For each field, a key of `TYPES`."""
    names, fields = {hint: name for name, hint in TYPES.items()}, {}
    for field, hint in get_type_hints(kind).items():
        if get_origin(hint) in (Union, UnionType) and get_args(hint)[1:] == (NoneType,):
            hint = get_args(hint)[0]
        if field in RESERVED:
            raise TownsfolkError(
                f"{kind.__name__}.{field} needs another name: exports use that one"
            )
        if hint not in names or (hint == JSON_OBJECT and not is_built_in(kind)):
            mend = f"Use {', '.join(_SINGLE)}, a list or dict of one, or datetime. Each may be `| None`."
            raise TownsfolkError(Problem(f"{kind.__name__}.{field} cannot be logged", mend=mend))
        fields[field] = names[hint]
    return fields


def require_declared_types(event: E) -> E:
    """A value of another type would be logged, and could then not be read."""
    kind: type = type(event)
    for field, hint in _hints(kind).items():
        if not _fits(value := getattr(event, field), hint):
            wanted = hint.__name__ if type(hint) is type else hint
            raise TownsfolkError(
                f"{kind.__name__}.{field} must be {wanted}, not {type(value).__name__}"
                + (". The present is `world.clock.now`." if hint is datetime else "")
            )
    return event


_hints = cache(get_type_hints)


def _fits(value: object, hint: Any) -> bool:
    origin, parts = get_origin(hint), get_args(hint)
    if origin is list:
        is_list = isinstance(value, list | tuple | np.ndarray)
        return is_list and all(_fits(each, parts[0]) for each in value)  # type: ignore[attr-defined]
    if origin is dict:
        return isinstance(value, dict) and all(_fits(each, parts[1]) for each in value.values())
    if origin:
        return any(_fits(value, part) for part in parts)
    return isinstance(value, _ALIKE.get(hint, hint))
