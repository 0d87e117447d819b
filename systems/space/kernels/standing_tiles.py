"""The compiled loops of `space/standing_tiles.py`."""

import numpy as np

from townsfolk.components.places import Places, unpack_tiles
from townsfolk.components.space import MOVES
from townsfolk.ecs import NONE, Int32, Int64
from townsfolk.ecs.arrays import natural
from townsfolk.ecs.native.compiler import inline, kernel

#: Matches any tile that is not a wall.
ANY_REGION = -1


@kernel
def standing_tiles(
    places: Places, wanted: Int32, regions: Int32, region: Int32, keys: Int64
) -> Int32:
    """`standing_tile` for each wanted place, as rows of (x, y)."""
    found = np.empty((len(wanted), 2), np.int32)
    for i in range(len(wanted)):
        found[i, 0], found[i, 1] = standing_tile(places, wanted[i], regions, region[i], keys[i])
    return found


@kernel
def regions_of_tiles(places: Places, regions: Int32) -> Int32:
    found = np.empty(len(places.tiles), np.int32)
    for index in range(len(found)):
        x, y = unpack_tiles(places.tiles[index])
        found[index] = regions[y, x]
    return found


@inline
def standing_tile(
    places: Places, place: int, regions: Int32, region: int, key: int
) -> tuple[int, int]:
    """A tile of the place in a region or, for an object, one beside it; else (NONE, NONE).

    The agent's key picks the tile, so agents spread out and each always gets the same one.
    """
    height, width = regions.shape
    first, count, preferred = _tiles_of(places, place, key)
    for turn in range(preferred, preferred + count):
        x, y = unpack_tiles(places.tiles[first + (turn if turn < count else turn - count)])
        if _in_region(regions, x, y, region):
            return x, y
    beside, is_object = (NONE, NONE), places.area[place] != place
    for turn in range(preferred, preferred + count if is_object else preferred):
        object_x, object_y = unpack_tiles(places.tiles[first + turn % count])
        for move in range(len(MOVES)):
            x, y = object_x + MOVES[move, 0], object_y + MOVES[move, 1]
            if 0 <= x < width and 0 <= y < height and _in_region(regions, x, y, region):
                if places.at[y, x] != NONE and places.area[places.at[y, x]] == places.area[place]:
                    return x, y
                beside = (x, y) if beside[0] == NONE else beside
    return beside


@inline
def cached_standing_tile(
    places: Places, tile_regions: Int32, place: int, regions: Int32, region: int, key: int
) -> tuple[int, int]:
    """`standing_tile`, without a read of the map if the preferred tile is in the region."""
    first, count, preferred = _tiles_of(places, place, key)
    index = natural(first + preferred)
    if count and tile_regions[index] == region:
        return unpack_tiles(places.tiles[index])
    return standing_tile(places, place, regions, region, key)


@inline
def _tiles_of(places: Places, place: int, key: int) -> tuple[int, int, int]:
    """Where a place's tiles start, their number, and the offset of the one that a key prefers."""
    first = places.first_tile[place]
    count = places.first_tile[places.end[place]] - first
    return first, count, (key & 0xFFFF) * count >> 16


@inline
def _in_region(regions: Int32, x: int, y: int, region: int) -> bool:
    return bool(regions[y, x] == region or (region == ANY_REGION and regions[y, x] != 0))
