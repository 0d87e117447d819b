"""Agents who meet may talk, as their need, feeling, mood and news incline them."""

from typing import NamedTuple

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.agents import Agent, Position
from townsfolk.components.conversation import Conversation, Cooldowns, Said, Seats, Talker
from townsfolk.components.needs import NEEDS, SATISFIED, Drives, Mood, Needs
from townsfolk.components.relationships import Regard, Ties, tie_to
from townsfolk.components.settings import Settings
from townsfolk.components.tally import Tally
from townsfolk.ecs import NONE, Array, Bool, Float32, Float64, Int32, Int64, Rows, World
from townsfolk.ecs.arrays import count_each, offsets
from townsfolk.ecs.chance import unit
from townsfolk.ecs.kernels import inner, kernel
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


class _Manners(NamedTuple):
    range: int
    join_chance: float
    now: float


def meeting(world: World) -> None:
    seen, agents, settings = people_seen(world), world[Agent], world[Settings]
    dice = world.random("approach")
    rows = dice.lucky(agents.key, settings.approaches_per_hour * world.clock.hours_per_tick)
    if not len(rows) or not len(rows := rows[seen.size[rows] > 0]):
        return
    luck, talker, now = dice.bits(agents.key[rows]), world[Talker], world.clock.seconds
    sociable = AT_LEAST + WHEN_LONELY * (1 - world[Needs].social[rows] / SATISFIED)
    sociable += WHEN_CHEERFUL * world[Mood].value[rows] + WHEN_EAGER * (
        talker.eager_until[rows] > now
    )
    sizes, members = _gather(
        rows,
        luck,
        sociable.astype(np.float64),
        free_to_talk(world),
        seen,
        world[Position],
        agents.entities,
        agents.role,
        world[Ties],
        world[Cooldowns],
        world[Regard],
        _Manners(settings.talk_range, float(settings.join_chance), now),
    )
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
    agendas, opened = np.full(len(sizes), agenda, np.int32), np.full(len(sizes), NONE, np.int32)
    free = count_each(world[Talker].conversation[members] != NONE, sizes) == 0
    members, sizes, agendas = members[free.repeat(sizes)], sizes[free], agendas[free]
    opened[free] = entities = world.spawn(
        Conversation.of(
            next_turn=world.clock.seconds, agenda=agendas, most_lines=world[Settings].max_messages
        ),
        Seats.of(capacity=sizes),
        Said.of(capacity=min(world[Settings].max_messages, 16)),
        count=len(sizes),
    )
    agents = world[Agent].entities[members]
    world.pool(Seats).assign(world.rows(Seats, entities), sizes, agent=agents)
    world[Talker].conversation[members] = entities.repeat(sizes)
    world[Tally].count("conversations", len(sizes))
    world[Tally].count("conversations_joined", len(members))
    world.events.emit(Opened(entities, offsets(sizes), agents, agendas))
    return opened


@inner
def _cooling(cooldowns: Cooldowns, row: int, other: int, now: float) -> bool:
    for slot in range(cooldowns.start[row], cooldowns.start[row] + cooldowns.size[row]):
        if cooldowns.other[slot] == other and cooldowns.until[slot] > now:
            return True
    return False


@kernel
def _gather(
    rows: Rows,
    luck: Int64,
    sociable: Float64,
    free: Bool,
    seen: Nearest,
    position: Position,
    entities: Int32,
    role: Array,
    ties: Ties,
    cooldowns: Cooldowns,
    regard: Regard,
    manners: _Manners,
) -> tuple[Int64, Rows]:
    """Each who is stirred may approach one of those near it, and others may join the two."""
    sizes, members = np.empty(len(rows), np.int64), np.empty(len(rows) * LARGEST_GROUP, np.int64)
    pulls: Float32 = np.empty(seen.target.shape[1], np.float32)
    groups, seated = 0, 0
    for index, row in enumerate(rows):
        total = 0.0
        for rank in range(seen.size[row]):
            other, pulls[rank] = seen.target[row, rank], 0
            apart = max(
                abs(position.x[other] - position.x[row]), abs(position.y[other] - position.y[row])
            )
            if free[row] and free[other] and apart <= manners.range:
                feeling, tie = (
                    feeling_for(ties, row, other, entities, role, regard, manners.now),
                    tie_to(ties, row, entities[other]),
                )
                pulls[rank] = 2 ** (feeling / FEELING_TO_DOUBLE) * (
                    1 + (0 if tie == NONE else ties.seeking[tie])
                )
                pulls[rank] *= not _cooling(cooldowns, row, entities[other], manners.now)
                total += pulls[rank]
        mark, size = unit(luck[index], 0) * max(total, 1 / max(sociable[index], 1e-9)), 0
        for rank in range(seen.size[row]):
            if not size and 0 <= mark < pulls[rank]:
                members[seated], members[seated + 1], size = row, seen.target[row, rank], 2
            mark -= pulls[rank]
        for rank in range(seen.size[row] if size else 0):
            other = seen.target[row, rank]
            joins = (
                size < LARGEST_GROUP
                and other != members[seated + 1]
                and unit(luck[index], rank + 1) < manners.join_chance * min(pulls[rank], 2)
            )
            for seat in range(seated + 1, seated + size):
                joins &= not _cooling(cooldowns, other, entities[members[seat]], manners.now)
            if joins:
                members[seated + size], size = other, size + 1
        for seat in range(seated, seated + size):
            free[members[seat]] = False
        sizes[groups], groups, seated = size, groups + (size > 0), seated + size
    return sizes[:groups], members[:seated]
