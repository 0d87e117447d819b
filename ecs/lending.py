"""How a bundle reaches a kernel: as a tuple of arrays, which compiled code reads where it lies.

A number travels as an array of one, and a bundle within a bundle as its own tuple.
"""

from collections.abc import Iterable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import impl_ret_untracked
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, lower_getattr_generic, models, register_model, unbox
from numba.np.arrayobj import populate_array

_POINTER, _SIZE = cgutils.voidptr_t, cgutils.intp_t
#: Where CPython keeps a tuple's items, and numpy an array's data, shape and strides.
_ITEMS = tuple.__basicsize__
_DATA, _, _SHAPE, _STRIDES = (object.__basicsize__ + tuple.__itemsize__ * n for n in range(4))


class ReadAtOnce(types.NamedTuple):  # type: ignore[misc]
    """Every field is read as the kernel is called."""


class ReadOnDemand(types.Type):  # type: ignore[misc]
    """A field is read where a kernel names it, so those that it does not use cost nothing."""

    def __init__(self, fields: Iterable[Any], kind: Any) -> None:
        self.instance_class, self.fields = kind, dict(zip(kind._fields, fields, strict=True))
        super().__init__(f"{kind.__module__}.{kind.__name__}{list(self.fields.values())}")


def array_type(dtype: Any, dimensions: int, readonly: bool) -> Any:
    return types.Array(numba.from_dtype(dtype), dimensions, "C", readonly)


def _at(builder: Any, address: Any, offset: int, kind: Any = _POINTER) -> Any:
    value = builder.load(builder.bitcast(builder.gep(address, [_SIZE(offset)]), kind.as_pointer()))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def _item(context: Any, builder: Any, lent: Any, position: int, kind: Any) -> Any:
    return _read(context, builder, _at(builder, lent, _ITEMS + position * tuple.__itemsize__), kind)


def _read(context: Any, builder: Any, lent: Any, kind: Any) -> Any:
    if isinstance(kind, ReadAtOnce):
        fields = [_item(context, builder, lent, *each) for each in enumerate(kind)]
        return context.make_tuple(builder, kind, fields)
    data = _at(builder, lent, _DATA)
    if not isinstance(kind, types.Array):
        model = context.data_model_manager[kind]
        return model.from_data(builder, _at(builder, data, 0, model.get_data_type()))
    shape, strides = (
        [_at(builder, sizes, axis * tuple.__itemsize__, _SIZE) for axis in range(kind.ndim)]
        for sizes in (_at(builder, lent, _SHAPE), _at(builder, lent, _STRIDES))
    )
    array, element = context.make_array(kind)(context, builder), context.get_data_type(kind.dtype)
    data, size = builder.bitcast(data, element.as_pointer()), context.get_abi_sizeof(element)
    return populate_array(array, data, shape, strides, size, None, lent)._getvalue()


def _lent_by(given: Any, call: Any) -> Any:
    """`given._lent`, which the bundle keeps alive. Making the name costs more, so it is kept too."""
    builder, python = call.builder, call.pyapi
    name = cgutils.add_global_variable(builder.module, python.pyobj, "lent")
    name.initializer, name.linkage = python.pyobj(None), "internal"
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(name))):
        declared = ir.FunctionType(python.pyobj, [python.cstring])
        intern = cgutils.get_or_insert_function(
            builder.module, declared, "PyUnicode_InternFromString"
        )
        text = call.context.insert_const_string(builder.module, "_lent")
        builder.store(builder.call(intern, [text]), name)
    python.decref(lent := python.object_getattr(given, builder.load(name)))
    return lent


def _unbox(kind: Any, given: Any, call: Any) -> Any:
    lent = _lent_by(given, call)
    return NativeValue(
        lent if isinstance(kind, ReadOnDemand) else _read(call.context, call.builder, lent, kind)
    )


class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = ReadOnDemand

    def generic_resolve(self, kind: ReadOnDemand, name: str) -> Any:
        return kind.fields.get(name)


def _field(context: Any, builder: Any, kind: ReadOnDemand, lent: Any, name: str) -> Any:
    value = _item(context, builder, lent, list(kind.fields).index(name), kind.fields[name])
    return impl_ret_untracked(context, builder, kind.fields[name], value)


register_model(ReadAtOnce)(models.TupleModel)
register_model(ReadOnDemand)(models.OpaqueModel)
unbox(ReadAtOnce)(_unbox)
unbox(ReadOnDemand)(_unbox)
infer_getattr(_Fields)
lower_getattr_generic(ReadOnDemand)(_field)
