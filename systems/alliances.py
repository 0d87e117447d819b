"""Alliances form and end, and loyalty moves with what their members go through together."""

from typing import NamedTuple

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.alliances import (
    FULL_LOYALTY,
    MOST_ALLIANCES,
    Alliance,
    Allied,
    Cause,
    Causes,
    Members,
)
from townsfolk.components.memory import MemoryKind
from townsfolk.components.news import News
from townsfolk.components.phrases import Phrases
from townsfolk.components.settings import Settings
from townsfolk.components.tally import Tally
from townsfolk.components.wording import Glossary, fill
from townsfolk.ecs import NONE, Array, Bool, Int16, Int32, Rows, World
from townsfolk.ecs.arrays import firsts, position, where
from townsfolk.ecs.clock import HOUR
from townsfolk.ecs.codes import Code
from townsfolk.ecs.kernels import inner, kernel
from townsfolk.systems.circumstances import Circumstances
from townsfolk.systems.dice import Rolled
from townsfolk.systems.memory import remember
from townsfolk.systems.news import learn, publish
from townsfolk.systems.relationships import feelings_of, move_feelings

#: A newcomer's loyalty: this, plus a share of its feeling for who asked it, give or take some luck.
FIRST_LOYALTY, LOYALTY_PER_FEELING, LOYALTY_BY_LUCK = 50.0, 0.4, 15.0
AFTER_SUCCESS, AFTER_FAILURE = 10.0, -12.0
FEELING_AFTER_SUCCESS = 6.0
IMPORTANCE, SECRET_IMPORTANCE = 4, 8


class Change(Code):
    FORMED = 0
    JOINED = 1
    BETRAYED = 2
    EXPIRED = 3
    CONDITION_FAILED = 4
    EXPOSED = 5
    TOO_FEW = 6


class AllianceChanged(NamedTuple):
    """An event. The agent is NONE when an alliance ends."""

    what: Change
    alliance: Int32
    cause: Int16
    agent: Int32


def alliance_of(world: World, rows: Rows, cause: int) -> Int32:
    """Each agent's alliance for a cause, or NONE."""
    return _alliance_of(world.read(Allied), rows.astype(np.int64), int(cause))


@inner
def alliance_for(allied: Allied, row: int, cause: int) -> int:
    for seat in range(MOST_ALLIANCES):
        if allied.cause[row, seat] == cause:
            return int(allied.alliance[row, seat])
    return NONE


@inner
def has_room_for_one(
    allied: Allied, members: Members, host: int, cause: int, most_members: int
) -> bool:
    """Whether a host's alliance for a cause could take another, or the host could found one."""
    alliance = alliance_for(allied, host, cause)
    if alliance != NONE:
        return bool(members.size[position(members.entities, alliance)] < most_members)
    return _has_a_free_seat(allied, host)


@inner
def _has_a_free_seat(allied: Allied, row: int) -> bool:
    free = False
    for seat in range(MOST_ALLIANCES):
        free |= allied.alliance[row, seat] == NONE
    return free


@kernel
def _alliance_of(allied: Allied, rows: Rows, cause: int) -> Int32:
    found = np.empty(len(rows), np.int32)
    for index, row in enumerate(rows):
        found[index] = alliance_for(allied, row, cause)
    return found


@kernel
def _can_join(
    allied: Allied, members: Members, hosts: Rows, guests: Rows, cause: int, most_members: int
) -> Bool:
    able = np.empty(len(hosts), np.bool_)
    for index, guest in enumerate(guests):
        able[index] = (
            alliance_for(allied, guest, cause) == NONE
            and _has_a_free_seat(allied, guest)
            and has_room_for_one(allied, members, hosts[index], cause, most_members)
        )
    return able


def members_of(world: World, alliances: Rows) -> tuple[Rows, Rows]:
    """(position in `alliances`, row of the agent) for every member."""
    members = world[Members]
    return members.owners(alliances), world.rows(Agent, members.agent[members.slots(alliances)])


def can_join(world: World, hosts: Rows, guests: Rows, cause: int) -> Bool:
    """Whether each guest could be taken into its host's alliance, or found one with the host."""
    most = world[Causes][cause].most_members
    return _can_join(world.read(Allied), world.read(Members), hosts, guests, int(cause), most)


def is_live(world: World, cause: Cause) -> bool:
    return cause.condition is None or world[Circumstances].holds(world, cause.condition)


def ally(world: World, hosts: Rows, guests: Rows, cause: int) -> None:
    """Take guests into their hosts' alliances, founding those that are missing. Changes structure."""
    able = can_join(world, hosts, guests, cause)
    existing = alliance_of(world, hosts, cause)
    # One newcomer at a time, so that an alliance cannot grow past its size.
    able &= (existing == NONE) | firsts(existing)
    if len(founding := where(able & (existing == NONE))):
        _found(world, hosts[founding], guests[founding], cause)
    if able.any():
        _enrol(
            world,
            guests[able],
            hosts[able],
            alliance_of(world, hosts[able], cause),
            cause,
            Change.JOINED,
        )


def alliances(world: World) -> None:
    """Shared outcomes move loyalty and give secrets away. What has had its time ends."""
    if not len(held := world[Alliance]):
        return
    for rolled in world.events[Rolled]:
        if rolled.kind.cause != NONE:
            _share_outcome(world, rolled)
    dissolve(world, where(held.expires <= world.clock.tick_end), Change.EXPIRED)
    for number, cause in enumerate(world[Causes]):
        if not is_live(world, cause):
            dissolve(world, where(held.cause == number), Change.CONDITION_FAILED)


def dissolve(world: World, rows: Rows, why: Change) -> None:
    held, members = world[Alliance], world[Members]
    if len(rows := rows[members.size[rows] > 0]):
        which, agents = members_of(world, rows)
        _strike_off(world, agents, held.entities[rows[which]])
        members.size[rows] = 0
        world.events.emit(
            AllianceChanged(
                why, held.entities[rows], held.cause[rows], np.full(len(rows), NONE, np.int32)
            )
        )
        world.commands.despawn(held.entities[rows])


def leave(world: World, agents: Rows, alliances: Int32) -> None:
    """Take agents out of alliances. One that is left with a single member ends."""
    rows = np.unique(world.rows(Alliance, alliances))
    which, present = members_of(world, rows)
    going = np.isin(
        world[Alliance].entities[rows[which]].astype(np.int64) << 32 | present,
        alliances.astype(np.int64) << 32 | agents,
    )
    _strike_off(world, agents, alliances)
    too_few = np.bincount(which, ~going, len(rows)) < 2
    dissolve(world, rows[too_few], Change.TOO_FEW)
    world.pool(Members).keep(rows[~too_few], ~going[~too_few[which]])


def lose_the_departed(world: World, rows: Rows) -> None:
    which, seat = np.nonzero(world[Allied].alliance[rows] != NONE)
    if len(which):
        leave(world, rows[which], world[Allied].alliance[rows[which], seat])


def _strike_off(world: World, agents: Rows, alliances: Array) -> None:
    allied = world[Allied]
    which, seat = np.nonzero(allied.alliance[agents] == alliances[:, None])
    allied.alliance[agents[which], seat] = allied.cause[agents[which], seat] = NONE


def _found(world: World, founders: Rows, partners: Rows, number: int) -> None:
    cause, wording, phrases = world[Causes][number], world[Glossary].wording, world[Phrases]
    entities, now, secret = world[Agent].entities, world.clock.seconds, cause.kind == "secret"
    own_words = wording.we_allied_in_secret if secret else wording.we_allied
    news = publish(
        world,
        len(founders),
        phrase=_announcement(world, number),
        own_words=phrases.template(fill(own_words, topic=cause.purpose)),
        subject=entities[founders],
        object=entities[partners],
        gist=phrases.template(wording.somebody_else),
        importance=SECRET_IMPORTANCE if secret else IMPORTANCE,
        **({"stale_at": np.inf} if secret else {}),
    )
    founded = world.spawn(
        Alliance.of(
            cause=number,
            founder=entities[founders],
            formed=now,
            expires=now + cause.lasts,
            news=news,
        ),
        Members.of(capacity=min(cause.most_members, 8)),
        count=len(founders),
    )
    world[Tally].count("alliances_formed", len(founders))
    _enrol(world, founders, partners, founded, number, Change.FORMED)


def let_news_go_stale(world: World, rows: Rows) -> None:
    """A secret stays fresh while its alliance lasts, and for the usual time after."""
    items = world.find(News, world[Alliance].news[rows])
    known, items = world[News], items[items != NONE]
    known.stale_at[items] = np.minimum(
        known.stale_at[items], world.clock.seconds + world[Settings].news_lifetime_hours * HOUR
    )


def _announcement(world: World, number: int) -> int:
    cause, wording = world[Causes][number], world[Glossary].wording
    return world[Phrases].template(
        fill(
            wording.allied_in_secret if cause.kind == "secret" else wording.allied,
            topic=cause.purpose,
        )
    )


def _enrol(
    world: World, rows: Rows, sponsors: Rows, alliances: Int32, cause: int, what: Change
) -> None:
    agents, allied, held = world[Agent], world[Allied], world.rows(Alliance, alliances)
    seat = (allied.alliance[rows] == NONE).argmax(axis=1)
    allied.alliance[rows, seat], allied.cause[rows, seat] = alliances, cause
    luck = 2 * world.random("loyalty").uniform(agents.key[rows]) - 1
    loyalty = (
        FIRST_LOYALTY
        + LOYALTY_PER_FEELING * feelings_of(world, rows, sponsors)[0]
        + LOYALTY_BY_LUCK * luck
    )
    world.pool(Members).push(
        held, agent=agents.entities[rows], loyalty=loyalty.clip(0, FULL_LOYALTY)
    )
    secret = world[Causes][cause].kind == "secret"
    learn(world, rows, world[Alliance].news[held], hushed=secret)
    remember(
        world,
        rows,
        MemoryKind.RELATIONSHIP,
        _announcement(world, cause),
        subject=agents.entities[sponsors],
        other=agents.entities[rows],
        importance=SECRET_IMPORTANCE if secret else IMPORTANCE,
        valence=0.3,
    )
    world.events.emit(
        AllianceChanged(what, alliances, world[Alliance].cause[held], agents.entities[rows])
    )


def _share_outcome(world: World, rolled: Rolled) -> None:
    involved = np.concatenate((rolled.actor, rolled.helpers.agent, rolled.witnesses.agent))
    if not world.has(Agent, involved).all():
        return
    members, actors = world[Members], world.rows(Agent, rolled.actor)
    alliance = alliance_of(world, actors, rolled.kind.cause)
    standing = alliance != NONE
    rows, success = world.rows(Alliance, alliance[standing]), rolled.success[standing]
    slots, change = members.slots(rows), np.where(success, AFTER_SUCCESS, AFTER_FAILURE)
    members.loyalty[slots] = (members.loyalty[slots] + change[members.owners(rows)]).clip(
        0, FULL_LOYALTY
    )
    attempt, helpers = rolled.helpers
    won = rolled.success[attempt]
    leaders, helpers = actors[attempt[won]], world.rows(Agent, helpers[won])
    move_feelings(
        world,
        np.concatenate((leaders, helpers)),
        np.concatenate((helpers, leaders)),
        FEELING_AFTER_SUCCESS,
    )
    attempt, witnesses = rolled.witnesses.of(standing)
    learn(world, world.rows(Agent, witnesses), world[Alliance].news[rows[attempt]])
    world[Tally].count("group_attempts_won", int(success.sum()))
    world[Tally].count("group_attempts_lost", int((~success).sum()))
