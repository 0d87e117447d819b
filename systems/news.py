"""News passes only by being witnessed or told."""

from typing import Any, NamedTuple

import numpy as np

from townsfolk.components.agents import Agent, Position
from townsfolk.components.conversation import Talker
from townsfolk.components.memory import MOST_IMPORTANT, MemoryKind
from townsfolk.components.news import Guests, Heard, Intent, News, Spread, Story
from townsfolk.components.settings import Settings
from townsfolk.ecs import NONE, Array, Int32, Int64, Rows, World, own_part
from townsfolk.ecs.arrays import position, slots_in, where
from townsfolk.ecs.chance import combine, unit
from townsfolk.ecs.clock import DAY, HOUR
from townsfolk.ecs.kernels import inner, kernel
from townsfolk.ecs.kits import Kit, via
from townsfolk.ecs.sharing import Part
from townsfolk.systems.knowledge import learn_places
from townsfolk.systems.memory import remember
from townsfolk.systems.moves import (
    MATTER,
    OBJECT,
    PLACE,
    SUBJECT,
    TOPIC,
    Floor,
    Jointly,
    Made,
    Move,
    Offers,
    allows,
    write_offer,
)
from townsfolk.systems.parting import note_gist
from townsfolk.systems.relationships import colour_feelings

#: The share of its interest that news keeps each time that an agent tells it, and each day.
AFTER_TELLING, AFTER_TELLING_OWN, AFTER_A_DAY = 0.6, 0.93, 0.6
#: Other people's news interests an agent this much at the least, against its own.
LEAST_CONCERN = 0.4
EAGER_SECONDS_PER_IMPORTANCE = 20 * 60
FEELING_FROM_NEWS = 15.0


class Learned(NamedTuple):
    """An event: agents learned news from tellers, or as witnesses where the teller is NONE."""

    agent: Int32
    news: Int32
    teller: Int32
    place: Int32


def news_travels(world: World) -> bool:
    return Story in world


def publish(world: World, count: int, **fields: Any) -> Int32:
    """Create news, about a `subject` or with a `key` of its own. Changes structure directly.

    In a world without news, nothing is created and every id is NONE.
    """
    if not news_travels(world):
        return np.full(count, NONE, np.int32)
    stale_at = world.clock.seconds + world[Settings].news_lifetime_hours * HOUR
    if "key" not in fields:
        fields["key"] = world.random("news").bits(
            world[Agent].key[world.rows(Agent, fields["subject"])]
        )
    return world.spawn(News.of(**{"stale_at": stale_at} | fields), Spread, Guests, count=count)


def learn(
    world: World, rows: Rows, news: Array, teller: Array | int = NONE, hushed: bool = False
) -> None:
    """Let each of some agents learn a piece of news, unless it knows it already."""
    if not len(rows):
        return
    items, tellers = world.find(News, news), np.full(len(rows), teller, np.int32)
    slots = slots_of(world, rows, news)
    world[Heard].hushed[slots[slots != NONE]] |= hushed
    _, first = np.unique(rows << 32 | items & 0xFFFFFFFF, return_index=True)
    first.sort()
    if not len(new := first[(slots[first] == NONE) & (items[first] != NONE)]):
        return
    rows, items, tellers, known = rows[new], items[new], tellers[new], world[News]
    now, agents = world.clock.seconds, world[Agent].entities[rows]
    place = world[Position].place[rows]
    intent = np.where(known.ends[items] > now, Intent.UNDECIDED, Intent.NOT_ASKED)
    world.pool(Heard).push(
        rows,
        news=known.entities[items],
        teller=tellers,
        time=int(now),
        hushed=hushed,
        intent=intent,
    )
    if len(traced := where(known.traced[items])):
        world.pool(Spread).push(
            items[traced],
            agent=agents[traced],
            teller=tellers[traced],
            time=int(now),
            place=place[traced],
        )
    world.events.emit(Learned(agents, known.entities[items], tellers, place))

    remember(
        world,
        rows,
        MemoryKind.NEWS,
        known.phrase[items],
        subject=known.subject[items],
        other=known.object[items],
        place=known.place[items],
        importance=known.importance[items],
        valence=known.valence[items],
        source=tellers,
    )
    learn_places(world, rows, np.where(intent == Intent.UNDECIDED, known.place[items], NONE))
    subject = world.find(Agent, known.subject[items])
    judged = where((subject != NONE) & (tellers != NONE) & (known.valence[items] != 0))
    colour_feelings(
        world, rows[judged], subject[judged], known.valence[items[judged]] * FEELING_FROM_NEWS
    )
    if not hushed:
        eager = now + known.importance[items] * float(EAGER_SECONDS_PER_IMPORTANCE)
        own = known.subject[items] == agents
        np.maximum.at(
            world[Talker].eager_until,
            rows,
            np.where(own & known.traced[items], known.stale_at[items], eager),
        )


def slots_of(world: World, rows: Rows, news: Array) -> Int64:
    """Where in `Heard` each agent has a piece of news, or NONE if it does not know it."""
    return _slots_of(world.read(Heard), rows, news.astype(np.int32))


def stale_news(world: World) -> None:
    """Once an hour, drop what has gone stale. Memories of it remain."""
    story, now = world[Story], world.clock.seconds
    if now < story.next_tidying:
        return
    story.next_tidying, known, heard = now + HOUR, world[News], world[Heard]
    if len(stale := where(known.stale_at <= now)):
        rows = where(heard.size)
        world.pool(Heard).keep(rows, ~np.isin(heard.news[heard.slots(rows)], known.entities[stale]))
        world.commands.despawn(known.entities[stale[~known.traced[stale]]])


@Jointly
def _offering(world: World, floor: Floor, offers: Offers, first: int) -> None:
    lately = float(world[Settings].seconds_per_turn + world.clock.seconds_per_tick)
    _write(
        world.threads.over(len(floor.speaker), grain=100),
        world[_Telling],
        offers,
        first,
        floor,
        lately,
        world.clock.seconds,
    )


def _pass_on(world: World, made: Made) -> None:
    news, known, heard = made.said.matter, world[News], world[Heard]
    told = slots_of(world, made.floor.speaker, news)
    heard.times_told[told] += 1
    heard.last_told_to[told] = made.said.listener
    items = world.rows(News, news)
    note_gist(
        world,
        made.floor.conversation,
        known.gist[items],
        known.importance[items],
        known.subject[items],
    )
    learn(world, made.hearer, news[made.heard_in], made.said.speaker[made.heard_in])


@inner
def slot_of(heard: Heard, row: int, news: int) -> int:
    for slot in slots_in(heard, row):
        if heard.news[slot] == news:
            return slot
    return NONE


@kernel
def _slots_of(heard: Heard, rows: Rows, news: Int32) -> Int64:
    slots = np.empty(len(rows), np.int64)
    for index, row in enumerate(rows):
        slots[index] = slot_of(heard, row, news[index])
    return slots


class _Telling(Kit):
    heard: Heard
    known: News
    keys: Int64 = via(Agent, "key")


@kernel
def _write(
    part: Part, kit: _Telling, offers: Offers, tell: int, floor: Floor, lately: float, now: float
) -> None:
    heard, known = kit.heard, kit.known
    (low, high), react, invite = own_part(part), tell + 1, tell + 2
    for turn in range(low, high):
        row, listener = floor.speaker[turn], floor.listener[turn]
        for move in (tell, invite):
            if not allows(offers, turn, move):
                continue
            item, interest = _most_pressing(
                heard, known, row, listener, kit.keys[row], move == invite, now
            )
            if item != NONE:
                own = known.subject[item] == heard.entities[row] and known.own_words[item] != NONE
                write_offer(
                    offers,
                    turn,
                    move,
                    1.6 * interest + 0.003 * floor.feeling[turn] - 0.75,
                    int(own),
                )
                about = offers.about[turn, move]
                about[TOPIC] = known.own_words[item] if own else known.phrase[item]
                about[SUBJECT], about[OBJECT] = known.subject[item], known.object[item]
                about[PLACE], about[MATTER] = known.place[item], known.entities[item]
        slot = slot_of(heard, row, floor.last_matter[turn]) if allows(offers, turn, react) else NONE
        if slot != NONE:
            # Bad news, plain news, good news, or old news.
            fresh = (
                now - heard.time[slot] <= lately and heard.teller[slot] == heard.entities[listener]
            )
            valence = known.valence[position(known.entities, heard.news[slot])]
            write_offer(offers, turn, react, 1.1, int(np.sign(valence)) + 1 if fresh else 3)


@inner
def _most_pressing(
    heard: Heard, known: News, row: int, other: int, key: int, inviting: bool, now: float
) -> tuple[int, float]:
    """The row of the news that a speaker most wants another to hear, or NONE, and how much."""
    speaker, listener, best, interest = heard.entities[row], heard.entities[other], NONE, 0.0
    for slot in slots_in(heard, row):
        item = position(known.entities, heard.news[slot])
        if (
            heard.hushed[slot]
            or known.stale_at[item] <= now
            or inviting != (known.ends[item] > now)
        ):
            continue
        theirs = slot_of(heard, other, heard.news[slot])
        told_them = heard.last_told_to[slot] == listener or (
            theirs != NONE and heard.teller[theirs] == speaker
        )
        involved = known.subject[item] == listener or known.object[item] == listener
        if told_them or involved or heard.teller[slot] == listener:
            continue
        score = known.importance[item] / MOST_IMPORTANT
        if known.subject[item] == speaker:
            score *= AFTER_TELLING_OWN ** heard.times_told[slot] * (known.valence[item] >= 0)
        elif known.object[item] == speaker:
            score = 0.0
        elif known.traced[item] and heard.teller[slot] == NONE:
            # A story event that it has at first hand is as good as its own.
            score *= AFTER_TELLING_OWN ** heard.times_told[slot]
        else:
            concern = LEAST_CONCERN + (1 - LEAST_CONCERN) * unit(combine(key, known.key[item]), 0)
            days = (now - heard.time[slot]) / DAY
            score *= concern * AFTER_TELLING ** heard.times_told[slot] * AFTER_A_DAY**days
        if score > interest:
            best, interest = item, score
    return best, interest


_WHOSE = ("others", "own")
MOVES = (
    Move("tell_news", "tell", _offering, _pass_on, _WHOSE),
    Move(
        "react_to_news",
        "tell",
        _offering,
        voices=("bad", "plain", "good", "old"),
        replies_to=["tell_news"],
    ),
    Move("invite", "invite", _offering, _pass_on, _WHOSE, needs_reply=True, feeling=2),
)
