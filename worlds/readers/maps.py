"""Loading a map file of any supported format."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from townsfolk.components.validation import validate
from townsfolk.worlds.files import read_document, refuse
from townsfolk.worlds.readers.maze import read_maze
from townsfolk.worlds.readers.movingai import read_movingai
from townsfolk.worlds.readers.tile_map import TileMap
from townsfolk.worlds.schema.scenario import TileNames

__all__ = ["TileMap", "load_map"]


def load_map(
    path: str | Path,
    walls: str | Literal[False] | None = None,
    painted: TileNames | Mapping[str, Any] | None = None,
) -> TileMap:
    """Read a Tiled map, a Moving AI map or the maze.json of a MAVIS world.

    For a Tiled map, `walls` names the layer or the tile property of the walls, or is False for
    open ground. `painted` names the layers in which places are painted, and the place that each
    tile id stands for.
    """
    # These load scipy and Tiled's parser, which a world with no map file need not wait for.
    from townsfolk.worlds.readers.tiled import tile_map_of
    from townsfolk.worlds.readers.tiled_file import read_tmj, read_tmx

    path = Path(path)
    suffix = path.suffix.lower()
    names = None if painted is None else validate(TileNames, painted, str(path), "painted")
    if suffix not in (".tmx", ".tmj", ".json", ".map"):
        mend = "Give a Tiled map (.tmx, .tmj, .json), a Moving AI map (.map) or a maze.json."
        raise refuse(path, "this is not a kind of map that can be read", mend=mend)
    if suffix == ".tmx":
        return tile_map_of(read_tmx(path), walls, names)
    document = {} if suffix == ".map" else read_document(path)
    if suffix == ".tmj" or document.keys() & {"layers", "tilewidth"}:
        return tile_map_of(read_tmj(path, document), walls, names)
    if walls not in (None, "") or names:
        field = "painted" if names else "walls"
        raise refuse(path, "only a Tiled map has layers", field, "Leave it out.")
    return read_movingai(path) if suffix == ".map" else read_maze(path, document).tiles
