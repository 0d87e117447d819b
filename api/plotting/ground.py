"""What lies under the agents: walls, places and links."""

import math
from typing import Any, NamedTuple

import numpy as np

from townsfolk.components.places import Atlas, unpack_tiles
from townsfolk.components.space import Grid
from townsfolk.components.terrain import Links
from townsfolk.ecs import NONE, Array, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.extras import optional
from townsfolk.plotting.style import DARK, LIGHT_GREY, as_text, printable

STREET, INDOORS, OUTDOORS, OBJECT, WALL = "#ffffff", "#f4eee1", "#e4efdc", "#ddd2b9", "#aab1b9"
#: A larger map is drawn from a sample of its tiles.
MOST_PIXELS = 2048
#: A map with more tiles a side is drawn pale, or its walls would hide the agents.
LARGE_SIDE, PALE = 150, 0.4
#: The most places that are named, and the most nodes that are laid out, which is slow.
MOST_NAMES, MOST_NODES = 60, 400
NAME_POINTS, LONGEST_NAME = 7, 24


class Ground(NamedTuple):
    #: Where each agent's tile is drawn, and how wide a tile or a node is there.
    x: Array
    y: Array
    tile: float
    #: A name, and the middle of the top edge of its place.
    names: list[tuple[str, float, float]]


def draw_ground(axes: Any, world: World, x: Array, y: Array) -> Ground:
    grid, atlas = world[Grid], world[Atlas]
    if grid.links is not None and _is_graph(grid.blocked):
        return _draw_graph(axes, grid, grid.links, atlas, x, y)
    height, width = grid.blocked.shape
    extent, alpha = (
        (-0.5, width - 0.5, height - 0.5, -0.5),
        PALE if max(height, width) > LARGE_SIDE else 1,
    )
    axes.imshow(_picture(grid, atlas), extent=extent, alpha=alpha)
    axes.locator_params(integer=True)
    axes.tick_params(labelsize="small", color=LIGHT_GREY)
    axes.spines[:].set_color(LIGHT_GREY)
    if grid.links is not None:
        _draw_links(axes, grid.links.start, grid.links.end, linestyles="dashed")
    return Ground(x, y, 1, _sector_names(atlas))


def draw_names(axes: Any, names: list[tuple[str, float, float]], points_per_unit: float) -> None:
    """A name that would cover an earlier one is left out."""
    taken = list[tuple[float, float, float]]()
    halo = optional("matplotlib.patheffects", "lab").withStroke(linewidth=2.5, foreground="white")
    style = {"size": NAME_POINTS, "color": DARK, "path_effects": [halo], "zorder": 2.5, **as_text()}
    line = NAME_POINTS / points_per_unit
    for name, x, y in names:
        name = printable(name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 3]}...")
        half = sum(0.28 if letter.isascii() else 0.5 for letter in name) * line
        if all(abs(x - x0) > half + half0 or abs(y - y0) > line for x0, y0, half0 in taken):
            taken.append((x, y, half))
            # Unlike a plain text, this is hidden when the user zooms in on another part.
            axes.annotate(name, (x, y), ha="center", va="bottom", annotation_clip=True, **style)


def _picture(grid: Grid, atlas: Atlas) -> Array:
    step = math.ceil(max(grid.blocked.shape) / MOST_PIXELS)
    colours = optional("matplotlib.colors", "lab").to_rgba_array(
        [OUTDOORS, INDOORS, OBJECT, STREET, WALL]
    )
    *tints, street, wall = (colours * 255).round().astype(np.uint8)
    kinds = np.where(atlas.is_object, 2, (atlas.places.room != NONE).astype(int))
    # NONE picks the last row.
    by_place = np.vstack([np.array(tints)[kinds], street])
    picture: Array = by_place[atlas.places.at[::step, ::step]]
    picture[grid.blocked[::step, ::step]] = wall
    return picture


def _sector_names(atlas: Atlas) -> list[tuple[str, float, float]]:
    """The largest first. None where there are too many to read."""
    places, sectors = atlas.places, where(atlas.places.parent == NONE)
    if len(sectors) > MOST_NAMES:
        return []
    own = [places.tiles[places.first_tile[p] : places.first_tile[places.end[p]]] for p in sectors]
    names = []
    for sector, tiles in sorted(zip(sectors, own, strict=True), key=lambda each: -len(each[1])):
        if len(tiles):
            x, y = unpack_tiles(tiles)
            names.append((atlas.names[sector], float(x.min() + x.max()) / 2, float(y.min()) - 0.5))
    return names


def _is_graph(blocked: Array) -> bool:
    """Whether no two open tiles touch, so that links are the only ways."""
    return bool((blocked[1:] | blocked[:-1]).all() and (blocked[:, 1:] | blocked[:, :-1]).all())


def _draw_graph(axes: Any, grid: Grid, links: Links, atlas: Atlas, x: Array, y: Array) -> Ground:
    width, tiles = grid.blocked.shape[1], np.flatnonzero(~grid.blocked)

    def node(x: Array, y: Array) -> Array:
        return np.asarray(np.searchsorted(tiles, y.astype(np.int64) * width + x))

    usable = ~grid.blocked[*links.start.T[::-1]] & ~grid.blocked[*links.end.T[::-1]]
    starts, ends = node(*links.start[usable].T), node(*links.end[usable].T)
    if len(tiles) <= MOST_NODES:
        at = _layout(len(tiles), starts, ends)
    else:
        at = np.column_stack((tiles % width, tiles // width)).astype(float)
    size = max(np.ptp(at, axis=0).max(), 1) / max(3 * math.sqrt(len(tiles)), 12)
    _draw_links(axes, at[starts], at[ends])
    discs = optional("matplotlib.collections", "lab").EllipseCollection(
        size, size, 0, units="xy", offsets=at, offset_transform=axes.transData, zorder=2
    )
    discs.set(facecolor=INDOORS, edgecolor=WALL, linewidth=0.6)
    axes.add_collection(discs, autolim=False)
    (left, top), (right, bottom) = at.min(axis=0) - size, at.max(axis=0) + size
    axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    axes.set_axis_off()
    places = atlas.places.at.ravel()[tiles] if len(tiles) <= MOST_NAMES else ()
    names = [
        (atlas.names[place], across, down - size / 2)
        for place, (across, down) in zip(places, at, strict=False)
        if place != NONE
    ]
    own = at[node(x, y)]
    return Ground(own[:, 0], own[:, 1], size, names)


def _layout(count: int, starts: Array, ends: Array) -> Array:
    """The tiles of a graph's nodes say little, so neighbours are put near each other instead."""
    import networkx

    graph: networkx.Graph[int] = networkx.empty_graph(count)
    graph.add_edges_from(zip(starts.tolist(), ends.tolist(), strict=True))
    if networkx.is_connected(graph):
        at = networkx.kamada_kawai_layout(graph)
    else:
        at = networkx.spring_layout(graph, seed=0)
    return np.array([at[node] for node in range(count)])


def _draw_links(axes: Any, starts: Array, ends: Array, **style: Any) -> None:
    # A link that goes both ways has two rows.
    lines = np.stack((starts, ends), axis=1)
    backward = np.where(
        starts[:, 0] == ends[:, 0], starts[:, 1] > ends[:, 1], starts[:, 0] > ends[:, 0]
    )
    lines[backward] = lines[backward, ::-1]
    lines = np.unique(lines, axis=0)
    width = min(1, max(12 / math.sqrt(len(lines) + 1), 0.15))
    collection = optional("matplotlib.collections", "lab").LineCollection(
        lines, colors=LIGHT_GREY, linewidths=width, zorder=1, **style
    )
    axes.add_collection(collection, autolim=False)
