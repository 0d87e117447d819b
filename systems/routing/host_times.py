"""Travel times from a host that moves its own agents."""

import reprlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from townsfolk.components.activities import Plan
from townsfolk.components.agents import KnownPlaces
from townsfolk.components.places import Atlas
from townsfolk.ecs import NONE, Array, Float32, Int32, Int64, Rows, TownsfolkError, World
from townsfolk.ecs.arrays import spans
from townsfolk.ecs.reprs import short_repr


@short_repr
@dataclass(frozen=True, kw_only=True)
class Journeys:
    """Ways that agents are thinking of going. Each array has one entry for each."""

    #: Rows of agents.
    agent: Rows
    #: Rows of (x, y). It is where the agent stands or, when it looks ahead, where it will be.
    start: Int32
    #: The addresses, without the world's name, of the place there ("" for none) and of the goal.
    origin: Array
    destination: Array

    def __len__(self) -> int:
        return len(self.agent)


#: Gives the seconds that each journey takes: infinity for one that cannot be made.
HostTimes: TypeAlias = Callable[[World, Journeys], ArrayLike]


def places_in_mind(world: World, rows: Rows, planned_only: bool) -> Int64:
    """Each `i << 32 | place` that agent `rows[i]` has in its plan or knows to offer something."""
    plan, known, places = world[Plan], world[KnownPlaces], world[Atlas].places
    each = np.arange(len(rows))
    who, where = each.repeat(plan.size[rows]), plan.place[spans(plan.start[rows], plan.size[rows])]
    pairs = [(who << 32 | where)[where != NONE]]
    if not planned_only:
        place = known.place[spans(known.start[rows], known.size[rows])]
        first = places.first_offer[place]
        offers = places.first_offer[places.end[place]] - first
        who = each.repeat(known.size[rows]).repeat(offers)
        pairs.append(who << 32 | places.offer_place[spans(first, offers)])
    return np.unique(np.concatenate(pairs))


def ask_host(
    world: World, host: HostTimes, addresses: Array, rows: Rows, starts: Int32, places: Array
) -> Float32:
    """`addresses` has that of each place, and "" last."""
    if not len(rows):
        return np.empty(0, np.float32)
    origins = world[Atlas].places.at[starts[:, 1], starts[:, 0]]
    journeys = Journeys(
        agent=rows, start=starts, origin=addresses[origins], destination=addresses[places]
    )
    given, seconds = host(world, journeys), np.full((), np.nan, np.float32)
    with suppress(TypeError, ValueError):
        seconds = np.array(given, np.float32)
    if seconds.shape != rows.shape or not (seconds >= 0).all():
        raise TownsfolkError(
            f"the function given to travel_times must give seconds, from 0 to infinity, for each "
            f"of {len(rows)} journeys. It gave {reprlib.repr(given)}."
        )
    return seconds
