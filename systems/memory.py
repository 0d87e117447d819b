"""Storing memories, and forgetting the faintest to make room."""

import numpy as np

from townsfolk.components.memory import (
    FULL_VALENCE,
    FURTHEST_CITED,
    MOST_CITED,
    Cognition,
    Memories,
    MemoryKind,
)
from townsfolk.components.phrases import Phrases
from townsfolk.components.tally import Tally
from townsfolk.ecs import NONE, Array, Float32, Int32, Rows, World
from townsfolk.ecs.kernels import LOOKAHEAD, inner, kernel, prefetch, prefetch_span

KIND, PHRASE, SUBJECT, OTHER, PLACE, ACTIVITY, IMPORTANCE, SOURCE, EVIDENCE = range(9)


def remember(
    world: World,
    rows: Rows,
    kind: MemoryKind | Array,
    phrase: Array | int,
    *,
    importance: Array | int,
    subject: Array | int = NONE,
    other: Array | int = NONE,
    place: Array | int = NONE,
    activity: Array | int = NONE,
    valence: Array | float = 0.0,
    source: Array | int = NONE,
    evidence: Array | int = NONE,
) -> None:
    """Give one memory to each of some rows. A value is one for all, or an array with one each."""
    if not len(rows):
        return
    drafts, valences = (
        np.empty((EVIDENCE + MOST_CITED, len(rows)), np.int32),
        np.empty(len(rows), np.float32),
    )
    drafts[KIND], drafts[PHRASE], drafts[IMPORTANCE] = kind, phrase, importance
    drafts[SUBJECT], drafts[OTHER], drafts[PLACE] = subject, other, place
    drafts[ACTIVITY], drafts[SOURCE], drafts[EVIDENCE:].T[:], valences[:] = (
        activity,
        source,
        evidence,
        valence,
    )
    memories, now = world[Memories], int(world.clock.seconds)
    # Threads share out agents and not drafts, so that each agent's come in order.
    grain = len(memories) * 400 // len(rows) + 1
    world.threads.run(
        _store, len(memories), memories, world[Cognition], rows, drafts, valences, now, grain=grain
    )
    world[Tally].memories += len(rows)


def collect_phrases(world: World) -> None:
    """Free the phrases that nothing refers to, each time their number has doubled."""
    phrases = world[Phrases]
    if len(phrases) >= 2 * phrases.kept_last_time:
        phrases.keep_only(world.references(Phrases))


@inner
def _faintest(memories: Memories, row: int, now: int, fading: Float32, order: Int32) -> int:
    """A memory fades with the time since it was last recalled, over its importance squared.

    `order` is `fading` seen as whole numbers, whose largest is found many at a time.
    """
    start, size, most = np.uint64(memories.start[row]), np.uint64(memories.size[row]), np.int32(0)
    for offset in range(size):
        weight = np.float32(memories.importance[start + offset])
        # A minute is added so that, among memories just made, the least important goes.
        fading[offset] = np.float32(np.int32(now + 60 - memories.accessed[start + offset])) / (
            weight * weight
        )
    for offset in range(size):
        most = max(most, order[offset])
    for offset in range(size):
        if order[offset] == most:
            return int(np.int64(start + offset))
    return int(memories.start[row])


@kernel
def _store(
    low: int,
    high: int,
    memories: Memories,
    cognition: Cognition,
    rows: Rows,
    drafts: Int32,
    valence: Float32,
    now: int,
) -> None:
    """Keep the drafts of the agents in the rows from `low` to `high`."""
    own, count, longest = np.empty(len(rows), np.int64), 0, 0
    for index, row in enumerate(rows):
        if low <= row < high:
            own[count], count, longest = index, count + 1, max(longest, memories.capacity[row])
    fading = np.empty(longest, np.float32)
    order, slots = fading.view(np.int32), np.empty(count, np.int64)
    for turn in range(count):
        index, coming = own[turn], rows[own[min(turn + LOOKAHEAD, count - 1)]]
        prefetch_span(memories.accessed, memories.start[coming], memories.size[coming])
        prefetch_span(memories.importance, memories.start[coming], memories.size[coming])
        row = rows[index]
        if memories.size[row] < memories.capacity[row]:
            slot = memories.start[row] + memories.size[row]
            memories.size[row] += 1
        else:
            slot = _faintest(memories, row, now, fading, order)
        memories.accessed[slot], memories.importance[slot] = now, drafts[IMPORTANCE, index]
        slots[turn] = slot
    # The rest is written apart, since where it goes is now known in time to fetch it.
    for turn in range(count):
        index, slot, coming = own[turn], slots[turn], slots[min(turn + LOOKAHEAD, count - 1)]
        for column in (
            memories.phrase,
            memories.subject,
            memories.object,
            memories.place,
            memories.time,
            memories.source,
            memories.serial,
        ):
            prefetch(column, coming)
        prefetch(memories.kind, coming)
        prefetch(memories.activity, coming)
        prefetch(memories.valence, coming)
        prefetch(memories.evidence, coming * MOST_CITED)
        row = rows[index]
        memories.kind[slot], memories.phrase[slot] = drafts[KIND, index], drafts[PHRASE, index]
        memories.subject[slot], memories.object[slot] = drafts[SUBJECT, index], drafts[OTHER, index]
        memories.place[slot], memories.activity[slot] = (
            drafts[PLACE, index],
            drafts[ACTIVITY, index],
        )
        memories.time[slot], memories.source[slot] = now, drafts[SOURCE, index]
        memories.valence[slot] = round(min(max(valence[index], -1.0), 1.0) * FULL_VALENCE)
        for cited in range(MOST_CITED):
            serial = drafts[EVIDENCE + cited, index]
            back = cognition.memories_made[row] - serial
            memories.evidence[slot, cited] = back * (serial != NONE and back <= FURTHEST_CITED)
        memories.serial[slot] = cognition.memories_made[row]
        cognition.memories_made[row] += 1
        cognition.unreflected[row] += drafts[IMPORTANCE, index]
