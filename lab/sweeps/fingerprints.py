"""Hashes that change when a recipe or the user's code does."""

import hashlib
import inspect
import json
import marshal
import pickle
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic_core import to_jsonable_python

from townsfolk.ecs.reprs import full_reprs
from townsfolk.lab.sweeps.user_minds import is_mind
from townsfolk.minds.model.text_mind import TextMind, options_of

_CONSTANT_TYPES = (bool, int, float, str, tuple)


def hash_of(content: Any) -> str:
    # The keys are not sorted, since the order of roles or activities is part of a world.
    return hashlib.sha256(json.dumps(to_jsonable_python(content)).encode()).hexdigest()


def without_defaults(value: Any) -> Any:
    """A dataclass as a dict without the fields at their default. So a new field changes no key."""
    if not is_dataclass(value):
        return value
    given = ((each, getattr(value, each.name)) for each in fields(value))
    return {each.name: without_defaults(own) for each, own in given if own != each.default}


@full_reprs()
def function_hash(function: Any) -> str:
    return hash_of(list(_function_parts(function)))


@full_reprs()
def mind_hash(source: Any) -> str:
    return hash_of(list(_mind_parts(source, [])))


def _mind_parts(source: Any, seen: list[Any]) -> Iterator[str]:
    """Yield the code of a mind or of what makes one, and the state that the mind starts with."""
    if any(source is each for each in seen):
        return
    seen.append(source)
    if isinstance(source, partial):
        yield repr(list(source.keywords))
        for used in (source.func, *source.args, *source.keywords.values()):
            yield from _used_parts(used, seen)
    elif isinstance(source, TextMind):
        yield repr((source.name, options_of(source)))
        yield from _mind_parts(source.function, seen)
    elif inspect.isclass(source):
        yield from _class_parts(source, seen)
    elif inspect.ismethod(source):
        yield source.__name__
        yield from _mind_parts(source.__self__, seen)
    elif is_mind(source) or not inspect.isfunction(source):
        yield _state(source.__getstate__())
        yield from _mind_parts(type(source), seen)
    else:
        yield from _function_parts(source)
        closure = inspect.getclosurevars(source)
        for used in (*closure.nonlocals.values(), *closure.globals.values()):
            yield from _used_parts(used, seen)


def _used_parts(used: Any, seen: list[Any]) -> Iterator[str]:
    """Two functions from one factory have the same source, and differ in what they use."""
    if not (callable(used) or inspect.ismodule(used)):
        yield _state(used)
    elif (inspect.isclass(used) or inspect.isroutine(used)) and _is_from_library(used):
        yield f"{used.__module__}.{used.__qualname__}"
    elif callable(used):
        yield from _mind_parts(used, seen)


def _is_from_library(thing: Any) -> bool:
    module = sys.modules.get(thing.__module__ or "builtins")
    return module is not None and module.__name__ != "__main__" and not _is_user_module(module)


def _class_parts(kind: type, seen: list[Any]) -> Iterator[str]:
    yield from _module_sources(kind.__mro__)
    for base in kind.__mro__[:-1]:
        yield f"{base.__module__}.{base.__qualname__}"
        members = vars(base).items()
        yield repr([(n, v) for n, v in members if isinstance(v, _CONSTANT_TYPES) and n[0] != "_"])
        for _, member in members:
            if inspect.isfunction(member) and not _is_from_library(base):
                yield from _mind_parts(member, seen)


def _state(value: Any) -> str:
    """A repr leaves out the middle of an array, so a pickle is hashed. It is never loaded."""
    try:
        return hashlib.sha256(pickle.dumps(value)).hexdigest()
    except Exception:
        return repr(value)


def _module_sources(things: Iterable[Any]) -> Iterator[str]:
    for module in sorted(user_modules(things), key=lambda module: module.__name__):
        with suppress(OSError):
            yield inspect.getsource(module)


def _function_parts(function: Any) -> Iterator[str]:
    """Yield the function's source and captured values. If unsure, it counts as changed."""
    if isinstance(function, partial):
        yield repr((function.args, function.keywords))
        yield from _function_parts(function.func)
        return
    yield from _module_sources([function])
    if not inspect.isfunction(function):
        yield repr(getattr(function, "__dict__", function) or function)
        return
    try:
        yield inspect.getsource(function)
    except OSError:
        yield marshal.dumps(function.__code__).hex()
    # The source is not enough, because two lambdas may be on one line.
    yield function.__code__.co_code.hex()
    yield repr([c for c in function.__code__.co_consts if isinstance(c, _CONSTANT_TYPES)])
    closure = inspect.getclosurevars(function)
    constants = sorted((n, v) for n, v in closure.globals.items() if isinstance(v, _CONSTANT_TYPES))
    captured = [getattr(value, "__qualname__", value) for value in closure.nonlocals.values()]
    yield repr((function.__code__.co_names, function.__defaults__, function.__kwdefaults__))
    yield repr((constants, captured))


def user_modules(functions: Iterable[Any]) -> set[ModuleType]:
    """Return the functions' modules and all that they import, except installed libraries."""
    found, pending = set(), list(functions)
    while pending:
        item = pending.pop()
        if isinstance(item, partial | TextMind):
            pending.append(item.func if isinstance(item, partial) else item.function)
            continue
        module = (
            item if inspect.ismodule(item) else sys.modules.get(getattr(item, "__module__", ""))
        )
        if module is not None and module not in found and _is_user_module(module):
            found.add(module)
            pending += [v for v in vars(module).values() if callable(v) or inspect.ismodule(v)]
    return found


def _is_user_module(module: ModuleType) -> bool:
    if module.__name__.partition(".")[0] == "townsfolk":
        return False
    path = Path(getattr(module, "__file__", None) or "")
    installed = {"site-packages", "dist-packages"}.intersection(path.parts)
    return path.suffix == ".py" and not (
        installed or path.is_relative_to(sysconfig.get_path("stdlib"))
    )
