"""Retrieval by recency, relevance and importance. Those about to decide recall what bears on it."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from townsfolk.components.activities import Action, Activities, Catalogue, Plan, Stage, fetch_plan
from townsfolk.components.agents import Agent
from townsfolk.components.memory import Memories
from townsfolk.components.needs import Needs
from townsfolk.components.phrases import Phrases
from townsfolk.components.places import Atlas
from townsfolk.components.settings import Settings
from townsfolk.ecs import NONE, Float32, Int32, Int64, Rows, World
from townsfolk.ecs.arrays import offsets, spans, where
from townsfolk.ecs.clock import HOUR
from townsfolk.ecs.kernels import LOOKAHEAD, kernel
from townsfolk.minds.embedding import PhraseVectors
from townsfolk.systems.neighbours import Nearest
from townsfolk.systems.perception import people_seen
from townsfolk.systems.ranking import Cues, Formula, Found, ranked


@dataclass(frozen=True)
class MemoryIndex:
    """In a world that has one, it compares queries with phrases, and the scoring stays the same."""

    #: How like a query some phrases are, given the query's vector and their texts and vectors.
    compare: Callable[[Float32, list[str], Float32], Float32]


@dataclass(frozen=True)
class Recalled:
    """An event: copies of the memories that came to those who are about to decide."""

    rows: Rows
    first: Int64
    memories: Memories


def retrieval(world: World) -> None:
    rows = where(world[Action].stage == Stage.DECIDING)
    if not len(rows):
        return
    settings, activities = world[Settings], world[Catalogue].activities
    concern, place = _concerns(
        rows,
        world[Needs].levels,
        world[Plan],
        activities,
        world.clock.seconds,
        float(settings.critical_threshold),
    )
    company = _company(rows, people_seen(world), world[Agent].entities)
    vectors = world[PhraseVectors].table()
    cues = Cues(rows, vectors, concern, company, place, float(settings.feeling_bonus))
    found = recall(world, cues, settings.recalled_per_decision)
    world.events.emit(Recalled(rows, found.first, world[Memories].take(found.slots)))


def recalled_by(world: World, rows: Rows) -> Recalled:
    """What some of this tick's deciders recalled; nothing, in a world that has no retrieval."""
    everyone = world.events.latest(Recalled)
    if everyone is None:
        return Recalled(rows, np.zeros(len(rows) + 1, np.int64), world[Memories].take(rows[:0]))
    if len(everyone.rows) == len(rows) and (everyone.rows == rows).all():
        return everyone
    index = np.minimum(everyone.rows.searchsorted(rows), len(everyone.rows) - 1)
    sizes = np.diff(everyone.first)[index] * (everyone.rows[index] == rows)
    return Recalled(
        rows, offsets(sizes), everyone.memories.take(spans(everyone.first[index], sizes))
    )


def search(world: World, cues: Cues, most: int) -> Found:
    """The best memories for each cue. This is only a look: it changes nothing."""
    settings = world[Settings]
    formula = Formula(
        float(settings.recency_weight),
        float(settings.relevance_weight),
        float(settings.importance_weight),
        math.log(settings.recency_per_hour) / HOUR,
        float(settings.naming_bonus),
    )
    memories, place_ends = world.read(Memories), world[Atlas].places.end
    if not (len(cues.rows) and cues.vectors.shape[1]):
        # Nothing is compared, so no embedder is troubled.
        vectors = np.empty((len(world[Phrases].templates), 0), np.float32)
    elif MemoryIndex in world:
        each = [
            ranked(world.threads, memories, cue, likeness, place_ends, formula, most)
            for cue, likeness in _compared(world, cues)
        ]
        first, slots, scores = map(np.concatenate, zip(*each, strict=True))
        return Found(offsets(first[1::2]), slots, scores)
    else:
        vectors = world[PhraseVectors].table()
    return ranked(world.threads, memories, cues, vectors, place_ends, formula, most)


def come_to_mind(
    world: World, row: int, text: str, people: Sequence[int], places: Sequence[int], most: int
) -> Found:
    """One agent's best memories for a text that names some entities and places. Only a look."""
    cues = Cues(
        np.array([row], np.int64),
        world[PhraseVectors].of(text) if text else np.zeros((1, 0), np.float32),
        np.zeros(1, np.int64),
        np.array([people], np.int32),
        np.array([places], np.int32),
    )
    return search(world, cues, min(int(most), int(world[Memories].size[row])))


def recall(world: World, cues: Cues, most: int) -> Found:
    """A search by the agents themselves, which makes what they find fresh again."""
    found = search(world, cues, most)
    world[Memories].accessed[found.slots] = int(world.clock.seconds)
    return found


def _compared(world: World, cues: Cues) -> Iterator[tuple[Cues, Float32]]:
    """Each cue alone, in a space of one dimension: the query is 1, and a phrase is its likeness."""
    memories, embedded = world[Memories], world[PhraseVectors]
    vectors = embedded.table()
    likeness = np.zeros((len(vectors), 1), np.float32)
    for index, row in enumerate(cues.rows):
        held = np.unique(memories.phrase[memories.span(row)])
        likeness[held, 0] = world[MemoryIndex].compare(
            cues.vectors[cues.query[index]], [embedded.texts[p] for p in held], vectors[held]
        )
        own, one, only = [index], np.ones((1, 1), np.float32), np.zeros(1, np.int64)
        people, places = cues.people[own], cues.places[own]
        yield Cues(cues.rows[own], one, only, people, places, cues.feeling_bonus), likeness


@kernel
def _concerns(
    rows: Rows,
    levels: tuple[Float32, ...],
    plan: Plan,
    activities: Activities,
    now: float,
    critical_threshold: float,
) -> tuple[Int64, Int32]:
    """The phrase and place on each mind: what is planned, or else what serves the lowest need."""
    phrase, place = np.empty(len(rows), np.int64), np.full((len(rows), 1), NONE, np.int32)
    remedy = [activities.gain[:, need].argmax() for need in range(len(levels))]
    for index, row in enumerate(rows):
        fetch_plan(plan, rows[min(index + LOOKAHEAD, len(rows) - 1)])
        lowest, weight = 0, 0.0
        for need in range(len(levels)):
            lowest = need if levels[need][row] < levels[lowest][row] else lowest
        activity = remedy[lowest]
        for block in range(plan.start[row], plan.start[row] + plan.size[row]):
            due = plan.begins[block] <= now < plan.ends[block] and plan.weight[block] > weight
            if due and levels[lowest][row] >= critical_threshold:
                weight, place[index, 0] = plan.weight[block], plan.place[block]
                activity = activity if plan.activity[block] == NONE else plan.activity[block]
        phrase[index] = activities.label[activity]
    return phrase, place


@kernel
def _company(rows: Rows, people: Nearest, entities: Int32) -> Int32:
    company = np.full((len(rows), people.target.shape[1]), NONE, np.int32)
    for index, row in enumerate(rows):
        for rank in range(people.size[row]):
            company[index, rank] = entities[people.target[row, rank]]
    return company
