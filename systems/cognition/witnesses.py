"""Who sees something that an agent does, or that happens in a place."""

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.agents import Position
from townsfolk.components.memory import Senses
from townsfolk.components.places import Atlas
from townsfolk.components.space import Grid
from townsfolk.ecs import NONE, Array, Int32, Problem, Rows, TownsfolkError, World
from townsfolk.ecs.arrays import spans, where
from townsfolk.systems.cognition.kernels.perception import awake_among
from townsfolk.systems.cognition.perception import Seen, onlookers
from townsfolk.systems.space.kernels.neighbours import Points
from townsfolk.systems.space.neighbours import nearest, points

#: An effect for each of many agents that reaches everybody would grow with the square of the crowd.
MOST_PAIRS, PAIRS_PER_AGENT = 2_000_000, 4


def require_few_pairs(world: World, pairs: int) -> None:
    if pairs > (limit := max(MOST_PAIRS, PAIRS_PER_AGENT * len(world[Position]))):
        message = (
            f"an effect would reach agents {pairs:,} times at once, and the limit is {limit:,}"
        )
        raise TownsfolkError(Problem(message, mend="Run it once for the place or the world."))


def witnesses_of(world: World, actors: Rows) -> tuple[Rows, Rows]:
    """Like `onlookers`, but it also works before this tick's perception has run."""
    if world.events.latest(Seen):
        return onlookers(world, actors)
    senses, here = world[Senses], points(world[Position])
    seen = nearest(
        Points._make([column[actors] for column in here]),
        senses.radius[actors],
        senses.bandwidth[actors] + 1,
        here,
        world[Grid].blocked,
        False,
    )
    which, others = awake_among(seen, np.arange(len(actors)), world.read(Action).asleep)
    return which[others != actors[which]], others[others != actors[which]]


def occupants(world: World, places: Array) -> tuple[Rows, Rows]:
    """Pairs of a position in `places` and an agent who is in that place, awake or not."""
    at, end = world[Position].place, np.append(world[Atlas].places.end, NONE)
    if len(places) == 1:
        rows = where((at >= places[0]) & (at < end[places[0]]))
        return np.zeros(len(rows), np.int64), rows
    order = at.argsort(kind="stable")
    first, last = at[order].searchsorted([places, end[places]])
    require_few_pairs(world, int((last - first).sum()))
    return np.arange(len(places)).repeat(last - first), order[spans(first, last - first)]


def witnesses_at(world: World, places: Array) -> tuple[Rows, Rows]:
    """Like `occupants`, for those who are awake in the place or, for an object, round it."""
    area = np.append(world[Atlas].places.area, NONE)
    which, rows = occupants(world, area[places])
    awake = ~world[Action].asleep[rows]
    return which[awake], rows[awake]


def witnesses_of_tile(world: World, x: int, y: int, room: int) -> Rows:
    senses, tile = world[Senses], Points._make(np.array([[x], [y], [room]], np.int32))
    awake: Int32 = (~world[Action].asleep).astype(np.int32)
    seen = nearest(points(world[Position]), senses.radius, awake, tile, world[Grid].blocked, False)
    return where(seen.size)
