"""The compiled loops of `action/movement.py`."""

import numpy as np

from townsfolk.components.activities import Action, Stage, Wait
from townsfolk.components.agents import Position, Route, Walk
from townsfolk.components.places import Atlas, Places
from townsfolk.components.space import MOVE_LENGTHS, MOVES
from townsfolk.ecs import NONE, Bool, Float64, Int32, Int64, Rows, UInt8, own_part
from townsfolk.ecs.arrays import copy_span
from townsfolk.ecs.native.compiler import inline, kernel
from townsfolk.ecs.native.parallel import Part
from townsfolk.ecs.native.params import SystemParams, via
from townsfolk.ecs.native.prefetch import ahead, prefetch
from townsfolk.systems.action.kernels.activity import enter_stage

#: Sums of short steps may miss a tick's end by a rounding error.
TIME_TOLERANCE = 1e-6


class WalkParams(SystemParams):
    position: Position
    walk: Walk
    route: Route
    places: Places = via(Atlas)


@kernel
def route_ends(params: WalkParams, rows: Rows) -> tuple[Int32, Int32]:
    starts, goals = np.empty((len(rows), 2), np.int32), np.empty((len(rows), 2), np.int32)
    for index, row in enumerate(rows):
        starts[index, 0], starts[index, 1] = params.position.x[row], params.position.y[row]
        goals[index, 0], goals[index, 1] = params.walk.goal_x[row], params.walk.goal_y[row]
    return starts, goals


@kernel
def store_routes(params: WalkParams, rows: Rows, sizes: Int64, moves: UInt8) -> bool:
    """Store the routes and return True. If any does not fit, store none and return False."""
    route = params.route
    fit, at = True, 0
    for index, row in enumerate(rows):
        fit &= sizes[index] <= route.capacity[row]
        prefetch(route.move, route.start[row])
    for index, row in enumerate(rows if fit else rows[:0]):
        copy_span(moves, at, route.move, route.start[row], sizes[index])
        route.size[row], at = sizes[index], at + sizes[index]
        params.walk.needs_route[row], params.walk.steps_taken[row] = False, 0
    return fit


@kernel
def walk_routes(
    part: Part, params: WalkParams, tiles: Float64, displaced: Bool, rows: Rows, tick_end: float
) -> None:
    """Move the agents, and write how far each went. One that is `displaced` stays where it is."""
    low, high = own_part(part)
    position, walk, route = params.position, params.walk, params.route
    for index in range(low, high):
        row, next_row = rows[index], ahead(rows, index)
        prefetch(route.move, route.start[next_row] + walk.steps_taken[next_row])
        x, y, step = position.x[row], position.y[row], walk.steps_taken[row]
        time = walk.stepped_at[row]
        tiles[index] = 0
        while step < route.size[row]:
            move = route.move[route.start[row] + step]
            finished = time + MOVE_LENGTHS[move] * walk.seconds_per_tile[row]
            if finished > tick_end + TIME_TOLERANCE:
                break
            x, y, step, time = x + MOVES[move, 0], y + MOVES[move, 1], step + 1, finished
            tiles[index] += MOVE_LENGTHS[move]
        # A route is relative moves, so it avoids walls only from the tile that it was found for.
        stepped = step > walk.steps_taken[row]
        displaced[index] = stepped and not _leads_to_goal(params, row, step, x, y)
        if displaced[index]:
            tiles[index] = 0
            continue
        position.x[row], position.y[row], walk.steps_taken[row] = x, y, step
        walk.stepped_at[row] = time
        walk.tiles_walked[row] += tiles[index]
    # A separate loop, so that the cache misses of these scattered map reads overlap.
    for row in rows[low:high]:
        position.place[row], position.room[row] = place_and_room(
            params.places, position.x[row], position.y[row]
        )


@inline
def _leads_to_goal(params: WalkParams, row: int, step: int, x: int, y: int) -> bool:
    """Whether the agent's route, from this step on, leads from (x, y) to its goal."""
    route, start = params.route, params.route.start[row]
    for slot in range(np.uint64(start + step), np.uint64(start + route.size[row])):
        x, y = x + MOVES[route.move[slot], 0], y + MOVES[route.move[slot], 1]
    return bool(x == params.walk.goal_x[row] and y == params.walk.goal_y[row])


@inline
def place_and_room(places: Places, x: int, y: int) -> tuple[int, int]:
    place = places.at[y, x]
    return place, NONE if place == NONE else places.room[place]


@kernel
def places_on_tiles(places: Places, x: Int32, y: Int32) -> tuple[Int32, Int32]:
    place, room = np.empty(len(x), np.int32), np.empty(len(x), np.int32)
    height, width = places.at.shape
    for index in range(len(x)):
        if not (0 <= x[index] < width and 0 <= y[index] < height):
            raise IndexError("a tile is off the map")
        place[index], room[index] = place_and_room(places, x[index], y[index])
    return place, room


@kernel
def finish_walks(
    rows: Rows,
    tiles: Float64,
    walk: Walk,
    route_sizes: Int32,
    action: Action,
    seconds: Float64,
    tick_end: float,
    patience: float,
) -> float:
    """Agents at the end of their route begin to wait for room. Return the sum of `tiles`."""
    for row in rows:
        if (
            walk.steps_taken[row] == route_sizes[row]
            and walk.stepped_at[row] <= tick_end + TIME_TOLERANCE
        ):
            enter_stage(action, row, Stage.WAITING, walk.stepped_at[row], seconds)
            action.wait[row], action.until[row] = Wait.FOR_ROOM, walk.stepped_at[row] + patience
    return float(tiles.sum())
