"""The compiled loop of `news/beliefs.py`."""

import math
from dataclasses import dataclass

import numpy as np

from townsfolk.components.news import EVEN_ODDS, RECENT_SPEAKERS, KnownNews
from townsfolk.components.relationships import STRONGEST, tie_to
from townsfolk.ecs import NONE, Bool, Float64, Int32, Int64, Rows
from townsfolk.ecs.arrays import position
from townsfolk.ecs.native.compiler import inline, kernel
from townsfolk.ecs.native.structs import Struct
from townsfolk.systems.news.kernels.spreading import slot_of
from townsfolk.systems.relationships.kernels.feelings import FeelingParams, feeling_for

#: In log-odds: what is seen; the most that hearsay gives; the least that it leaves of what was seen.
SEEN, SURE, SHAKEN = 4.6, 3.0, 1.0
#: The word of a stranger, and the share of a word that counts with one who holds the opposite.
WORD, AGAINST_A_VIEW = 1.2, 0.6


@dataclass(frozen=True)
class Testimony(Struct):
    """Each entry is one agent who hears of news that it knows by now."""

    rows: Rows
    news: Int32
    #: NONE if the agent sees it happen.
    speakers: Int32
    denies: Bool
    #: The log-odds before any word, or NaN if the agent has heard the news before.
    prior: Float64
    #: If it is not NaN, this is the agent's credence, whatever else is given.
    stated: Float64


@kernel
def weigh_testimony(
    known: KnownNews, people: FeelingParams, heard: Testimony, rivals: Int32, now: float
) -> Int64:
    """`rivals` has pairs of news that contradict each other, both ways round.

    Returns the row and the slot of a belief each time that it turns.
    """
    turned, count = np.empty((len(heard.rows) * (1 + _most_rivals(rivals)), 2), np.int64), 0
    for index, row in enumerate(heard.rows):
        slot, is_new = slot_of(known, row, heard.news[index]), not math.isnan(heard.prior[index])
        credence = heard.stated[index]
        if math.isnan(credence):
            credence = 1 / (
                1 + math.exp(-_log_odds_after(known, people, heard, index, slot, rivals, now))
            )
        if _store(known, slot, credence) and not is_new:
            turned[count, 0], turned[count, 1], count = row, slot, count + 1
        if is_new or not math.isnan(heard.stated[index]):
            known.unassessed[slot] = is_new and heard.speakers[index] != NONE
        # The credences of two that contradict each other add up to 1 at most.
        for pair in range(len(rivals)):
            other = _rival_slot(known, rivals, pair, row, slot)
            if other != NONE and _store(known, other, min(known.credence[other], 1 - credence)):
                turned[count, 0], turned[count, 1], count = row, other, count + 1
    return turned[:count]


@inline
def _log_odds_after(
    known: KnownNews,
    people: FeelingParams,
    heard: Testimony,
    index: int,
    slot: int,
    rivals: Int32,
    now: float,
) -> float:
    row, speaker, is_new = (
        heard.rows[index],
        heard.speakers[index],
        not math.isnan(heard.prior[index]),
    )
    if speaker == NONE:
        known.seen[slot] = True
        return SEEN
    odds = heard.prior[index] if is_new else _log_odds(known.credence[slot])
    has_view, saw_rival = not is_new, False
    for pair in range(len(rivals)):
        other = _rival_slot(known, rivals, pair, row, slot)
        if other != NONE:
            odds = min(odds, -_log_odds(known.credence[other]))
            has_view |= known.credence[other] > EVEN_ODDS
            saw_rival |= known.seen[other]
    least, most = (
        min(odds, SHAKEN if known.seen[slot] else -SURE),
        max(odds, -SHAKEN if saw_rival else SURE),
    )
    if not _is_fresh_word(known, slot, -2 - speaker if heard.denies[index] else speaker):
        return odds
    if odds <= least + 1e-3 if heard.denies[index] else odds >= most - 1e-3:
        # It can go no further, so the tie need not be looked up. In a crowd, this is most cases.
        return odds
    evidence = _weight_of_word(people, row, speaker, now) * (-1 if heard.denies[index] else 1)
    if has_view and evidence * odds < 0:
        evidence *= AGAINST_A_VIEW
    return min(max(odds + evidence, least), most)


@inline
def _weight_of_word(people: FeelingParams, row: int, speaker: int, now: float) -> float:
    other, tie = position(people.entities, speaker), tie_to(people.ties, row, speaker)
    if other == NONE:
        return WORD
    regard = feeling_for(
        people.ties, row, other, people.entities, people.role, people.attitudes, now
    )
    regard += 0 if tie == NONE else 2.0 * people.ties.trust[tie]
    return min(max(WORD + regard / STRONGEST, 0.0), 2 * WORD)


@inline
def _is_fresh_word(known: KnownNews, slot: int, word: int) -> bool:
    """Whether no recent speaker only repeats it. If so, it is now the most recent."""
    for recent in range(RECENT_SPEAKERS):
        if known.speakers[slot, recent] == word:
            return False
    for recent in range(RECENT_SPEAKERS - 1, 0, -1):
        known.speakers[slot, recent] = known.speakers[slot, recent - 1]
    known.speakers[slot, 0] = word
    return True


@inline
def _store(known: KnownNews, slot: int, credence: float) -> bool:
    """Returns whether the belief has turned."""
    believed = known.credence[slot] > EVEN_ODDS
    known.credence[slot] = credence
    believes = known.credence[slot] > EVEN_ODDS
    known.seen[slot] &= believes
    known.unassessed[slot] |= believes != believed
    return bool(believes != believed)


@inline
def _rival_slot(known: KnownNews, rivals: Int32, pair: int, row: int, slot: int) -> int:
    return slot_of(known, row, rivals[pair, 1]) if rivals[pair, 0] == known.news[slot] else NONE


@inline
def _most_rivals(rivals: Int32) -> int:
    """Of any one piece of news. The pairs are in order."""
    most, run = 0, 0
    for pair in range(len(rivals)):
        run = run + 1 if pair and rivals[pair, 0] == rivals[pair - 1, 0] else 1
        most = max(most, run)
    return most


@inline
def _log_odds(credence: float) -> float:
    held = min(max(float(credence), 0.001), 0.999)
    return math.log(held / (1 - held))
