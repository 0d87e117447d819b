"""A hash of a function and of all that numba compiles into it.

That is its bytecode, the values of its defaults, globals and closure variables, and the same for
each function that it names, in any file. Comments and unrelated code do not count.
"""

import dis
import sys
import weakref
from enum import Enum
from hashlib import sha256
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numba
import numpy as np

#: We do not look inside these. The cache key has their versions.
_LIBRARIES = sys.stdlib_module_names | {"numba", "numpy", "llvmlite"}
_PLAIN = {type(None), int, float, str, bytes}
_RAISE = dis.opmap["RAISE_VARARGS"]


class _Summary(NamedTuple):
    """One function: a hash of its own code and constants, and the functions that it names."""

    digest: str
    callees: list[FunctionType]


_first_seen: weakref.WeakKeyDictionary[FunctionType, _Summary] = weakref.WeakKeyDictionary()


def fingerprint(value: Any, fresh: bool = False) -> str:
    """A hash that is equal in every process where `value` means the same to the compiler.

    Each function is read once, and later calls use that result, unless `fresh` is true.
    """
    functions: list[FunctionType] = []
    return _hash([_describe(value, functions), *_walk(functions, fresh)])


def compiled_with(function: FunctionType) -> frozenset[FunctionType]:
    """A function, and all those that it names."""
    _walk(functions := [function], fresh=False)
    return frozenset(functions)


def _walk(functions: list[FunctionType], fresh: bool) -> list[str]:
    """Add to `functions` all that they name, and give a text for each."""
    parts = []
    numbers = {function: number for number, function in enumerate(functions)}
    # The list grows while we walk it.
    for function in functions:
        summary = None if fresh else _first_seen.get(function)
        if summary is None:
            _first_seen.setdefault(function, summary := _summarise(function))
        for callee in summary.callees:
            if callee not in numbers:
                numbers[callee] = len(functions)
                functions.append(callee)
        parts.append(f"{summary.digest}{[numbers[callee] for callee in summary.callees]}")
    return parts


def closure_of(function: FunctionType) -> dict[str, Any]:
    """The variables that a nested function takes from the function around it."""
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells}


def _hash(parts: list[str]) -> str:
    return sha256(repr(parts).encode()).hexdigest()


def _summarise(function: FunctionType) -> _Summary:
    callees: list[FunctionType] = []
    own = (
        function.__code__,
        function.__defaults__,
        function.__kwdefaults__,
        _values_used(function),
    )
    return _Summary(_hash([_describe(own, callees)]), callees)


def _values_used(function: FunctionType) -> list[Any]:
    """The value of each global and closure variable in the code, and of each `module.name`.

    Names of globals and of attributes are not told apart, so this may find a little too much.
    """
    names = sorted(_names_in(function.__code__))
    values: list[Any] = []
    scopes = [function.__globals__, closure_of(function)]
    # The list grows while we walk it.
    for scope in scopes:
        found = {name: scope[name] for name in names if name in scope}
        values.append(found)
        for value in found.values():
            is_ours = isinstance(value, ModuleType) and _is_ours(value.__name__)
            if is_ours and not any(vars(value) is seen for seen in scopes):
                scopes.append(vars(value))
    return values


def _names_in(code: CodeType) -> set[str]:
    nested = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return {*code.co_names, *code.co_freevars}.union(*nested)


def _is_ours(module: str | None) -> bool:
    """Whether a module can change while the versions in the cache key stay the same."""
    return (module or "").partition(".")[0] not in _LIBRARIES


def _describe(value: Any, functions: list[FunctionType]) -> str:
    """A text for a value. A function is only named, and is added to `functions`."""

    if type(value) in _PLAIN:
        return repr(value)

    def each(*values: Any) -> str:
        return f"({', '.join([_describe(item, functions) for item in values])})"

    match value:
        case Enum():
            return each(type(value), value.name)
        case np.ndarray() | np.generic():
            content = sha256(value.tobytes()).hexdigest()
            return f"{value.dtype!r}{value.shape}{value.strides}{content}"
        case None | int() | float() | str() | bytes():
            return repr(value)
        case tuple() | list():
            return each(type(value), *value)
        case dict():
            return each(dict, *value.items())
        case set() | frozenset():
            return each(set, *sorted(value, key=repr))
        case CodeType():
            # A compiled `raise` holds its line number, for the traceback.
            lines = (value.co_firstlineno, value.co_linetable) * (_RAISE in value.co_code[::2])
            names = (value.co_names, value.co_varnames, value.co_argcount, value.co_flags)
            return each(value.co_code, value.co_exceptiontable, value.co_consts, repr(names), lines)
        case ModuleType():
            return value.__name__
        case FunctionType():
            if _is_ours(value.__module__):
                functions.append(value)
            return f"{value.__module__}.{value.__qualname__}"
        case type():
            name = f"{value.__module__}.{value.__qualname__}"
            if issubclass(value, Enum):
                return f"{name}{[(key, member.value) for key, member in value.__members__.items()]}"
            if hasattr(value, "_fields") and hasattr(value, "_field_defaults"):
                return each(name, value._fields, value._field_defaults)
            return name
        case weakref.ref():
            return each(value())
        case _ if isinstance(value, numba.types.Type):
            return each(type(value), value.key)
        case _ if hasattr(value, "__wrapped__"):
            # A kernel, an inline function or an intrinsic.
            options = (getattr(value, name, None) for name in ("targetoptions", "locals"))
            return each(value.__wrapped__, *options)
    # LLVM's types show their address in `repr`, but not in `str`.
    return each(type(value), str(value))
