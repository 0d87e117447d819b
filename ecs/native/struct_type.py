"""The numba type of a `Struct`, and the code that reads its fields.

A kernel gets a struct as a pointer to a Python tuple of numpy arrays, and reads them in place. A
number is passed as an array with one element, and a nested struct as its own tuple.
"""

from collections.abc import Iterable
from functools import reduce
from hashlib import sha256
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, lower_getattr_generic, models, register_model, unbox

from townsfolk.ecs.native.layout import (
    ARRAY_DATA,
    ARRAY_HEADER_SIZE,
    ARRAY_SHAPE,
    ARRAY_STRIDES,
    POINTER_SIZE,
    TUPLE_ITEMS,
    check_layout,
)

_POINTER, _SIZE = cgutils.voidptr_t, cgutils.intp_t


class StructType(types.Type):  # type: ignore[misc, unused-ignore]
    """A field is read only where a kernel names it, so unused fields cost nothing.

    This type is stored in the kernel cache. It holds all that compiled code depends on: the names,
    order, types and widths of the fields. It does not hold the class, which may later be renamed.
    """

    def __init__(self, kind: Any, fields: Iterable[Any]) -> None:
        self.fields = dict(zip(kind._fields, fields, strict=True))
        #: For a component, the shape of one row of each column.
        self.row_shapes = {name: c.shape for name, c in getattr(kind, "columns", {}).items()}
        described = ", ".join(
            f"{name}: {field}{list(self.row_shapes.get(name, ())) or ''}"
            for name, field in self.fields.items()
        )
        super().__init__(f"{kind.__module__}.{kind.__name__}({described})")

    @property
    def key(self) -> Any:
        return self.name, *self.fields.values()

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def mangling_args(self) -> Any:
        """A short name for the symbols in compiled code. The full name can have many kilobytes."""
        return f"Struct_{sha256(self.name.encode()).hexdigest()[:24]}", ()

    @property
    def tuple_size(self) -> int:
        """The size in bytes of the tuple that holds the fields."""
        return TUPLE_ITEMS + POINTER_SIZE * len(self.fields)


def array_type(dtype: Any, dimensions: int, readonly: bool) -> Any:
    """The numba type of a contiguous array."""
    return types.Array(numba.from_dtype(dtype), dimensions, "C", readonly)


def _load(builder: Any, address: Any, offset: int, kind: Any) -> Any:
    """Load a value that does not change while a kernel runs."""
    value = builder.load(builder.bitcast(builder.gep(address, [_SIZE(offset)]), kind.as_pointer()))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def _load_pointer(builder: Any, address: Any, offset: int, size: int) -> Any:
    """Load a pointer to `size` bytes. LLVM needs the size to move reads of them out of loops."""
    pointer = _load(builder, address, offset, _POINTER)
    for key, value in (("dereferenceable", size), ("align", POINTER_SIZE)):
        pointer.set_metadata(key, builder.module.add_metadata([ir.IntType(64)(value)]))
    return pointer


def load_field(context: Any, builder: Any, struct: StructType, items: Any, name: str) -> Any:
    """Generate the code for `struct.name`. `items` points to the struct's tuple."""
    kind = struct.fields[name]
    offset = TUPLE_ITEMS + POINTER_SIZE * list(struct.fields).index(name)
    if isinstance(kind, StructType):
        return _load_pointer(builder, items, offset, kind.tuple_size)
    header = _load_pointer(builder, items, offset, ARRAY_HEADER_SIZE)
    if not isinstance(kind, types.Array):
        model = context.data_model_manager[kind]
        number = _load_pointer(builder, header, ARRAY_DATA, POINTER_SIZE)
        return model.from_data(builder, _load(builder, number, 0, model.get_data_type()))
    shape, strides = (
        [_load(builder, sizes, axis * POINTER_SIZE, _SIZE) for axis in range(kind.ndim)]
        for sizes in [
            _load_pointer(builder, header, at, POINTER_SIZE * kind.ndim)
            for at in (ARRAY_SHAPE, ARRAY_STRIDES)
        ]
    )
    element, model = context.get_data_type(kind.dtype), context.data_model_manager[kind]
    members = {
        "parent": header,
        "nitems": reduce(builder.mul, shape),
        "itemsize": _SIZE(context.get_abi_sizeof(element)),
        "data": _load(builder, header, ARRAY_DATA, element.as_pointer()),
        "shape": cgutils.pack_array(builder, shape),
        "strides": cgutils.pack_array(builder, strides),
    }
    # It has no `meminfo`, so no references to it are counted.
    array = model.get_value_type()(None)
    for member, value in members.items():
        array = model.set(builder, array, value, member)
    return array


def _unbox(_: StructType, struct: Any, call: Any) -> Any:
    """Generate the code that gets `struct._lent`, the tuple of arrays. The struct keeps it alive.

    The string "_lent" is made once and kept, because making it is slower than the lookup.
    """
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
    python.decref(items := python.object_getattr(struct, builder.load(name)))
    return NativeValue(items)


class _Model(models.OpaqueModel):  # type: ignore[misc]
    def from_argument(self, builder: Any, value: Any) -> Any:
        if isinstance(value, ir.Argument):
            value.attributes.dereferenceable = self.fe_type.tuple_size
            value.attributes.align = POINTER_SIZE
        return value


class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        return struct.fields.get(name)


#: These write code into kernels that do not name them, so every cache key must cover them.
CODE_GENERATORS = (load_field, _unbox, _Model.from_argument, vars(StructType)["tuple_size"].fget)

check_layout()
register_model(StructType)(_Model)
unbox(StructType)(_unbox)
infer_getattr(_Fields)
lower_getattr_generic(StructType)(load_field)
