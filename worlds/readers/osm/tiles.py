"""The kinds of tile, and adding a path from a way across unused ground."""

import numpy as np

from townsfolk.ecs import Array, UInt8

WALLS, GROUND = "#~,", ":=;._"
WALL, WATER, YARD = map(ord, WALLS)
STREET, BRIDGE, STEPS, GRASS, FLOOR = map(ord, GROUND)
#: By character code.
IS_OPEN = np.isin(np.arange(128), list(map(ord, GROUND)))
SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1))
#: In tiles: the longest path that is added. `FAR` stands for any more steps.
LONGEST_PATH, FAR = 50, 255


def beside(tiles: UInt8, x: int, y: int) -> list[tuple[int, int]]:
    height, width = tiles.shape
    return [(x + a, y + b) for a, b in SIDES if 0 <= x + a < width and 0 <= y + b < height]


def steps_from_ways(tiles: UInt8) -> Array:
    """The steps from each tile to an open one, over ground that is neither built on nor water."""
    steps = np.where(IS_OPEN[tiles], np.uint8(0), np.uint8(FAR))
    padded, free = np.pad(steps, 1, constant_values=FAR), np.pad(tiles == YARD, 1).ravel()
    width = padded.shape[1]
    front = np.flatnonzero(padded == 0)
    for count in range(1, LONGEST_PATH + 1):
        reached = []
        for side in (1, -1, width, -width):
            reached.append(new := front[free[front + side]] + side)
            free[new] = False
        front = np.concatenate(reached)
        padded.flat[front] = count
    return padded[1:-1, 1:-1]


def add_path(tiles: UInt8, steps: Array, x: int, y: int) -> None:
    while tiles[y, x] == YARD:
        tiles[y, x] = STREET
        x, y = min(beside(tiles, x, y), key=lambda tile: steps[tile[1], tile[0]])
