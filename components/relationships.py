"""How agents feel about one another."""

from dataclasses import dataclass
from typing import Any, overload

import numpy as np

from townsfolk.ecs import NONE, Array, Float32, Int8, Int32, Int64, Pool
from townsfolk.ecs.arrays import slots_in
from townsfolk.ecs.native.compiler import inline
from townsfolk.ecs.native.prefetch import prefetch_span
from townsfolk.ecs.native.structs import Struct

STRONGEST = 100.0
FRIENDLY, CLOSE = 20.0, 50.0


class Ties(Pool):
    """Directed: one agent's feeling for another, from -100 to 100.

    A feeling drifts back to `rest`. The drift since `changed` is computed when it is read.
    """

    __first_room__ = 16

    other: Int32
    feeling: Float32
    rest: Float32
    changed: Int32
    #: The feeling when the agent last made a memory of a change in it.
    noted: Float32
    #: An extra wish to talk to the other, apart from the feeling.
    seeking: Float32
    #: From -100 to 100: whether the other keeps promises. It does not drift.
    trust: Int8


@dataclass(frozen=True)
class RoleAttitudes(Struct):
    """[role, role of the other]: the feeling for a stranger, and how much their acts count."""

    first_feeling: Float32
    weight: Float32
    #: Per second.
    drift: float


@overload
def feeling_band(feeling: float) -> int: ...
@overload
def feeling_band(feeling: Float32) -> Int64: ...
def feeling_band(feeling: Any) -> Any:
    """From 0 for an enemy to 4 for a close friend. Takes one feeling or an array."""
    return sum((feeling > -CLOSE, feeling > -FRIENDLY, feeling >= FRIENDLY, feeling >= CLOSE))


@inline
def prefetch_ties(ties: Ties, row: int) -> None:
    start, size = ties.start[row], ties.size[row]
    prefetch_span(ties.other, start, size)
    prefetch_span(ties.feeling, start, size)
    prefetch_span(ties.rest, start, size)
    prefetch_span(ties.changed, start, size)


@inline
def tie_to(ties: Ties, row: int, other: int) -> int:
    """The slot of a tie, or NONE between strangers."""
    for slot in slots_in(ties, row):
        if ties.other[slot] == other:
            return slot
    return NONE


def current_feeling(
    ties: Ties, slot: Array | slice | int, attitudes: RoleAttitudes, now: float
) -> Any:
    """The feeling in one slot or several, after its drift towards `rest`."""
    remaining = np.exp((ties.changed[slot] - now) * attitudes.drift)
    return ties.rest[slot] + (ties.feeling[slot] - ties.rest[slot]) * remaining
