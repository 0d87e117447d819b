"""Names for typed arrays, and the index arithmetic of ragged data."""

from typing import Any, TypeAlias

import numpy as np

from townsfolk.ecs.native.compiler import inline, kernel

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Bool: TypeAlias = np.ndarray[Any, np.dtype[np.bool_]]
Int8: TypeAlias = np.ndarray[Any, np.dtype[np.int8]]
UInt8: TypeAlias = np.ndarray[Any, np.dtype[np.uint8]]
Int16: TypeAlias = np.ndarray[Any, np.dtype[np.int16]]
UInt16: TypeAlias = np.ndarray[Any, np.dtype[np.uint16]]
Int32: TypeAlias = np.ndarray[Any, np.dtype[np.int32]]
Int64: TypeAlias = np.ndarray[Any, np.dtype[np.int64]]
Float32: TypeAlias = np.ndarray[Any, np.dtype[np.float32]]
Float64: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]

#: Positions in a component's columns. Unlike entity ids, they shift when an entity is removed.
Rows: TypeAlias = Int64

#: Stands where an entity, a row or any other index is absent.
NONE = -1
NO_ROWS: Rows = np.empty(0, np.int64)


def where(mask: Array) -> Rows:
    """The rows at which a mask is true."""
    return mask.nonzero()[0]


def each(rows: Array, value: Array | float, dtype: type) -> Array:
    """A new array with a value for each row, given one for all or one each."""
    values: Array = np.empty(len(rows), dtype)
    values[:] = value
    return values


def distinct(values: Array) -> Array:
    """Like `np.unique`, which takes ten times as long over the few values of a tick."""
    ordered = values.copy()
    ordered.sort()
    repeated = where(ordered[1:] == ordered[:-1])
    return np.delete(ordered, repeated) if len(repeated) else ordered


def firsts(values: Array) -> Bool:
    """Whether each is the first of its value."""
    order, first = values.argsort(kind="stable"), np.ones(len(values), bool)
    first[order[1:]] = values[order[1:]] != values[order[:-1]]
    return first


def ranks_within(values: Array) -> Int64:
    """For each, how many equal values come before it."""
    order = values.argsort(kind="stable")
    ranks, ordered = np.empty(len(values), np.int64), values[order]
    ranks[order] = np.arange(len(values)) - ordered.searchsorted(ordered)
    return ranks


def in_rounds(values: Array) -> list[Rows]:
    """Positions in groups in which no value is twice. Equal values keep their order."""
    ranks = ranks_within(values)
    return [where(ranks == rank) for rank in range(ranks.max(initial=NONE) + 1)]


def offsets(sizes: Array) -> Int64:
    """Where each of a series of runs begins, and then where the last one ends."""
    return _offsets(sizes.astype(np.int64))


def spans(starts: Array, sizes: Array) -> Int64:
    """The ranges `start..start + size`, joined end to end."""
    return _spans(starts.astype(np.int64), sizes.astype(np.int64))


def count_each(flags: Array, sizes: Array) -> Int64:
    """How many flags are true in each of a series of runs."""
    return _count_each(flags.astype(np.bool_), sizes.astype(np.int64))


def positions(ordered: Int32, wanted: Array) -> Rows:
    """Where each wanted value stands among distinct values in rising order, or NONE."""
    return _positions(ordered, wanted.astype(np.int64).ravel()).reshape(wanted.shape)


def batches(values: Array, size: int = 1 << 15) -> list[Array]:
    """So that what a system makes on the way stays small, when a whole crowd acts at once."""
    return [values[start : start + size] for start in range(0, len(values), size)]


def is_exact(values: Any, dtype: Any) -> bool:
    """Whether a column of whole numbers or flags can hold some values as they are."""
    if dtype.kind not in "iub" or (given := np.asarray(values)).dtype == dtype:
        return True
    if given.dtype.kind not in "iuf":
        return True  # Flags always fit, and numpy itself refuses what is no number.
    with np.errstate(invalid="ignore"):
        return bool((given.astype(dtype) == given).all())


def frozen(array: Array) -> Array:
    """A view of the same memory that cannot be written through."""
    view = array.view()
    view.setflags(write=False)
    return view


@inline
def natural(index: int) -> int:
    """An index that is never negative. Told so, the compiler leaves out a check at each use."""
    return max(index, 0)


@inline
def run_of(first: Array, index: int) -> range:
    """One of the runs that `offsets` gave."""
    return range(natural(first[index]), first[index + 1])


@inline
def slots_in(pool: Any, row: int) -> range:
    """The filled slots of an entity in a pool."""
    return range(natural(pool.start[row]), pool.start[row] + pool.size[row])


@inline
def position(ordered: Int32, value: int) -> int:
    """`positions` for one value. For use in kernels."""
    if not len(ordered) or not ordered[0] <= value <= ordered[-1]:
        return NONE
    if ordered[-1] - ordered[0] == len(ordered) - 1:
        return int(value - ordered[0])
    # With no gaps before it, which is usual, it stands as far in as it is above the first.
    low, high = 0, min(value - ordered[0], len(ordered) - 1)
    while ordered[high] > value and low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ordered[middle] < value else (low, middle)
    return int(high) if ordered[high] == value else NONE


@inline
def copy_span(source: Array, start: int, target: Array, to: int, size: int) -> None:
    """In a kernel, assigning to a slice is slow to compile and to run."""
    for offset in range(np.uint64(size)):
        target[np.uint64(to) + offset] = source[np.uint64(start) + offset]


@kernel
def _positions(ordered: Int32, wanted: Int64) -> Rows:
    for index in range(len(wanted)):
        wanted[index] = position(ordered, wanted[index])
    return wanted


@kernel
def _offsets(sizes: Int64) -> Int64:
    edges = np.zeros(len(sizes) + 1, np.int64)
    for index in range(len(sizes)):
        edges[index + 1] = edges[index] + sizes[index]
    return edges


@kernel
def _spans(starts: Int64, sizes: Int64) -> Int64:
    joined, at = np.empty(_offsets(sizes)[-1], np.int64), 0
    for index in range(len(sizes)):
        for offset in range(sizes[index]):
            joined[at] = starts[index] + offset
            at += 1
    return joined


@kernel
def _count_each(flags: Bool, sizes: Int64) -> Int64:
    counts, at = np.zeros(len(sizes), np.int64), 0
    for index, size in enumerate(sizes):
        for flag in flags[at : at + size]:
            counts[index] += flag
        at += size
    return counts
