"""Retrieval by recency, relevance and importance. Those about to decide recall what bears on it."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from townsfolk.components.activities import Action, Activities, Catalogue, Plan, Stage
from townsfolk.components.agents import Agent
from townsfolk.components.memory import FULL_VALENCE, Memories
from townsfolk.components.needs import Needs
from townsfolk.components.phrases import Phrases
from townsfolk.components.places import Atlas
from townsfolk.components.settings import Settings
from townsfolk.ecs import NONE, Array, Float32, Float64, Int32, Int64, Rows, World
from townsfolk.ecs.arrays import offsets, spans, where
from townsfolk.ecs.clock import HOUR
from townsfolk.ecs.kernels import inner, kernel
from townsfolk.minds.embedding import PhraseVectors
from townsfolk.systems.neighbours import Nearest
from townsfolk.systems.perception import people_seen


class Cues(NamedTuple):
    """What each of some agents is trying to recall."""

    rows: Rows
    #: The distinct queries, and which of them each agent asks. With no text, they have no columns.
    vectors: Float32
    query: Int64
    #: [agent, any number]: the entities and places that the query names, padded with NONE.
    people: Int32
    places: Int32
    #: Added to the relevance of a memory for each unit of valence, good or bad.
    feeling_bonus: float = 0.0


class Found(NamedTuple):
    """Slots of `Memories`, best first for each agent."""

    first: Int64
    slots: Int64
    scores: Float32


@dataclass(frozen=True)
class MemoryIndex:
    """In a world that has one, it compares queries with phrases, and the scoring stays the same."""

    #: How like a query some phrases are, given the query's vector and their texts and vectors.
    compare: Callable[[Float32, list[str], Float32], Float32]


class _Formula(NamedTuple):
    recency: float
    relevance: float
    importance: float
    log_recency_per_second: float
    naming_bonus: float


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
    if np.array_equal(everyone.rows, rows):
        return everyone
    index = np.minimum(everyone.rows.searchsorted(rows), len(everyone.rows) - 1)
    sizes = np.diff(everyone.first)[index] * (everyone.rows[index] == rows)
    return Recalled(
        rows, offsets(sizes), everyone.memories.take(spans(everyone.first[index], sizes))
    )


def search(world: World, cues: Cues, most: int) -> Found:
    """The best memories for each cue. This is only a look: it changes nothing."""
    settings = world[Settings]
    formula = _Formula(
        float(settings.recency_weight),
        float(settings.relevance_weight),
        float(settings.importance_weight),
        math.log(settings.recency_per_hour) / HOUR,
        float(settings.naming_bonus),
    )
    memories, place_ends, now = world.read(Memories), world[Atlas].places.end, world.clock.seconds
    if not (len(cues.rows) and cues.vectors.shape[1]):
        # Nothing is compared, so no embedder is troubled.
        vectors = np.empty((len(world[Phrases].templates), 0), np.float32)
    elif MemoryIndex in world:
        each = [
            _search(memories, cue, likeness, place_ends, formula, now, most)
            for cue, likeness in _compared(world, cues)
        ]
        first, slots, scores = map(np.concatenate, zip(*each, strict=True))
        return Found(offsets(first[1::2]), slots, scores)
    else:
        vectors = world[PhraseVectors].table()
    return _search(memories, cues, vectors, place_ends, formula, now, most)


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
    for index, row in enumerate(rows):
        lowest, activity, weight = 0, 0, 0.0
        for need in range(len(levels)):
            lowest = need if levels[need][row] < levels[lowest][row] else lowest
        for other in range(len(activities.label)):
            activity = (
                other
                if activities.gain[other, lowest] > activities.gain[activity, lowest]
                else activity
            )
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


@kernel
def _search(
    memories: Memories,
    cues: Cues,
    vectors: Float32,
    place_ends: Int32,
    formula: _Formula,
    now: float,
    most: int,
) -> Found:
    first, longest = np.zeros(len(cues.rows) + 1, np.int64), 0
    for index, row in enumerate(cues.rows):
        first[index + 1] = first[index] + min(memories.size[row], most)
        longest = max(longest, memories.size[row])
    found = Found(first, np.empty(first[-1], np.int64), np.empty(first[-1], np.float32))
    factors = np.empty((3, longest))
    # A phrase is compared with a query once, however many agents hold it: they go query by query.
    cosines, compared_with = np.empty(len(vectors), np.float32), np.full(len(vectors), NONE)
    for index in _grouped(cues.query, len(cues.vectors)):
        query, start, size = (
            cues.query[index],
            memories.start[cues.rows[index]],
            memories.size[cues.rows[index]],
        )
        for offset in range(size):
            slot = start + offset
            phrase = memories.phrase[slot]
            if compared_with[phrase] != query:
                cosines[phrase], compared_with[phrase] = (
                    _dot(cues.vectors, query, vectors, phrase),
                    query,
                )
            relevance = cosines[phrase] + formula.naming_bonus * _is_named(
                memories, slot, cues, index, place_ends
            )
            factors[0, offset] = math.exp(
                (now - memories.accessed[slot]) * formula.log_recency_per_second
            )
            factors[1, offset] = (
                relevance + cues.feeling_bonus * abs(memories.valence[slot]) / FULL_VALENCE
            )
            factors[2, offset] = memories.importance[slot]
        _keep_best(found, index, factors, start, size, formula)
    return found


@kernel
def _grouped(values: Int64, limit: int) -> Int64:
    """A stable counting sort's order."""
    next_place, order = np.zeros(limit + 1, np.int64), np.empty(len(values), np.int64)
    for value in values:
        next_place[value + 1] += 1
    for value in range(limit):
        next_place[value + 1] += next_place[value]
    for index, value in enumerate(values):
        order[next_place[value]] = index
        next_place[value] += 1
    return order


@inner
def _dot(left: Float32, i: int, right: Float32, j: int) -> float:
    # Four sums side by side, since one would wait on each addition.
    a = b = c = d = np.float32(0)
    whole = left.shape[1] // 4 * 4
    for k in range(0, whole, 4):
        a, b = a + left[i, k] * right[j, k], b + left[i, k + 1] * right[j, k + 1]
        c, d = c + left[i, k + 2] * right[j, k + 2], d + left[i, k + 3] * right[j, k + 3]
    for k in range(whole, left.shape[1]):
        a += left[i, k] * right[j, k]
    return float(a + b + c + d)


@inner
def _is_named(memories: Memories, slot: int, cues: Cues, index: int, place_ends: Int32) -> bool:
    named = False
    for k in range(cues.people.shape[1]):
        person = cues.people[index, k]
        named |= (person != NONE) & (
            (memories.subject[slot] == person) | (memories.object[slot] == person)
        )
    for k in range(cues.places.shape[1]):
        place = cues.places[index, k]
        if place != NONE:
            named |= place <= memories.place[slot] < place_ends[place]
    return named


@inner
def _min_max(values: Array, factor: int, size: int, weight: float) -> tuple[float, float]:
    """The scale and offset that take a factor to the range from 0 to its weight."""
    low, high = np.inf, -np.inf
    for offset in range(size):
        low, high = min(low, values[factor, offset]), max(high, values[factor, offset])
    if high <= low:
        return 0.0, weight / 2
    return weight / (high - low), -low * weight / (high - low)


@inner
def _keep_best(
    found: Found, index: int, factors: Float64, start: int, size: int, formula: _Formula
) -> None:
    recency, recency_offset = _min_max(factors, 0, size, formula.recency)
    relevance, relevance_offset = _min_max(factors, 1, size, formula.relevance)
    importance, importance_offset = _min_max(factors, 2, size, formula.importance)
    low, high = found.first[index], found.first[index + 1]
    for offset in range(size):
        score = np.float32(
            recency * factors[0, offset]
            + relevance * factors[1, offset]
            + importance * factors[2, offset]
            + (recency_offset + relevance_offset + importance_offset)
        )
        place = min(low + offset, high)
        while place > low and found.scores[place - 1] < score:
            if place < high:
                found.scores[place], found.slots[place] = (
                    found.scores[place - 1],
                    found.slots[place - 1],
                )
            place -= 1
        if place < high:
            found.scores[place], found.slots[place] = score, start + offset
