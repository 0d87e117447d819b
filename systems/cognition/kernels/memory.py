"""The compiled loops of `cognition/memory.py`."""

from typing import Any

import numpy as np

from townsfolk.components.memory import (
    FULL_VALENCE,
    FURTHEST_CITED,
    MOST_CITED,
    Cognition,
    Memories,
)
from townsfolk.ecs import NONE, Array, Int64, own_part
from townsfolk.ecs.arrays import natural
from townsfolk.ecs.native.compiler import inline, kernel
from townsfolk.ecs.native.parallel import Part
from townsfolk.ecs.native.params import SystemParams
from townsfolk.ecs.native.prefetch import LOOKAHEAD, ahead, prefetch, prefetch_span
from townsfolk.ecs.native.records import copy_record, prefetch_record, record_type

#: A memory that is about to be stored, with the row of its agent. Its evidence is serial numbers.
DRAFT = record_type(
    [
        *[(name, np.int32) for name in ("row", "kind", "phrase", "importance", "subject")],
        *[(name, np.int32) for name in ("object", "place", "activity", "source")],
        ("valence", np.float32),
        ("evidence", np.int32, MOST_CITED),
    ]
)
_MAX_OFFSET = 2**32 - 1


@inline
def draft(drafts: Array, index: int, row: int, kind: int, phrase: int, importance: int) -> Any:
    """Write a draft with its other fields empty. Return it, so that the caller can set those."""
    new = drafts[index]
    new.row, new.kind, new.phrase, new.importance, new.valence = row, kind, phrase, importance, 0
    new.subject = new.object = new.place = new.activity = new.source = NONE
    for cited in range(MOST_CITED):
        new.evidence[cited] = NONE
    return new


@inline
def _weakest_memory(memories: Memories, row: int, now: int) -> int:
    """The slot with the largest weakness: time since last access, over importance squared."""
    start, weakest = np.uint64(memories.start[row]), np.int64(0)
    for offset in range(np.uint64(memories.size[row])):
        importance = np.float32(memories.importance[start + offset])
        # Add a minute, so that among memories made just now the least important is the weakest.
        age = np.float32(np.int32(now + 60 - memories.accessed[start + offset]))
        weakest = max(weakest, _pack_weakness(age / (importance * importance), offset))
    return int(memories.start[row] + (_unpack_offset(weakest) if weakest else 0))


@inline
def _pack_weakness(weakness: Any, offset: int) -> Any:
    """One integer that sorts by weakness, then by lower offset. A `max` of integers vectorises."""
    # The bits of a positive float sort in the same order as its value.
    bits = np.int64(np.float32(weakness).view(np.int32))
    return bits << 32 | _MAX_OFFSET - np.int64(offset)


@inline
def _unpack_offset(packed: Any) -> Any:
    return _MAX_OFFSET - (packed & _MAX_OFFSET)


class MemoryParams(SystemParams):
    memories: Memories
    cognition: Cognition


@kernel
def store_in_parallel(part: Part, params: MemoryParams, drafts: Array, now: int) -> None:
    (low, high), own, count = own_part(part), np.empty(len(drafts), DRAFT), 0
    for new in drafts:
        if low <= new.row < high:
            own[count], count = new, count + 1
    store_memories(own[:count], params.memories, params.cognition, now)


@kernel
def store_memories(drafts: Array, memories: Memories, cognition: Cognition, now: int) -> None:
    count, slots = len(drafts), np.empty(len(drafts), np.int64)
    for new in drafts:
        _prefetch_counters(memories, cognition, new.row)
    # A pipeline: prefetch, take a slot, fill it. Each step lags, so that its data has time to load.
    for index in range(-LOOKAHEAD, count + LOOKAHEAD):
        if index + LOOKAHEAD < count:
            _prefetch_weakness(memories, drafts[index + LOOKAHEAD].row)
        if 0 <= index < count:
            slots[index] = slot = _take_slot(memories, drafts[index], now)
            prefetch_record(memories, slot)
        if index >= LOOKAHEAD:
            behind = index - LOOKAHEAD
            _fill(memories, natural(slots[behind]), drafts[behind], cognition, now)


@inline
def _prefetch_counters(memories: Memories, cognition: Cognition, row: int) -> None:
    prefetch(memories.capacity, row)
    prefetch(memories.start, row)
    prefetch(memories.size, row)
    prefetch(cognition.memories_made, row)
    prefetch(cognition.unreflected, row)


@inline
def _prefetch_weakness(memories: Memories, row: int) -> None:
    prefetch_span(memories.accessed, memories.start[row], memories.size[row])
    prefetch_span(memories.importance, memories.start[row], memories.size[row])


@inline
def _take_slot(memories: Memories, new: Any, now: int) -> int:
    """A free slot of the draft's agent, or else the slot of its weakest memory."""
    row = natural(new.row)
    if memories.size[row] < memories.capacity[row]:
        slot = memories.start[row] + memories.size[row]
        memories.size[row] += 1
    else:
        slot = _weakest_memory(memories, row, now)
    # The agent's next draft compares these before `_fill` runs.
    memories.accessed[slot], memories.importance[slot] = now, new.importance
    return int(slot)


@inline
def _fill(memories: Memories, slot: int, new: Any, cognition: Cognition, now: int) -> None:
    memories.kind[slot], memories.phrase[slot] = new.kind, new.phrase
    memories.subject[slot], memories.object[slot] = new.subject, new.object
    memories.place[slot], memories.activity[slot] = new.place, new.activity
    memories.time[slot], memories.source[slot] = now, new.source
    memories.valence[slot] = round(min(max(new.valence, -1.0), 1.0) * FULL_VALENCE)
    serial = memories.serial[slot] = cognition.memories_made[new.row]
    for cited in range(MOST_CITED):
        back = serial - new.evidence[cited]
        memories.evidence[slot, cited] = back * (
            new.evidence[cited] != NONE and back <= FURTHEST_CITED
        )
    cognition.memories_made[new.row] += 1
    cognition.unreflected[new.row] += new.importance


@kernel
def copy_memories(part: Part, memories: Memories, slots: Int64, copies: Memories) -> None:
    low, high = own_part(part)
    for index in range(low, high):
        prefetch_record(memories, ahead(slots, index))
        copy_record(memories, slots[index], copies, index)
