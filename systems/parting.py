"""The end of a conversation: each keeps a summary, thinks more or less of the others, and cools off."""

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
from townsfolk.ecs import NONE, Array, Float64, Int32, Int64, Rows, UInt8, World
from townsfolk.ecs.arrays import distinct, offsets, spans, where
from townsfolk.ecs.chance import Stream, stable_key
from townsfolk.ecs.clock import MINUTE
from townsfolk.systems.memory import remember
from townsfolk.systems.relationships import move_feelings

#: What a talk does to feelings: a little for all, and more or less as the pair happen to get on.
FAMILIARITY, CHEMISTRY = 2.0, 4.5
#: A talk whose lines moved feelings this much was a warm one, or a quarrel.
NOTABLE_WARMTH = 5.0
WARMTH_FOR_FULL_VALENCE = 25.0
LEAST_IMPORTANCE = 3
_AFFINITY = Stream(stable_key("affinity"), 0)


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
    held = world[Conversation]
    weightier = (held.gist_importance[talks] < importance) & (np.asarray(gist) != NONE)
    for column, values in (
        (held.gist, gist),
        (held.gist_subject, subject),
        (held.gist_importance, importance),
    ):
        column[talks] = np.where(weightier, values, column[talks])


def close(world: World, talks: Rows, ending: Array | int) -> None:
    """Let no more be said in some conversations. `part` must follow."""
    held = world[Conversation]
    held.phase[talks], held.ending[talks] = Phase.ENDED, ending


def part(world: World, talks: Rows) -> None:
    """Send the members of some distinct, closed conversations on their way."""
    held, sizes = world[Conversation], world[Seats].size[talks]
    talk, rows = seated(world, talks)
    world[Talker].conversation[rows] = NONE
    first, time = offsets(sizes), np.maximum(held.next_turn[talks], world.clock.seconds)
    world.events.emit(
        Parted(held.entities[talks], first, world[Agent].entities[rows], held.ending[talks], time)
    )
    world.commands.despawn(held.entities[talks])

    # Every seat paired with each other seat of its conversation.
    size, start = sizes.repeat(sizes), first[:-1].repeat(sizes)
    own, other = np.arange(len(rows)).repeat(size), spans(start, size)
    pairs = (own != other) & (world[Said].size[talk[own]] > 0)
    own, other = own[pairs], other[pairs]
    keys = world[Agent].key
    affinity = 2 * _AFFINITY.uniform(keys[rows[own]] ^ keys[rows[other]]) - 1
    move_feelings(world, rows[own], rows[other], FAMILIARITY + CHEMISTRY * affinity)
    _cool_off(world, rows, rows[own], rows[other], time.repeat(sizes)[own])
    neighbour = other == start[own] + (own - start[own] + 1) % size[own]
    _keep_summaries(world, talk[own[neighbour]], rows[own[neighbour]], rows[other[neighbour]])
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


def _cool_off(world: World, everyone: Rows, rows: Rows, others: Rows, since: Float64) -> None:
    cooldowns, pool = world[Cooldowns], world.pool(Cooldowns)
    pool.keep(everyone, cooldowns.until[cooldowns.slots(everyone)] > world.clock.seconds)
    pool.push(
        rows,
        other=world[Agent].entities[others],
        until=since + world[Settings].cooldown_minutes * MINUTE,
    )


def _keep_summaries(world: World, talk: Rows, rows: Rows, partners: Rows) -> None:
    held, words, phrases = world[Conversation], world[Glossary], world[Phrases]
    wording, warmth = words.wording, held.warmth[talk]
    tone = (warmth > -NOTABLE_WARMTH).astype(np.int64) + (warmth >= NOTABLE_WARMTH)
    templates = (wording.quarrelled, wording.talked, wording.talked_warmly)
    gist = np.where(
        held.gist[talk] == NONE, phrases.template(wording.nothing_much), held.gist[talk]
    )
    kinds = distinct(keys := gist * len(templates) + tone)
    summaries = [
        phrases.template(
            nest(templates[kind % len(templates)], topic=phrases[kind // len(templates)])
        )
        for kind in kinds.tolist()
    ]
    remember(
        world,
        rows,
        MemoryKind.CONVERSATION,
        np.array(summaries, np.int32)[kinds.searchsorted(keys)],
        subject=world[Agent].entities[partners],
        other=held.gist_subject[talk],
        place=world[Position].room[rows],
        valence=warmth / WARMTH_FOR_FULL_VALENCE,
        importance=np.maximum(held.gist_importance[talk] // 2, LEAST_IMPORTANCE) + (tone != 1),
    )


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
