"""The compiled loops of `action/start_activity.py`."""

import numpy as np

from townsfolk.components.activities import (
    Action,
    Activities,
    Catalogue,
    Plan,
    Stage,
    prefetch_plan,
)
from townsfolk.components.agents import Agent, Walk
from townsfolk.components.places import Atlas, Places, open_for
from townsfolk.components.settings import Settings
from townsfolk.ecs import NONE, Float64, Int32, Int64, Rows, own_part
from townsfolk.ecs.arrays import slots_in
from townsfolk.ecs.native.compiler import inline, kernel
from townsfolk.ecs.native.parallel import Part
from townsfolk.ecs.native.params import SystemParams, via
from townsfolk.ecs.native.prefetch import ahead, prefetch
from townsfolk.ecs.rng import StreamSeed, uniform_of
from townsfolk.minds.questions import Options
from townsfolk.systems.action.kernels.activity import enter_stage, prefetch_action
from townsfolk.systems.action.kernels.option_search import EARLY_ARRIVAL, trigger_needs
from townsfolk.systems.routing.kernels.times import TravelTimes, travel_time
from townsfolk.systems.space.kernels.standing_tiles import standing_tile


class StartParams(SystemParams):
    action: Action
    walk: Walk
    plan: Plan
    keys: Int64 = via(Agent, "key")
    activities: Activities = via(Catalogue)
    places: Places = via(Atlas)
    spread: float = via(Settings, "duration_spread")


@kernel
def set_time_limits(
    part: Part,
    params: StartParams,
    options: Options,
    chosen: Int64,
    regions: Int32,
    times: TravelTimes,
    seed: StreamSeed,
    now: float,
) -> None:
    """Set each agent's activity, goal tile, duration and latest end.

    An activity must end when its block ends or its place closes, and in time for the next block.
    """
    low, high = own_part(part)
    action, walk, plan, activities = params.action, params.walk, params.plan, params.activities
    for index in range(low, high):
        option, next_option = chosen[index], ahead(chosen, index)
        prefetch_action(action, options.agent[next_option])
        prefetch_plan(plan, options.agent[next_option])
        prefetch(regions, options.y[next_option] * regions.shape[1] + options.x[next_option])
        row, activity = options.agent[option], options.activity[option]
        place = options.place[option]
        x, y, block = options.x[option], options.y[option], options.block[option]
        arrival, latest = now + options.seconds_away[option], np.inf
        length = activities.seconds[activity] * (
            1 + params.spread * (2 * uniform_of(seed, params.keys[row]) - 1)
        )
        if block != NONE and not plan.once[block]:
            length, latest = np.inf if activities.sleep[activity] else length, plan.ends[block]
        if place != NONE:
            latest = min(latest, arrival + open_for(params.places, place, arrival))
        # An activity that is only done for a low need is finished, even if the agent is then late.
        must_finish = trigger_needs(activities, activity) != 0
        for other in slots_in(plan, row):
            if (
                not must_finish
                and plan.weight[other]
                and plan.begins[other] - EARLY_ARRIVAL > arrival
            ):
                away = _seconds_to(params, times, index, row, plan.place[other], regions, x, y)
                latest = min(latest, plan.begins[other] - away)
        action.activity[row], action.place[row] = activity, place
        action.length[row], action.latest[row] = length, latest
        walk.goal_x[row], walk.goal_y[row] = x, y


@inline
def _seconds_to(
    params: StartParams,
    times: TravelTimes,
    i: int,
    row: int,
    place: int,
    regions: Int32,
    x: int,
    y: int,
) -> float:
    """From (x, y) to a place. It is 0 if no way leads there, since leaving early would not help."""
    if place == NONE:
        return 0.0
    to_x, to_y = standing_tile(params.places, place, regions, regions[y, x], params.keys[row])
    if to_x == NONE:
        return 0.0
    seconds = travel_time(times, i, x, y, to_x, to_y, place, params.walk.seconds_per_tile[row])
    return seconds if seconds < np.inf else 0.0


@kernel
def start_walking(
    rows: Rows, action: Action, walk: Walk, appearance: int, seconds: Float64, earliest: float
) -> None:
    """Start walking, from the moment within the last tick at which each agent became free."""
    for row in rows:
        enter_stage(action, row, Stage.WALKING, earliest, seconds)
        walk.stepped_at[row] = max(walk.stepped_at[row], action.since[row])
        walk.needs_route[row] = True
        action.until[row], action.appearance[row] = np.inf, appearance
