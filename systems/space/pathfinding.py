"""Shortest paths on the grid. A route depends only on the map, the start and the goal."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from townsfolk.components.space import Grid
from townsfolk.ecs import Float64, Int32, Int64, UInt8
from townsfolk.ecs.arrays import offsets, spans
from townsfolk.ecs.native.parallel import BOARD
from townsfolk.ecs.native.threads import Threads, whole
from townsfolk.systems.space.kernels.pathfinding import (
    allocate_routes,
    pack_routes,
    search_eight_ways,
    search_four_ways,
)


class Routes(NamedTuple):
    """Route `i` is the next `sizes[i]` moves. Its length is infinite if there is no path."""

    lengths: Float64
    sizes: Int64
    moves: UInt8


def find_routes(
    grid: Grid, starts: Int32, goals: Int32, diagonal: bool, threads: Threads | None = None
) -> Routes:
    """Find a route from each start to its goal. Both are rows of (x, y), and must be on the map."""

    def search(some: Int64 | slice, first: Int64, moves: UInt8) -> tuple[Float64, Int64]:
        return _search(grid, starts[some], goals[some], diagonal, threads, first, moves)

    return collect_routes(starts, goals, search)


def collect_routes(
    starts: Int32,
    goals: Int32,
    search: Callable[[Int64 | slice, Int64, UInt8], tuple[Float64, Int64]],
) -> Routes:
    """Give a search its buffers. It takes some of the routes, and returns lengths and sizes."""
    first, moves = allocate_routes(starts, goals)
    lengths, sizes = search(slice(None), first, moves)
    moves, too_long = pack_routes(moves, first, sizes)
    if len(too_long):
        # These did not fit their buffers. Their sizes are known, so search for them again.
        first, extra = offsets(sizes[too_long]), np.empty(sizes[too_long].sum(), np.uint8)
        search(too_long, first, extra)
        moves[spans(offsets(sizes)[too_long], sizes[too_long])] = extra
    return Routes(lengths, sizes, moves)


def route_lengths(grid: Grid, starts: Int32, goals: Int32, diagonal: bool) -> Float64:
    no_buffers = np.zeros(len(starts) + 1, np.int64), np.empty(0, np.uint8)
    return _search(grid, starts, goals, diagonal, None, *no_buffers)[0]


def _search(
    grid: Grid,
    starts: Int32,
    goals: Int32,
    diagonal: bool,
    threads: Threads | None,
    first: Int64,
    moves: UInt8,
) -> tuple[Float64, Int64]:
    """Return lengths and sizes. Route `i` goes to `moves[first[i]:first[i + 1]]`, if it fits."""
    count, search = len(starts), search_eight_ways if diagonal else search_four_ways
    part = threads.over(count, grain=4) if threads else whole(count)
    buffers = grid.borrow_slates(threads.count if threads and part[BOARD] else 1)
    lengths, sizes = np.empty(count), np.empty(count, np.int64)
    search(part, buffers, grid.regions, starts, goals, lengths, sizes, first, moves)
    grid.give_back(buffers)
    return lengths, sizes
