"""Named arrays that a kernel takes as one argument, at the price of one.

At every call numba works out the type of each array in a named tuple, and counts a reference to it.
In a small town that takes longer than the kernel. A bundle knows its type, and lends its arrays.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, ClassVar

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import NativeValue, models, register_model, unbox


class Bundle:
    """The base of a frozen dataclass. In a kernel it is a named tuple, whose arrays are only lent:
    the kernel must not return them, or views of them.
    """

    _fields: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls) -> None:
        cls._fields = tuple(vars(cls).get("__annotations__", ()))

    @cached_property
    def _values(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self._fields)

    @cached_property
    def _numba_type_(self) -> Any:
        return bundle_type(type(self), map(numba.typeof, self._values))


class _BundleType(types.NamedTuple):  # type: ignore[misc]
    pass


def bundle_type(kind: type[Bundle], fields: Iterable[Any]) -> Any:
    return _BundleType(list(fields), kind)


def array_type(dtype: Any, dimensions: int, readonly: bool) -> Any:
    return types.Array(numba.from_dtype(dtype), dimensions, "C", readonly)


def _interned(call: Any, name: str) -> Any:
    """A string that is made once, since making and hashing it costs more than the rest."""
    builder, pointer = call.builder, call.pyapi.pyobj
    kept = cgutils.add_global_variable(builder.module, pointer, "interned")
    kept.initializer, kept.linkage = pointer(None), "internal"
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(kept))):
        declared = ir.FunctionType(pointer, [call.pyapi.cstring])
        intern = cgutils.get_or_insert_function(
            builder.module, declared, "PyUnicode_InternFromString"
        )
        builder.store(
            builder.call(intern, [call.context.insert_const_string(builder.module, name)]), kept
        )
    return builder.load(kept)


def _unbox(kind: _BundleType, given: Any, call: Any) -> Any:
    python, builder, fields = call.pyapi, call.builder, []
    declared = ir.FunctionType(cgutils.int32_t, [python.pyobj, python.voidptr])
    lend = cgutils.get_or_insert_function(builder.module, declared, "numba_adapt_ndarray")
    values = python.object_getattr(given, _interned(call, "_values"))
    for position, field in enumerate(kind):
        value = python.tuple_getitem(values, position)
        if isinstance(field, types.Array):
            array = call.context.make_array(field)(call.context, builder)
            builder.call(lend, [value, builder.bitcast(array._getpointer(), python.voidptr)])
            fields.append(array._getvalue())
        else:
            fields.append(call.unbox(field, value).value)
    python.decref(values)
    return NativeValue(call.context.make_tuple(builder, kind, fields))


register_model(_BundleType)(models.TupleModel)
unbox(_BundleType)(_unbox)
