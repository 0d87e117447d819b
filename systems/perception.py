"""Those who are awake notice the nearest events and people, and remember what is new."""

from dataclasses import dataclass

import numpy as np

from townsfolk.components.activities import Action, Catalogue
from townsfolk.components.agents import Agent, Position
from townsfolk.components.memory import Happening, MemoryKind, Noticed, Senses
from townsfolk.components.space import Grid
from townsfolk.ecs import NONE, Bool, Int32, Int64, Rows, World
from townsfolk.ecs.arrays import batches, joined
from townsfolk.ecs.kernels import LOOKAHEAD, inner, kernel, prefetch, prefetch_span
from townsfolk.systems.glances import (
    PLACE,
    ROOM,
    Glance,
    Glances,
    X,
    Y,
    fingerprint_of,
    is_stirred,
    note_changes,
)
from townsfolk.systems.memory import remember
from townsfolk.systems.neighbours import (
    Cells,
    Nearest,
    Points,
    fetch_cell,
    nearest,
    points,
    scan,
    sort_into_cells,
)


@dataclass(frozen=True)
class Seen:
    """An event: whom each agent noticed this tick, as rows."""

    people: Nearest


def perception(world: World) -> None:
    senses, action, grid, here = world[Senses], world[Action], world[Grid], points(world[Position])
    if not (count := len(senses)):
        return
    attention, entities = senses.bandwidth * ~action.asleep, world[Agent].entities
    if len(happenings := world[Happening]):
        attention -= _notice_events(world, happenings, here, attention)
    glance = world[Glances].last(grid, count, int(senses.bandwidth.max()))
    stamp = world.clock.tick & 0xFF
    note_changes(glance, entities, here, action, stamp)
    cells = sort_into_cells(here, max(int(senses.radius.max()), 1), grid.blocked.shape[1])
    sightings = world.threads.run(
        _look_round,
        count,
        glance,
        cells,
        senses,
        attention,
        world[Noticed],
        grid.blocked,
        stamp,
        grain=2000,
    )
    rows, others = joined(sightings)
    for batch in zip(batches(rows), batches(others), strict=True):
        _remember_sightings(world, glance, *batch)
    world.events.emit(Seen(glance.people))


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


def _remember_sightings(world: World, glance: Glance, rows: Rows, other: Rows) -> None:
    action, place = world[Action], glance.shown[other, PLACE]
    # Seeing something done matters a little less than doing it, and a passer-by hardly at all.
    importance = np.maximum(world[Catalogue].activities.importance, 2)[action.activity[other]] - 1
    importance[place == NONE] = 1
    remember(
        world,
        rows,
        MemoryKind.OBSERVATION,
        action.appearance[other],
        subject=world[Agent].entities[other],
        place=place,
        importance=importance,
    )


@kernel
def _look_round(
    low: int,
    high: int,
    glance: Glance,
    cells: Cells,
    senses: Senses,
    attention: Int32,
    noticed: Noticed,
    blocked: Bool,
    stamp: int,
) -> tuple[Rows, Rows]:
    """Bring `glance.people` up to date. Gives (watcher, target) for all that is new to a watcher."""
    people, shown, widest = glance.people, glance.shown, glance.people.target.shape[1]
    watchers, targets = (
        np.empty((high - low) * widest, np.int64),
        np.empty((high - low) * widest, np.int64),
    )
    ranks, rows = np.empty(widest + 1, np.int64), np.empty(high - low, np.int64)
    due, count = _due(rows, low, high, glance, senses, attention, noticed, stamp), 0
    for turn in range(due):
        row, soon, later = (
            rows[turn],
            rows[min(turn + LOOKAHEAD, due - 1)],
            rows[min(turn + 2 * LOOKAHEAD, due - 1)],
        )
        fetch_cell(cells, shown[later, X], shown[later, Y], shown[later, ROOM], False)
        fetch_cell(cells, shown[soon, X], shown[soon, Y], shown[soon, ROOM], True)
        x, y, room, most, radius = (
            shown[row, X],
            shown[row, Y],
            shown[row, ROOM],
            attention[row],
            senses.radius[row],
        )
        seen = scan(cells, x, y, room, radius, most, row, blocked, ranks) if most else 0
        people.size[row], glance.senses[row] = seen, radius << 8 | most
        glance.reach[row] = int(np.sqrt(ranks[seen - 1] >> 32)) if 0 < seen == most else radius
        for rank in range(seen):
            people.target[row, rank] = ranks[rank] & 0xFFFFFFFF
    for turn in range(due):
        row, soon, in_company = rows[turn], rows[min(turn + LOOKAHEAD, due - 1)], False
        prefetch_span(noticed.fingerprint, noticed.start[soon], noticed.size[soon])
        for rank in range(people.size[soon]):
            prefetch(glance.fingerprint, people.target[soon, rank])
        for rank in range(people.size[row]):
            in_company |= not glance.asleep[people.target[row, rank]]
        senses.in_company[row] = in_company
        count = _note_the_new(noticed, row, people, glance.fingerprint, watchers, targets, count)
    return watchers[:count], targets[:count]


@inner
def _due(
    rows: Rows,
    low: int,
    high: int,
    glance: Glance,
    senses: Senses,
    attention: Int32,
    noticed: Noticed,
    stamp: int,
) -> int:
    """List those who might not see just what they saw last time, and count them."""
    count = 0
    for row in range(low, high):
        most = attention[row]
        # One who keeps less than it sees, or has an event in view, may find the same people new.
        at_ease = not most or (most == senses.bandwidth[row] and most <= noticed.capacity[row])
        as_before = at_ease and glance.senses[row] == senses.radius[row] << 8 | most
        if not as_before or (most and is_stirred(glance, row, stamp)):
            rows[count], count = row, count + 1
    return count


@kernel
def _fingerprints(subject: Int32, phrase: Int32, place: Int32) -> Int64:
    fingerprints = np.empty(len(subject), np.int64)
    for i in range(len(subject)):
        fingerprints[i] = fingerprint_of(subject[i], phrase[i], place[i])
    return fingerprints


@kernel
def _unfamiliar(noticed: Noticed, seen: Nearest, fingerprints: Int64) -> tuple[Rows, Rows]:
    watchers, targets = np.empty(seen.target.size, np.int64), np.empty(seen.target.size, np.int64)
    count = 0
    for row in range(len(seen.size)):
        count = _note_the_new(noticed, row, seen, fingerprints, watchers, targets, count)
    return watchers[:count], targets[:count]


@inner
def _note_the_new(
    noticed: Noticed,
    row: int,
    seen: Nearest,
    fingerprints: Int64,
    watchers: Rows,
    targets: Rows,
    count: int,
) -> int:
    """List what a watcher sees that is not among its latest observations. Gives the new count."""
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
    return count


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
