"""Opening an entrance and a room for each site.

A room touches no open tile but its one entrance, so that no building is a short cut.
"""

from collections import deque
from collections.abc import Iterator

import numpy as np
import shapely
from scipy import ndimage

from townsfolk.ecs import NONE, Array
from townsfolk.worlds.readers.osm.extract import Extract
from townsfolk.worlds.readers.osm.ground import Ground
from townsfolk.worlds.readers.osm.layers import Layers
from townsfolk.worlds.readers.osm.raster import inside
from townsfolk.worlds.readers.osm.sites import PARK, Site
from townsfolk.worlds.readers.osm.tiles import (
    FAR,
    FLOOR,
    IS_OPEN,
    SIDES,
    WALL,
    add_path,
    beside,
    steps_from_ways,
)

#: In choosing an entrance, a tile of added path counts as this many tiles from the wanted spot.
PATH_COST = 2
#: The place of a park is this many tiles at its middle. The rest is only grass.
PARK_TILES = 200


def open_entrances(
    extract: Extract, layers: Layers, ground: Ground, sites: list[Site]
) -> list[Site]:
    """The sites that can be reached. Each now has its first tile, and a park has all of them."""
    steps, boxes = steps_from_ways(ground.tiles), ndimage.find_objects(ground.building + 1)
    points = np.array([each.point for each in layers.entrances], object)
    entrances, walls, in_parks = shapely.STRtree(points), dict[int, Array](), set[tuple[int, int]]()
    # A small park inside a large one has first choice of tiles.
    for park in sorted((site for site in sites if site.kind == PARK), key=lambda site: site.floor):
        park.tiles = _park_tiles(park, ground, in_parks)
        in_parks.update(park.tiles)
    for site in sites:
        if site.kind == PARK or site.building >= len(boxes) or not (box := boxes[site.building]):
            continue
        if site.building not in walls:
            walls[site.building] = _outer_walls(ground, steps, site.building, box)
        wanted, cost = site.shape, PATH_COST * walls[site.building][:, 4].astype(float)
        if wanted.geom_type != "Point":
            own = np.sort(entrances.query(wanted, predicate="dwithin", distance=0.25)).tolist()
            own = [i for i in own if layers.entrances[i].tags["entrance"] == "main"] or own
            wanted = shapely.multipoints(points[own]) if own else wanted.centroid
        cost += shapely.distance(wanted, shapely.points(walls[site.building][:, :2] + 0.5))
        for x, y, out_x, out_y, _ in walls[site.building][cost.argsort(kind="stable")].tolist():
            if _can_be_entrance(ground, x, y):
                add_path(ground.tiles, steps, out_x, out_y)
                ground.tiles[y, x], site.tiles = FLOOR, [(x, y)]
                break
    if lost := sum(not site.tiles for site in sites):
        extract.warn(f"places left out, with no way near them or no room for a door: {lost:,}")
    return [site for site in sites if site.tiles]


def grow_rooms(ground: Ground, sites: list[Site], sizes: list[int]) -> None:
    """Rooms take turns to add a tile, so that those in one building share it."""
    growing = deque((_grow(ground, site), size) for site, size in zip(sites, sizes, strict=True))
    while growing:
        room, size = growing.popleft()
        if next(room, size) < size:
            growing.append((room, size))


def _grow(ground: Ground, site: Site) -> Iterator[int]:
    """Yields the room's size, at first and after each new tile."""
    own = set(site.tiles)
    yield len(own)
    for tile in site.tiles:
        for x, y in beside(ground.tiles, *tile):
            if (x, y) in own or ground.building[y, x] != site.building:
                continue
            around = beside(ground.tiles, x, y)
            if len(around) == len(SIDES) and all(
                (a, b) in own or ground.tiles[b, a] == WALL for a, b in around
            ):
                ground.tiles[y, x] = FLOOR
                own.add((x, y))
                site.tiles.append((x, y))
                yield len(own)


def _outer_walls(ground: Ground, steps: Array, building: int, box: tuple[slice, ...]) -> Array:
    """Rows of a wall's x and y, the x and y of a tile outside it, and the steps from there to a way."""
    ys, xs = np.nonzero(ground.building[box] == building)
    walls = np.column_stack((xs + box[1].start, ys + box[0].start)).repeat(len(SIDES), axis=0)
    outside = (walls + np.tile(SIDES, (len(xs), 1))).clip(0, np.array(steps.shape[::-1]) - 1)
    away = steps[outside[:, 1], outside[:, 0]]
    return np.column_stack((walls, outside, away)).compress(away != FAR, axis=0)


def _can_be_entrance(ground: Ground, x: int, y: int) -> bool:
    around = beside(ground.tiles, x, y)
    if any(ground.tiles[b, a] == FLOOR for a, b in [(x, y), *around]):
        return False
    # An entrance in a thin wall would join its two sides.
    outside = {(a - x, b - y) for a, b in around if ground.building[b, a] == NONE}
    return not any((-a, -b) in outside for a, b in outside)


def _park_tiles(park: Site, ground: Ground, taken: set[tuple[int, int]]) -> list[tuple[int, int]]:
    ys, xs = inside(park.shape, ground.tiles.shape)
    tiles = np.column_stack((xs, ys))[IS_OPEN[ground.tiles[ys, xs]]]
    middle = shapely.get_coordinates(park.shape.representative_point())
    nearest = tiles[np.linalg.norm(tiles - middle, axis=1).argsort(kind="stable")[:PARK_TILES]]
    return [(x, y) for x, y in nearest.tolist() if (x, y) not in taken]
