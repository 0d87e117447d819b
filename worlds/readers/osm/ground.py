"""Drawing water, parks, buildings and ways onto the grid."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from scipy import ndimage

from townsfolk.ecs import NONE, Array, Int32, UInt8
from townsfolk.worlds.files import refuse
from townsfolk.worlds.readers.osm.extract import Extract, Feature
from townsfolk.worlds.readers.osm.layers import Layers, is_bridge, is_passage, is_tunnel
from townsfolk.worlds.readers.osm.raster import (
    inside,
    on_grid,
    points_along,
    short_segments,
    tiles_at,
)
from townsfolk.worlds.readers.osm.tags import look_up, tag_table
from townsfolk.worlds.readers.osm.tiles import (
    BRIDGE,
    FAR,
    GRASS,
    IS_OPEN,
    STEPS,
    STREET,
    WALL,
    WATER,
    YARD,
    add_path,
    steps_from_ways,
)

#: In tiles.
SMALLEST_JOINED_PARK = 25


@dataclass
class Ground:
    #: The code of each tile's character.
    tiles: UInt8
    #: The building on each tile, as a position in `Layers.buildings`.
    building: Int32

    def rows(self) -> list[str]:
        return [row.tobytes().decode() for row in self.tiles]


def draw_ground(extract: Extract, layers: Layers) -> Ground:
    """Every open tile of the result can be reached from every other."""
    shape = layers.shape
    tiles, building = np.full(shape, YARD, np.uint8), np.full(shape, NONE, np.int32)
    for park in layers.parks:
        tiles[inside(park.area, shape)] = GRASS
    for area in (*_sea(layers), *(water.area for water in layers.water)):
        tiles[inside(area, shape)] = WATER
    for stream in layers.waterways:
        tiles[inside(_widened(stream, tag_table().waterways), shape)] = WATER
    tiles[_along([stream.line for stream in layers.waterways], shape)] = WATER
    for square in layers.squares:
        tiles[inside(square.area, shape)] = STREET
    # Small ones come last, so that one inside another keeps its tiles.
    areas = [each.area for each in layers.buildings]
    for index in np.argsort(-shapely.area(areas), kind="stable"):
        covered = inside(areas[index], shape)
        tiles[covered], building[covered] = WALL, index
    _draw_ways(layers, tiles, shapely.STRtree(areas))
    building[tiles != WALL] = NONE
    _close_islands(extract, tiles)
    return Ground(tiles, building)


def _draw_ways(layers: Layers, tiles: UInt8, buildings: Any) -> None:
    shape, widths = layers.shape, tag_table().paths | tag_table().roads
    for way in sorted(layers.ways, key=_surface, reverse=True):
        ys, xs = inside(_widened(way, widths), shape)
        spans = is_bridge(way.tags) or is_tunnel(way.tags) or "man_made" in way.tags
        free = (tiles[ys, xs] != WALL) & (spans | (tiles[ys, xs] != WATER))
        tiles[ys[free], xs[free]] = _surface(way)
    ys, xs = _along([barrier.line for barrier in layers.barriers], shape)
    tiles[ys, xs] = np.where(IS_OPEN[tiles[ys, xs]], YARD, tiles[ys, xs])
    # The middle of a way stays open, as at a gate or in an alley that is narrower than a tile.
    for way in layers.ways:
        points, on_line = points_along(way.line)
        keep = on_grid(points, shape)
        points, on_line = points[keep], on_line[keep]
        ys, xs = tiles_at(points, shape)
        closed = ~IS_OPEN[tiles[ys, xs]]
        if len(built := np.flatnonzero(tiles[ys, xs] == WALL)) and not is_passage(way):
            within, _ = buildings.query(shapely.points(on_line[built]), predicate="within")
            closed[built[within]] = False
        tiles[ys[closed], xs[closed]] = _surface(way)


def _surface(way: Feature) -> int:
    return (
        STEPS if way.tags.get("highway") == "steps" else BRIDGE if is_bridge(way.tags) else STREET
    )


def _widened(feature: Feature, widths: dict[str, float]) -> Any:
    metres = look_up(feature.tags, widths) or 0
    return feature.line.buffer(metres / 2 / tag_table().metres_per_tile, quad_segs=3)


def _along(lines: list[Any], shape: tuple[int, int]) -> tuple[Array, Array]:
    return tiles_at(points_along(np.array(lines, object))[0], shape)


def _sea(layers: Layers) -> list[Any]:
    """The parts of the map that lie on the sea's side of the coastline."""
    pieces = shapely.get_parts(np.array([each.line for each in layers.coast], object))
    if not len(pieces := pieces[shapely.length(pieces) > 0]):
        return []
    frame = shapely.box(0, 0, *layers.shape[::-1])
    lines = list(
        shapely.get_parts(shapely.line_merge(shapely.multilinestrings(pieces), directed=True))
    )
    # A coast that ends inside the map is taken on to the nearest edge.
    ends = shapely.get_parts(shapely.boundary(lines))
    lines += list(shapely.shortest_line(ends[shapely.within(ends, frame)], frame.exterior))
    faces = shapely.get_parts(
        shapely.polygonize([shapely.union_all([*lines, frame.exterior], grid_size=0.01)])
    )
    starts, stops = short_segments(pieces, 5)
    middles, steps = (starts + stops) / 2, stops - starts
    # The sea is on the right of a coastline, and y points south.
    right = 0.05 * steps[:, ::-1] * (-1, 1)
    return [
        face
        for face in faces
        if shapely.contains_xy(face, middles + right).sum()
        > shapely.contains_xy(face, middles - right).sum()
    ]


def _close_islands(extract: Extract, tiles: UInt8) -> None:
    """Keep the network that has the most street, and the parks that a short path can join to it."""
    network, _ = ndimage.label(IS_OPEN[tiles])
    sizes = np.bincount(network[(network > 0) & (tiles != GRASS)])
    if not len(sizes):
        mend = "Export the streets round the buildings too."
        raise refuse(extract.path, "no street or path is near its buildings", mend=mend)
    ys, xs = np.nonzero((network > 0) & (network != sizes.argmax()))
    island, before = network[ys, xs], tiles[ys, xs]
    tiles[ys, xs] = YARD
    steps = steps_from_ways(tiles)
    order = steps[ys, xs].argsort(kind="stable")
    nearest = order[np.unique(island[order], return_index=True)[1]]
    is_park = np.bincount(island, before == GRASS) >= SMALLEST_JOINED_PARK
    nearest = nearest[is_park[island[nearest]] & (steps[ys[nearest], xs[nearest]] != FAR)]
    for index in nearest:
        add_path(tiles, steps, xs[index], ys[index])
    joined = np.isin(island, island[nearest])
    tiles[ys[joined], xs[joined]] = before[joined]
    if lost := int((~joined & (before != GRASS)).sum()):
        extract.warn(f"ways that do not join the rest, and are closed: {lost / sizes.sum():.1%}")
