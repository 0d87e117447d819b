"""Those who are awake notice the nearest events and people, and remember what is new."""

from dataclasses import dataclass

import numpy as np

from townsfolk.components.activities import Action, Catalogue
from townsfolk.components.agents import Agent, Position
from townsfolk.components.memory import Cognition, Happening, Memories, MemoryKind, Noticed, Senses
from townsfolk.components.space import Grid
from townsfolk.components.tally import Tally
from townsfolk.ecs import NONE, Bool, Int32, Int64, Rows, UInt8, World, own_part
from townsfolk.ecs.arrays import natural
from townsfolk.ecs.kernels import inner, kernel
from townsfolk.ecs.kits import Kit, via
from townsfolk.ecs.machine import LOOKAHEAD, ahead, prefetch, prefetch_span
from townsfolk.ecs.sharing import THREAD, Part
from townsfolk.ecs.threads import whole
from townsfolk.systems.glances import (
    APPEARANCE,
    PLACE,
    ROOM,
    Glance,
    Glances,
    X,
    Y,
    cells_of,
    fingerprint_of,
    is_stamped,
    is_stirred,
    take_stock,
)
from townsfolk.systems.memory import DRAFT, draft, remember, store
from townsfolk.systems.neighbours import Cells, Nearest, Points, fetch_cell, nearest, points, scan
from townsfolk.systems.noticing import note_the_new, unfamiliar

#: The looks of fewer are not worth handing to another thread.
CROWD = 200


@dataclass(frozen=True)
class Seen:
    """An event: whom each agent noticed this tick, as rows."""

    people: Nearest


def perception(world: World) -> None:
    senses, action, grid, here = world[Senses], world[Action], world[Grid], world[Position]
    if not (count := len(senses)):
        return
    attention, widest, furthest = _attention(senses, action.asleep)
    if len(happenings := world[Happening]):
        attention -= _notice_events(world, happenings, points(here), attention)
    glance, stamp = world[Glances].last(grid, count, widest), world.clock.tick & 0xFF
    jobs = world.threads.over(2, grain=1) if count >= 2 * CROWD else whole(2)
    take_stock(jobs, glance, here, action, furthest, stamp)
    sightings = np.zeros(world.threads.count, np.int64)
    _look_round(
        world.threads.over(count, grain=CROWD),
        world[_Looking],
        sightings,
        glance,
        attention,
        grid.blocked,
        furthest,
        stamp,
        int(world.clock.seconds),
    )
    world[Tally].memories += sum(sightings.tolist())
    world.events.emit(Seen(glance.people))


def people_seen(world: World) -> Nearest:
    """Whom each agent noticed this tick; nobody, in a world that has no perception."""
    count, seen = len(world[Agent]), world.events.latest(Seen)
    if seen and len(seen.people.size) == count:
        return seen.people
    return Nearest(np.empty((count, 0), np.int32), np.zeros(count, np.int32))


def onlookers(world: World, rows: Rows) -> tuple[Rows, Rows]:
    """Those awake whom some agents can see, and so are seen by: (position in `rows`, row)."""
    return awake_among(people_seen(world), rows, world[Action].asleep)


@kernel
def awake_among(seen: Nearest, watchers: Rows, asleep: Bool) -> tuple[Rows, Rows]:
    most, count = len(watchers) * seen.target.shape[1], 0
    which, others = np.empty(most, np.int64), np.empty(most, np.int64)
    for index, watcher in enumerate(watchers):
        for other in seen.target[watcher, : seen.size[watcher]]:
            which[count], others[count] = index, other
            count += not asleep[other]
    return which[:count], others[:count]


def _notice_events(world: World, events: Happening, here: Points, attention: Int32) -> Int32:
    there = Points(events.x, events.y, events.room)
    seen = nearest(here, world[Senses].radius, attention, there, world[Grid].blocked, False)
    fingerprints = _fingerprints(events.subject, events.phrase, events.x << 16 | events.y)
    rows, event = unfamiliar(world[Noticed], seen, fingerprints)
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


@kernel
def _attention(senses: Senses, asleep: Bool) -> tuple[Int32, int, int]:
    """How much each can take in, the most that any could, and the furthest that any sees."""
    attention, widest, furthest = np.empty(len(asleep), np.int32), np.int32(0), np.int32(1)
    for row in range(len(asleep)):
        attention[row] = 0 if asleep[row] else senses.bandwidth[row]
        widest, furthest = max(widest, senses.bandwidth[row]), max(furthest, senses.radius[row])
    return attention, int(widest), int(furthest)


class _Looking(Kit):
    senses: Senses
    noticed: Noticed
    action: Action
    memories: Memories
    cognition: Cognition
    importance: UInt8 = via(Catalogue, "activities.importance")


@kernel
def _look_round(
    part: Part,
    kit: _Looking,
    sightings: Int64,
    glance: Glance,
    attention: Int32,
    blocked: Bool,
    furthest: int,
    stamp: int,
    now: int,
) -> None:
    """Bring `glance.people` up to date, and remember what is new. Each thread counts its own."""
    (low, high), widest = own_part(part), glance.people.target.shape[1]
    senses, rows, ranks = kit.senses, np.empty(high - low, np.int64), np.empty(widest, np.int64)
    rows = rows[: _due(rows, low, high, glance, senses, attention, kit.noticed, stamp)]
    cells, most = cells_of(glance, furthest), len(rows) * widest
    _find_the_nearest(rows, glance, cells, senses.radius, attention, blocked, ranks)
    watchers, targets = np.empty(most, np.int64), np.empty(most, np.int64)
    drafts = np.empty(_compare(rows, glance, senses, kit.noticed, watchers, targets), DRAFT)
    for index in range(len(drafts)):
        other = targets[index]
        phrase, place = glance.shown[other, APPEARANCE], glance.shown[other, PLACE]
        # Seeing something done matters a little less than doing it, and a passer-by hardly at all.
        weight = 1 if place == NONE else max(kit.importance[kit.action.activity[other]], 2) - 1
        new = draft(drafts, index, watchers[index], MemoryKind.OBSERVATION.value, phrase, weight)
        new.subject, new.place = kit.action.entities[other], place
    store(drafts, kit.memories, kit.cognition, now)
    sightings[part[THREAD]] += len(drafts)


@inner
def _find_the_nearest(
    rows: Rows,
    glance: Glance,
    cells: Cells,
    radii: Int32,
    attention: Int32,
    blocked: Bool,
    ranks: Int64,
) -> None:
    people, shown = glance.people, glance.shown
    for index in range(len(rows)):
        row = natural(rows[index])
        soon, later = ahead(rows, index), ahead(rows, index, 2 * LOOKAHEAD)
        fetch_cell(cells, shown[later, X], shown[later, Y], shown[later, ROOM], False)
        fetch_cell(cells, shown[soon, X], shown[soon, Y], shown[soon, ROOM], True)
        x, y, room = shown[row, X], shown[row, Y], shown[row, ROOM]
        most, radius = attention[row], radii[row]
        seen = scan(cells, x, y, room, radius, most, row, blocked, ranks) if most else 0
        people.size[row], glance.senses[row] = seen, radius << 8 | most
        glance.reach[row] = int(np.sqrt(ranks[seen - 1] >> 32)) if 0 < seen == most else radius
        for rank in range(seen):
            people.target[row, rank] = ranks[rank] & 0xFFFFFFFF


@inner
def _compare(
    rows: Rows, glance: Glance, senses: Senses, noticed: Noticed, watchers: Rows, targets: Rows
) -> int:
    """List (watcher, target) for all that is new to a watcher, and count them."""
    people, count = glance.people, 0
    for index in range(len(rows)):
        row, soon, in_company = natural(rows[index]), natural(ahead(rows, index)), False
        prefetch_span(noticed.fingerprint, noticed.start[soon], noticed.size[soon])
        for rank in range(people.size[soon]):
            prefetch(glance.fingerprint, people.target[soon, rank])
        for rank in range(people.size[row]):
            in_company |= not glance.asleep[people.target[row, rank]]
        senses.in_company[row] = in_company
        count = note_the_new(noticed, row, people, glance.fingerprint, watchers, targets, count)
    return count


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
    count, kept = 0, 0
    for row in range(low, high):
        rows[natural(count)] = row
        stirred = attention[row] > 0 and is_stirred(glance, row)
        count += stirred | _is_unsettled(glance, senses, attention[row], noticed, row)
    for index in range(count):
        row, coming = natural(rows[index]), ahead(rows[:count], index, 2 * LOOKAHEAD)
        x, y, width = glance.shown[coming, X], glance.shown[coming, Y], glance.stamps.shape[1]
        for line in range(y - 1, y + 2):
            prefetch(glance.stamps, line * width + x)
        unsettled, rows[kept] = _is_unsettled(glance, senses, attention[row], noticed, row), row
        kept += unsettled or is_stamped(glance, row, stamp)
    return kept


@inner
def _is_unsettled(glance: Glance, senses: Senses, most: int, noticed: Noticed, row: int) -> bool:
    # One who keeps less than it sees, or has an event in view, may find the same people new.
    at_ease = (most == 0) | (most == senses.bandwidth[row]) & (most <= noticed.capacity[row])
    return not at_ease & (glance.senses[row] == senses.radius[row] << 8 | most)


@kernel
def _fingerprints(subject: Int32, phrase: Int32, place: Int32) -> Int64:
    fingerprints = np.empty(len(subject), np.int64)
    for i in range(len(subject)):
        fingerprints[i] = fingerprint_of(subject[i], phrase[i], place[i])
    return fingerprints
