"""A host's hand on where agents are, and on what places allow."""

from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field

from townsfolk.components.agents import Agent, Position
from townsfolk.components.places import Atlas
from townsfolk.components.space import Grid
from townsfolk.components.time_of_day import seconds_of
from townsfolk.ecs import Array, Problem, Rows, TownsfolkError, World
from townsfolk.inputs.terrain import after_walls_changed
from townsfolk.lookup import Several, resolving, rows_of
from townsfolk.systems.action.movement import set_tiles, teleport
from townsfolk.systems.action.place_overrides import Override, override_places
from townsfolk.systems.inputs import Input
from townsfolk.worlds import limits
from townsfolk.worlds.schema.times import TimeOfDay
from townsfolk.worlds.schema.values import Address, Names, Signed, Tile


def _listed(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


class SetPositions(Input):
    """Put agents on (x, y) tiles. Whoever is taken away from what it was doing decides again."""

    fleeting = True
    positions: Annotated[list[Tile], BeforeValidator(_listed)]
    #: Unless given, everybody, in the order of `sim.agents`.
    agents: Annotated[Several | None, BeforeValidator(_listed)] = None

    def check(self, world: World) -> None:
        self._resolved(world)

    def apply(self, world: World) -> None:
        rows, x, y = self._resolved(world)
        moved = (world[Position].x[rows] != x) | (world[Position].y[rows] != y)
        teleport(world, rows[moved], x[moved], y[moved])

    def _resolved(self, world: World) -> tuple[Rows, Array, Array]:
        rows = np.arange(len(world[Agent])) if self.agents is None else rows_of(world, self.agents)
        if len(rows) != len(self.positions):
            message = f"there are {len(self.positions):,} for {len(rows):,} different agents"
            raise TownsfolkError(Problem(message, "positions"))
        (x, y), blocked = np.array(self.positions, np.int32).reshape(-1, 2).T, world[Grid].blocked
        fits = (x < blocked.shape[1]) & (y < blocked.shape[0])
        fits[fits] = ~blocked[y[fits], x[fits]]
        if not fits.all():
            first = int(fits.argmin())
            raise TownsfolkError(
                Problem(f"{self.positions[first]} is a wall, or off the map", f"positions[{first}]")
            )
        return rows, x, y


class SetPlace(Input):
    """Change the rules of a place and, but for its capacity, of all that is in it."""

    address: Address
    capacity: Annotated[int, Field(ge=1, le=limits.AGENTS)] | None = None
    #: The same time twice is all day.
    hours: tuple[TimeOfDay, TimeOfDay] | None = None
    appeal: Signed | None = None
    #: Who may use it: some roles, "all", or [] to close it. Those who may not, stop.
    roles: Names | None = None

    def check(self, world: World) -> None:
        self._changes(world)

    def apply(self, world: World) -> None:
        override_places(world, self._changes(world))

    def _changes(self, world: World) -> list[Override]:
        with resolving(world) as names:
            place, roles = (
                names.place(self.address, "address"),
                names.role_set(self.roles or (), "roles"),
            )
        opens, closes = map(seconds_of, self.hours) if self.hours else (None, None)
        inherited = {
            "opens": opens,
            "closes": closes,
            "appeal": self.appeal,
            "roles": None if self.roles is None else roles,
        }
        end = int(world[Atlas].places.end[place])
        changes = [
            (name, place, end, value) for name, value in inherited.items() if value is not None
        ]
        return (
            changes
            if self.capacity is None
            else [*changes, ("capacity", place, place + 1, self.capacity)]
        )


class SetTiles(Input):
    """Block or open some (x, y) tiles."""

    tiles: Annotated[list[Tile], Field(min_length=1)]
    blocked: bool = True

    def check(self, world: World) -> None:
        grid = world[Grid]
        if outside := [tile for tile in self.tiles if not grid.contains(*tile)]:
            raise TownsfolkError(Problem(f"{outside[0]} is off the map", "tiles"))
        closing = sum(not grid.blocked[y, x] for x, y in set(self.tiles))
        if self.blocked and closing == grid.blocked.size - np.count_nonzero(grid.blocked):
            raise TownsfolkError(Problem("this would leave nowhere to stand", "tiles"))

    def apply(self, world: World) -> None:
        x, y = np.array(self.tiles).T
        set_tiles(world, x, y, self.blocked)
        after_walls_changed(world)
