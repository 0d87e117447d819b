"""Agents that are awake notice the nearest events and people, and remember what is new."""

from dataclasses import dataclass

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.agents import Agent, Position
from townsfolk.components.memory import Memories, MemoryKind, RecentlySeen, Senses, WorldEvent
from townsfolk.components.space import Grid
from townsfolk.components.tally import Tally
from townsfolk.ecs import Int32, Rows, World
from townsfolk.ecs.world import growing
from townsfolk.systems.cognition.appraisal import feel_events
from townsfolk.systems.cognition.kernels.novelty import new_sights
from townsfolk.systems.cognition.kernels.perception import (
    PerceptionParams,
    attention_limits,
    awake_among,
    event_fingerprints,
    notice_people,
)
from townsfolk.systems.cognition.kernels.perception_cache import AGENTS_PER_THREAD, PerceptionCache
from townsfolk.systems.cognition.memory import remember
from townsfolk.systems.space.kernels.neighbours import Points
from townsfolk.systems.space.neighbours import Nearest, nearest, points


@dataclass(frozen=True)
class Seen:
    """An event: the people that each agent noticed this tick, as rows."""

    people: Nearest


def perception(world: World) -> None:
    """An agent notices at most `bandwidth` things: events first, then people. Asleep, none."""
    if not len(senses := world[Senses]):
        return
    attention, max_bandwidth, max_radius = attention_limits(senses, world[Action].asleep)
    if len(events := world[WorldEvent]):
        attention -= _notice_events(world, events, attention)
        world.commands.despawn(events.entities[events.until <= world.clock.tick_end])
    people = _notice_people(world, attention, max_bandwidth, max_radius)
    world.events.emit(Seen(people))


def people_seen(world: World) -> Nearest:
    """The people that each agent noticed this tick. Empty in a world without perception."""
    count, seen = len(world[Agent]), world.events.latest(Seen)
    if seen and len(seen.people.size) == count:
        return seen.people
    return Nearest(np.empty((count, 0), np.int32), np.zeros(count, np.int32))


def onlookers(world: World, rows: Rows) -> tuple[Rows, Rows]:
    """The awake agents that each of `rows` sees, and that therefore see it.

    Returns pairs, as two arrays: the index into `rows`, and the onlooker's row.
    """
    return awake_among(people_seen(world), rows, world.read(Action).asleep)


def _notice_events(world: World, events: WorldEvent, attention: Int32) -> Int32:
    """Each agent sees the nearest events and remembers the new ones. Return how many each saw."""
    watchers, targets = points(world[Position]), Points(events.x, events.y, events.room)
    seen = nearest(watchers, world[Senses].radius, attention, targets, world[Grid].blocked, False)
    rows, event = new_sights(world[RecentlySeen], seen, event_fingerprints(events))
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
    feel_events(world, rows, events.valence[event], events.importance[event])
    return seen.size


def _notice_people(world: World, attention: Int32, max_bandwidth: int, max_radius: int) -> Nearest:
    """Each agent sees the nearest people and remembers the new sights. Return whom each saw."""
    cache = world[PerceptionCache].update(world, max_bandwidth, max_radius)
    growing(world, Memories).make_room_for_all(attention)
    stored_by_thread = np.zeros(world.threads.count, np.int64)
    notice_people(
        world.threads.over(len(attention), grain=AGENTS_PER_THREAD),
        world[PerceptionParams],
        stored_by_thread,
        cache,
        attention,
        world[Grid].blocked,
        max_radius,
        world.clock.tick,
        int(world.clock.seconds),
    )
    world[Tally].memories += sum(stored_by_thread.tolist())
    return cache.people
