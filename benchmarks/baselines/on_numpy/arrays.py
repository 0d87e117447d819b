"""Groups of different sizes, stored one after another in a flat array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def starts(sizes: Array) -> Array:
    return sizes.cumsum() - sizes


def ranges(first: Array, sizes: Array) -> Array:
    """`sizes[i]` numbers from `first[i]` on, for each `i` in turn."""
    shift = (first - starts(sizes)).repeat(sizes)
    return shift + np.arange(len(shift))


def padded(values: Array, sizes: Array, fill: float, width: int = 1) -> Array:
    """A row for each group, at least `width` wide."""
    used = np.arange(max(sizes.max(), width)) < sizes[:, None]
    table = np.full(used.shape, fill, values.dtype)
    table[used] = values
    return table


def cells(mask: Array) -> tuple[Array, Array]:
    """As `np.nonzero` for a table, but faster."""
    flat = np.flatnonzero(mask)
    rows = flat // mask.shape[1]
    return rows, flat - rows * mask.shape[1]
