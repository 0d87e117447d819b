"""What kernels need of the processor and numba has no word for."""

import sys
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from townsfolk.ecs.kernels import inner

CACHE_LINE = 64
#: How many agents ahead a kernel asks for what it will read.
LOOKAHEAD = 4
WORD = ir.IntType(64)


def fetch(builder: Any, address: Any) -> None:
    byte, number = cgutils.voidptr_t, cgutils.int32_t
    declared = ir.FunctionType(ir.VoidType(), [byte, number, number, number])
    hint = cgutils.get_or_insert_function(builder.module, declared, "llvm.prefetch.p0")
    # For reading, into every level of cache, as data.
    builder.call(hint, [builder.bitcast(address, byte), number(0), number(3), number(1)])


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """`prefetch(array, index)` starts to load an element that is soon needed."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        fetch(builder, builder.gep(data, [arguments[1]]))

    return numba.void(array, numba.int64), generate


@inner
def ahead(rows: Any, index: int, by: int = LOOKAHEAD) -> Any:
    """The entry that a loop over an array comes to a little later."""
    return rows[min(index + by, len(rows) - 1)]


@inner
def prefetch_span(array: Any, start: int, size: int) -> None:
    """Of a long span only the beginning, after which the processor sees what is going on."""
    size = min(size, 4 * CACHE_LINE)
    for offset in range(0, size, CACHE_LINE // array.itemsize):
        prefetch(array, start + offset)
    prefetch(array, start + size - 1)


def _word(builder: Any, base: Any, index: Any) -> Any:
    return builder.gep(builder.inttoptr(base, WORD.as_pointer()), [index])


@intrinsic  # type: ignore[untyped-decorator]
def read_word(_: Any, base: Any, index: Any) -> Any:
    """One of the 64-bit numbers at an address. All threads see their changes in one order."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_word(builder, *arguments), "seq_cst", 8)

    return numba.int64(numba.int64, numba.int64), generate


def _changing(operation: str) -> Any:
    def change(_: Any, base: Any, index: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = _word(builder, *arguments[:2])
            return builder.atomic_rmw(operation, address, arguments[2], "seq_cst")

        return numba.int64(numba.int64, numba.int64, numba.int64), generate

    return intrinsic(change)


#: Each gives what the word held before.
write_word, add_to_word = _changing("xchg"), _changing("add")


@intrinsic  # type: ignore[untyped-decorator]
def give_way(_: Any) -> Any:
    """Let another thread have this core, if one is waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        name = "SwitchToThread" if sys.platform == "win32" else "sched_yield"
        declared = ir.FunctionType(cgutils.int32_t, [])
        builder.call(cgutils.get_or_insert_function(builder.module, declared, name), [])

    return numba.void(), generate
