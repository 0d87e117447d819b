"""Scoring each agent's memories against a query, and keeping the best."""

from typing import Any, NamedTuple

import numpy as np

from townsfolk.components.memory import FULL_VALENCE, Memories
from townsfolk.ecs import NONE, Array, Float32, Float64, Int32, Int64, Rows, UInt8
from townsfolk.ecs.arrays import offsets
from townsfolk.ecs.kernels import inner, kernel, prefetch_span
from townsfolk.ecs.threads import Threads

RECENCY, RELEVANCE, IMPORTANCE = range(3)
#: Below this power of e, beside the freshest memory, one counts as wholly stale.
STALEST = -16.0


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


class Formula(NamedTuple):
    recency: float
    relevance: float
    importance: float
    log_recency_per_second: float
    naming_bonus: float


def ranked(
    threads: Threads,
    memories: Memories,
    cues: Cues,
    vectors: Float32,
    place_ends: Int32,
    formula: Formula,
    most: int,
) -> Found:
    first = offsets(np.minimum(memories.size[cues.rows], most))
    found = Found(first, np.empty(first[-1], np.int64), np.empty(first[-1], np.float32))
    # A phrase is compared with a query once, however many agents hold it: they go query by query.
    order = cues.query.argsort(kind="stable")
    threads.run(
        _rank, len(order), order, found, memories, cues, vectors, place_ends, formula, grain=100
    )
    return found


@kernel
def _rank(
    low: int,
    high: int,
    order: Int64,
    found: Found,
    memories: Memories,
    cues: Cues,
    vectors: Float32,
    place_ends: Int32,
    formula: Formula,
) -> None:
    longest = 0
    for turn in range(low, high):
        longest = max(longest, memories.size[cues.rows[order[turn]]])
    factors, named = np.empty((3, longest)), np.empty(longest, np.uint8)
    cosines, compared_with = (
        np.empty(len(vectors), np.float32),
        np.full(len(vectors), NONE, np.int32),
    )
    axes, used, query = np.empty(cues.vectors.shape[1], np.int64), 0, NONE
    for turn in range(low, high):
        index = order[turn]
        _fetch(memories, cues.rows[order[min(turn + 1, high - 1)]])
        if cues.query[index] != query:
            query = cues.query[index]
            used = _axes_used(cues.vectors, query, axes)
        start, size = (
            np.uint64(memories.start[cues.rows[index]]),
            np.uint64(memories.size[cues.rows[index]]),
        )
        for offset in range(size):
            phrase = np.uint32(memories.phrase[start + offset])
            if compared_with[phrase] != query:
                cosines[phrase], compared_with[phrase] = (
                    _dot(cues.vectors, query, vectors, phrase, axes, used),
                    query,
                )
            factors[RELEVANCE, offset] = cosines[phrase]
        _mark_named(named, memories, start, size, cues, index, place_ends)
        for offset in range(size):
            feeling = abs(np.float64(memories.valence[start + offset])) * (
                cues.feeling_bonus / FULL_VALENCE
            )
            factors[RELEVANCE, offset] += formula.naming_bonus * named[offset] + feeling
            factors[IMPORTANCE, offset] = memories.importance[start + offset]
        _recencies(factors, memories.accessed, start, size, formula.log_recency_per_second)
        _keep_best(found, index, factors, np.int64(start), np.int64(size), formula)


@inner
def _fetch(memories: Memories, row: int) -> None:
    start, size = memories.start[row], memories.size[row]
    prefetch_span(memories.phrase, start, size)
    prefetch_span(memories.subject, start, size)
    prefetch_span(memories.object, start, size)
    prefetch_span(memories.place, start, size)
    prefetch_span(memories.accessed, start, size)
    prefetch_span(memories.valence, start, size)
    prefetch_span(memories.importance, start, size)


@inner
def _axes_used(vectors: Float32, query: int, axes: Int64) -> int:
    """List where a query is not 0, and count those. A lexical one has a few dozen."""
    used = 0
    for axis in range(vectors.shape[1]):
        if vectors[query, axis]:
            axes[used], used = axis, used + 1
    return used


@inner
def _dot(left: Float32, i: int, right: Float32, j: Any, axes: Int64, used: int) -> float:
    # Two sums side by side, since one would wait on each addition.
    even = odd = np.float32(0)
    for k in range(0, used - 1, 2):
        even += left[i, axes[k]] * right[j, axes[k]]
        odd += left[i, axes[k + 1]] * right[j, axes[k + 1]]
    if used % 2:
        even += left[i, axes[used - 1]] * right[j, axes[used - 1]]
    return float(even + odd)


@inner
def _mark_named(
    named: UInt8,
    memories: Memories,
    start: Any,
    size: Any,
    cues: Cues,
    index: int,
    place_ends: Int32,
) -> None:
    for offset in range(size):
        named[offset] = 0
    for k in range(cues.people.shape[1]):
        person = cues.people[index, k]
        for offset in range(size if person != NONE else np.uint64(0)):
            named[offset] |= (memories.subject[start + offset] == person) | (
                memories.object[start + offset] == person
            )
    for k in range(cues.places.shape[1]):
        place = cues.places[index, k]
        if place != NONE:
            end = place_ends[place]
            for offset in range(size):
                named[offset] |= (place <= memories.place[start + offset]) & (
                    memories.place[start + offset] < end
                )


@inner
def _recencies(
    factors: Float64, accessed: Int32, start: Any, size: Any, log_per_second: float
) -> None:
    """As shares of the freshest, which scale to the same scores.

    A series, and five squarings, are within 1e-8 of `exp` and can be done many at a time.
    """
    freshest = np.int32(0)
    for offset in range(size):
        freshest = max(freshest, accessed[start + offset])
    for offset in range(size):
        power = np.float64(np.int32(freshest - accessed[start + offset])) * log_per_second
        x, value = (power if power > STALEST else STALEST) / 32, 1.0
        for inverse in (1 / 9, 1 / 8, 1 / 7, 1 / 6, 1 / 5, 1 / 4, 1 / 3, 1 / 2, 1.0):
            value = 1 + x * inverse * value
        factors[RECENCY, offset] = ((((value * value) ** 2) ** 2) ** 2) ** 2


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
    found: Found, index: int, factors: Float64, start: Any, size: Any, formula: Formula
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
