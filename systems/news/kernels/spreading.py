"""The compiled loops of `news/spreading.py`."""

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.memory import MOST_IMPORTANT
from townsfolk.components.news import EVEN_ODDS, KnownNews, News
from townsfolk.ecs import NONE, Int32, Int64, Rows, own_part
from townsfolk.ecs.arrays import position, slots_in
from townsfolk.ecs.clock import DAY
from townsfolk.ecs.native.compiler import inline, kernel
from townsfolk.ecs.native.parallel import Part
from townsfolk.ecs.native.params import SystemParams, via
from townsfolk.ecs.rng import mix_keys, unit_draw
from townsfolk.systems.dialogue.kernels.offers import (
    MATTER,
    OBJECT,
    PLACE,
    SUBJECT,
    TOPIC,
    Offers,
    allows,
    write_offer,
)
from townsfolk.systems.dialogue.moves import Floor

#: The share of its interest that news keeps each time that an agent tells it, and each day.
AFTER_TELLING, AFTER_TELLING_OWN, AFTER_A_DAY = 0.6, 0.93, 0.6
#: An agent's least interest in news of others, as a share of that in its own.
LEAST_CONCERN = 0.4


@inline
def slot_of(known: KnownNews, row: int, news: int) -> int:
    for slot in slots_in(known, row):
        if known.news[slot] == news:
            return slot
    return NONE


@kernel
def find_known_news(known: KnownNews, rows: Rows, news: Int32) -> Int64:
    slots = np.empty(len(rows), np.int64)
    for index, row in enumerate(rows):
        slots[index] = slot_of(known, row, news[index])
    return slots


class NewsParams(SystemParams):
    known: KnownNews
    news: News
    keys: Int64 = via(Agent, "key")


@kernel
def offer_news(
    part: Part,
    params: NewsParams,
    offers: Offers,
    tell: int,
    floor: Floor,
    recent_seconds: float,
    now: float,
) -> None:
    known, news = params.known, params.news
    (low, high), react, invite = own_part(part), tell + 1, tell + 2
    for turn in range(low, high):
        row, listener = floor.speaker[turn], floor.listener[turn]
        for move in (tell, invite):
            if not allows(offers, turn, move):
                continue
            item, interest = _best_news_to_tell(
                known, news, row, listener, params.keys[row], move == invite, now
            )
            if item != NONE:
                own = news.subject[item] == known.entities[row] and news.own_words[item] != NONE
                write_offer(
                    offers,
                    turn,
                    move,
                    1.6 * interest + 0.003 * floor.feeling[turn] - 0.75,
                    int(own),
                )
                about = offers.about[turn, move]
                about[TOPIC] = news.own_words[item] if own else news.phrase[item]
                about[SUBJECT], about[OBJECT] = news.subject[item], news.object[item]
                about[PLACE], about[MATTER] = news.place[item], news.entities[item]
        slot = slot_of(known, row, floor.last_matter[turn]) if allows(offers, turn, react) else NONE
        if slot != NONE and known.credence[slot] > EVEN_ODDS:
            # The voices are for bad, plain, good and old news.
            fresh = (
                now - known.time[slot] <= recent_seconds
                and known.teller[slot] == known.entities[listener]
            )
            valence = news.valence[position(news.entities, known.news[slot])]
            write_offer(offers, turn, react, 1.1, int(np.sign(valence)) + 1 if fresh else 3)


@inline
def _best_news_to_tell(
    known: KnownNews, news: News, row: int, other: int, key: int, inviting: bool, now: float
) -> tuple[int, float]:
    """The row of the news that a speaker most wants another to hear, or NONE, and how much."""
    speaker, listener, best, interest = known.entities[row], known.entities[other], NONE, 0.0
    for slot in slots_in(known, row):
        item = position(news.entities, known.news[slot])
        if known.hushed[slot] or news.stale_at[item] <= now or inviting != (news.ends[item] > now):
            continue
        if known.credence[slot] <= EVEN_ODDS:
            continue
        theirs = slot_of(known, other, known.news[slot])
        told_them = known.last_told_to[slot] == listener or (
            theirs != NONE and known.teller[theirs] == speaker
        )
        involved = news.subject[item] == listener or news.object[item] == listener
        if told_them or involved or known.teller[slot] == listener:
            continue
        score = news.importance[item] / MOST_IMPORTANT
        if news.subject[item] == speaker:
            score *= AFTER_TELLING_OWN ** known.times_told[slot] * (news.valence[item] >= 0)
        elif news.object[item] == speaker:
            score = 0.0
        elif news.traced[item] and known.teller[slot] == NONE:
            # A story event that it learned with no teller counts as its own news.
            score *= AFTER_TELLING_OWN ** known.times_told[slot]
        else:
            concern = LEAST_CONCERN + (1 - LEAST_CONCERN) * unit_draw(
                mix_keys(key, news.key[item]), 0
            )
            days = (now - known.time[slot]) / DAY
            score *= concern * AFTER_TELLING ** known.times_told[slot] * AFTER_A_DAY**days
        if score > interest:
            best, interest = item, score
    return best, interest
