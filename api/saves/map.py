"""Restoring a save onto a map whose walls or places were edited."""

import hashlib

import numpy as np

from townsfolk.components.activities import IDLE, Action, Stage, Wait, in_stage
from townsfolk.components.agents import Position, Walk
from townsfolk.components.memory import WorldEvent
from townsfolk.components.name_tables import PLACE
from townsfolk.components.places import Atlas
from townsfolk.components.space import Grid
from townsfolk.ecs import NONE, Bool, Rows, TownsfolkError, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.renumbering import Restored
from townsfolk.saves.renumbering import ANOTHER_WORLD
from townsfolk.systems.action.activity import release
from townsfolk.systems.action.movement import place_at

#: A name table of one name: the hash of the scenario's walls, before any `SetTiles`.
WALLS = "townsfolk:walls"


class ScenarioMap:
    """The walls that the scenario has. A save keeps its own, unless the scenario's were edited."""

    def __init__(self, world: World) -> None:
        blocked = world[Grid].blocked
        self._shape, self._bits, self._hash = blocked.shape, np.packbits(blocked), _hash(blocked)

    def names(self) -> list[str]:
        return [self._hash]

    def restore(self, world: World, restored: Restored) -> None:
        grid, position = world[Grid], world[Position]
        if restored.changed(WALLS):
            if restored.saved_names(WALLS) != [_hash(grid.blocked)]:
                restored.lost.append("the map was edited, so what SetTiles had changed is undone")
            bits = np.unpackbits(self._bits, count=int(np.prod(self._shape)))
            grid.blocked = bits.reshape(self._shape).astype(bool)
            grid.clear_cache()
            _fit_to_map(world)
        if grid.blocked.shape != self._shape:
            raise TownsfolkError(ANOTHER_WORLD)
        if restored.changed(WALLS) or restored.changed(PLACE):
            rows = where(position.room >= NONE)  # The others are on links.
            here = position.x[rows], position.y[rows]
            position.place[rows], position.room[rows] = place_at(world[Atlas].places, *here)


def decide_again(world: World, rows: Rows) -> None:
    """Drop what some agents are doing, with none of the effects of finishing it."""
    if len(rows):
        release(world, rows)
        action = world[Action]
        action.activity[rows], action.place[rows], action.wait[rows] = IDLE, NONE, Wait.NOT_WAITING
        world[Walk].needs_route[rows] = False


def _fit_to_map(world: World) -> None:
    """Walks end, and those in a wall or off the map go to the nearest open tile."""
    from scipy import ndimage

    blocked, position, events = world[Grid].blocked, world[Position], world[WorldEvent]
    height, width = blocked.shape
    x, y = position.x.clip(0, width - 1), position.y.clip(0, height - 1)
    to_y, to_x = ndimage.distance_transform_edt(
        blocked, return_distances=False, return_indices=True
    )
    x, y = to_x[y, x], to_y[y, x]
    moved = where((x != position.x) | (y != position.y))
    position.x, position.y = x, y
    decide_again(world, np.union1d(moved, in_stage(world[Action], Stage.WALKING)))
    world.despawn(events.entities[(events.x >= width) | (events.y >= height)])


def _hash(blocked: Bool) -> str:
    return f"{blocked.shape} {hashlib.sha256(np.packbits(blocked).data).hexdigest()[:16]}"
