"""A* over tiles and links, led by landmarks. Costs are in tiles of open ground."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from townsfolk.components.agents import LINK_BITS, LINK_BYTES, LINK_MARK
from townsfolk.components.space import MOVES
from townsfolk.ecs import NONE, Bool, Float32, Float64, Int32, Int64, UInt8, own_part
from townsfolk.ecs.native.compiler import inline, kernel
from townsfolk.ecs.native.parallel import THREAD, Part
from townsfolk.ecs.native.structs import Struct
from townsfolk.systems.routing.ground import Ground, may_cross, may_step, step_cost
from townsfolk.systems.routing.kernels.heap import pop, push
from townsfolk.systems.space.kernels.pathfinding import DIAGONAL_SAVING

UNSEEN, QUEUED, DONE = 0, 1, 2
#: Of equally good tiles, the one nearest the goal is tried first.
TIE_BREAK = 1 + 1e-6


@dataclass(frozen=True)
class Landmarks(Struct):
    """`costs[t, k]` is the least cost between a tile and landmark `k`, with every way open.

    Two tiles are at least as far apart as their costs differ.
    """

    costs: Float32
    #: The seconds a tile for which links were turned into costs.
    pace: float
    #: The least cost of a tile of distance as the crow flies. It is 0 if there are links.
    least_slowness: float
    #: What the lower bound is multiplied by. Above 1, routes may be slower by that factor.
    weight: float


@dataclass(frozen=True)
class Scratch(Struct):
    """Working memory, a row for each thread. A search leaves `state` as it found it."""

    state: UInt8
    cost: Float64
    #: The move that reached a tile, or the link's number plus `len(MOVES)`.
    came_by: Int32
    seen: Int32
    heap: Int64


class _Own(NamedTuple):
    """One thread's row of `Scratch`."""

    state: UInt8
    cost: Float64
    came_by: Int32
    seen: Int32
    heap: Int64


@dataclass(frozen=True)
class Walks(Struct):
    """The routes to find. `is_open[i]` has a flag for each gate."""

    start: Int32
    goal: Int32
    pace: Float32
    is_open: Bool


@kernel
def search_routes(
    part: Part,
    ground: Ground,
    landmarks: Landmarks,
    scratch: Scratch,
    walks: Walks,
    costs: Float64,
    sizes: Int64,
    first: Int64,
    moves: UInt8,
) -> None:
    """Route `i` goes to `moves[first[i]:first[i + 1]]`, if it fits."""
    (low, high), own = own_part(part), _row_of(scratch, part[THREAD])
    for i in range(low, high):
        start, goal, pace = walks.start[i : i + 1], walks.goal[i], np.float64(walks.pace[i])
        seen = _search(ground, landmarks, own, start, goal, pace, walks.is_open[i])
        costs[i], sizes[i] = np.inf, 0
        if own.state[goal] == DONE:
            costs[i] = own.cost[goal]
            sizes[i] = _trace_back(ground, own, start[0], goal, moves[first[i] : first[i + 1]])
        for index in range(seen):
            own.state[np.uint32(own.seen[index])] = UNSEEN


@kernel
def flood(
    ground: Ground, landmarks: Landmarks, scratch: Scratch, sources: Int32, is_open: Bool
) -> Float32:
    """The cost of each tile from the nearest source, which is infinite where none leads."""
    own, costs = _row_of(scratch, 0), np.full(len(ground.slowness), np.inf, np.float32)
    seen = _search(ground, landmarks, own, sources, NONE, landmarks.pace, is_open)
    for tile in own.seen[:seen]:
        costs[tile], own.state[tile] = own.cost[tile], UNSEEN
    return costs


@inline
def _row_of(scratch: Scratch, row: int) -> _Own:
    return _Own(
        scratch.state[row],
        scratch.cost[row],
        scratch.came_by[row],
        scratch.seen[row],
        scratch.heap[row],
    )


@inline
def _search(
    ground: Ground,
    landmarks: Landmarks,
    own: _Own,
    sources: Int32,
    goal: int,
    pace: float,
    is_open: Bool,
) -> int:
    """Go on until the goal is done or, with no goal, all that can be reached. Count the tiles seen."""
    # To a slow walker a link is worth fewer tiles than the landmarks were told.
    share = min(landmarks.pace / pace, 1.0) if len(ground.link_end) else 1.0
    weight, size, seen = landmarks.weight * share * TIE_BREAK, 0, 0
    for source in sources:
        own.state[source], own.cost[source], own.seen[seen] = QUEUED, 0.0, source
        size, seen = push(own.heap, size, 0.0, source), seen + 1
    while size:
        tile, size = pop(own.heap, size)
        here = np.uint32(tile)
        if own.state[here] == DONE:
            continue
        own.state[here] = DONE
        if tile == goal:
            break
        first_link, links = ground.first_link[here], ground.first_link[here + 1]
        for way in range(ground.moves + links - first_link):
            if way < ground.moves:
                to, by = np.uint32(tile + ground.steps[way]), way
                if own.state[to] == DONE or not may_step(ground, is_open, tile, way):
                    continue
                cost = own.cost[here] + step_cost(ground, tile, way)
            else:
                link = first_link + way - ground.moves
                to, by = np.uint32(ground.link_end[link]), link + len(MOVES)
                if own.state[to] == DONE or not may_cross(ground, is_open, link):
                    continue
                cost = own.cost[here] + ground.link_seconds[link] / pace
            if own.state[to] == UNSEEN:
                own.state[to], own.seen[np.uint32(seen)], seen = QUEUED, to, seen + 1
            elif cost > own.cost[to] - 1e-9:
                continue
            own.cost[to], own.came_by[to] = cost, by
            ahead = 0.0 if goal == NONE else weight * _lower_bound(ground, landmarks, int(to), goal)
            size = push(own.heap, size, cost + ahead, int(to))
    return seen


@inline
def _lower_bound(ground: Ground, landmarks: Landmarks, tile: int, goal: int) -> float:
    stride, bound = np.uint32(ground.stride), np.float32(0)
    here, there = np.uint32(tile), np.uint32(goal)
    for landmark in range(landmarks.costs.shape[1]):
        apart = abs(landmarks.costs[here, landmark] - landmarks.costs[there, landmark])
        bound = apart if apart > bound else bound
    across = np.int64(here % stride) - np.int64(there % stride)
    down = np.int64(here // stride) - np.int64(there // stride)
    straight = tiles_apart(int(across), int(down), ground.moves == len(MOVES))
    return float(max(np.float64(bound), straight * landmarks.least_slowness))


@inline
def tiles_apart(across: int, down: int, diagonal: bool) -> float:
    """The length of a walk over open ground."""
    return abs(across) + abs(down) - diagonal * DIAGONAL_SAVING * min(abs(across), abs(down))


@inline
def _trace_back(ground: Ground, own: _Own, start: int, goal: int, moves: UInt8) -> int:
    """Write the route, if it fits, and return its size."""
    tile, size = np.int64(goal), 0
    while tile != start:
        link = own.came_by[tile] - len(MOVES)
        # The whole route is reversed afterwards, so a link's last byte comes first.
        for byte in range(LINK_BYTES - 1 if link >= 0 else 0, -1, -1):
            if size < len(moves):
                bits = LINK_MARK | (link >> byte * LINK_BITS) & (LINK_MARK - 1)
                moves[size] = bits if link >= 0 else own.came_by[tile]
            size += 1
        tile = ground.link_start[link] if link >= 0 else tile - ground.steps[own.came_by[tile]]
    for step in range(size // 2 if size <= len(moves) else 0):
        moves[step], moves[size - 1 - step] = moves[size - 1 - step], moves[step]
    return size
