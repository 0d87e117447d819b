"""Reprs that stay short, however large the world is."""

import dataclasses
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from inspect import isroutine
from itertools import islice
from typing import Any, TypeVar

import numpy as np

K = TypeVar("K", bound=type)

LONGEST_REPR = 1000
#: The most items of a list and letters of a text. Each pair is tried until the repr fits.
_LIMITS = ((30, 600), (3, 200), (1, 100), (0, 60))
_BRACKETS: dict[type, str] = {list: "[]", tuple: "()", dict: "{}", set: "{}"}
_in_full = ContextVar("in_full", default=False)


def short_repr(kind: K) -> K:
    """Give a class a short repr: its `_summary()` if it has one, or else its fields, cut to fit."""
    full: Any = kind.__repr__

    def short(self: Any) -> str:
        if _in_full.get():
            return str(full(self))
        if not hasattr(self, "_summary"):
            return _with_fields(self)
        name, summary = type(self).__name__, _cut(self._summary(), LONGEST_REPR)
        return f"<{name}: {summary}>" if summary else f"<{name}>"

    kind.__repr__ = short  # type: ignore[assignment, method-assign]
    return kind


@contextmanager
def full_reprs() -> Iterator[None]:
    """For code that tells values apart by their reprs. Two short ones may be equal by chance."""
    token = _in_full.set(True)
    try:
        yield
    finally:
        _in_full.reset(token)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(items: Collection[Any]) -> str:
    """Such as "['Ada', 'Bo', 'Cy', ... 22 more]"."""
    return _listed(items, "[]", 3, 240)


def _with_fields(thing: Any) -> str:
    name, fields, text = type(thing).__name__, _fields_of(thing), ""
    for items, letters in _LIMITS:
        text = ", ".join(f"{key}={_shown(value, items, letters)}" for key, value in fields.items())
        if len(text) <= LONGEST_REPR:
            break
        # Of a pydantic model with much to show, the fields that were given say the most.
        given = getattr(thing, "model_fields_set", fields)
        fields = {key: value for key, value in fields.items() if key in given}
    return f"{name}({_cut(text, LONGEST_REPR)})"


def _fields_of(thing: Any) -> dict[str, Any]:
    if dataclasses.is_dataclass(thing):
        names = [each.name for each in dataclasses.fields(thing) if each.repr]
    elif hasattr(thing, "__repr_args__"):
        return dict(thing.__repr_args__())
    else:
        names = thing._fields if isinstance(thing, tuple) else list(vars(thing))  # type: ignore[attr-defined]
    return {name: getattr(thing, name) for name in names if not name.startswith("_")}


def _shown(value: Any, items: int, letters: int) -> str:
    if isinstance(value, np.ndarray):
        if value.size > items:
            return f"<{value.dtype} array of shape {value.shape}>"
        return " ".join(repr(value).split())
    if type(value) in _BRACKETS and value:
        return _listed(value, _BRACKETS[type(value)], items, letters)
    if isroutine(value):
        return f"<function {value.__name__}>"
    if type(value).__repr__ is vars(object)["__repr__"]:
        return f"<{type(value).__name__}>"
    return _cut(repr(value), letters)


def _listed(values: Any, brackets: str, items: int, letters: int) -> str:
    parts = [_shown(each, items, letters) for each in islice(values, items)]
    if isinstance(values, dict):
        pairs = zip(parts, values.values(), strict=False)
        parts = [f"{key}: {_shown(each, items, letters)}" for key, each in pairs]
    if more := len(values) - len(parts):
        parts.append(f"... {more:,} {'more' if parts else 'in all'}")
    comma = "," * (brackets == "()" and len(values) == 1 and not more)
    return f"{brackets[0]}{', '.join(parts)}{comma}{brackets[1]}"


def _cut(text: str, letters: int) -> str:
    return text if len(text) <= letters else f"{text[: letters - 3]}..."
