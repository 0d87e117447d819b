"""Names for typed arrays, and the index arithmetic of ragged data."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Bool: TypeAlias = np.ndarray[Any, np.dtype[np.bool_]]
Int8: TypeAlias = np.ndarray[Any, np.dtype[np.int8]]
UInt8: TypeAlias = np.ndarray[Any, np.dtype[np.uint8]]
Int16: TypeAlias = np.ndarray[Any, np.dtype[np.int16]]
Int32: TypeAlias = np.ndarray[Any, np.dtype[np.int32]]
Int64: TypeAlias = np.ndarray[Any, np.dtype[np.int64]]
Float32: TypeAlias = np.ndarray[Any, np.dtype[np.float32]]
Float64: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]

#: Positions in a component's columns. Unlike entity ids, they shift when an entity is removed.
Rows: TypeAlias = Int64

#: Stands where an entity, a row or any other index is absent.
NONE = -1


def where(mask: Array) -> Rows:
    """The rows at which a mask is true."""
    return mask.nonzero()[0]


def offsets(sizes: Array) -> Int64:
    """Where each of a series of runs begins, and then where the last one ends."""
    edges = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=edges[1:])
    return edges


def spans(starts: Array, sizes: Array) -> Int64:
    """The ranges `start..start + size`, joined end to end."""
    edges = offsets(sizes)
    joined: Int64 = (starts - edges[:-1]).repeat(sizes) + np.arange(edges[-1])
    return joined


def frozen(array: Array) -> Array:
    """A view of the same memory that cannot be written through."""
    view = array.view()
    view.setflags(write=False)
    return view
