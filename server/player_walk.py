"""A walk to a tile. The engine finds the route, and each tick's stretch is a `SetPositions`."""

from typing import NamedTuple

import numpy as np

from townsfolk.components.agents import LINK_BITS, LINK_BYTES, LINK_MARK, Position, Walk
from townsfolk.components.space import MOVE_LENGTHS, MOVES, Grid
from townsfolk.ecs import Problem, TownsfolkError, World
from townsfolk.systems.routing.travel import Travel
from townsfolk.systems.space.open_tiles import nearest_open

Tile = tuple[int, int]


class Step(NamedTuple):
    """A tile of a route, and how long it takes from the one before."""

    tile: Tile
    seconds: float


def open_tile_near(world: World, tile: Tile) -> Tile:
    if not world[Grid].contains(*tile):
        raise TownsfolkError(Problem("that is off the map", "tile"))
    x, y = nearest_open(world[Grid].blocked, *np.array([tile], np.int32).T)
    return int(x[0]), int(y[0])


def route_to(world: World, row: int, goal: Tile) -> list[Step] | None:
    """None if no way is open to the agent."""
    x, y = int(world[Position].x[row]), int(world[Position].y[row])
    ends = np.array([(x, y)], np.int32), np.array([goal], np.int32)
    found = world[Travel].routes(world, np.array([row]), *ends)
    if found.lengths[0] == np.inf:
        return None
    router, pace = world[Travel].router(world), float(world[Walk].seconds_per_tile[row])
    moves, steps = iter(found.moves[: found.sizes[0]].tolist()), []

    def slowness() -> float:
        return 1 / float(router.terrain.speeds[y, x]) if router else 1

    for move in moves:
        if router and move >= LINK_MARK:
            parts = [move, *(next(moves) for _ in range(LINK_BYTES - 1))]
            link = sum((part - LINK_MARK) << i * LINK_BITS for i, part in enumerate(parts))
            ground = router.ground
            y, x = (each - 1 for each in divmod(int(ground.link_end[link]), ground.stride))
            seconds = float(ground.link_seconds[link])
        else:
            before = slowness()
            x, y = x + int(MOVES[move, 0]), y + int(MOVES[move, 1])
            seconds = pace * float(MOVE_LENGTHS[move]) * (before + slowness()) / 2
        steps.append(Step((x, y), seconds))
    return steps
