"""Operations on all fields of one record of a pool. A kernel cannot loop over fields itself."""

import math
from collections.abc import Iterator
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils

from townsfolk.ecs.component import POOL_INDEX
from townsfolk.ecs.native.compiler import intrinsic_or
from townsfolk.ecs.native.prefetch import emit_prefetch
from townsfolk.ecs.native.struct_type import load_field


def _addresses(
    context: Any, builder: Any, kind: Any, pool: Any, slot: Any, check_bounds: bool = False
) -> Iterator[Any]:
    """A pointer to each field of a record, typed as one integer with the size of the field."""
    for name, field in list(kind.fields.items())[POOL_INDEX:]:
        array = context.make_array(field)(
            context, builder, load_field(context, builder, kind, pool, name)
        )
        if check_bounds:
            cgutils.do_boundscheck(context, builder, slot, builder.extract_value(array.shape, 0))
        width = math.prod(kind.row_shapes[name])
        size = width * context.get_abi_sizeof(context.get_data_type(field.dtype))
        start = builder.gep(array.data, [builder.mul(slot, slot.type(width))])
        yield builder.bitcast(start, ir.IntType(8 * size).as_pointer())


@intrinsic_or(lambda pool, slot: None)
def prefetch_record(_: Any, pool: Any, slot: Any) -> Any:
    """`prefetch_record(pool, slot)` starts to load every field of a record."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for address in _addresses(context, builder, pool, *arguments):
            emit_prefetch(builder, address)

    return numba.void(pool, numba.int64), generate


def _copy_in_python(source: Any, slot: int, target: Any, to: int) -> None:
    for name in source._fields[POOL_INDEX:]:
        getattr(target, name)[to] = getattr(source, name)[slot]


@intrinsic_or(_copy_in_python)
def copy_record(_: Any, source: Any, slot: Any, target: Any, to: Any) -> Any:
    """`copy_record(source, slot, target, to)` copies a record between two pools of one class."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        check = bool(context.enable_boundscheck)
        reads = _addresses(context, builder, source, arguments[0], arguments[1], check)
        writes = _addresses(context, builder, target, arguments[2], arguments[3], check)
        for read, write in zip(reads, writes, strict=True):
            builder.store(builder.load(read, align=1), write, align=1)

    return numba.void(source, numba.int64, target, numba.int64), generate


def record_type(fields: list[Any]) -> np.dtype[Any]:
    """A numpy record whose fields are attributes, also where a kernel runs as plain Python."""
    return np.dtype((np.record, fields))
