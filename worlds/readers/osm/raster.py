"""The tiles that a shape covers. Each function returns (ys, xs), within a grid of the given shape."""

from typing import Any

import numpy as np
import shapely

from townsfolk.ecs import Array, Bool

Tiles = tuple[Array, Array]


def inside(area: Any, shape: tuple[int, ...]) -> Tiles:
    """The tiles whose centres an area holds, found row by row between its edges."""
    starts, ends = _segments(shapely.get_rings(shapely.get_parts(area)))
    rows = np.ceil(np.sort([starts[:, 1], ends[:, 1]], axis=0) - 0.5).clip(0, shape[0]).astype(int)
    edge, y = _ranges(*rows)
    (x0, y0), (x1, y1) = starts[edge].T, ends[edge].T
    x = x0 + (y + 0.5 - y0) * (x1 - x0) / (y1 - y0)
    order = np.lexsort((x, y))
    columns = np.ceil(x[order] - 0.5).clip(0, shape[1]).astype(int)
    run, xs = _ranges(columns[::2], columns[1::2])
    return y[order][::2][run], xs


def points_along(lines: Any) -> tuple[Array, Array]:
    """Points on lines, so close that each tile on the way shares a side with the next."""
    starts, ends = short_segments(lines, 0.5)
    points = np.concatenate([starts, ends])
    corners = np.column_stack((starts[:, 0], ends[:, 1]))
    # The second array has the point on the line for which each one stands.
    return np.concatenate([points, corners]), np.concatenate([points, starts])


def short_segments(lines: Any, longest: float) -> tuple[Array, Array]:
    """The starts and ends of the pieces into which lines are cut."""
    starts, ends = _segments(shapely.get_parts(lines))
    counts = np.ceil(np.linalg.norm(ends - starts, axis=1) / longest).astype(int)
    segment, piece = _ranges(np.zeros_like(counts), counts)
    steps = (ends - starts)[segment] / counts[segment, None]
    return starts[segment] + steps * piece[:, None], starts[segment] + steps * (piece[:, None] + 1)


def tiles_at(points: Array, shape: tuple[int, ...]) -> Tiles:
    xs, ys = np.floor(points[on_grid(points, shape)]).astype(int).T
    return ys, xs


def on_grid(points: Array, shape: tuple[int, ...]) -> Bool:
    return np.asarray(((points >= 0) & (points < shape[::-1])).all(axis=1))


def _segments(lines: Array) -> tuple[Array, Array]:
    points, line = shapely.get_coordinates(lines, return_index=True)
    same = line[1:] == line[:-1]
    return points[:-1][same], points[1:][same]


def _ranges(low: Array, high: Array) -> tuple[Array, Array]:
    """The numbers of all ranges, and before them the range that each belongs to."""
    sizes = high - low
    which = np.arange(len(sizes)).repeat(sizes)
    return which, np.arange(len(which)) + (low - sizes.cumsum() + sizes)[which]
