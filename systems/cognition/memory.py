"""Storing memories. An agent whose memory is full forgets its weakest one first."""

from typing import NamedTuple

import numpy as np

from townsfolk.components.memory import Cognition, Memories, MemoryKind
from townsfolk.components.phrases import Phrases
from townsfolk.components.settings import Settings
from townsfolk.components.tally import Tally
from townsfolk.ecs import NONE, Array, Int32, Int64, Rows, World
from townsfolk.ecs.world import growing
from townsfolk.systems.cognition.kernels.memory import (
    DRAFT,
    MemoryParams,
    copy_memories,
    store_in_parallel,
)

#: A thread gets about this many drafts or more.
DRAFTS_PER_THREAD = 40


class Salient(NamedTuple):
    """An event: these entities saw or heard what is important enough to react to."""

    agent: Int32
    drafts: Array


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
    """Give one memory to each row. Each field is one value for all, or an array with one per row."""
    if not len(rows):
        return
    drafts = np.empty(len(rows), DRAFT)
    values = (rows, kind, phrase, importance, subject, other, place, activity, source, valence)
    for name, value in zip(DRAFT.names or (), (*values, evidence), strict=True):
        drafts[name] = value
    store_drafts(world, drafts)


def store_drafts(world: World, drafts: Array) -> None:
    if count := len(drafts):
        growing(world, Memories).make_room(drafts["row"])
        params, agents = world[MemoryParams], len(world[Cognition].entities)
        # Split the work by agent, not by draft, so that each agent's drafts are stored in order.
        part = world.threads.over(agents, grain=agents * DRAFTS_PER_THREAD // count + 1)
        store_in_parallel(part, params, drafts, int(world.clock.seconds))
        world[Tally].memories += count
        if (least := world[Settings].react_from) and drafts["importance"].max() >= least:
            _tell_of_salient(world, drafts, least)


def _tell_of_salient(world: World, drafts: Array, least: int) -> None:
    kind = drafts["kind"]
    noticed = (kind == int(MemoryKind.OBSERVATION)) | (kind == int(MemoryKind.NEWS))
    if len(drafts := drafts[noticed & (drafts["importance"] >= least)]):
        world.events.emit(Salient(world[Cognition].entities[drafts["row"]], drafts))


def copy_of_memories(world: World, slots: Int64) -> Memories:
    """A faster `world[Memories].take(slots)`."""
    copies = Memories.blank(len(slots))
    copy_memories(world.threads.over(len(slots), grain=100), world.read(Memories), slots, copies)
    return copies


def collect_phrases(world: World) -> None:
    """Free the phrases that nothing refers to, each time their number has doubled."""
    phrases = world[Phrases]
    if len(phrases) >= 2 * phrases.kept_last_time:
        phrases.keep_only(world.references(Phrases))
