"""The end of a conversation: each keeps a summary, thinks more or less of the others, and cools off."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from townsfolk.components.agents import Agent, Position
from townsfolk.components.conversation import (
    Conversation,
    Cooldowns,
    Ending,
    Phase,
    Said,
    Seats,
    Talker,
)
from townsfolk.components.memory import MemoryKind
from townsfolk.components.phrases import Phrases
from townsfolk.components.settings import Settings
from townsfolk.components.wording import Glossary, nest
from townsfolk.ecs import NONE, Array, Bool, Float64, Int32, Int64, Rows, UInt8, World
from townsfolk.ecs.arrays import each, position, slots_in, where
from townsfolk.ecs.chance import Luck, stable_key, uniform_of
from townsfolk.ecs.clock import MINUTE
from townsfolk.ecs.copying import copy_record
from townsfolk.ecs.kernels import inner, kernel
from townsfolk.systems.memory import DRAFT, draft, keep_drafts, remember
from townsfolk.systems.relationships import move_feelings

#: What a talk does to feelings: a little for all, and more or less as the pair happen to get on.
FAMILIARITY, CHEMISTRY = 2.0, 4.5
#: A talk whose lines moved feelings this much was a warm one, or a quarrel.
NOTABLE_WARMTH = 5.0
WARMTH_FOR_FULL_VALENCE = 25.0
LEAST_IMPORTANCE = 3
_TONES = 3
_AFFINITY: Luck = stable_key("affinity"), 0


class Parted(NamedTuple):
    """An event: conversations ended. Conversation `i` had the entities `agent[first[i]:first[i + 1]]`."""

    conversation: Int32
    first: Int64
    agent: Int32
    ending: UInt8
    time: Float64


def seated(world: World, talks: Rows) -> tuple[Rows, Rows]:
    """(row of the conversation, row of the agent) for everybody in some conversations."""
    seats = world[Seats]
    return talks.repeat(seats.size[talks]), world.find(Agent, seats.agent[seats.slots(talks)])


def note_gist(
    world: World,
    talks: Rows,
    gist: Array | int,
    importance: Array | int,
    subject: Array | int = NONE,
) -> None:
    """Let conversations be remembered as about something, unless they have had a weightier topic."""
    values = (each(talks, value, np.int32) for value in (gist, importance, subject))
    _give_gists(world[Conversation], talks, *values)


def close(world: World, talks: Rows, ending: Array | int) -> None:
    """Let no more be said in some conversations. `part` must follow."""
    held = world[Conversation]
    held.phase[talks], held.ending[talks] = Phase.ENDED, ending


def part(world: World, talks: Rows) -> None:
    """Send the members of some distinct, closed conversations on their way."""
    held, seats, agents, now = world[Conversation], world[Seats], world[Agent], world.clock.seconds
    first, rows, time = _unseat(talks, held, seats, world[Talker], now)
    entities = held.entities[talks]
    world.events.emit(Parted(entities, first, agents.entities[rows], held.ending[talks], time))
    world.commands.despawn(entities)
    needed, talk, own, others, change, since, neighbour = _pairs(
        talks, first, rows, time, world[Said].size, agents.key, world[Cooldowns], _AFFINITY, now
    )
    move_feelings(world, own, others, change)
    world.pool(Cooldowns).reserve(rows, needed)
    _cool_off(
        world[Cooldowns], own, others, since, float(world[Settings].cooldown_minutes * MINUTE)
    )
    _keep_summaries(world, talk[neighbour], own[neighbour], others[neighbour])
    _keep_what_was_said(world, talks)


def break_up(world: World, agents: Rows, ending: Ending) -> None:
    """End at once the conversations that some agents are in."""
    talks = world[Talker].conversation[agents]
    if len(rows := world.rows(Conversation, np.unique(talks[talks != NONE]))):
        close(world, rows, ending)
        part(world, rows)


def part_from_the_departed(world: World, rows: Rows) -> None:
    break_up(world, rows, Ending.DEPARTED)
    cooldowns = world[Cooldowns]
    gone = np.isin(cooldowns.other[cooldowns.slots()], world[Agent].entities[rows])
    world.pool(Cooldowns).keep(np.arange(len(cooldowns)), ~gone)


def _keep_summaries(world: World, talk: Rows, rows: Rows, partners: Rows) -> None:
    wording, phrases = world[Glossary].wording, world[Phrases]
    drafts = _summaries(
        talk,
        rows,
        partners,
        world[Conversation],
        world[Position],
        phrases.template(wording.nothing_much),
    )
    templates = (wording.quarrelled, wording.talked, wording.talked_warmly)
    kinds = drafts["phrase"].tolist()
    summaries = {
        kind: phrases.template(_summary(templates[kind % _TONES], phrases[kind // _TONES]))
        for kind in sorted(set(kinds))
    }
    drafts["phrase"] = [summaries[kind] for kind in kinds]
    keep_drafts(world, drafts)


@lru_cache(maxsize=1024)
def _summary(template: str, topic: str) -> str:
    return nest(template, topic=topic)


def _keep_what_was_said(world: World, talks: Rows) -> None:
    """Of what each speaker said in its own words, the others remember the longest line."""
    said, phrases = world[Said], world[Phrases]
    slots = said.slots(talks)
    if not len(own := where(said.own_words[slots] != NONE)):
        return
    lines = zip(talks[said.owners(talks)[own]], slots[own], strict=True)
    longest = {
        (talk, said.speaker[slot]): phrases[said.own_words[slot]]
        for talk, slot in sorted(lines, key=lambda line: len(phrases[said.own_words[line[1]]]))
    }
    for (talk, speaker), line in longest.items():
        _, rows = seated(world, np.array([talk]))
        remember(
            world,
            rows[world[Agent].entities[rows] != speaker],
            MemoryKind.CONVERSATION,
            phrases.template(nest(world[Glossary].wording.said, topic=line)),
            subject=speaker,
            source=speaker,
            importance=LEAST_IMPORTANCE,
        )


@inner
def give_gist(held: Conversation, talk: int, gist: int, importance: int, subject: int) -> None:
    """`note_gist`, for kernels."""
    if gist != NONE and held.gist_importance[talk] < importance:
        held.gist[talk], held.gist_subject[talk] = gist, subject
        held.gist_importance[talk] = importance


@kernel
def _give_gists(
    held: Conversation, talks: Rows, gist: Int32, importance: Int32, subject: Int32
) -> None:
    for index, talk in enumerate(talks):
        give_gist(held, talk, gist[index], importance[index], subject[index])


@kernel
def _unseat(
    talks: Rows, held: Conversation, seats: Seats, talker: Talker, now: float
) -> tuple[Int64, Rows, Float64]:
    """Gives the first member of each, the rows of all the members, and when each ended."""
    first, time = np.zeros(len(talks) + 1, np.int64), np.empty(len(talks))
    for index, talk in enumerate(talks):
        first[index + 1] = first[index] + seats.size[talk]
        time[index] = max(held.next_turn[talk], now)
    rows = np.empty(first[-1], np.int64)
    for index, talk in enumerate(talks):
        for seat in range(seats.size[talk]):
            row = position(talker.entities, seats.agent[seats.start[talk] + seat])
            rows[first[index] + seat], talker.conversation[row] = row, NONE
    return first, rows, time


@kernel
def _pairs(
    talks: Rows,
    first: Int64,
    rows: Rows,
    time: Float64,
    lines_said: Int32,
    keys: Int64,
    cooldowns: Cooldowns,
    affinity: Luck,
    now: float,
) -> tuple[Int64, Rows, Rows, Rows, Float64, Float64, Bool]:
    """How many cooldowns each member will have; then, for each member and each other member: their
    conversation, both rows, the change of feeling, when they parted, and whether the other sat next.
    """
    most, count, needed = 0, 0, np.empty(len(rows), np.int64)
    for index in range(len(talks)):
        most += (first[index + 1] - first[index]) ** 2
    talk, own, others = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    change, since, neighbour = np.empty(most), np.empty(most), np.empty(most, np.bool_)
    for index in range(len(talks)):
        start, size = first[index], first[index + 1] - first[index]
        for seat in range(size):
            row = rows[start + seat]
            needed[start + seat] = _drop_the_cooled(cooldowns, row, now)
            for other in range(size):
                if other != seat and lines_said[talks[index]]:
                    talk[count], own[count], others[count] = talks[index], row, rows[start + other]
                    whim = 2 * uniform_of(affinity, keys[row] ^ keys[others[count]]) - 1
                    change[count], since[count] = FAMILIARITY + CHEMISTRY * whim, time[index]
                    neighbour[count], count = other == (seat + 1) % size, count + 1
                    needed[start + seat] += 1
    return (
        needed,
        talk[:count],
        own[:count],
        others[:count],
        change[:count],
        since[:count],
        neighbour[:count],
    )


@inner
def _drop_the_cooled(cooldowns: Cooldowns, row: int, now: float) -> int:
    start, kept = cooldowns.start[row], 0
    for slot in slots_in(cooldowns, row):
        copy_record(cooldowns, slot, cooldowns, start + kept)
        kept += cooldowns.until[slot] > now
    cooldowns.size[row] = kept
    return kept


@kernel
def _cool_off(
    cooldowns: Cooldowns, rows: Rows, others: Rows, since: Float64, seconds: float
) -> None:
    for index, row in enumerate(rows):
        slot = cooldowns.start[row] + cooldowns.size[row]
        cooldowns.other[slot] = cooldowns.entities[others[index]]
        cooldowns.until[slot] = since[index] + seconds
        cooldowns.size[row] += 1


@kernel
def _summaries(
    talks: Rows, rows: Rows, partners: Rows, held: Conversation, here: Position, nothing_much: int
) -> Array:
    """Drafts. In place of its phrase, each has its gist times `_TONES`, plus its tone."""
    drafts = np.empty(len(rows), DRAFT)
    for index, talk in enumerate(talks):
        warmth = held.warmth[talk]
        gist = nothing_much if held.gist[talk] == NONE else held.gist[talk]
        tone = int(warmth > -NOTABLE_WARMTH) + int(warmth >= NOTABLE_WARMTH)
        importance = max(held.gist_importance[talk] // 2, LEAST_IMPORTANCE) + (tone != 1)
        new = draft(
            drafts,
            index,
            rows[index],
            MemoryKind.CONVERSATION.value,
            gist * _TONES + tone,
            importance,
        )
        new.subject, new.object = here.entities[partners[index]], held.gist_subject[talk]
        new.place = here.room[rows[index]]
        new.valence = warmth / np.float32(WARMTH_FOR_FULL_VALENCE)
    return drafts
