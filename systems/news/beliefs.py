"""Credence in news. Each word for or against it is evidence, which is added to the log-odds."""

from typing import NamedTuple

import numpy as np

from townsfolk.components.news import EVEN_ODDS, Claims, KnownNews, Story
from townsfolk.components.opinions import Topics
from townsfolk.components.settings import Settings
from townsfolk.ecs import NONE, Array, Bool, Float64, Int32, Rows, World
from townsfolk.ecs.arrays import where
from townsfolk.systems.news.kernels.beliefs import Testimony, weigh_testimony
from townsfolk.systems.news.known import claims_by_id, known_news_slots
from townsfolk.systems.opinions.stances import stances_of
from townsfolk.systems.relationships.kernels.feelings import FeelingParams

#: In log-odds: what a full stance on the side of a claim adds, before any word is counted.
STANCE = 1.5
#: Below this credence, the rules speak against news.
DISBELIEF = 0.35


class Turned(NamedTuple):
    """Agents, by row, who have come to believe some news or have ceased to."""

    rows: Rows
    news: Int32
    believes: Bool


def news_is_doubted(world: World) -> bool:
    """Whether the world has the beliefs feature."""
    return Claims in world


def credence_in(world: World, rows: Rows, news: Array) -> Float64:
    """It is 0 for one who has not heard the news."""
    slots, credence = known_news_slots(world, rows, news), np.zeros(len(rows))
    credence[slots != NONE] = world[KnownNews].credence[slots[slots != NONE]]
    return credence


def credence_by_id(world: World, rows: Rows, id_: str) -> Float64:
    news = world[Story].fired.get(id_, NONE) if Story in world else NONE
    return credence_in(world, rows, np.full(len(rows), news))


def believed_rival(world: World, rows: Rows, news: Array) -> Int32:
    """For each agent, news that it believes and may tell and that contradicts some other, or NONE."""
    known, found = world[KnownNews], np.full(len(rows), NONE, np.int32)
    for one, other in _rivals(world).tolist():
        own = where(news == one)
        slots = known_news_slots(world, rows[own], np.full(len(own), other))
        found[own[(slots != NONE) & (known.credence[slots] > EVEN_ODDS) & ~known.hushed[slots]]] = (
            other
        )
    return found


def weigh_words(
    world: World, rows: Rows, news: Array, speakers: Array, denies: bool, is_new: Bool
) -> Turned:
    """Agents hear speakers tell or deny news that they know by now. With NONE, they see it happen.

    `is_new` marks where that is the first that the agent hears of it.
    """
    prior, stated = np.full((2, len(rows)), np.nan)
    if len(new := where(is_new)):
        prior[new] = _prior(world, rows[new], news[new])
    said = news.astype(np.int32), speakers.astype(np.int32), np.full(len(rows), denies)
    return _weigh(world, Testimony(rows.astype(np.int64), *said, prior, stated))


def set_credence(world: World, rows: Rows, news: Array, credence: Array) -> Turned:
    """For agents who know the news. It stands as given, even against what they saw."""
    said = news.astype(np.int32), np.full(len(rows), NONE, np.int32), np.zeros(len(rows), bool)
    prior = np.full(len(rows), np.nan)
    return _weigh(world, Testimony(rows.astype(np.int64), *said, prior, credence.astype(float)))


def _weigh(world: World, heard: Testimony) -> Turned:
    known = world[KnownNews]
    turned = weigh_testimony(
        known, world[FeelingParams], heard, _rivals(world), world.clock.seconds
    )
    if len(turned):
        # A belief that has turned and turned back is as it was.
        _, first, times = np.unique(turned[:, 1], return_index=True, return_counts=True)
        turned = turned[np.sort(first[times % 2 == 1])]
    rows, slots = turned.T.copy()
    return Turned(rows, known.news[slots], known.credence[slots] > EVEN_ODDS)


def _prior(world: World, rows: Rows, news: Array) -> Float64:
    odds, topics = np.full(len(rows), -world[Settings].scepticism), world[Topics].names
    for id_, claim in claims_by_id(world).items():
        if claim.topic in topics and len(own := where(news == world[Story].fired.get(id_, NONE))):
            stances = stances_of(world, rows[own], topics.index(claim.topic))
            odds[own] += STANCE * claim.stance * stances
    return odds


def _rivals(world: World) -> Int32:
    """The pairs of news that contradict each other, both ways round and in order."""
    fired = world[Story].fired
    pairs = {
        pair
        for id_, claim in claims_by_id(world).items()
        for other in claim.contradicts
        if id_ in fired and other in fired
        for pair in ((fired[id_], fired[other]), (fired[other], fired[id_]))
    }
    return np.array(sorted(pairs), np.int32).reshape(-1, 2)
