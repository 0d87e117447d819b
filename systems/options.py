"""What an agent could do next: activities at places that it knows, can reach and may use."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from townsfolk.components.activities import EXPLORE, Activities, Catalogue, Plan, fetch_plan
from townsfolk.components.agents import Agent, KnownPlaces, Position, Walk
from townsfolk.components.needs import SATISFIED, Drives, Needs
from townsfolk.components.places import Atlas, Places, holds, may_use, open_for
from townsfolk.components.settings import Settings
from townsfolk.components.space import Grid
from townsfolk.ecs import NONE, Bool, Float32, Int32, Int64, Rows, UInt8, World
from townsfolk.ecs.arrays import joined, offsets
from townsfolk.ecs.chance import combine
from townsfolk.ecs.clock import MINUTE
from townsfolk.ecs.kernels import inner, kernel, prefetch, prefetch_span
from townsfolk.minds import Options
from townsfolk.systems.knowledge import knows, worth_learning
from townsfolk.systems.spots import Footing, usual_spot

#: An agent will turn up this early for something planned.
EARLINESS = 6 * MINUTE
#: Nobody sets out for a place that will shut within this long of their arrival.
WORTH_THE_TRIP = 5 * MINUTE
EXPLORING_GLANCES = 48
PLACES_IN_A_BUILDING = 12


class _Land(NamedTuple):
    places: Places
    regions: Int32
    footing: Int32
    activities: Activities
    #: The activities that a condition may yet rule out.
    conditional: Bool
    now: float


class _Decider(NamedTuple):
    row: int
    key: int
    role: int
    home: int
    x: int
    y: int
    region: int
    seconds_per_tile: float


class _Wanderlust(NamedTuple):
    below: float
    range: int
    #: One bit for each need that some place serves.
    findable: int


def options_for(world: World, rows: Rows, conditional: Bool, wishes_aside: bool = False) -> Options:
    """With `wishes_aside`, also what an agent could do but has neither need nor plan for."""
    settings, catalogue = world[Settings], world[Catalogue]
    land = _Land(
        world[Atlas].places,
        world[Grid].regions,
        world[Footing].regions(world[Grid], world[Atlas].places),
        catalogue.activities,
        conditional,
        world.clock.seconds,
    )
    wanderlust = _Wanderlust(
        float(settings.explore_below), settings.explore_range, catalogue.findable_needs
    )
    agents = world.read(Agent)
    parts = world.threads.run(
        _gather,
        len(rows),
        rows,
        agents,
        world.read(Position),
        world.read(Walk).seconds_per_tile,
        world.read(Needs).levels,
        world.read(Drives).felt,
        world.read(KnownPlaces),
        world.read(Plan),
        land,
        wanderlust,
        world.random("exploring").bits(agents.key[rows]),
        wishes_aside,
        grain=50,
    )
    sizes, *columns = joined(parts)
    return Options._make([rows, offsets(sizes), *columns])


def scored(world: World, term: Callable[..., None], options: Options, *arguments: Any) -> Float32:
    """The scores that a kernel writes: `term(low, high, scores, options, *arguments)`, for some agents."""
    scores = np.zeros(len(options.agent), np.float32)
    world.threads.run(term, len(options.rows), scores, options, *arguments, grain=400)
    return scores


@kernel
def _gather(
    low: int,
    high: int,
    rows: Rows,
    agent: Agent,
    position: Position,
    seconds_per_tile: Float32,
    levels: tuple[Float32, ...],
    felt: UInt8,
    known: KnownPlaces,
    plan: Plan,
    land: _Land,
    wanderlust: _Wanderlust,
    luck: Int64,
    wishes_aside: bool,
) -> tuple[Any, ...]:
    """For some of the rows: how many options each has, and the fields of `Options` from `lack` on."""
    places, activities, rows, luck = land.places, land.activities, rows[low:high], luck[low:high]
    options, count = _allocate(rows, known, plan, land), 0
    wanted, planned = (
        np.ones(len(activities.seconds), np.bool_),
        np.zeros(len(activities.seconds), np.bool_),
    )
    limited = _limited(activities.below)
    for index, row in enumerate(rows):
        _fetch(known, plan, land, rows, index)
        x, y = position.x[row], position.y[row]
        who = _Decider(
            row,
            agent.key[row],
            agent.role[row],
            agent.home[row],
            x,
            y,
            land.regions[y, x],
            seconds_per_tile[row],
        )
        if not wishes_aside:
            _mark_wanted(wanted, activities, levels, row, agent.always_on[row], limited)
        _mark_planned(planned, plan, row, land.now)
        served, lacking = (
            0,
            _lacking(levels, row, felt[row] & wanderlust.findable, wanderlust.below),
        )
        for activity in range(len(wanted)):
            if activities.anywhere[activity] and activity != EXPLORE:
                served |= activities.restores[activity]
                count = _add(
                    options, count, who, activity, NONE, x, y, wanted[activity], plan, land
                )
        for slot in range(known.start[row], known.start[row] + known.size[row]):
            outer = known.place[slot]
            for offer in range(places.first_offer[outer], places.first_offer[places.end[outer]]):
                activity, place = places.offer_activity[offer], places.offer_place[offer]
                if not (
                    wanted[activity] or planned[activity] or activities.restores[activity] & lacking
                ):
                    continue
                to_x, to_y = _usable_spot(who, place, land)
                if to_x != NONE and not (activities.sleep[activity] and agent.always_on[row]):
                    served |= (
                        0 if activities.planned_only[activity] else activities.restores[activity]
                    )
                    count = _add(
                        options,
                        count,
                        who,
                        activity,
                        place,
                        to_x,
                        to_y,
                        wanted[activity],
                        plan,
                        land,
                    )
        count = _add_planned(options, count, options.first[index], who, plan, land)

        options.lack[index] = _lack(levels, row, lacking & ~served)
        if options.lack[index]:
            to_x, to_y = _somewhere_new(who, known, land, wanderlust.range, luck[index])
            count = _add(options, count, who, EXPLORE, NONE, to_x, to_y, True, plan, land)
        options.first[index + 1] = count
    _, first, lack, agents, activity_of, place_of, x_of, y_of, away, block = options
    return (
        first[1:] - first[:-1], lack, agents[:count], activity_of[:count], place_of[:count],
        x_of[:count], y_of[:count], away[:count], block[:count],
    )  # fmt: skip


@kernel
def _allocate(rows: Rows, known: KnownPlaces, plan: Plan, land: _Land) -> Options:
    most, places = 0, land.places
    for anywhere in land.activities.anywhere:
        most += anywhere * len(rows)
    for row in rows:
        most += plan.size[row]
        for slot in range(known.start[row], known.start[row] + known.size[row]):
            most += (
                places.first_offer[places.end[known.place[slot]]]
                - places.first_offer[known.place[slot]]
            )
    return Options(
        rows,
        np.zeros(len(rows) + 1, np.int64),
        np.empty(len(rows), np.float32),
        np.empty(most, np.int64),
        np.empty(most, np.int32),
        np.empty(most, np.int32),
        np.empty(most, np.int32),
        np.empty(most, np.int32),
        np.empty(most, np.float32),
        np.empty(most, np.int64),
    )


@inner
def _fetch(known: KnownPlaces, plan: Plan, land: _Land, rows: Rows, index: int) -> None:
    """Options are slow for the far-flung places that they read, each found through the one before."""
    places, last = land.places, len(rows) - 1
    prefetch(known.place, known.start[rows[min(index + 3, last)]])
    row = rows[min(index + 2, last)]
    for slot in range(known.start[row], known.start[row] + known.size[row]):
        prefetch_span(places.first_offer, known.place[slot], PLACES_IN_A_BUILDING)
        prefetch_span(places.first_tile, known.place[slot], PLACES_IN_A_BUILDING)
        prefetch_span(places.end, known.place[slot], PLACES_IN_A_BUILDING)
    row = rows[min(index + 1, last)]
    fetch_plan(plan, row)
    for slot in range(known.start[row], known.start[row] + known.size[row]):
        place = known.place[slot]
        inside, tile = places.end[place] - place, places.first_tile[place]
        prefetch(places.offer_activity, places.first_offer[place])
        prefetch(places.offer_place, places.first_offer[place])
        prefetch_span(places.household, place, inside)
        prefetch_span(places.owner, place, inside)
        prefetch_span(places.roles, place, inside)
        prefetch_span(places.opens, place, inside)
        prefetch_span(places.closes, place, inside)
        prefetch_span(places.tiles, tile, 4 * inside)
        prefetch_span(land.footing, tile, 4 * inside)


@inner
def _limited(below: Float32) -> int:
    """The needs, as bits, whose level decides whether some activity is an option."""
    limited = 0
    for activity in range(below.shape[0]):
        for need in range(below.shape[1]):
            limited |= int(below[activity, need] < np.inf) << need
    return limited


@inner
def _mark_wanted(
    wanted: Bool,
    activities: Activities,
    levels: tuple[Float32, ...],
    row: int,
    always_on: bool,
    limited: int,
) -> None:
    """Which activities the agent would consider without having planned them."""
    for activity in range(len(wanted)):
        # An always-on agent has no pastimes: it does what it is there for, or idles.
        wanted[activity] = not (
            activities.planned_only[activity] or (always_on and activities.restores[activity])
        )
    for need in range(len(levels)):
        level = levels[need][row]
        for activity in range(len(wanted) if limited >> need & 1 else 0):
            wanted[activity] &= level < activities.below[activity, need]


@inner
def _usable_spot(who: _Decider, place: int, land: _Land) -> tuple[int, int]:
    if not may_use(land.places, place, who.key, who.role, who.home):
        return NONE, NONE
    return usual_spot(land.places, land.footing, place, land.regions, who.region, who.key)


@inner
def _add(
    options: Options,
    count: int,
    who: _Decider,
    activity: int,
    place: int,
    x: int,
    y: int,
    wanted: bool,
    plan: Plan,
    land: _Land,
) -> int:
    """Add an option if it is wanted or planned, and open on arrival. Returns the new count."""
    away = (abs(x - who.x) + abs(y - who.y)) * who.seconds_per_tile
    fulfils, weight = NONE, 0.0
    for block in range(plan.start[who.row], plan.start[who.row] + plan.size[who.row]):
        if (
            plan.begins[block] - EARLINESS <= land.now + away < plan.ends[block]
            and plan.weight[block] > weight
            and (plan.activity[block] == activity or (plan.activity[block] == NONE and wanted))
            and (plan.place[block] == NONE or holds(land.places, plan.place[block], place))
        ):
            fulfils, weight = block, plan.weight[block]
    shut = place != NONE and open_for(land.places, place, land.now + away) < WORTH_THE_TRIP
    if shut or not (wanted or fulfils != NONE):
        return count
    options.agent[count], options.activity[count], options.place[count] = who.row, activity, place
    options.x[count], options.y[count] = x, y
    options.seconds_away[count], options.block[count] = away, fulfils
    return count + 1


@inner
def _add_planned(
    options: Options, count: int, first: int, who: _Decider, plan: Plan, land: _Land
) -> int:
    """A plan can ask for an activity at a place where no object offers it."""
    places = land.places
    for block in range(plan.start[who.row], plan.start[who.row] + plan.size[who.row]):
        place, activity = plan.place[block], plan.activity[block]
        if place == NONE or plan.ends[block] <= land.now:
            continue
        offered = False
        for offer in range(places.first_offer[place], places.first_offer[places.end[place]]):
            offered |= places.offer_activity[offer] == activity
        for option in range(first, count):
            certain = not land.conditional[options.activity[option]]
            offered |= activity == NONE and options.block[option] == block and certain
        x, y = (NONE, NONE) if offered else _usable_spot(who, place, land)
        if x != NONE:
            # With no activity named, being there is enough.
            added = _add(
                options, count, who, max(activity, 0), place, x, y, activity == NONE, plan, land
            )
            count = added if added > count and options.block[count] == block else count
    return count


@inner
def _mark_planned(planned: Bool, plan: Plan, row: int, now: float) -> None:
    for activity in range(len(planned)):
        planned[activity] = False
    for block in range(plan.start[row], plan.start[row] + plan.size[row]):
        if plan.activity[block] != NONE and now < plan.ends[block]:
            planned[plan.activity[block]] = True


@inner
def _lacking(levels: tuple[Float32, ...], row: int, needs: int, below: float) -> int:
    """Those of some needs, as bits, that are low enough to look for a place for."""
    low = 0
    for need in range(len(levels)):
        low |= int(levels[need][row] < below) << need
    return low & needs


@inner
def _lack(levels: tuple[Float32, ...], row: int, unserved: int) -> float:
    lack = 0.0
    for need in range(len(levels) if unserved else 0):
        if unserved >> need & 1:
            lack = max(lack, (1 - levels[need][row] / SATISFIED) ** 2)
    return lack


@inner
def _somewhere_new(
    who: _Decider, known: KnownPlaces, land: _Land, reach: int, luck: int
) -> tuple[int, int]:
    """A reachable tile in range: one in a place it has yet to see, if a few glances find one."""
    height, width = land.regions.shape
    left, top = max(who.x - reach, 0), max(who.y - reach, 0)
    across, down = min(who.x + reach + 1, width) - left, min(who.y + reach + 1, height) - top
    found = (who.x, who.y)
    for glance in range(EXPLORING_GLANCES):
        x, y = left + combine(luck, 2 * glance) % across, top + combine(luck, 2 * glance + 1) % down
        place = land.places.at[y, x]
        if land.regions[y, x] == who.region and (
            place == NONE or may_use(land.places, place, who.key, who.role, who.home)
        ):
            found = (x, y)
            lesson = NONE if place == NONE else worth_learning(land.places, place)
            if lesson != NONE and not knows(known, who.row, land.places, lesson):
                break
    return found
