"""Shortest paths on the grid. A route depends on the map, the start and the goal alone."""

import heapq
from typing import NamedTuple

import numpy as np

from townsfolk.components.space import MOVE_LENGTHS, MOVES, OPEN, STRAIGHT_MOVES, WALL, Grid, Slate
from townsfolk.ecs import Float64, Int32, Int64, UInt8
from townsfolk.ecs.arrays import joined
from townsfolk.ecs.kernels import inner, kernel
from townsfolk.ecs.threads import Threads

#: A mark from 1 to 8 is the move that reached a tile for good. This one says it is in the queue.
QUEUED = 16
DIAGONAL_SAVING = 2 - 2**0.5


class Routes(NamedTuple):
    """Route `i` is the next `sizes[i]` moves. Its length is infinite where there is no way."""

    lengths: Float64
    sizes: Int64
    moves: UInt8


def find_routes(
    grid: Grid, starts: Int32, goals: Int32, diagonal: bool, threads: Threads | None = None
) -> Routes:
    """Routes between rows of (x, y), all on the map."""
    search, regions = _all_diagonal if diagonal else _all_straight, grid.regions

    def part(low: int, high: int) -> Routes:
        with grid.slate() as slate:
            routes = search(slate, regions, starts[low:high], goals[low:high])
        return routes._replace(moves=routes.moves[: routes.sizes.sum()])

    if threads is None:
        return part(0, len(starts))
    return Routes._make(joined(threads.run(part, len(starts), grain=50)))


@kernel
def _all_straight(slate: Slate, regions: Int32, starts: Int32, goals: Int32) -> Routes:
    routes, used = _no_routes(len(starts)), 0
    for i in range(len(starts)):
        start, goal = _ends(slate, regions, starts, goals, i)
        if start:
            routes, used = _trace(
                routes, i, used, slate, start, goal, _search_straight(slate, start, goal)
            )
    return routes


@kernel
def _all_diagonal(slate: Slate, regions: Int32, starts: Int32, goals: Int32) -> Routes:
    routes, used, costs = _no_routes(len(starts)), 0, np.empty(len(slate.marks))
    for i in range(len(starts)):
        start, goal = _ends(slate, regions, starts, goals, i)
        if start:
            routes, used = _trace(
                routes, i, used, slate, start, goal, _search_diagonal(slate, costs, start, goal)
            )
    return routes


@kernel
def _no_routes(count: int) -> Routes:
    return Routes(np.full(count, np.inf), np.zeros(count, np.int64), np.empty(32 * count, np.uint8))


@inner
def _ends(slate: Slate, regions: Int32, starts: Int32, goals: Int32, i: int) -> tuple[int, int]:
    """Both ends as positions on the slate, or zeros if no path joins them."""
    region = regions[starts[i, 1], starts[i, 0]]
    if region == 0 or region != regions[goals[i, 1], goals[i, 0]]:
        return 0, 0
    return (starts[i, 1] + 1) * slate.stride + starts[i, 0] + 1, (
        goals[i, 1] + 1
    ) * slate.stride + goals[i, 0] + 1


@inner
def _search_straight(slate: Slate, start: int, goal: int) -> int:
    """A* with no heap, returning how many tiles it marked.

    A step towards the goal leaves the estimate as it is and any other adds 2, so two stacks keep
    the frontier in order: this estimate and the next.
    """
    marks, frontier, stride = slate.marks, slate.frontier, slate.stride
    goal_y, goal_x = divmod(goal, stride)
    side, near, far, marked = 0, 1, 0, 0
    frontier[0, 0] = start << 2
    while True:
        if not near:
            side, near, far = 1 - side, far, 0
        near -= 1
        tile, move = frontier[side, near] >> 2, frontier[side, near] & 3
        if marks[tile] != OPEN:
            continue
        marks[tile], slate.visited[marked] = move + 1, tile
        marked += 1
        if tile == goal:
            return marked
        y = np.uint32(tile) // np.uint32(stride)
        x = tile - np.int64(y) * stride
        steps = (1, stride, -1, -stride)
        closer = (x < goal_x, y < goal_y, x > goal_x, y > goal_y)
        for move in range(STRAIGHT_MOVES):
            if marks[tile + steps[move]] == OPEN:
                if closer[move]:
                    frontier[side, near] = (tile + steps[move]) << 2 | move
                    near += 1
                else:
                    frontier[1 - side, far] = (tile + steps[move]) << 2 | move
                    far += 1


@kernel
def _search_diagonal(slate: Slate, costs: Float64, start: int, goal: int) -> int:
    """A* over eight moves, with no cutting of corners, returning how many tiles it marked."""
    marks, stride = slate.marks, slate.stride
    goal_y, goal_x = divmod(goal, stride)
    queue, marked = [(0.0, start << 3)], 1
    marks[start], costs[start], slate.visited[0] = QUEUED, 0.0, start
    while True:
        _, entry = heapq.heappop(queue)
        tile = entry >> 3
        if marks[tile] != QUEUED:
            continue
        marks[tile] = (entry & 7) + 1
        if tile == goal:
            return marked
        y, x = divmod(tile, stride)
        for move in range(len(MOVES)):
            dx, dy = MOVES[move, 0], MOVES[move, 1]
            to, cost = tile + dy * stride + dx, costs[tile] + MOVE_LENGTHS[move]
            if marks[tile + dx] == WALL or marks[tile + dy * stride] == WALL:
                continue
            if marks[to] == OPEN:
                marks[to], costs[to], slate.visited[marked] = QUEUED, np.inf, to
                marked += 1
            if marks[to] == QUEUED and cost < costs[to] - 1e-9:
                costs[to] = cost
                across, down = abs(goal_x - x - dx), abs(goal_y - y - dy)
                heapq.heappush(
                    queue,
                    (cost + across + down - DIAGONAL_SAVING * min(across, down), to << 3 | move),
                )


@kernel
def _trace(
    routes: Routes, i: int, used: int, slate: Slate, start: int, goal: int, marked: int
) -> tuple[Routes, int]:
    """Follow the marks back from the goal into route `i`, and wipe them."""
    if used + marked > len(routes.moves):
        moves = np.empty(2 * (used + marked), np.uint8)
        for step in range(used):
            moves[step] = routes.moves[step]
        routes = Routes(routes.lengths, routes.sizes, moves)
    tile, size, length = goal, 0, 0.0
    while tile != start:
        move = routes.moves[used + size] = slate.marks[tile] - 1
        tile -= MOVES[move, 1] * slate.stride + MOVES[move, 0]
        size, length = size + 1, length + MOVE_LENGTHS[move]
    for step in range(size // 2):
        early, late = used + step, used + size - 1 - step
        routes.moves[early], routes.moves[late] = routes.moves[late], routes.moves[early]
    for index in range(marked):
        slate.marks[slate.visited[index]] = OPEN
    routes.lengths[i], routes.sizes[i] = length, size
    return routes, used + size
