"""Those who are awake notice the nearest events and people, and remember what is new."""

from dataclasses import dataclass

import numpy as np

from townsfolk.components.activities import Action, Catalogue, Stage
from townsfolk.components.agents import Agent, Position
from townsfolk.components.memory import Happening, MemoryKind, Noticed, Senses
from townsfolk.components.space import Grid
from townsfolk.ecs import NONE, Bool, Int32, Int64, Rows, World
from townsfolk.ecs.chance import combine
from townsfolk.ecs.kernels import inner, kernel
from townsfolk.systems.memory import remember
from townsfolk.systems.neighbours import Nearest, Points, nearest, points


@dataclass(frozen=True)
class Seen:
    """An event: whom each agent noticed this tick, as rows."""

    people: Nearest


def perception(world: World) -> None:
    senses, action, blocked = world[Senses], world[Action], world[Grid].blocked
    here, attention = points(world[Position]), senses.bandwidth * ~action.asleep
    if len(happenings := world[Happening]):
        attention -= _notice_events(world, happenings, here, attention)
    people = nearest(here, senses.radius, attention, here, blocked, True)
    _notice_people(world, people)
    world.events.emit(Seen(people))


def people_seen(world: World) -> Nearest:
    """Whom each agent noticed this tick; nobody, in a world that has no perception."""
    count, seen = len(world[Agent]), world.events.latest(Seen)
    if seen and len(seen.people.size) == count:
        return seen.people
    return Nearest(np.empty((count, 0), np.int32), np.zeros(count, np.int32))


def onlookers(world: World, rows: Rows) -> tuple[Rows, Rows]:
    """Those awake whom some agents can see, and so are seen by: (position in `rows`, row)."""
    seen = people_seen(world)
    which, rank = np.nonzero(np.arange(seen.target.shape[1]) < seen.size[rows, None])
    others = seen.target[rows[which], rank].astype(np.int64)
    awake = ~world[Action].asleep[others]
    return which[awake], others[awake]


def _notice_events(world: World, events: Happening, here: Points, attention: Int32) -> Int32:
    there = Points(events.x, events.y, events.room)
    seen = nearest(here, world[Senses].radius, attention, there, world[Grid].blocked, False)
    fingerprints = _fingerprints(events.subject, events.phrase, events.x << 16 | events.y)
    rows, event = _unfamiliar(world[Noticed], seen, fingerprints)
    remember(
        world,
        rows,
        MemoryKind.OBSERVATION,
        events.phrase[event],
        importance=events.importance[event],
        subject=events.subject[event],
        other=events.object[event],
        place=events.place[event],
        valence=events.valence[event],
    )
    world.commands.despawn(events.entities[events.until <= world.clock.tick_end])
    return seen.size


def _notice_people(world: World, people: Nearest) -> None:
    action, entities = world[Action], world[Agent].entities
    place = np.where(action.stage == Stage.WALKING, np.int32(NONE), action.place)
    rows, other = _unfamiliar(
        world[Noticed], people, _fingerprints(entities, action.appearance, place)
    )
    _mark_company(world[Senses].in_company, people, action.asleep)
    if len(rows):
        activity, place = action.activity[other], place[other]
        # Seeing something done matters a little less than doing it, and a passer-by hardly at all.
        importance = np.maximum(world[Catalogue].activities.importance[activity] - 1, 1)
        remember(
            world,
            rows,
            MemoryKind.OBSERVATION,
            action.appearance[other],
            subject=entities[other],
            place=place,
            importance=np.where(place == NONE, 1, importance),
        )


@kernel
def _fingerprints(subject: Int32, phrase: Int32, place: Int32) -> Int64:
    fingerprints = np.empty(len(subject), np.int64)
    for i in range(len(subject)):
        fingerprints[i] = combine(subject[i] << 32 | phrase[i], place[i])
    return fingerprints


@kernel
def _mark_company(in_company: Bool, people: Nearest, asleep: Bool) -> None:
    for row in range(len(in_company)):
        in_company[row] = False
        for rank in range(people.size[row]):
            in_company[row] |= not asleep[people.target[row, rank]]


@kernel
def _unfamiliar(noticed: Noticed, seen: Nearest, fingerprints: Int64) -> tuple[Rows, Rows]:
    """(watcher, target) for all that is seen and not among the watcher's latest observations."""
    watchers, targets = np.empty(seen.target.size, np.int64), np.empty(seen.target.size, np.int64)
    count = 0
    for row in range(len(seen.size)):
        first_new = count
        for rank in range(seen.size[row]):
            if _offset_of(noticed, row, fingerprints[seen.target[row, rank]]) == noticed.size[row]:
                watchers[count], targets[count] = row, seen.target[row, rank]
                count += 1
        if count > first_new and noticed.capacity[row]:
            # What is still in sight is renewed first, so that the new cannot push it out.
            for rank in range(seen.size[row]):
                fingerprint = fingerprints[seen.target[row, rank]]
                if _offset_of(noticed, row, fingerprint) < noticed.size[row]:
                    _put_first(noticed, row, fingerprint)
            for new in range(first_new, count):
                _put_first(noticed, row, fingerprints[targets[new]])
    return watchers[:count], targets[:count]


@inner
def _offset_of(noticed: Noticed, row: int, fingerprint: int) -> int:
    start, offset = noticed.start[row], 0
    while offset < noticed.size[row] and noticed.fingerprint[start + offset] != fingerprint:
        offset += 1
    return offset


@inner
def _put_first(noticed: Noticed, row: int, fingerprint: int) -> None:
    start = noticed.start[row]
    offset = min(_offset_of(noticed, row, fingerprint), noticed.capacity[row] - 1)
    noticed.size[row] = max(noticed.size[row], offset + 1)
    for slot in range(start + offset, start, -1):
        noticed.fingerprint[slot] = noticed.fingerprint[slot - 1]
    noticed.fingerprint[start] = fingerprint
