"""The result of every map reader: walls and places."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.reprs import short_repr
from townsfolk.worlds import limits
from townsfolk.worlds.compile.place_tree import OBJECT_LEVEL
from townsfolk.worlds.files import refuse
from townsfolk.worlds.schema.scenario import PlaceSpec, Scenario
from townsfolk.worlds.schema.terrain import GateSpec, LinkSpec

#: Sector, arena and object.
LEVELS = OBJECT_LEVEL


@dataclass(frozen=True, eq=False)
class MapTerrain:
    """The speeds, links and gates that a map file gives. Its names of gates are in lower case."""

    #: With 0 where it gives none.
    speeds: NDArray[np.float32] | None = None
    links: list[LinkSpec] = field(default_factory=list)
    gates: dict[str, list[tuple[int, int]]] = field(default_factory=dict)

    def added_to(self, scenario: Scenario) -> tuple[list[LinkSpec], dict[str, GateSpec]]:
        """The scenario has the rules of the gates. One that it lacks is open."""
        gates, spelt = dict(scenario.gates), {name.casefold(): name for name in scenario.gates}
        for name in dict.fromkeys([*self.gates, *(link.gate for link in self.links if link.gate)]):
            gate = gates.get(spelt.setdefault(name, name), GateSpec())
            tiles = [*gate.tiles, *self.gates.get(name, ())]
            gates[spelt[name]] = gate.model_copy(update={"tiles": tiles})
        links = [
            link.model_copy(update={"gate": link.gate and spelt[link.gate]}) for link in self.links
        ]
        return [*scenario.links, *links], gates


@short_repr
@dataclass(frozen=True, eq=False)
class TileMap:
    """A map as a file gives it. `blocked[y, x]` is true at a wall."""

    blocked: NDArray[np.bool_]
    places: list[PlaceSpec] = field(default_factory=list, repr=False)
    #: What the reader had to assume.
    warnings: list[Problem] = field(default_factory=list)
    _terrain: MapTerrain = field(default_factory=MapTerrain, repr=False)

    def address_at(self, x: int, y: int) -> tuple[str, ...]:
        """The names of the places that contain a tile, outermost first. Empty on open ground."""
        height, width = self.blocked.shape
        if not (0 <= x < width and 0 <= y < height):
            raise TownsfolkError(f"({x}, {y}) is outside the map of {width} by {height} tiles")
        index = self._innermost[y, x]
        return tuple(self.places[index].address.split(":")) if index >= 0 else ()

    @cached_property
    def _innermost(self) -> NDArray[np.int32]:
        innermost = np.full(self.blocked.shape, -1, np.int32)
        for index, place in sorted(enumerate(self.places), key=lambda p: p[1].address.count(":")):
            if place.area:
                x, y, width, height = place.area
                innermost[y : y + height, x : x + width] = index
            if place.tiles:
                xs, ys = np.transpose(place.tiles)
                innermost[ys, xs] = index
        return innermost


def check_size(path: Path, field: str, width: int, height: int) -> None:
    if not (1 <= width <= limits.MAP_SIDE and 1 <= height <= limits.MAP_SIDE):
        message = f"{width:,} by {height:,} tiles is outside the limit"
        raise refuse(path, f"{message} of 1 to {limits.MAP_SIDE:,} a side", field)


def address_of(names: Iterable[str]) -> str:
    """Join names into an address. A colon inside a name would read as another level."""
    return ":".join(name.replace(":", "-").strip() for name in names)


def place_on(
    address: str, tiles: Sequence[tuple[int, int]] | NDArray[np.intp], is_object: bool | None = None
) -> PlaceSpec:
    """A place on distinct (x, y) tiles. It is stored as an area if they fill a rectangle."""
    points = np.asarray(tiles)
    corner = points.min(axis=0)
    size = points.max(axis=0) - corner + 1
    fills = size.prod() == len(points)
    extent = {"area": corner.tolist() + size.tolist()} if fills else {"tiles": points.tolist()}
    return PlaceSpec.model_validate({"address": address, "object": is_object, **extent})
