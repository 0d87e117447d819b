"""Speeds, links and gates from the properties of a Tiled map."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter, ValidationError

from townsfolk.components.validation import validate
from townsfolk.worlds.files import refuse
from townsfolk.worlds.readers.tile_map import MapTerrain
from townsfolk.worlds.readers.tiled_file import Layer, TiledFile, tile_ids
from townsfolk.worlds.readers.tiled_shapes import TiledShape, shapes_in
from townsfolk.worlds.schema.terrain import LinkSpec
from townsfolk.worlds.schema.values import Speed

#: Games have a `speed`, a `link` and a `gate` of their own, so ours are marked.
SPEED, LINK, GATE = "walk_speed", "link_to", "gate_name"
_SPEED = TypeAdapter[float](Speed)


def terrain_in(tiled: TiledFile) -> MapTerrain:
    """What is higher in the map, or more particular, wins: an object, then a tile, then a layer."""
    speeds, gates = np.zeros(tiled.shape, np.float32), dict[str, list[tuple[int, int]]]()
    shapes = [shape for layer in tiled.layers for shape in shapes_in(tiled, layer, named=False)]
    for layer in tiled.layers:
        if layer.chunks:
            _paint_speeds(tiled, layer, speeds)
    for shape in sorted(shapes, key=lambda shape: -shape.covers.sum()):
        if SPEED in shape.properties:
            speeds[shape.box][shape.covers] = _speed(tiled, shape.properties, shape.field)
        if GATE in shape.properties and LINK not in shape.properties:
            gates.setdefault(shape.properties[GATE], []).extend(map(tuple, shape.tiles().tolist()))
    named = {shape.name.casefold(): shape for shape in shapes if shape.name}
    links = [_link(tiled, shape, named) for shape in shapes if LINK in shape.properties]
    return MapTerrain(speeds if speeds.any() else None, links, gates)


def _paint_speeds(tiled: TiledFile, layer: Layer, speeds: NDArray[np.float32]) -> None:
    ids = tile_ids(tiled, [layer])
    for gid in np.unique(ids[ids != 0]).tolist():
        if SPEED in (properties := {**layer.properties, **tiled.tilesets.tile(gid)[1].properties}):
            speeds[ids == gid] = _speed(tiled, properties, layer.field)


def _speed(tiled: TiledFile, properties: dict[str, str], field: str) -> float:
    try:
        return _SPEED.validate_python(properties[SPEED])
    except ValidationError:
        message = f"a {SPEED} is a number from 0.001 to 1,000, not {properties[SPEED]!r}"
        raise refuse(tiled.path, message, field) from None


def _link(tiled: TiledFile, shape: TiledShape, named: dict[str, TiledShape]) -> LinkSpec:
    """It leads to the object of that name or, if there is none, to that address."""
    own = shape.properties
    other: Any = _middle(named[own[LINK]]) if own[LINK] in named else own[LINK]
    keys: dict[str, str] = {key: own[key] for key in ("minutes", "one_way") if key in own}
    keys |= {"gate": own[GATE]} if GATE in own else {}
    given = {"between": (_middle(shape), other), **keys}
    return validate(LinkSpec, given, str(tiled.path), shape.field)


def _middle(shape: TiledShape) -> tuple[int, int]:
    tiles = shape.tiles()
    x, y = tiles[((tiles - tiles.mean(axis=0)) ** 2).sum(axis=1).argmin()].tolist()
    return x, y
