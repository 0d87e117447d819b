"""The day's plan, and the options of those who decide."""

from typing import NamedTuple

import numpy as np

from benchmarks.baselines.deciding import EARLINESS, WORTH_THE_TRIP
from benchmarks.baselines.on_numpy.arrays import Array, cells, ranges, starts
from benchmarks.baselines.on_numpy.parts import People
from benchmarks.baselines.on_numpy.town import Town
from townsfolk.components.activities import IDLE
from townsfolk.ecs import NONE
from townsfolk.ecs.clock import DAY, MINUTE


class Options(NamedTuple):
    """One entry for each option, in the order of `decider`, which is an index into `who`."""

    decider: Array
    activity: Array
    place: Array
    x: Array
    y: Array
    seconds_away: Array
    #: The block that it fulfils, as an index into the flattened plans, or NONE.
    block: Array

    def only(self, some: Array) -> "Options":
        return Options(*(column[some] for column in self))


def plan_day(town: Town, people: People, who: Array) -> None:
    routine, habits, plan = people.routine, people.routine.habits, people.plan
    looseness = town.settings.plan_looseness_minutes * MINUTE
    soon = town.now + looseness
    who = who[routine.planned_until[who] <= soon]
    if not len(who):
        return
    began = soon - (soon - routine.day_begins[who, None]) % DAY
    routine.planned_until[who] = began[:, 0] + DAY
    at = began + (habits.begins[who] - began) % DAY
    weekday = (town.first_weekday + at // DAY).astype(int) % 7
    today = routine.weekdays[who] >> weekday & 1 == 1
    today &= town.random.random(at.shape) < routine.chance[who]
    at += town.random.uniform(-looseness, looseness, at.shape)
    plan.begins[who], plan.ends[who] = at, at + habits.ends[who] - habits.begins[who]
    plan.weight[who] = habits.weight[who] * today
    for name in ("activity", "place", "once", "x", "y"):
        getattr(plan, name)[who] = getattr(habits, name)[who]


def list_options(town: Town, people: People, who: Array) -> Options:
    plan, activities = people.plan, town.activities
    needs = people.body.needs.take(who, axis=1)
    wanted = (needs[:, :, None] < activities.below.T[:, None]).all(axis=0)
    wanted &= ~activities.planned_only
    decider, column = cells((plan.weight[who] != 0) & (plan.ends[who] > town.now))
    blocks = who[decider] * plan.weight.shape[1] + column

    options, source = _candidates(town, people, who, decider, blocks)
    arrival = town.now + options.seconds_away
    is_wanted = wanted.take(options.decider * wanted.shape[1] + options.activity)
    _match_blocks(town, people, options, is_wanted, decider, blocks)
    possible = is_wanted | (options.block != NONE)
    possible &= town.open_for(options.place, arrival) >= WORTH_THE_TRIP

    # A block's own place is an option only if no offer fulfils the block.
    fulfilled = np.zeros(plan.weight.size + 1, bool)
    fulfilled[options.block[possible & (source == NONE)]] = True
    possible &= (source == NONE) | ~fulfilled[source]
    return options.only(np.flatnonzero(possible))


def _candidates(
    town: Town, people: People, who: Array, decider: Array, blocks: Array
) -> tuple[Options, Array]:
    """Each offer and each block's own place, and for the latter the block that it came from."""
    plan, offers, here = people.plan, people.offers, people.position
    planned = plan.activity.take(blocks)
    due = plan.begins.take(blocks) - EARLINESS <= town.now
    placed = (plan.x.take(blocks) != NONE) & ((planned != NONE) | due)
    decider, blocks, planned = decider[placed], blocks[placed], planned[placed]

    # The blocks go in columns after the offers.
    column = offers.activity.shape[1] + blocks % plan.x.shape[1]

    def table(offered: Array | int, own: Array) -> Array:
        both = np.full((len(who), offers.x.shape[1] + plan.x.shape[1]), NONE)
        both[:, : offers.x.shape[1]], both[decider, column] = offered, own
        return both

    activity = table(offers.activity[who], np.where(planned == NONE, IDLE, planned))
    used = np.flatnonzero(activity != NONE)
    place, x, y = (
        table(getattr(offers, name)[who], getattr(plan, name).take(blocks)).take(used)
        for name in ("place", "x", "y")
    )
    owner = used // activity.shape[1]
    from_x, from_y = here.x[who][owner], here.y[who][owner]
    x, y = np.where(place == NONE, from_x, x), np.where(place == NONE, from_y, y)
    away = (abs(x - from_x) + abs(y - from_y)) * people.route.seconds_per_tile[who][owner]
    options = Options(owner, activity.take(used), place, x, y, away, np.full(len(used), NONE))
    return options, table(NONE, blocks).take(used)


def _match_blocks(
    town: Town, people: People, options: Options, is_wanted: Array, decider: Array, blocks: Array
) -> None:
    """Give each option the weightiest block that it fulfils."""
    plan, sizes = people.plan, np.bincount(options.decider)
    first = starts(sizes)
    # Most blocks begin too late for any option, and are dropped before they are paired.
    last_arrival = town.now + np.maximum.reduceat(options.seconds_away, first)
    near = np.flatnonzero(plan.begins.take(blocks) - EARLINESS <= last_arrival[decider])
    # The last value written to an index stays, so the weightiest goes last.
    near = near[(-plan.weight.take(blocks[near])).argsort(kind="stable")[::-1]]
    decider, blocks = decider[near], blocks[near]
    option, block = ranges(first[decider], sizes[decider]), blocks.repeat(sizes[decider])

    planned = plan.activity.take(block)
    suits = (planned == options.activity[option]) | ((planned == NONE) & is_wanted[option])
    option, block = option[suits], block[suits]
    arrival, place = town.now + options.seconds_away[option], plan.place.take(block)
    fulfils = (plan.begins.take(block) - EARLINESS <= arrival) & (arrival < plan.ends.take(block))
    fulfils &= (place == NONE) | town.holds(place, options.place[option])
    options.block[option[fulfils]] = block[fulfils]
