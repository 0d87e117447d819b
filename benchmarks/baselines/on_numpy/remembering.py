"""Storing memories and retrieving them."""

from typing import NamedTuple

import numpy as np

from benchmarks.baselines.on_numpy.arrays import Array
from benchmarks.baselines.on_numpy.parts import Memories, People
from benchmarks.baselines.on_numpy.town import Town
from townsfolk.ecs import NONE
from townsfolk.ecs.clock import HOUR, MINUTE


class Recalled(NamedTuple):
    """[memory, decider]"""

    subject: Array
    place: Array
    activity: Array
    #: Valence times importance, from -1 to 1.
    sway: Array


def remember(
    town: Town, memories: Memories, who: Array, importance: Array, **columns: Array | int
) -> None:
    """Give one memory to each agent. Nobody may be in `who` twice."""
    fading = town.now + MINUTE - memories.accessed.take(who, axis=0)
    fading *= memories.fade_rate.take(who, axis=0)
    slot = who * fading.shape[1] + fading.argmax(axis=1)
    for name, values in columns.items():
        getattr(memories, name).ravel()[slot] = values
    memories.accessed.ravel()[slot] = town.now
    memories.importance.ravel()[slot] = importance
    memories.fade_rate.ravel()[slot] = 1 / importance**2
    town.work.memories += len(who)


def retrieve(town: Town, people: People, who: Array) -> Recalled:
    settings, memories = town.settings, people.memories
    phrase, subject, place, accessed, importance, valence = (
        getattr(memories, name).take(who, axis=0)
        for name in ("phrase", "subject", "place", "accessed", "importance", "valence")
    )
    activity, planned = _concern(town, people, who)
    named = town.holds(planned[:, None], place)
    for other in people.senses.nearest.take(who, axis=1):
        # No memory has a subject below NONE.
        named |= subject == np.where(other == NONE, NONE - 1, people.ids[other])[:, None]
    relevance = town.cosines.take(activity[:, None] * town.cosines.shape[1] + phrase)
    relevance += named * np.float32(settings.naming_bonus)
    relevance += abs(valence) * np.float32(settings.feeling_bonus / 100)
    recency = np.exp((town.now - accessed) * np.float32(np.log(settings.recency_per_hour) / HOUR))

    empty = importance == 0
    scores = _scaled(recency, empty, settings.recency_weight)
    scores += _scaled(relevance, empty, settings.relevance_weight)
    scores += _scaled(importance.astype(np.float32), empty, settings.importance_weight)
    scores[empty] = -np.inf
    count = min(settings.recalled_per_decision, scores.shape[1])
    slot = who * scores.shape[1] + (-scores).argpartition(count - 1, axis=1)[:, :count].T
    memories.accessed.put(slot, town.now)
    return Recalled(
        memories.subject.take(slot),
        memories.place.take(slot),
        memories.activity.take(slot),
        memories.valence.take(slot) / 1000 * memories.importance.take(slot),
    )


def _concern(town: Town, people: People, who: Array) -> tuple[Array, Array]:
    """The activity and place that are planned, or else what serves the lowest need."""
    plan, needs = people.plan, people.body.needs.take(who, axis=1)
    due = (plan.begins[who] <= town.now) & (town.now < plan.ends[who])
    weight = plan.weight[who] * due
    block = weight.argmax(axis=1)
    follows = weight[np.arange(len(who)), block] > 0
    follows &= needs.min(axis=0) >= town.settings.critical_threshold
    planned, needed = plan.activity[who, block], town.best_for_need[needs.argmin(axis=0)]
    activity = np.where(follows & (planned != NONE), planned, needed)
    return activity, np.where(follows, plan.place[who, block], NONE)


def _scaled(values: Array, empty: Array, weight: float) -> Array:
    """Each row from 0 to `weight`. A row of equal values ranks nothing, so it is left at 0."""
    if empty.any():
        values = np.where(empty, values[:, :1], values)
    values = values - values.min(axis=1, keepdims=True)
    span = values.max(axis=1, keepdims=True)
    return values * (weight / np.where(span > 0, span, 1))
