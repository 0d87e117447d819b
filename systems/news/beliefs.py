"""Credence in news. Each word for or against it is evidence, which is added to the log-odds."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.news import EVEN_ODDS, Claims, KnownNews, Story
from townsfolk.components.opinions import Topics
from townsfolk.components.relationships import STRONGEST
from townsfolk.components.settings import Settings
from townsfolk.ecs import NONE, Array, Bool, Float64, Int32, Int64, Rows, World
from townsfolk.ecs.arrays import in_rounds, where
from townsfolk.systems.news.known import claims_by_id, known_news_slots
from townsfolk.systems.opinions.stances import stances_of
from townsfolk.systems.relationships.feelings import feelings_of, trust_of

#: In log-odds: what is seen; the most that hearsay gives; the least that it leaves of what was seen.
SEEN, SURE, SHAKEN = 4.6, 3.0, 1.0
#: The word of a stranger, and what a full stance on the claim's side adds before any word.
WORD, STANCE = 1.2, 1.5
#: The share of a word that counts with somebody who holds the opposite.
AGAINST_A_VIEW = 0.6
#: Below this credence, the rules speak against news.
DISBELIEF = 0.35


class Turned(NamedTuple):
    """Agents, by row, who have come to believe some news or have ceased to."""

    rows: Rows
    news: Int32
    believes: Bool


class _Rival(NamedTuple):
    """Positions in a batch, and the slot of some news that contradicts the batch's own."""

    own: Rows
    slots: Int64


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
    for own, slots in _rivals(world, rows, news):
        tellable = (known.credence[slots] > EVEN_ODDS) & ~known.hushed[slots]
        found[own[tellable]] = known.news[slots[tellable]]
    return found


def weigh_words(
    world: World, rows: Rows, news: Array, speakers: Array, denies: Bool, is_new: Bool
) -> Iterator[Turned]:
    """Agents hear speakers tell or deny news that they know by now. With NONE, they see it happen.

    `is_new` marks where that is the first that the agent hears of it.
    """
    for own in in_rounds(rows):
        known, who, what = world[KnownNews], rows[own], news[own]
        slots, rivals = known_news_slots(world, who, what), list(_rivals(world, who, what))
        odds, new, seen = _log_odds(known.credence[slots]), is_new[own], speakers[own] == NONE
        odds[new] = _prior(world, who[new], what[new])
        has_view = ~new
        for at, other in rivals:
            against = np.minimum(odds[at], -_log_odds(known.credence[other]))
            odds[at] = np.where(new[at], against, odds[at])
            has_view[at] |= known.credence[other] > EVEN_ODDS
        evidence = _evidence(world, who, slots, speakers[own], denies[own])
        moved = odds + evidence * np.where(has_view & (evidence * odds < 0), AGAINST_A_VIEW, 1)
        moved = moved.clip(np.minimum(odds, -SURE), np.maximum(odds, SURE))
        # Talk can shake what was seen, but not turn it round.
        moved = np.where(known.seen[slots], np.maximum(moved, np.minimum(odds, SHAKEN)), moved)
        for at, other in rivals:
            moved[at] = np.where(known.seen[other], np.minimum(moved[at], -SHAKEN), moved[at])
        moved[seen], known.seen[slots[seen]] = SEEN, True
        credence = 1 / (1 + np.exp(-moved))
        known.credence[slots[new]] = credence[new]
        known.unassessed[slots[new & ~seen]] = True
        yield from _settle(world, who, slots, credence, rivals)


def set_credence(world: World, rows: Rows, news: Array, credence: Array) -> Iterator[Turned]:
    """For distinct agents who know the news. It stands as given, even against what they saw."""
    known, slots = world[KnownNews], known_news_slots(world, rows, news)
    yield from _settle(world, rows, slots, credence, list(_rivals(world, rows, news)))
    known.unassessed[slots] = False


def _settle(
    world: World, rows: Rows, slots: Int64, credence: Array, rivals: list[_Rival]
) -> Iterator[Turned]:
    """Store some credences. Those of two that contradict each other add up to 1 at most."""
    known = world[KnownNews]
    changes = [(rows, slots, credence)] + [
        (rows[own], other, np.minimum(known.credence[other], 1 - credence[own]))
        for own, other in rivals
    ]
    for who, changed, values in changes:
        believed = known.credence[changed] > EVEN_ODDS
        known.credence[changed] = values
        believes = known.credence[changed] > EVEN_ODDS
        known.seen[changed] &= believes
        if len(turned := where(believes != believed)):
            known.unassessed[changed[turned]] = True
            yield Turned(who[turned], known.news[changed[turned]], believes[turned])


def _evidence(world: World, rows: Rows, slots: Int64, speakers: Array, denies: Bool) -> Float64:
    """A word counts by feeling and trust. One that a recent speaker only repeats does not count."""
    known, others = world[KnownNews], world.find(Agent, speakers)
    word, weight = np.where(denies, -2 - speakers, speakers), np.full(len(rows), WORD)
    pair = rows[others != NONE], others[others != NONE]
    regard = feelings_of(world, *pair)[0] + 2 * trust_of(world, *pair)
    weight[others != NONE] = (WORD + regard / STRONGEST).clip(0, 2 * WORD)
    recent = known.speakers[slots]
    counts = (speakers != NONE) & (recent != word[:, None]).all(axis=1)
    known.speakers[slots[counts]] = np.column_stack((word, recent[:, :-1]))[counts]
    evidence: Float64 = np.where(denies, -weight, weight) * counts
    return evidence


def _prior(world: World, rows: Rows, news: Array) -> Float64:
    odds, topics = np.full(len(rows), -world[Settings].scepticism), world[Topics].names
    for id_, claim in claims_by_id(world).items():
        if claim.topic in topics and len(own := where(news == world[Story].fired.get(id_, NONE))):
            stances = stances_of(world, rows[own], topics.index(claim.topic))
            odds[own] += STANCE * claim.stance * stances
    return odds


def _rivals(world: World, rows: Rows, news: Array) -> Iterator[_Rival]:
    fired = world[Story].fired
    pairs = {
        pair
        for id_, claim in claims_by_id(world).items()
        for other in claim.contradicts
        if id_ in fired and other in fired
        for pair in ((fired[id_], fired[other]), (fired[other], fired[id_]))
    }
    for one, other in sorted(pairs):
        if len(own := where(news == one)):
            slots = known_news_slots(world, rows[own], np.full(len(own), other))
            yield _Rival(own[slots != NONE], slots[slots != NONE])


def _log_odds(credence: Array) -> Float64:
    with np.errstate(divide="ignore"):
        odds: Float64 = np.log(credence.astype(float) / (1 - credence.astype(float)))
    return odds.clip(-SEEN, SEEN)
