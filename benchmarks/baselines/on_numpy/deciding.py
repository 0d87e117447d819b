"""Those with nothing to do score their options, draw one each and set out."""

import numpy as np

from benchmarks.baselines.deciding import EARLINESS, FULL_HOUSE, GOOD_RELIEF, SOCIAL, WORTH_THE_TRIP
from benchmarks.baselines.on_numpy.arrays import Array, cells, starts
from benchmarks.baselines.on_numpy.living import DECIDING
from benchmarks.baselines.on_numpy.options import Options, list_options, plan_day
from benchmarks.baselines.on_numpy.parts import People
from benchmarks.baselines.on_numpy.remembering import Recalled, retrieve
from benchmarks.baselines.on_numpy.town import Town
from benchmarks.baselines.on_numpy.walking import WALKING, head_for
from townsfolk.ecs import NONE


def decide(town: Town, people: People) -> None:
    who = np.flatnonzero(people.action.stage == DECIDING)
    if not len(who):
        return
    plan_day(town, people, who)
    recalled, options = retrieve(town, people, who), list_options(town, people, who)
    scores = score(town, people, who, options, recalled)
    _set_out(town, people, who, options.only(_draw(town, scores, options.decider)))
    town.work.decisions += len(who)


def score(town: Town, people: People, who: Array, options: Options, recalled: Recalled) -> Array:
    weights, decider, activity = town.settings.weights, options.decider, options.activity
    planned = options.block != NONE
    repeats = (people.action.recent[who].T.take(decider, axis=1) == activity).sum(axis=0)
    stay = town.activities.seconds[activity]
    return (
        _activity_terms(town, people, who).take(decider * len(town.alignment) + activity)
        + weights.plan * people.plan.weight.take(options.block) * planned
        + weights.people * _people_term(town, people, who, options, recalled)
        + weights.memories * _memories_term(town, options, recalled)
        - weights.distance * options.seconds_away / (stay + WORTH_THE_TRIP)
        - weights.variety * repeats * (1 - 0.75 * planned)
    )


def _activity_terms(town: Town, people: People, who: Array) -> Array:
    """[decider, activity]: the terms that are the same wherever an activity is done."""
    weights, gain = town.settings.weights, town.activities.gain
    needs = people.body.needs.take(who, axis=1)
    worth = ((1 - needs / 100) ** 3 + (needs < town.settings.critical_threshold)) / GOOD_RELIEF
    felt = np.minimum(gain[:, :, None], np.minimum(100 - needs, GOOD_RELIEF))
    when_cheerful = gain[:, SOCIAL] / GOOD_RELIEF - 2 * town.activities.mood
    return (
        weights.needs * np.einsum("and,nd->da", felt, worth)
        + weights.tendency * np.einsum("dg,ag->da", people.values.tendency[who], town.alignment)
        + weights.mood * when_cheerful * people.body.mood[who, None]
        + weights.taste * people.tastes[who]
    )


def _people_term(
    town: Town, people: People, who: Array, options: Options, recalled: Recalled
) -> Array:
    here, seen = people.position, people.senses.nearest.take(who, axis=1)
    lonely = (1 - people.body.needs[SOCIAL, who] / 100) ** 2
    appeal = ((people.ids[seen][:, None] == recalled.subject) * recalled.sway).sum(axis=1)
    appeal += lonely / np.maximum((seen != NONE).sum(axis=0), 1)
    appeal *= (seen != NONE) & (here.place[seen] != NONE)

    place, own_area = options.place, town.area[here.place[who]][options.decider]
    area = np.where(place == NONE, own_area, town.area[place])
    there = town.area[here.place[seen]].take(options.decider, axis=1) == area
    full = (area == own_area) & (town.users[place] >= town.capacity[place])
    return (appeal.take(options.decider, axis=1) * there).sum(axis=0) + FULL_HOUSE * full


def _memories_term(town: Town, options: Options, recalled: Recalled) -> Array:
    first, end = (
        column.take(options.decider, axis=1)
        for column in (recalled.place, town.end[recalled.place])
    )
    # Few memories are of an option's place, so only those go further.
    memory, option = cells((first <= options.place) & (options.place < end))
    decider = options.decider[option]
    activity = recalled.activity[memory, decider]
    applies = (activity == NONE) | (activity == options.activity[option])
    total = np.bincount(option, recalled.sway[memory, decider] * applies, len(options.place))
    return np.where(total > 0, np.tanh(3 * total) / 3, total)


def _draw(town: Town, scores: Array, decider: Array) -> Array:
    """One option for each decider, by softmax."""
    sizes = np.bincount(decider)
    first = starts(sizes)
    best = np.maximum.reduceat(scores, first)
    odds = np.append(0, np.exp((scores - best[decider]) / town.settings.temperature).cumsum())
    drawn = town.random.uniform(odds[first], odds[first + sizes])
    return np.minimum(odds.searchsorted(drawn, side="right"), first + sizes) - 1


def _set_out(town: Town, people: People, who: Array, chosen: Options) -> None:
    action, plan, activities = people.action, people.plan, town.activities
    _, activity, place, x, y, away, block = chosen
    spread, arrival = town.settings.duration_spread, town.now + away
    length = activities.seconds[activity] * town.random.uniform(1 - spread, 1 + spread, len(who))
    latest = arrival + town.open_for(place, arrival)
    lasting = (block != NONE) & ~plan.once.take(block)
    latest = np.where(lasting, np.minimum(latest, plan.ends.take(block)), latest)
    length[lasting & activities.sleep[activity]] = np.inf

    # Leave in time for later blocks, unless the activity is one that a need calls for.
    begins, to_x, to_y = plan.begins[who], plan.x[who], plan.y[who]
    later = (plan.weight[who] != 0) & (begins - EARLINESS > arrival[:, None])
    later &= np.isinf(activities.below).all(axis=1)[activity, None]
    tiles = (abs(to_x - x[:, None]) + abs(to_y - y[:, None])) * (to_x != NONE)
    leave = begins - tiles * people.route.seconds_per_tile[who, None]
    action.latest[who] = np.minimum(latest, np.where(later, leave, np.inf).min(axis=1))

    action.activity[who], action.place[who], action.length[who] = activity, place, length
    action.stage[who], action.until[who] = WALKING, np.inf
    action.appearance[who] = town.walking_phrase
    head_for(town, people, who, x, y)
