"""Starting a chosen option: how long it will last, when it must end, and the start of the walk."""

from typing import NamedTuple

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.agents import Walk
from townsfolk.components.phrases import Phrases
from townsfolk.components.space import Grid
from townsfolk.components.tally import Tally
from townsfolk.components.wording import Glossary
from townsfolk.ecs import Array, Int32, Rows, World
from townsfolk.ecs.world import stream_seed
from townsfolk.minds.questions import Options
from townsfolk.systems.action.kernels.start_activity import (
    StartParams,
    set_time_limits,
    start_walking,
)
from townsfolk.systems.routing.travel import PLAIN_TIMES, Travel


class Decided(NamedTuple):
    """An event: these agents, by row, have chosen an activity and started walking to it."""

    agent: Rows
    activity: Int32
    place: Int32


def start_activities(world: World, options: Options, chosen: Array) -> None:
    """Start the options at the indexes in `chosen`, which has at most one for each agent."""
    action, walk, clock, chosen = world[Action], world[Walk], world.clock, chosen.astype(np.int64)
    rows, tally, travel, onward = options.agent[chosen], world[Tally], world[Travel], PLAIN_TIMES
    if not travel.is_plain(world):
        onward = travel.times(world, rows, np.column_stack((options.x[chosen], options.y[chosen])))
    set_time_limits(
        world.threads.over(len(chosen), grain=24),
        world[StartParams],
        options,
        chosen,
        world[Grid].regions,
        onward,
        stream_seed(world, "duration"),
        clock.seconds,
    )
    walking_phrase = world[Phrases].template(world[Glossary].wording.seen_walking)
    start_walking(
        rows, action, walk, walking_phrase, tally.seconds, clock.seconds - clock.seconds_per_tick
    )
    tally.decisions += len(rows)
    world.events.emit(Decided(rows, options.activity[chosen], options.place[chosen]))
