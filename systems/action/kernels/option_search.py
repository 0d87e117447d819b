"""Searches an agent's known places for activities that it can reach and may use."""

from typing import NamedTuple

import numpy as np

from townsfolk.components.activities import EXPLORE, Activities, Catalogue, Plan, prefetch_plan
from townsfolk.components.agents import Agent, KnownPlaces, Position, Walk
from townsfolk.components.needs import SATISFIED, Drives, Needs, levels_of
from townsfolk.components.places import (
    Atlas,
    Places,
    holds,
    may_use,
    offers_in,
    open_for,
    unpack_tiles,
)
from townsfolk.components.settings import Settings
from townsfolk.ecs import NONE, Array, Bool, Float32, Int32, Int64, Rows, UInt8, own_part
from townsfolk.ecs.arrays import natural, slots_in
from townsfolk.ecs.clock import MINUTE
from townsfolk.ecs.native.compiler import inline, kernel
from townsfolk.ecs.native.parallel import Part
from townsfolk.ecs.native.params import SystemParams, via
from townsfolk.ecs.native.prefetch import ahead, prefetch, prefetch_span
from townsfolk.ecs.native.records import record_type
from townsfolk.ecs.rng import StreamSeed, bits_of, mix_keys
from townsfolk.systems.action.kernels.needs import need_bit
from townsfolk.systems.routing.kernels.times import BY_DISTANCE, BY_ZONES, TravelTimes, travel_time
from townsfolk.systems.space.kernels.known_places import knows, place_learned_from
from townsfolk.systems.space.kernels.standing_tiles import cached_standing_tile

#: An agent may arrive this long before a block of its plan begins.
EARLY_ARRIVAL = 6 * MINUTE
#: A place is an option only if it stays open this long after the agent arrives.
MIN_TIME_OPEN = 5 * MINUTE
EXPLORING_TRIES = 48
#: Of a place whose usual tile cannot be reached.
TILES_TO_TRY = 16
#: How many places to prefetch for each known place: about one building.
PLACES_TO_PREFETCH = 12
#: An option as it is found. `pack_options` then copies it into the columns of `Options`.
OPTION_RECORD = record_type(
    [
        *[(name, np.int32) for name in ("activity", "place", "x", "y")],
        ("away", np.float32),
        ("block", np.int64),
    ]
)


class _SearchContext(NamedTuple):
    places: Places
    regions: Int32
    #: The region of each of `Places.tiles`.
    tile_regions: Int32
    activities: Activities
    #: The activities that a condition may still forbid.
    conditional: Bool
    now: float
    times: TravelTimes


class _Decider(NamedTuple):
    #: Its position among those who decide.
    traveller: int
    row: int
    key: int
    role: int
    home: int
    x: int
    y: int
    region: int
    seconds_per_tile: float
    #: The slots of the blocks of its plan that are still to be fulfilled.
    blocks: Int64


class OptionSearchParams(SystemParams, readonly=True):
    agent: Agent
    position: Position
    needs: Needs
    known: KnownPlaces
    plan: Plan
    seconds_per_tile: Float32 = via(Walk)
    felt: UInt8 = via(Drives)
    places: Places = via(Atlas)
    activities: Activities = via(Catalogue)
    findable: int = via(Catalogue, "findable_needs")
    explore_below: float = via(Settings)
    explore_range: int = via(Settings)


@kernel
def find_options(
    part: Part,
    params: OptionSearchParams,
    found: Array,
    buffer_first: Int64,
    sizes: Int64,
    lack: Float32,
    rows: Rows,
    regions: Int32,
    tile_regions: Int32,
    conditional: Bool,
    now: float,
    times: TravelTimes,
    seed: StreamSeed,
    include_unwanted: bool,
) -> None:
    """Write agent `i`'s options to `found[buffer_first[i]:buffer_first[i + 1]]`.

    `sizes[i]` is their number, which may be more than that buffer holds.
    """
    (low, high), levels = own_part(part), levels_of(params.needs)
    agent, position, known, plan = params.agent, params.position, params.known, params.plan
    activities = params.activities
    context = _SearchContext(
        params.places, regions, tile_regions, activities, conditional, now, times
    )
    wanted, planned = np.ones(len(conditional), np.bool_), np.zeros(len(conditional), np.bool_)
    longest = 0
    for row in rows[low:high]:
        longest = max(longest, plan.size[row])
        _prefetch_agent(agent, position, known, row)
    triggers, blocks = _all_trigger_needs(activities), np.empty(longest, np.int64)
    for index in range(low, high):
        row, options = natural(rows[index]), found[buffer_first[index] : buffer_first[index + 1]]
        _prefetch_places(known, plan, position, context, rows, index)
        x, y, key = position.x[row], position.y[row], agent.key[row]
        open_blocks = blocks[: _mark_planned(planned, blocks, plan, row, now)]
        role, home, pace = agent.role[row], agent.home[row], params.seconds_per_tile[row]
        who = _Decider(index, row, key, role, home, x, y, regions[y, x], pace, open_blocks)
        if not include_unwanted:
            _mark_wanted(wanted, activities, levels, row, agent.always_on[row], triggers)
        findable = params.felt[row] & params.findable
        low_needs = _low_needs(levels, row, findable, params.explore_below)
        count, served = _add_offers(
            options, who, agent.always_on[row], wanted, planned, low_needs, known, plan, context
        )
        count = _add_planned(options, count, who, plan, context)
        lack[index] = _worst_lack(levels, row, low_needs & ~served)
        if lack[index]:
            x, y = _tile_to_explore(who, known, context, params.explore_range, bits_of(seed, key))
            count = _add_option(options, count, who, EXPLORE, NONE, x, y, True, plan, context)
        sizes[index] = count


@inline
def _add_offers(
    options: Array,
    who: _Decider,
    always_on: bool,
    wanted: Bool,
    planned: Bool,
    low_needs: int,
    known: KnownPlaces,
    plan: Plan,
    context: _SearchContext,
) -> tuple[int, int]:
    """Add the activities that need no place, then those that known places offer.

    Returns the number of options, and the bit set of needs that the agent has a way to restore.
    """
    places, activities, count, served = context.places, context.activities, 0, 0
    for activity in range(len(wanted)):
        if activities.anywhere[activity] and activity != EXPLORE:
            served |= activities.restores[activity]
            count = _add_option(
                options, count, who, activity, NONE, who.x, who.y, wanted[activity], plan, context
            )
    for slot in slots_in(known, who.row):
        for offer in offers_in(places, known.place[slot]):
            activity = natural(places.offer_activity[offer])
            place = natural(places.offer_place[offer])
            if not (
                wanted[activity] or planned[activity] or activities.restores[activity] & low_needs
            ):
                continue
            x, y = _usable_tile(who, place, context)
            if x != NONE and not (activities.sleep[activity] and always_on):
                served |= 0 if activities.planned_only[activity] else activities.restores[activity]
                count = _add_option(
                    options, count, who, activity, place, x, y, wanted[activity], plan, context
                )
    return count, served


@inline
def _prefetch_agent(agent: Agent, position: Position, known: KnownPlaces, row: int) -> None:
    for column in (agent.home, position.x, position.y, known.size):
        prefetch(column, row)
    prefetch(agent.key, row)
    prefetch(known.start, row)


@inline
def _prefetch_places(
    known: KnownPlaces,
    plan: Plan,
    position: Position,
    context: _SearchContext,
    rows: Rows,
    index: int,
) -> None:
    """The search reads scattered data, each address found from the last, so prefetch in stages."""
    places = context.places
    prefetch(known.place, known.start[ahead(rows, index, 3)])
    row = ahead(rows, index, 2)
    prefetch(context.regions, position.y[row] * context.regions.shape[1] + position.x[row])
    for slot in slots_in(known, row):
        prefetch_span(places.first_offer, known.place[slot], PLACES_TO_PREFETCH)
        prefetch_span(places.first_tile, known.place[slot], PLACES_TO_PREFETCH)
        prefetch_span(places.end, known.place[slot], PLACES_TO_PREFETCH)
    row = ahead(rows, index, 1)
    prefetch_plan(plan, row)
    for slot in slots_in(known, row):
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
        prefetch_span(context.tile_regions, tile, 4 * inside)


@inline
def trigger_needs(activities: Activities, activity: int) -> int:
    """The bit set of needs that must be below some level for the activity to be an option."""
    needs = 0
    for need in range(activities.below.shape[1]):
        needs |= int(activities.below[activity, need] < np.inf) << need
    return needs


@inline
def _all_trigger_needs(activities: Activities) -> int:
    needs = 0
    for activity in range(len(activities.below)):
        needs |= trigger_needs(activities, activity)
    return needs


@inline
def _mark_wanted(
    wanted: Bool,
    activities: Activities,
    levels: tuple[Float32, ...],
    row: int,
    always_on: bool,
    triggers: int,
) -> None:
    """Which activities the agent would consider without having planned them."""
    for activity in range(len(wanted)):
        # An always-on agent does not restore needs: it follows its plan, works or idles.
        wanted[activity] = not (
            activities.planned_only[activity] or (always_on and activities.restores[activity])
        )
    for need in range(len(levels)):
        level = levels[need][row]
        for activity in range(len(wanted) if need_bit(triggers, need) else 0):
            wanted[activity] &= level < activities.below[activity, need]


@inline
def _usable_tile(who: _Decider, place: int, context: _SearchContext) -> tuple[int, int]:
    if not may_use(context.places, place, who.key, who.role, who.home):
        return NONE, NONE
    x, y = cached_standing_tile(
        context.places, context.tile_regions, place, context.regions, who.region, who.key
    )
    if context.times.source == BY_DISTANCE or x == NONE:
        return x, y
    if _seconds_to(who, x, y, place, context) < np.inf:
        return x, y
    # A gate may cut the place in two.
    places = context.places
    first, end = places.first_tile[place], places.first_tile[places.end[place]]
    for index in range(
        first, end if context.times.source == BY_ZONES else 0, 1 + (end - first) // TILES_TO_TRY
    ):
        x, y = unpack_tiles(places.tiles[index])
        if _seconds_to(who, x, y, place, context) < np.inf:
            return x, y
    return NONE, NONE


@inline
def _seconds_to(who: _Decider, x: int, y: int, place: int, context: _SearchContext) -> float:
    return travel_time(
        context.times, who.traveller, who.x, who.y, x, y, place, who.seconds_per_tile
    )


@inline
def _add_option(
    options: Array,
    count: int,
    who: _Decider,
    activity: int,
    place: int,
    x: int,
    y: int,
    wanted: bool,
    plan: Plan,
    context: _SearchContext,
) -> int:
    """Add an option if it is wanted or planned, and open on arrival. Return the new count."""
    seconds_away = _seconds_to(who, x, y, place, context)
    fulfils, weight = NONE, 0.0
    for index in range(len(who.blocks)):
        block = natural(who.blocks[index])
        if (
            plan.begins[block] - EARLY_ARRIVAL <= context.now + seconds_away < plan.ends[block]
            and plan.weight[block] > weight
            and (plan.activity[block] == activity or (plan.activity[block] == NONE and wanted))
            and (plan.place[block] == NONE or holds(context.places, plan.place[block], place))
        ):
            fulfils, weight = block, plan.weight[block]
    closed = (
        place != NONE
        and open_for(context.places, place, context.now + seconds_away) < MIN_TIME_OPEN
    )
    if closed or not (wanted or fulfils != NONE):
        return count
    # Options that overflow the buffer are only counted.
    option = options[natural(min(count, len(options) - 1))]
    option.activity, option.place, option.x, option.y = activity, place, x, y
    option.away, option.block = seconds_away, fulfils
    return count + 1


@inline
def _add_planned(
    options: Array, count: int, who: _Decider, plan: Plan, context: _SearchContext
) -> int:
    """Add the planned activities whose place has no object that offers them."""
    places = context.places
    for block in who.blocks:
        place, activity = plan.place[block], plan.activity[block]
        if place == NONE:
            continue
        offered = False
        for offer in offers_in(places, place):
            offered |= places.offer_activity[offer] == activity
        for option in range(min(count, len(options)) if activity == NONE else 0):
            offered |= (
                options[option].block == block and not context.conditional[options[option].activity]
            )
        x, y = (NONE, NONE) if offered else _usable_tile(who, place, context)
        if x != NONE:
            # With no activity named, being there is enough.
            added = _add_option(
                options, count, who, max(activity, 0), place, x, y, activity == NONE, plan, context
            )
            count = added if count >= len(options) or options[count].block == block else count
    return count


@inline
def _mark_planned(planned: Bool, blocks: Int64, plan: Plan, row: int, now: float) -> int:
    """Flag the planned activities. List the blocks still to be fulfilled, and return their count."""
    count = 0
    for activity in range(len(planned)):
        planned[activity] = False
    for block in slots_in(plan, row):
        if now < plan.ends[block]:
            blocks[count], count = block, count + (plan.weight[block] > 0)
            if plan.activity[block] != NONE:
                planned[plan.activity[block]] = True
    return count


@inline
def _low_needs(levels: tuple[Float32, ...], row: int, needs: int, below: float) -> int:
    """The needs in a bit set that are low enough to explore for."""
    low = 0
    for need in range(len(levels)):
        low |= int(levels[need][row] < below) << need
    return low & needs


@inline
def _worst_lack(levels: tuple[Float32, ...], row: int, unserved: int) -> float:
    """From 0 to 1: how low the lowest need is that no known place restores."""
    lack = 0.0
    for need in range(len(levels) if unserved else 0):
        if need_bit(unserved, need):
            lack = max(lack, (1 - levels[need][row] / SATISFIED) ** 2)
    return lack


@inline
def _tile_to_explore(
    who: _Decider, known: KnownPlaces, context: _SearchContext, reach: int, seed: int
) -> tuple[int, int]:
    """A random reachable tile in range. Prefer one in an unknown place, if a few tries find one."""
    height, width = context.regions.shape
    left, top = max(who.x - reach, 0), max(who.y - reach, 0)
    across, down = (min(who.x + reach + 1, width) - left, min(who.y + reach + 1, height) - top)
    found = (who.x, who.y)
    for attempt in range(EXPLORING_TRIES):
        x = left + mix_keys(seed, 2 * attempt) % across
        y = top + mix_keys(seed, 2 * attempt + 1) % down
        place = context.places.at[y, x]
        if (
            context.regions[y, x] == who.region
            and (place == NONE or may_use(context.places, place, who.key, who.role, who.home))
            and _seconds_to(who, x, y, NONE, context) < np.inf
        ):
            found = (x, y)
            learned = NONE if place == NONE else place_learned_from(context.places, place)
            if learned != NONE and not knows(known, who.row, context.places, learned):
                break
    return found
