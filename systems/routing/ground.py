"""A terrain in the form that kernels search."""

from dataclasses import dataclass

import numpy as np

from townsfolk.components.space import MOVE_LENGTHS, MOVES, STRAIGHT_MOVES
from townsfolk.components.terrain import Links, Terrain
from townsfolk.ecs import Array, Bool, Float32, Float64, Int32
from townsfolk.ecs.arrays import offsets
from townsfolk.ecs.native.compiler import inline
from townsfolk.ecs.native.structs import Struct


@dataclass(frozen=True)
class Ground(Struct):
    """The map inside a border of walls, flattened, so that a tile is one number."""

    stride: int
    #: What each of `MOVES` adds to a tile's number.
    steps: Int32
    #: How many of them may be used.
    moves: int
    #: The time to cross a tile, against open ground. It is infinite for a wall.
    slowness: Float32
    #: As in `Terrain`.
    gate_set_at: Int32
    gate_sets: Int32
    #: The links that leave tile `t` are those from `first_link[t]` up to `first_link[t + 1]`.
    first_link: Int32
    link_start: Int32
    link_end: Int32
    link_seconds: Float64
    link_gate: Int32


def ground_of(terrain: Terrain, blocked: Bool, diagonal: bool, links: Links) -> Ground:
    stride = blocked.shape[1] + 2
    slowness = flat(np.where(blocked, np.float32(np.inf), 1 / terrain.speeds), np.inf)
    start, end = (tile_numbers(at[:, 0], at[:, 1], stride) for at in (links.start, links.end))
    order = start.argsort(kind="stable")
    return Ground(
        stride,
        (MOVES[:, 1] * stride + MOVES[:, 0]).astype(np.int32),
        len(MOVES) if diagonal else STRAIGHT_MOVES,
        slowness,
        flat(terrain.gate_set_at, 0),
        terrain.gate_sets,
        offsets(np.bincount(start, minlength=len(slowness))).astype(np.int32),
        start[order],
        end[order],
        links.seconds[order],
        links.gate[order],
    )


def flat(tiles: Array, border: float) -> Array:
    return np.pad(tiles, 1, constant_values=border).ravel()


def tile_numbers(x: Array, y: Array, stride: int) -> Int32:
    numbers: Int32 = ((y + 1) * stride + x + 1).astype(np.int32)
    return numbers


@inline
def tile_number(x: int, y: int, stride: int) -> int:
    return (y + 1) * stride + x + 1


@inline
def may_enter(ground: Ground, is_open: Bool, tile: int, to: int) -> bool:
    """A gate stops those who come into it. One who is in it may move in it, and leave."""
    old, new = ground.gate_set_at[np.uint32(tile)], ground.gate_set_at[np.uint32(to)]
    for slot in range(ground.gate_sets.shape[1] if old != new else 0):
        gate = ground.gate_sets[new, slot]
        is_passed = is_open[gate]
        for other in range(ground.gate_sets.shape[1]):
            is_passed |= ground.gate_sets[old, other] == gate
        if not is_passed:
            return False
    return bool(ground.slowness[np.uint32(to)] < np.inf)


@inline
def may_step(ground: Ground, is_open: Bool, tile: int, move: int) -> bool:
    """A diagonal step cuts no corner of a wall or of a shut gate."""
    return may_enter(ground, is_open, tile, tile + ground.steps[move]) and (
        move < STRAIGHT_MOVES
        or (
            may_enter(ground, is_open, tile, tile + MOVES[move, 0])
            and may_enter(ground, is_open, tile, tile + MOVES[move, 1] * ground.stride)
        )
    )


@inline
def may_cross(ground: Ground, is_open: Bool, link: int) -> bool:
    start, end = ground.link_start[link], ground.link_end[link]
    return bool(is_open[ground.link_gate[link]]) and may_enter(ground, is_open, start, end)


@inline
def step_cost(ground: Ground, tile: int, move: int) -> float:
    """In tiles of open ground. Half of a step is on each of its two tiles."""
    to = np.uint32(tile + ground.steps[move])
    both = np.float64(ground.slowness[np.uint32(tile)]) + ground.slowness[to]
    return float(MOVE_LENGTHS[move] * both / 2)
