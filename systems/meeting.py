"""Agents who meet may talk, as their need, feeling, mood and news incline them."""

from typing import NamedTuple

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.agents import Agent, Position
from townsfolk.components.conversation import Conversation, Cooldowns, Said, Seats, Talker
from townsfolk.components.needs import NEEDS, SATISFIED, Drives, Mood, Needs
from townsfolk.components.relationships import Regard, Ties, fetch_ties, tie_to
from townsfolk.components.settings import Settings
from townsfolk.components.tally import Tally
from townsfolk.ecs import (
    NONE,
    Array,
    Bool,
    Float32,
    Float64,
    Int16,
    Int32,
    Int64,
    Rows,
    UInt8,
    World,
    own_part,
)
from townsfolk.ecs.arrays import each, offsets, position, slots_in
from townsfolk.ecs.chance import Luck, bits_of, lucky, unit
from townsfolk.ecs.copying import fetch_record
from townsfolk.ecs.kernels import inner, kernel
from townsfolk.ecs.kits import Kit, via
from townsfolk.ecs.machine import ahead
from townsfolk.ecs.sharing import Part
from townsfolk.ecs.world import luck_of
from townsfolk.systems.neighbours import Nearest
from townsfolk.systems.perception import people_seen
from townsfolk.systems.relationships import feeling_for

#: The chance that an approach to one stranger is made: at least, for the lonely, the cheerful
#: and those with something to tell.
AT_LEAST, WHEN_LONELY, WHEN_CHEERFUL, WHEN_EAGER = 0.15, 0.5, 0.1, 0.3
#: So much feeling doubles that chance, or halves it.
FEELING_TO_DOUBLE = 30
LARGEST_GROUP = 4
#: Any critical need but this one calls an agent away.
ALL_BUT_SOCIAL = 0xFF ^ 1 << NEEDS.index("social")


class Opened(NamedTuple):
    """An event: conversations began. Conversation `i` has the entities `agent[first[i]:first[i + 1]]`."""

    conversation: Int32
    first: Int64
    agent: Int32
    agenda: Int32


def meeting(world: World) -> None:
    seen, agents, settings = people_seen(world), world[Agent], world[Settings]
    dice = luck_of(world, "approach")
    rows = lucky(dice, agents.key, settings.approaches_per_hour * world.clock.hours_per_tick)
    if not len(rows):
        return
    kit, now = world[_Meeting], world.clock.seconds
    pulls = np.zeros((len(rows), seen.target.shape[1]), np.float32)
    _pulls(world.threads.over(len(rows), grain=32), kit, pulls, rows, seen, now)
    sizes, members = _gather(kit, rows, pulls, seen, dice, now)
    if len(sizes):
        world.commands.call(lambda: open_conversations(world, sizes, members))


def free_to_talk(world: World) -> Bool:
    busy = (world[Talker].conversation != NONE) | world[Action].asleep
    free: Bool = ~busy & (world[Drives].critical & ALL_BUT_SOCIAL == 0)
    return free


def open_conversations(
    world: World, sizes: Array, members: Rows, agenda: Array | int = NONE
) -> Int32:
    """Seat groups of agents, each beginning with its first speaker. Changes structure directly.

    A group in which somebody has meanwhile begun to talk is left out, and gets NONE.
    """
    agendas, opened = each(sizes, agenda, np.int32), each(sizes, NONE, np.int32)
    free, members = _still_free(sizes.astype(np.int64), members, world[Talker].conversation)
    sizes, agendas = sizes[free], agendas[free]
    opened[free] = entities = world.spawn(
        Conversation.of(
            next_turn=world.clock.seconds, agenda=agendas, most_lines=world[Settings].max_messages
        ),
        Seats.of(capacity=sizes),
        Said.of(capacity=min(world[Settings].max_messages, 16)),
        count=len(sizes),
    )
    first, agents = offsets(sizes), world[Agent].entities[members]
    _seat(entities, first, members, world[Seats], world[Talker])
    world[Tally].count("conversations", len(sizes))
    world[Tally].count("conversations_joined", len(members))
    world.events.emit(Opened(entities, first, agents, agendas))
    return opened


@kernel
def _still_free(sizes: Int64, members: Rows, conversation: Int32) -> tuple[Bool, Rows]:
    """Whether each group is, and the members of those that are."""
    free, kept, at, count = np.ones(len(sizes), np.bool_), np.empty(len(members), np.int64), 0, 0
    for group, size in enumerate(sizes):
        for seat in range(size):
            kept[count + seat] = members[at + seat]
            free[group] &= conversation[members[at + seat]] == NONE
        at, count = at + size, count + size * free[group]
    return free, kept[:count]


@kernel
def _seat(talks: Int32, first: Int64, members: Rows, seats: Seats, talker: Talker) -> None:
    for index, talk in enumerate(talks):
        own = position(seats.entities, talk)
        seats.size[own] = first[index + 1] - first[index]
        for seat, row in enumerate(members[first[index] : first[index + 1]]):
            seats.agent[seats.start[own] + seat] = talker.entities[row]
            talker.conversation[row] = talk
            seats.moves_made[seats.start[own] + seat] = 0


@inner
def _cooling(cooldowns: Cooldowns, row: int, other: int, now: float) -> bool:
    for slot in slots_in(cooldowns, row):
        if cooldowns.other[slot] == other and cooldowns.until[slot] > now:
            return True
    return False


class _Meeting(Kit):
    here: Position
    ties: Ties
    cooldowns: Cooldowns
    regard: Regard
    conversation: Int32 = via(Talker)
    eager_until: Float64 = via(Talker)
    asleep: Bool = via(Action)
    critical: UInt8 = via(Drives)
    social: Float32 = via(Needs)
    mood: Float32 = via(Mood, "value")
    keys: Int64 = via(Agent, "key")
    role: Int16 = via(Agent)
    talk_range: int = via(Settings)
    join_chance: float = via(Settings)


@inner
def _is_free(kit: _Meeting, row: int) -> bool:
    """`free_to_talk`, for kernels."""
    return not (
        kit.conversation[row] != NONE or kit.asleep[row] or kit.critical[row] & ALL_BUT_SOCIAL
    )


@kernel
def _pulls(
    part: Part, kit: _Meeting, pulls: Float32, rows: Rows, seen: Nearest, now: float
) -> None:
    """How much each of some agents is drawn to each whom it sees and could talk to."""
    (low, high), entities = own_part(part), kit.here.entities
    here, ties, cooldowns = kit.here, kit.ties, kit.cooldowns
    for index in range(low, high):
        row, coming = rows[index], ahead(rows, index)
        if seen.size[coming]:
            fetch_ties(ties, coming)
            fetch_record(cooldowns, cooldowns.start[coming])
        for rank in range(seen.size[row] if _is_free(kit, row) else 0):
            other = seen.target[row, rank]
            apart = max(abs(here.x[other] - here.x[row]), abs(here.y[other] - here.y[row]))
            within_reach = apart <= kit.talk_range and _is_free(kit, other)
            if within_reach and not _cooling(cooldowns, row, entities[other], now):
                feeling = feeling_for(ties, row, other, entities, kit.role, kit.regard, now)
                tie = tie_to(ties, row, entities[other])
                seeking = 0 if tie == NONE else ties.seeking[tie]
                pulls[index, rank] = 2 ** (feeling / FEELING_TO_DOUBLE) * (1 + seeking)


@kernel
def _gather(
    kit: _Meeting, rows: Rows, all_pulls: Float32, seen: Nearest, dice: Luck, now: float
) -> tuple[Int64, Rows]:
    """Each who is stirred may approach one of those near it, and others may join the two."""
    sizes, members = np.empty(len(rows), np.int64), np.empty(len(rows) * LARGEST_GROUP, np.int64)
    taken, entities = np.zeros(len(kit.keys), np.bool_), kit.here.entities
    groups, seated = 0, 0
    for index, row in enumerate(rows):
        pulls, total = all_pulls[index], 0.0
        for rank in range(len(pulls)):
            if pulls[rank] and (taken[row] or taken[seen.target[row, rank]]):
                pulls[rank] = 0
            total += pulls[rank]
        if not total:
            continue
        sociable = AT_LEAST + WHEN_LONELY * (1 - kit.social[row] / SATISFIED)
        sociable += WHEN_CHEERFUL * kit.mood[row] + WHEN_EAGER * (kit.eager_until[row] > now)
        luck = bits_of(dice, kit.keys[row])
        mark, size = unit(luck, 0) * max(total, 1 / max(sociable, 1e-9)), 0
        for rank in range(seen.size[row]):
            if not size and 0 <= mark < pulls[rank]:
                members[seated], members[seated + 1], size = row, seen.target[row, rank], 2
            mark -= pulls[rank]
        for rank in range(seen.size[row] if size else 0):
            other = seen.target[row, rank]
            joins = (
                size < LARGEST_GROUP
                and other != members[seated + 1]
                and unit(luck, rank + 1) < kit.join_chance * min(pulls[rank], 2)
            )
            for seat in range(seated + 1, seated + size):
                joins &= not _cooling(kit.cooldowns, other, entities[members[seat]], now)
            if joins:
                members[seated + size], size = other, size + 1
        for seat in range(seated, seated + size):
            taken[members[seat]] = True
        sizes[groups], groups, seated = size, groups + (size > 0), seated + size
    return sizes[:groups], members[:seated]
