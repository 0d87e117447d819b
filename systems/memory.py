"""Storing memories, and forgetting the faintest to make room."""

from typing import Any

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
from townsfolk.ecs import NONE, Array, Rows, World
from townsfolk.ecs.kernels import inner, kernel

_DRAFT = np.dtype(
    [
        (name, np.int32)
        for name in (
            "kind",
            "phrase",
            "subject",
            "other",
            "place",
            "activity",
            "importance",
            "source",
        )
    ]
    + [("valence", np.float32), ("evidence", np.int32, MOST_CITED)]
)


def remember(
    world: World,
    rows: Rows,
    kind: MemoryKind,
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
    drafts = np.empty(len(rows), _DRAFT)
    drafts["kind"], drafts["phrase"], drafts["importance"] = kind, phrase, importance
    drafts["subject"], drafts["other"], drafts["place"] = subject, other, place
    drafts["activity"], drafts["valence"] = activity, valence
    drafts["source"], drafts["evidence"] = source, evidence
    _store(world[Memories], world[Cognition], rows, drafts, int(world.clock.seconds))
    world[Tally].memories += len(rows)


def collect_phrases(world: World) -> None:
    """Free the phrases that nothing refers to, each time their number has doubled."""
    phrases = world[Phrases]
    if len(phrases) >= 2 * phrases.kept_last_time:
        phrases.keep_only(world.references(Phrases))


@inner
def _faintest(memories: Memories, row: int, now: int) -> int:
    """A memory fades with the time since it was last recalled, over its importance squared."""
    start, faintest, most = memories.start[row], 0, np.float32(-1)
    accessed = memories.accessed[start : start + memories.size[row]]
    importance = memories.importance[start : start + memories.size[row]]
    for offset in range(len(accessed)):
        weight = np.float32(importance[offset])
        # A minute is added so that, among memories just made, the least important goes.
        fading = np.float32(now + 60 - accessed[offset]) / (weight * weight)
        if fading > most:
            faintest, most = offset, fading
    return int(start + faintest)


@kernel
def _store(memories: Memories, cognition: Cognition, rows: Rows, drafts: Any, now: int) -> None:
    for index in range(len(rows)):
        row, draft = rows[index], drafts[index]
        if memories.size[row] < memories.capacity[row]:
            slot = memories.start[row] + memories.size[row]
            memories.size[row] += 1
        else:
            slot = _faintest(memories, row, now)
        memories.kind[slot], memories.phrase[slot] = draft.kind, draft.phrase
        memories.subject[slot], memories.object[slot] = draft.subject, draft.other
        memories.place[slot], memories.activity[slot] = draft.place, draft.activity
        memories.time[slot] = memories.accessed[slot] = now
        memories.importance[slot], memories.source[slot] = draft.importance, draft.source
        memories.valence[slot] = round(min(max(draft.valence, -1.0), 1.0) * FULL_VALENCE)
        for cited in range(MOST_CITED):
            back = cognition.memories_made[row] - draft.evidence[cited]
            memories.evidence[slot, cited] = back * (
                draft.evidence[cited] != NONE and back <= FURTHEST_CITED
            )
        memories.serial[slot] = cognition.memories_made[row]
        cognition.memories_made[row] += 1
        cognition.unreflected[row] += draft.importance
