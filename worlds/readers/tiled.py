"""Walls and places from the layers of a Tiled map."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import suggest
from townsfolk.worlds import limits
from townsfolk.worlds.compile.place_tree import DEEPEST
from townsfolk.worlds.files import refuse
from townsfolk.worlds.readers.tile_map import LEVELS, TileMap, address_of, place_on
from townsfolk.worlds.readers.tiled_file import Layer, TiledFile, tile_ids
from townsfolk.worlds.readers.tiled_shapes import TiledShape, shapes_in
from townsfolk.worlds.readers.tiled_terrain import terrain_in
from townsfolk.worlds.readers.tiled_walls import WALL_LAYERS, marked_walls, walls_on_layers
from townsfolk.worlds.schema.scenario import PlaceSpec, TileNames

#: An address, whether it is an object (None: decided by its depth), and some of its tiles.
Patch = tuple[str, bool | None, NDArray[np.intp]]


def tile_map_of(
    tiled: TiledFile, walls: str | Literal[False] | None, painted: TileNames | None
) -> TileMap:
    if old := next((layer for layer in tiled.layers if layer.encoding == "xml"), None):
        mend = "In Tiled, set Map > Map Properties > Tile Layer Format to CSV and save it again."
        raise refuse(tiled.path, "the deprecated XML layer encoding is not read", old.field, mend)
    levels = painted.model_dump(exclude={"names"}) if painted else {}
    wanted = {f"painted.{level}": name for level, name in levels.items() if name}
    found = {field: _layers_named(tiled, name) for field, name in wanted.items()}
    if missing := [
        _missing_layer(tiled, wanted[field], field) for field in found if not found[field]
    ]:
        raise TownsfolkError(*missing)

    blocked, wall_layers, warnings = _walls(tiled, walls)
    others = [layer for layer in tiled.layers if all(layer is not wall for wall in wall_layers)]
    shapes = [shape for layer in others for shape in shapes_in(tiled, layer, named=True)]
    paint = list(_painted(tiled, found, painted.names)) if painted else []
    mend = "Without this tileset, a tile object is taken to stand on its bottom left corner."
    warnings += [replace(problem, mend=mend, warning=True) for problem in tiled.tilesets.problems]
    places = _merge([*paint, *_nested(tiled, shapes, paint)])
    return TileMap(blocked, places, warnings, terrain_in(tiled))


def _walls(
    tiled: TiledFile, name: str | Literal[False] | None
) -> tuple[NDArray[np.bool_], list[Layer], list[Problem]]:
    """The walls, the layers that hold nothing else, and a warning if the map has no walls."""
    if name is False:
        return np.zeros(tiled.shape, np.bool_), [], []
    for candidate in [name] if name else WALL_LAYERS:
        if layers := _layers_named(tiled, candidate):
            return walls_on_layers(tiled, layers), layers, []
    blocked, file = marked_walls(tiled, name), str(tiled.path)
    if name and not blocked.any():
        raise TownsfolkError(_missing_layer(tiled, name, "walls"))
    mend = (
        "Name the layer or the tile property of the walls, or give false for open ground "
        f"(`walls`, or `wall_layer` in a scenario). {_list_layers(tiled)}"
    )
    if unread := tiled.tilesets.problems:
        message = f"a tileset may mark the walls, but cannot be read ({unread[0]})"
        raise TownsfolkError(Problem(message, "walls", file, mend))
    message = "no layer, tile property or collision shape marks a wall, so all is open ground"
    return blocked, [], [] if blocked.any() else [Problem(message, "walls", file, mend, True)]


def _layers_named(tiled: TiledFile, name: str) -> list[Layer]:
    """The layers with a name or a path such as "house/walls", or inside a group that has it."""
    name = name.strip().casefold()
    return [
        layer for layer in tiled.layers if f"/{name}/" in f"/{'/'.join(layer.names)}/".casefold()
    ]


def _list_layers(tiled: TiledFile) -> str:
    names = dict.fromkeys(layer.names[-1] for layer in tiled.layers)
    return f"Its layers are: {', '.join(map(repr, names)) or 'none'}."


def _missing_layer(tiled: TiledFile, name: str, field: str) -> Problem:
    also = ", and nothing on the map has it as a true property" if field == "walls" else ""
    if unread := tiled.tilesets.problems:
        also += f" ({unread[0]})"
    mend = suggest(name, [layer.names[-1] for layer in tiled.layers]) or _list_layers(tiled)
    return Problem(f"there is no layer {name!r}{also}", field, str(tiled.path), mend)


def _painted(
    tiled: TiledFile, levels: dict[str, list[Layer]], names: dict[int, str]
) -> Iterator[Patch]:
    """A place for each stack of sector, arena and object tiles."""
    grids = {field: tile_ids(tiled, layers) for field, layers in levels.items()}
    stacks = np.zeros(tiled.shape, np.int64)
    problems = []
    for field, grid in grids.items():
        ids, inverse = np.unique(grid, return_inverse=True)
        stacks = stacks * len(ids) + inverse.reshape(tiled.shape)
        for tile in sorted(set(ids.tolist()) - names.keys() - {0}):
            y, x = np.argwhere(grid == tile)[0]
            message = f"tile {tile}, at ({x}, {y}) of {levels[field][0].field}, has no name"
            problems.append(Problem(message, "painted.names", str(tiled.path)))
    if problems:
        raise TownsfolkError(*problems)
    dense = np.unique(stacks, return_inverse=True)[1].reshape(tiled.shape)
    for ys, xs in ndimage.value_indices(dense).values():
        stack = {field: tile for field, grid in grids.items() if (tile := grid[ys[0], xs[0]])}
        if stack:
            is_object = ("painted.objects" in stack and len(stack) < LEVELS) or None
            yield address_of(names[t] for t in stack.values()), is_object, np.column_stack([xs, ys])


def _nested(tiled: TiledFile, shapes: list[TiledShape], paint: list[Patch]) -> Iterator[Patch]:
    """Put each shape in the innermost room that contains it, unless its name is an address."""
    rooms: list[list[str]] = [[]]
    room_at = np.zeros(tiled.shape, np.int32)
    for address, is_object, tiles in paint:
        room_at[tiles[:, 1], tiles[:, 0]] = len(rooms)
        rooms.append(address.split(":")[: -1 if is_object else LEVELS - 1])
    for shape in sorted(shapes, key=lambda shape: (shape.is_object, -shape.covers.sum())):
        names = [name.strip() for name in shape.name.split(":")]
        if len(names) > DEEPEST or not all(0 < len(name) <= limits.NAME_LENGTH for name in names):
            mend = f"Give 1 to {DEEPEST} names of up to {limits.NAME_LENGTH} characters."
            message = f"{shape.name[: limits.NAME_LENGTH]!r} is not a name or an address"
            raise refuse(tiled.path, message, f"{shape.field}.name", mend)
        if len(names) == 1:
            around = _common_prefix([rooms[i] for i in np.unique(room_at[shape.box][shape.covers])])
            names = around if around[-1:] == names and not shape.is_object else around + names
        if not shape.is_object and len(names) < LEVELS:
            room_at[shape.box][shape.covers] = len(rooms)
            rooms.append(names)
        yield address_of(names), shape.is_object or None, shape.tiles()


def _common_prefix(addresses: list[list[str]]) -> list[str]:
    """The names that all the addresses begin with."""
    first = addresses[0]
    while any(address[: len(first)] != first for address in addresses):
        first = first[:-1]
    return first


def _merge(patches: list[Patch]) -> list[PlaceSpec]:
    tiles_of: dict[str, list[NDArray[np.intp]]] = defaultdict(list)
    objects = {address for address, is_object, _ in patches if is_object}
    for address, _, tiles in patches:
        tiles_of[address].append(tiles)
    return [
        place_on(
            address,
            parts[0] if len(parts) == 1 else np.unique(np.concatenate(parts), axis=0),
            address in objects or None,
        )
        for address, parts in tiles_of.items()
    ]
