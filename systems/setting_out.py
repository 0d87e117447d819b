"""Taking up a chosen option: how long it will last, when it must end, and the first step."""

from typing import NamedTuple

import numpy as np

from townsfolk.components.activities import Action, Activities, Catalogue, Plan, Stage, fetch_plan
from townsfolk.components.agents import Agent, Walk
from townsfolk.components.phrases import Phrases
from townsfolk.components.places import Atlas, Places, open_for
from townsfolk.components.settings import Settings
from townsfolk.components.space import Grid
from townsfolk.components.tally import Tally
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Array, Float64, Int32, Int64, Rows, World, own_part
from townsfolk.ecs.arrays import slots_in
from townsfolk.ecs.chance import Luck, uniform_of
from townsfolk.ecs.kernels import inner, kernel
from townsfolk.ecs.kits import Kit, via
from townsfolk.ecs.machine import ahead, prefetch
from townsfolk.ecs.sharing import Part
from townsfolk.ecs.world import luck_of
from townsfolk.minds.questions import Options
from townsfolk.systems.activity import enter, fetch_action
from townsfolk.systems.prospects import EARLINESS
from townsfolk.systems.spots import spot


class Decided(NamedTuple):
    """An event: these agents, by row, have set out for an activity."""

    agent: Rows
    activity: Int32
    place: Int32


def take_up(world: World, options: Options, chosen: Array) -> None:
    """Send agents off to the options at some positions, one for each agent at most."""
    action, walk, clock, chosen = world[Action], world[Walk], world.clock, chosen.astype(np.int64)
    _allow_time(
        world.threads.over(len(chosen), grain=24),
        world[_SettingOut],
        options,
        chosen,
        world[Grid].regions,
        luck_of(world, "duration"),
        clock.seconds,
    )
    rows, tally = options.agent[chosen], world[Tally]
    walking = world[Phrases].template(world[Glossary].wording.seen_walking)
    _depart(rows, action, walk, walking, tally.seconds, clock.seconds - clock.seconds_per_tick)
    tally.decisions += len(rows)
    world.events.emit(Decided(rows, options.activity[chosen], options.place[chosen]))


class _SettingOut(Kit):
    action: Action
    walk: Walk
    plan: Plan
    keys: Int64 = via(Agent, "key")
    activities: Activities = via(Catalogue)
    places: Places = via(Atlas)
    spread: float = via(Settings, "duration_spread")


@kernel
def _allow_time(
    part: Part,
    kit: _SettingOut,
    options: Options,
    chosen: Int64,
    regions: Int32,
    luck: Luck,
    now: float,
) -> None:
    """How long each will take, and when it must end: at closing time, or for the plan's sake."""
    low, high = own_part(part)
    action, walk, plan, activities = kit.action, kit.walk, kit.plan, kit.activities
    for index in range(low, high):
        option, coming = chosen[index], ahead(chosen, index)
        fetch_action(action, options.agent[coming])
        fetch_plan(plan, options.agent[coming])
        prefetch(regions, options.y[coming] * regions.shape[1] + options.x[coming])
        row, activity = options.agent[option], options.activity[option]
        place = options.place[option]
        x, y, block = options.x[option], options.y[option], options.block[option]
        arrival, latest = now + options.seconds_away[option], np.inf
        length = activities.seconds[activity] * (
            1 + kit.spread * (2 * uniform_of(luck, kit.keys[row]) - 1)
        )
        if block != NONE and not plan.once[block]:
            length, latest = np.inf if activities.sleep[activity] else length, plan.ends[block]
        if place != NONE:
            latest = min(latest, arrival + open_for(kit.places, place, arrival))
        finished_anyway = _is_necessity(activities, activity)
        for other in slots_in(plan, row):
            if (
                not finished_anyway
                and plan.weight[other]
                and plan.begins[other] - EARLINESS > arrival
            ):
                tiles = _tiles_to(kit.places, plan.place[other], regions, x, y, kit.keys[row])
                latest = min(latest, plan.begins[other] - tiles * walk.seconds_per_tile[row])
        action.activity[row], action.place[row] = activity, place
        action.length[row], action.latest[row] = length, latest
        walk.goal_x[row], walk.goal_y[row] = x, y


@inner
def _tiles_to(places: Places, place: int, regions: Int32, x: int, y: int, key: int) -> int:
    if place == NONE:
        return 0
    to_x, to_y = spot(places, place, regions, regions[y, x], key)
    return 0 if to_x == NONE else abs(to_x - x) + abs(to_y - y)


@inner
def _is_necessity(activities: Activities, activity: int) -> bool:
    """What is only done when needed is finished, even if that makes the agent late."""
    necessity = False
    for need in range(activities.below.shape[1]):
        necessity |= activities.below[activity, need] < np.inf
    return necessity


@kernel
def _depart(
    rows: Rows, action: Action, walk: Walk, appearance: int, seconds: Float64, earliest: float
) -> None:
    """Start walking, from the moment within the last tick at which each became free."""
    for row in rows:
        enter(action, row, Stage.WALKING, earliest, seconds)
        walk.stepped_at[row] = max(walk.stepped_at[row], action.since[row])
        walk.needs_route[row] = True
        action.until[row], action.appearance[row] = np.inf, appearance
