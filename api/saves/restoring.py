"""Putting a host's save, or a run's checkpoint, into a simulation's world."""

from collections.abc import Mapping

import numpy as np

from townsfolk.ecs import Array, Snapshot, TownsfolkError, World, restore
from townsfolk.ecs.migrations import Migrations
from townsfolk.ecs.renumbering import Restored
from townsfolk.ecs.restoring import load_snapshot
from townsfolk.saves import format_1

#: Step `n` takes a snapshot of format `n - 1` and the world. See `ecs.snapshots.FORMAT`.
SNAPSHOT_MIGRATIONS = Migrations({2: format_1.add_name_tables})
_MEND = (
    "Restore it with the scenario that it was made with, and save it again: that save has names. "
    "If the scenario is the same, pass migrate=True to keep the numbers as they are."
)


def restore_save(world: World, saved: Snapshot, migrate: bool) -> Restored:
    """The scenario may have been edited since the save."""
    unnamed = np.array_equal(saved.get("format", 0), 1) and "Agent.key" in saved
    signs = format_1.signs_of_edits(saved, world) if unnamed else []
    if signs and not migrate:
        raise TownsfolkError(*signs, _MEND)
    restored = restore(world, saved, migrate=migrate)
    restored.lost += signs
    return restored


def restore_checkpoint(world: World, saved: Mapping[str, Array]) -> Restored:
    """Into a new world. A run has its own scenario, but the code may have gained components."""
    mend = "A run needs all that its extensions stored when it was recorded."
    return load_snapshot(world, saved, may_add=True, may_lose=False, mend=mend, undo=False)
