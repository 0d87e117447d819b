"""Retrieval by recency, relevance and importance. Those about to decide recall what bears on it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from townsfolk.components.activities import (
    Action,
    Activities,
    Catalogue,
    Plan,
    Stage,
    fetch_plan,
    in_stage,
)
from townsfolk.components.memory import Memories
from townsfolk.components.needs import Needs, fetch_needs, levels_of, lowest_need
from townsfolk.components.settings import Settings
from townsfolk.ecs import NONE, Float32, Int32, Int64, Rows, World, own_part
from townsfolk.ecs.arrays import offsets, slots_in, spans
from townsfolk.ecs.kernels import kernel
from townsfolk.ecs.kits import Kit, via
from townsfolk.ecs.machine import LOOKAHEAD, ahead, prefetch
from townsfolk.ecs.sharing import Part
from townsfolk.minds.embedding import PhraseVectors, unknown_cosines
from townsfolk.systems.memory import copies_of
from townsfolk.systems.neighbours import Nearest
from townsfolk.systems.perception import people_seen
from townsfolk.systems.ranking import Cues, Found, ranked

#: The vectors of a query that only names somebody or some place.
NO_TEXT = np.zeros((1, 0), np.float32)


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
    rows = in_stage(world[Action], Stage.DECIDING)
    if not (count := len(rows)):
        return
    settings, activities, seen = world[Settings], world[Catalogue].activities, people_seen(world)
    vectors, cosines = world[PhraseVectors].usual(activities.label)
    concern, place = np.empty(count, np.int64), np.empty((count, 1), np.int32)
    company = np.empty((count, seen.target.shape[1]), np.int32)
    part = world.threads.over(count, grain=40)
    cues = Cues(rows, vectors, concern, company, place, float(settings.feeling_bonus))
    _on_their_minds(part, world[_Concerns], cues, seen, world.clock.seconds)
    found = recall(world, cues, settings.recalled_per_decision, cosines)
    world.events.emit(Recalled(rows, found.first, copies_of(world, found.slots)))


def recalled_by(world: World, rows: Rows) -> Recalled:
    """What some of this tick's deciders recalled; nothing, in a world that has no retrieval."""
    everyone = world.events.latest(Recalled)
    if everyone is None:
        return Recalled(rows, np.zeros(len(rows) + 1, np.int64), world[Memories].take(rows[:0]))
    if everyone.rows.tobytes() == rows.tobytes():
        return everyone
    index = np.minimum(everyone.rows.searchsorted(rows), len(everyone.rows) - 1)
    sizes = np.diff(everyone.first)[index] * (everyone.rows[index] == rows)
    return Recalled(
        rows, offsets(sizes), everyone.memories.take(spans(everyone.first[index], sizes))
    )


def search(world: World, cues: Cues, most: int, cosines: Float32 | None = None) -> Found:
    """The best memories for each cue. This is only a look: it changes nothing."""
    if not (len(cues.rows) and cues.vectors.shape[1]):
        # Nothing is compared, so no embedder is troubled.
        vectors = NO_TEXT
    elif MemoryIndex in world:
        each = [
            ranked(world, cue, likeness, likeness.T, most)
            for cue, likeness in _compared(world, cues)
        ]
        first, slots, scores = map(np.concatenate, zip(*each, strict=True))
        return Found(offsets(first[1::2]), slots, scores)
    else:
        vectors = world[PhraseVectors].table()
    if cosines is None:
        cosines = unknown_cosines(len(cues.vectors), len(vectors))
    return ranked(world, cues, vectors, cosines, most)


def come_to_mind(
    world: World, row: int, text: str, people: Sequence[int], places: Sequence[int], most: int
) -> Found:
    """One agent's best memories for a text that names some entities and places. Only a look."""
    cues = Cues(
        np.array([row], np.int64),
        world[PhraseVectors].of(text) if text else NO_TEXT,
        np.zeros(1, np.int64),
        np.array([people], np.int32),
        np.array([places], np.int32),
    )
    return search(world, cues, min(int(most), int(world[Memories].size[row])))


def recall(world: World, cues: Cues, most: int, cosines: Float32 | None = None) -> Found:
    """A search by the agents themselves, which makes what they find fresh again."""
    found = search(world, cues, most, cosines)
    _refresh(
        world.threads.over(len(found.slots), grain=500),
        world[Memories].accessed,
        found.slots,
        int(world.clock.seconds),
    )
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
def _refresh(part: Part, accessed: Int32, slots: Int64, now: int) -> None:
    low, high = own_part(part)
    for slot in slots[low:high]:
        accessed[slot] = now


class _Concerns(Kit):
    needs: Needs
    plan: Plan
    activities: Activities = via(Catalogue)
    critical_threshold: float = via(Settings)


@kernel
def _on_their_minds(part: Part, kit: _Concerns, cues: Cues, seen: Nearest, now: float) -> None:
    """Whom each can see, and an activity and place: as planned, or else for the lowest need."""
    (low, high), levels = own_part(part), levels_of(kit.needs)
    needs, plan = kit.needs, kit.plan
    rows, company = cues.rows, cues.people
    for index in range(low, high):
        row, later = rows[index], ahead(rows, index, 2 * LOOKAHEAD)
        prefetch(plan.start, later)
        prefetch(plan.size, later)
        fetch_needs(needs, later)
        fetch_plan(plan, ahead(rows, index))
        lowest, activity, place, weight = lowest_need(needs, row), 0, NONE, 0.0
        for remedy, gain in enumerate(kit.activities.gain[:, lowest]):
            activity = remedy if gain > kit.activities.gain[activity, lowest] else activity
        for block in slots_in(plan, row):
            due = plan.begins[block] <= now < plan.ends[block] and plan.weight[block] > weight
            if due and levels[lowest][row] >= kit.critical_threshold:
                weight, place = plan.weight[block], plan.place[block]
                activity = activity if plan.activity[block] == NONE else plan.activity[block]
        cues.query[index], cues.places[index, 0] = activity, place
        for rank in range(company.shape[1]):
            company[index, rank] = (
                needs.entities[seen.target[row, rank]] if rank < seen.size[row] else NONE
            )
