"""The map of a world, with its agents on it."""

import math
from typing import Any

import numpy as np

from townsfolk.components.activities import Catalogue
from townsfolk.components.space import Grid
from townsfolk.ecs import Array, Problem, TownsfolkError, World
from townsfolk.ecs.arrays import ranks_within
from townsfolk.ecs.extras import optional
from townsfolk.plotting.colouring import draw_agents, values_for
from townsfolk.plotting.ground import draw_ground, draw_names
from townsfolk.plotting.style import DARK, as_text, printable
from townsfolk.views.frame import frame_of
from townsfolk.worlds.spawn.agents import WorldSource

#: In inches: the longer side of a new figure's map, and the room beside it and above it.
SIDE, BESIDE, ABOVE = 7, 2.2, 0.8
POINTS_PER_INCH, SMALLEST_DOT, LARGEST_DOT = 72, 1.2, 8
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def plot_map(world: World, color: Any, axes: Any) -> Any:
    optional("matplotlib", "lab")
    frame, scenario = frame_of(world), world[WorldSource].scenario
    values = values_for(frame, color)
    if axes is None:
        axes = _new_axes(*world[Grid].blocked.shape)
    elif not isinstance(axes, optional("matplotlib.axes", "lab").Axes):
        raise TownsfolkError(Problem(f"give one set of axes, not {type(axes).__name__}", "ax"))
    x, y = frame["x"].to_numpy(), frame["y"].to_numpy()
    ground = draw_ground(axes, world, x, y)
    axes.apply_aspect()
    inches = axes.get_window_extent().width / axes.figure.dpi
    points_per_unit = inches * POINTS_PER_INCH / np.ptp(axes.get_xlim())
    across, down = _apart(x, y) * ground.tile
    # The more agents, the smaller their dots, so that the map still shows.
    roomy = 0.5 * inches * POINTS_PER_INCH / math.sqrt(max(len(frame), 1))
    dot = float(np.clip(roomy, SMALLEST_DOT, LARGEST_DOT))
    style: dict[str, Any] = {
        "s": dot**2,
        "edgecolors": DARK,
        "linewidths": 0.3 * (dot > 4),
        "zorder": 3,
    }
    fixed, spots = isinstance(color, str), (ground.x + across, ground.y + down)
    # So an activity has the same colour in every plot of a world.
    names = ["walk", "wait", *world[Catalogue].names] if fixed and color == "activity" else []
    draw_agents(axes, *spots, values, fixed, names, **style)
    draw_names(axes, ground.names, points_per_unit)
    title = f"{printable(scenario.name)}, {world.clock.now:%a %H:%M}"
    axes.set_title(title, loc="left", pad=12, **as_text())
    if (geography := scenario.map.geography) and geography.attribution:
        corner = {"transform": axes.transAxes, "ha": "right", "va": "bottom", "zorder": 5}
        paper = {"facecolor": "white", "linewidth": 0, "alpha": 0.8, "pad": 1}
        credit = printable(geography.attribution)
        axes.text(0.995, 0.005, credit, size=6, color=DARK, bbox=paper, **corner, **as_text())
    return axes


def _new_axes(height: int, width: int) -> Any:
    across, down = (max(SIDE * side / max(height, width), 3) for side in (width, height))
    size = across + BESIDE, down + ABOVE
    return optional("matplotlib.pyplot", "lab").subplots(figsize=size, layout="constrained")[1]


def _apart(x: Array, y: Array) -> Array:
    """Offsets within a tile, in a spiral, so that those who share it do not hide each other."""
    _, tile, counts = np.unique(y << 16 | x, return_inverse=True, return_counts=True)
    rank = ranks_within(tile)
    radius = 0.45 * np.sqrt((rank + 0.5) / counts[tile]) * (counts[tile] > 1)
    offsets: Array = radius * np.array([np.cos(rank * GOLDEN_ANGLE), np.sin(rank * GOLDEN_ANGLE)])
    return offsets
