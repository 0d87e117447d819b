"""The nearest others in sight. Crowds share tiles, so the search is made once for each tile."""

import numpy as np

from benchmarks.baselines.on_numpy.arrays import Array, ranges, starts
from benchmarks.baselines.on_numpy.parts import Positions
from benchmarks.baselines.on_numpy.town import Town
from townsfolk.ecs import NONE


def find_nearest(town: Town, here: Positions, who: Array) -> tuple[Array, Array]:
    """`who` in a new order, and [rank, one of them]: the nearest others among them."""
    # One more than is noticed, since an agent finds itself too.
    most = town.settings.bandwidth + 1
    key, who = _sorted(_key(town, here.room[who], here.x[who], here.y[who]), who, len(here.x))
    is_first = np.append(True, key[1:] != key[:-1])
    first, tile = np.flatnonzero(is_first), is_first.cumsum() - 1
    # Ties go to the lowest row, so nobody sees past the first few on a tile.
    in_front = np.arange(len(who)) - first[tile] < most
    found = _nearest_to(town, here, who[first], who[in_front], key[in_front], most)

    found = found.take(tile, axis=1)
    is_past_self = found[:-1] == who
    for rank in range(1, most - 1):
        is_past_self[rank] |= is_past_self[rank - 1]
    return who, np.where(is_past_self, found[1:], found[:-1])


def _nearest_to(
    town: Town, here: Positions, seers: Array, others: Array, keys: Array, most: int
) -> Array:
    """[rank, seer]. `others` are in the order of their `keys`."""
    radius, x, y, room = town.settings.radius, here.x[seers], here.y[seers], here.room[seers]
    # Those in range lie in two runs of keys: one in each of two strips.
    side = _strip_height(town)
    tops = (y - radius) // side * side + np.array([[0], [side]])
    left = _key(town, room, x - radius, tops)
    first = keys.searchsorted(left.ravel())
    sizes = keys.searchsorted(left.ravel() + (2 * radius + 1) * side) - first
    seer, other = np.tile(np.arange(len(x)), 2).repeat(sizes), others[ranges(first, sizes)]

    dx, dy = here.x[other] - x[seer], here.y[other] - y[seer]
    distance = dx * dx + dy * dy
    visible = distance <= radius**2
    outside = np.flatnonzero(visible & (room == NONE)[seer])
    between = town.between[:, dy[outside] + radius, dx[outside] + radius]
    between += (y * town.width + x)[seer[outside]]
    visible[outside] = ~town.grid.blocked.take(between).any(axis=0)

    seer = seer[visible]
    _, other = _sorted(seer * (radius**2 + 1) + distance[visible], other[visible], len(here.x))
    counts, rank = np.bincount(seer, minlength=len(x)), np.arange(most)[:, None]
    return np.where(rank < counts, other.take(starts(counts) + rank, mode="clip"), NONE)


def _strip_height(town: Town) -> int:
    return max(2 * town.settings.radius, 1)


def _key(town: Town, room: Array, x: Array, y: Array) -> Array:
    """Orders tiles by room, strip of the map, x and y. It leaves a margin round the map."""
    side = _strip_height(town)
    strip = y // side
    column = (room * (town.height // side + 3) + strip) * (town.width + side) + x
    return column * side + y - strip * side


def _sorted(keys: Array, rows: Array, agents: int) -> tuple[Array, Array]:
    """By key and then row. Sorting one packed number is much faster than `lexsort`."""
    bits = agents.bit_length()
    packed = keys << bits | rows
    packed.sort()
    return packed >> bits, packed & (1 << bits) - 1
