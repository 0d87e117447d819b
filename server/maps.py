"""A map encoded as columns, which stay small for a large town."""

import base64

import numpy as np
from pydantic import BaseModel, Field

from townsfolk.components.places import Atlas
from townsfolk.ecs import NONE, Array, Bool
from townsfolk.worlds.schema.scenario import MapSpec


class PlaceColumns(BaseModel):
    """One list per field, with one entry per place. A place comes after its parent."""

    name: list[int] = Field(description="A position in the map's `names`.")
    parent: list[int] = Field(description="The place that it is in, or -1.")
    is_object: list[int]
    outdoors: list[int]
    box: list[tuple[int, int, int, int]] = Field(description="x, y, width, height round all of it.")


class Map(BaseModel):
    """The walls and places of a world."""

    world: str
    size: tuple[int, int] = Field(description="Width and height.")
    walls: str = Field(description="Base64 of a bit a tile, row after row, the highest bit first.")
    drawing: list[str] = Field(description="The scenario's rows, if its map is drawn as text.")
    attribution: str = Field("", description="The credit that must be shown with the map.")
    metres_per_tile: float | None = Field(None, description="Of a map of a real place.")
    names: list[str]
    places: PlaceColumns
    rectangles: list[tuple[int, int, int, int, int]] = Field(
        description="place, x, y, width, height: the floors, and then the objects on them."
    )


def map_of(blocked: Bool, atlas: Atlas, spec: MapSpec) -> Map:
    places, numbers = atlas.places, dict[str, int]()
    # The extra last entry is what the index NONE (-1) selects.
    floors = np.append(places.area, NONE)[places.at]
    objects = np.where(np.append(atlas.is_object, False)[places.at], places.at, NONE)
    rectangles = np.concatenate([rectangles_in(floors), rectangles_in(objects)])
    columns = PlaceColumns(
        name=[numbers.setdefault(name, len(numbers)) for name in atlas.names],
        parent=places.parent.tolist(),
        is_object=atlas.is_object.astype(int).tolist(),
        outdoors=(places.room == NONE).astype(int).tolist(),
        box=_boxes(rectangles, places.parent).tolist(),
    )
    return Map(
        world=atlas.world,
        size=(blocked.shape[1], blocked.shape[0]),
        walls=base64.b64encode(np.packbits(blocked).tobytes()).decode(),
        drawing=spec.rows,
        attribution=spec.geography.attribution if spec.geography else "",
        metres_per_tile=spec.geography.metres_per_tile if spec.geography else None,
        names=list(numbers),
        places=columns,
        rectangles=rectangles.tolist(),
    )


def rectangles_in(grid: Array) -> Array:
    """Find the runs of one place along each row, and join equal runs in the rows below."""
    padded = np.pad(grid, ((0, 0), (1, 1)), constant_values=NONE)
    edges = padded[:, 1:] != padded[:, :-1]
    y, x = np.nonzero(edges & (padded[:, 1:] != NONE))
    ends = np.nonzero(edges & (padded[:, :-1] != NONE))[1]
    runs = np.column_stack((grid[y, x], x, ends - x, y))
    runs = runs[np.lexsort(runs.T[::-1])]
    begins = np.ones(len(runs), bool)
    begins[1:] = (np.diff(runs, axis=0) != (0, 0, 0, 1)).any(axis=1)
    place, x, width, y = runs[begins].T
    return np.column_stack((place, x, y, width, np.diff(np.flatnonzero(begins), append=len(runs))))


def _boxes(rectangles: Array, parent: Array) -> Array:
    low, high = np.full((len(parent), 2), np.iinfo(np.int32).max), np.zeros((len(parent), 2), int)
    place, corner, size = rectangles[:, 0], rectangles[:, 1:3], rectangles[:, 3:]
    while len(place):
        np.minimum.at(low, place, corner)
        np.maximum.at(high, place, corner + size)
        inner = parent[place] != NONE
        place, corner, size = parent[place][inner], corner[inner], size[inner]
    low = np.minimum(low, high)
    return np.column_stack((low, high - low))
