"""Numbering the connected pieces of a map.

`scipy.ndimage.label` gives the same, but importing it takes a sixth of a small world's start.
"""

import numpy as np

from townsfolk.ecs import Bool, Int32
from townsfolk.ecs.native.compiler import inline, kernel


def pieces_of(free: Bool) -> Int32:
    """Free tiles that touch by a side have one number, from 1 in reading order. Others have 0."""
    height, width = free.shape
    pieces = np.zeros((height, width), np.int32)
    _number_pieces(np.array(free, bool, order="C"), pieces, np.zeros(free.size + 1, np.int32))
    return pieces


@kernel
def _number_pieces(free: Bool, pieces: Int32, joined_to: Int32) -> None:
    """First each run of free tiles in a row gets a number, and is joined to the runs above it."""
    height, width = free.shape
    runs = count = 0
    for y in range(height):
        for x in range(width):
            if not free[y, x]:
                continue
            if x == 0 or not free[y, x - 1]:
                runs += 1
                joined_to[runs] = runs
            pieces[y, x] = runs
            if y and free[y - 1, x]:
                own, above = _first_run(joined_to, runs), _first_run(joined_to, pieces[y - 1, x])
                joined_to[max(own, above)] = min(own, above)
    # A run is joined to an earlier one, which has its piece's number by now.
    for run in range(1, runs + 1):
        is_first = joined_to[run] == run
        count += is_first
        joined_to[run] = count if is_first else joined_to[joined_to[run]]
    for y in range(height):
        for x in range(width):
            pieces[y, x] = joined_to[pieces[y, x]]


@inline
def _first_run(joined_to: Int32, run: int) -> int:
    while joined_to[run] != run:
        joined_to[run] = joined_to[joined_to[run]]
        run = joined_to[run]
    return run
