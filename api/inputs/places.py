"""Adding a place in the middle of a run."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from townsfolk.components.agents import KnownPlaces, Roster
from townsfolk.components.places import SEPARATOR, Atlas
from townsfolk.components.settings import PerNeed, Strict
from townsfolk.components.space import Grid
from townsfolk.ecs import Problem, TownsfolkError, World
from townsfolk.ecs.errors import unknown
from townsfolk.inputs.terrain import after_walls_changed
from townsfolk.lookup import Several, rows_or_roles
from townsfolk.systems.inputs import Input
from townsfolk.systems.space.known_places import learn_places
from townsfolk.worlds import limits
from townsfolk.worlds.compile.added_places import field_of, spare_tile
from townsfolk.worlds.compile.names import ALL
from townsfolk.worlds.schema.scenario import PlaceSpec
from townsfolk.worlds.schema.things import Count, Value
from townsfolk.worlds.schema.times import TimeOfDay
from townsfolk.worlds.schema.values import Address, Coordinate, Length, Name, Names, Signed, Tile
from townsfolk.worlds.spawn.agents import WorldSource
from townsfolk.worlds.spawn.places import add_place, check_place


class _PlaceKeys(Strict):
    """Each means what it does in a scenario."""

    area: tuple[Coordinate, Coordinate, Length, Length] | None = None
    tiles: list[Tile] = []
    activities: Names | None = None
    capacity: Annotated[int, Field(ge=1, le=limits.AGENTS)] | None = None
    hours: tuple[TimeOfDay, TimeOfDay] | None = None
    roles: Names | None = None
    owner: Name | None = None
    private: bool | None = None
    outdoors: bool | None = None
    appeal: Signed | None = None
    surroundings: PerNeed | None = None
    holds: dict[Name, Count] | None = None
    variables: dict[Name, Value] | None = None

    def _spec(self, world: World, address: str, **more: Any) -> PlaceSpec:
        keys = self.model_dump(include=set(_PlaceKeys.model_fields), exclude_none=True)
        if ALL in (self.roles or ()) and ALL not in world[WorldSource].scenario.roles:
            del keys["roles"]
        return PlaceSpec(address=address, **keys | more)


class _Object(_PlaceKeys):
    name: Name

    @model_validator(mode="after")
    def _is_one_object(self) -> Self:
        if SEPARATOR in self.name:
            raise ValueError(f"the name of an object has no {SEPARATOR!r} in it")
        if not (self.area or self.tiles):
            raise ValueError("give it an area or tiles")
        return self


class AddPlace(Input, _PlaceKeys):
    """Add a top-level place on tiles that are in no other. Those that are walls are opened.

    With neither `area` nor `tiles`, it takes the first wall tile that has walls all round it.
    """

    __stored_as__ = "townsfolk:AddPlace"

    address: Address
    #: What stands in it: each has a `name`, tiles of the new place, and any of its other keys.
    objects: list[_Object] = []
    #: Agents, roles or "all". They never forget it; others learn of it as of any place.
    known_to: Several = []

    def check(self, world: World) -> None:
        specs, people = self._specs(world), world[Roster].entities
        for index, spec in enumerate(specs):
            if spec.owner is not None and spec.owner not in people:
                raise TownsfolkError(
                    unknown("agent", spec.owner, people, f"{field_of(index)}owner")
                )
        check_place(world, specs)
        rows_or_roles(world, self.known_to)

    def apply(self, world: World) -> None:
        place, rows = add_place(world, self._specs(world)), rows_or_roles(world, self.known_to)
        after_walls_changed(world)
        world.pool(KnownPlaces).reserve(rows, world[KnownPlaces].size[rows] + 1)
        learn_places(world, rows, np.full(len(rows), place), for_good=True)

    def _specs(self, world: World) -> list[PlaceSpec]:
        atlas, (first, _, rest) = world[Atlas], self.address.partition(SEPARATOR)
        name = rest.strip() if rest and first.strip() == atlas.world else self.address
        if not name or len(name) > limits.NAME_LENGTH:
            message = f"a name has from 1 to {limits.NAME_LENGTH} characters"
            raise TownsfolkError(Problem(message, "address"))
        if len({each.name.casefold() for each in self.objects}) < len(self.objects):
            raise TownsfolkError(Problem("two of them have the same name", "objects"))
        tiles = self.tiles if self.area or self.tiles else [spare_tile(world[Grid].blocked, atlas)]
        return [
            self._spec(world, name, tiles=tiles),
            *(
                each._spec(world, name + SEPARATOR + each.name, object=True)
                for each in self.objects
            ),
        ]
