"""A small graph that stands for the map. It says exactly what can be reached, and about how soon.

A zone is a connected piece of one square block, all of it in the same gates and of a like speed.
"""

from dataclasses import dataclass, replace

import numpy as np

from townsfolk.components.space import MOVE_LENGTHS, MOVES, STRAIGHT_MOVES
from townsfolk.ecs import NONE, Array, Float32, Int32, Int64
from townsfolk.ecs.arrays import offsets, where
from townsfolk.ecs.native.structs import Struct
from townsfolk.systems.routing.ground import Ground, flat
from townsfolk.systems.routing.router import Router

#: A large map has larger blocks, so that there are about this many.
SMALLEST_BLOCK, BLOCKS = 6, 1024
#: The speeds in one zone differ by at most this many doublings.
DOUBLINGS_IN_A_ZONE = 2


@dataclass(frozen=True)
class Zones(Struct):
    """The edges that leave zone `z` are those from `first[z]` up to `first[z + 1]`.

    An edge goes from centre to centre: a walk of `tiles`, and a link of `seconds`.
    """

    #: For each tile of `Ground`. A wall has NONE.
    zone_at: Int32
    #: Rows of (x, y).
    centre: Int32
    first: Int32
    to: Int32
    tiles: Float32
    seconds: Float32
    #: The tiles of `Ground` by which it leaves one zone and enters the other.
    start: Int32
    end: Int32
    link_gate: Int32


def zones_of(router: Router) -> Zones:
    ground, zone_at = router.ground, flat(_label(router), NONE)
    centres = _centres(zone_at, ground.stride)
    # With each zone as a gate that is shut, no walk leaves its zone.
    fenced = replace(
        ground,
        gate_set_at=zone_at + 1,
        gate_sets=np.arange(len(centres) + 1, dtype=np.int32).reshape(-1, 1),
        first_link=np.zeros_like(ground.first_link),
    )
    to_centre = router.costs_from(centres, fenced, np.zeros(len(centres) + 1, bool))
    steps = [_steps_between_zones(ground, zone_at, move) for move in range(ground.moves)]
    start, end, cost = (np.concatenate(column) for column in zip(*steps, strict=True))
    cost += to_centre[start] + to_centre[end]
    # Only the best step between two zones is kept.
    order = cost.argsort(kind="stable")
    pairs = zone_at[start].astype(np.int64) << 32 | zone_at[end]
    best = order[np.unique(pairs[order], return_index=True)[1]]
    links = where((zone_at[ground.link_start] != NONE) & (zone_at[ground.link_end] != NONE))
    start = np.concatenate((start[best], ground.link_start[links]))
    end = np.concatenate((end[best], ground.link_end[links]))
    to_links = to_centre[start[len(best) :]] + to_centre[end[len(best) :]]
    order = zone_at[start].argsort(kind="stable")
    return Zones(
        zone_at,
        np.column_stack(np.divmod(centres, ground.stride)[::-1]).astype(np.int32) - 1,
        offsets(np.bincount(zone_at[start], minlength=len(centres))).astype(np.int32),
        zone_at[end][order],
        np.concatenate((cost[best], to_links))[order].astype(np.float32),
        np.pad(ground.link_seconds[links], (len(best), 0))[order].astype(np.float32),
        start[order].astype(np.int32),
        end[order].astype(np.int32),
        np.pad(ground.link_gate[links], (len(best), 0))[order],
    )


def _label(router: Router) -> Int32:
    """Label a picture of twice the size, in which a pixel between two tiles says that they join."""
    from scipy import ndimage

    free, band = router.regions > 0, np.rint(np.log2(router.terrain.speeds) / DOUBLINGS_IN_A_ZONE)
    kind = router.terrain.gate_set_at.astype(np.int64) << 8 | band.astype(np.int8).view(np.uint8)
    height, width = free.shape
    side = max(SMALLEST_BLOCK, round((free.size / BLOCKS) ** 0.5))
    picture = np.zeros((2 * height - 1, 2 * width - 1), bool)
    picture[::2, ::2] = free
    picture[::2, 1::2] = free[:, 1:] & free[:, :-1] & (kind[:, 1:] == kind[:, :-1])
    picture[1::2, ::2] = free[1:] & free[:-1] & (kind[1:] == kind[:-1])
    picture[2 * side - 1 :: 2 * side] = picture[:, 2 * side - 1 :: 2 * side] = False
    return (ndimage.label(picture)[0][::2, ::2] - 1).astype(np.int32)


def _centres(zone_at: Int32, stride: int) -> Int32:
    """The tile of each zone that is nearest to its mean."""
    tiles = where(zone_at != NONE)
    zone, off_centre = zone_at[tiles], np.zeros(len(tiles))
    sizes = np.bincount(zone)
    for along in np.divmod(tiles, stride):
        off_centre += (along - (np.bincount(zone, along) / sizes)[zone]) ** 2
    best: Int64 = np.full(len(sizes), np.iinfo(np.int64).max)
    np.minimum.at(best, zone, (16 * off_centre).astype(np.int64) << 32 | tiles)
    return (best & 0xFFFFFFFF).astype(np.int32)


def _steps_between_zones(ground: Ground, zone_at: Int32, move: int) -> tuple[Array, Array, Array]:
    """The start, the end and the cost of each such step in one direction."""
    beyond = np.roll(zone_at, -ground.steps[move])
    start = where((zone_at != beyond) & (zone_at != NONE) & (beyond != NONE))
    if move >= STRAIGHT_MOVES:
        # A diagonal only shortens a way, so it is left out wherever a gate could matter.
        dx, dy = MOVES[move, 0], MOVES[move, 1] * ground.stride
        square = start + np.array([[0], [dx], [dy], [dx + dy]])
        gates = ground.gate_set_at
        is_plain = (zone_at[square] != NONE) & (gates[square] == gates[start])
        start = start[is_plain.all(axis=0)]
    end = start + ground.steps[move]
    return start, end, MOVE_LENGTHS[move] * (ground.slowness[start] + ground.slowness[end]) / 2
