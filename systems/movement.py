"""Finding the way, and walking it."""

from typing import NamedTuple

import numpy as np

from townsfolk.components.activities import IDLE, Action, Stage, Wait, in_stage
from townsfolk.components.agents import ROUTE_ROOM, Position, Route, Walk
from townsfolk.components.places import Atlas, Places
from townsfolk.components.settings import Settings
from townsfolk.components.space import MOVE_LENGTHS, MOVES, Grid
from townsfolk.components.tally import WALKED, Tally
from townsfolk.ecs import NONE, Array, Bool, Float64, Int32, Int64, Rows, UInt8, World, own_part
from townsfolk.ecs.arrays import batches, copy_span, where
from townsfolk.ecs.clock import HOUR, MINUTE
from townsfolk.ecs.kernels import kernel
from townsfolk.ecs.kits import Kit, via
from townsfolk.ecs.machine import ahead, prefetch
from townsfolk.ecs.sharing import Part
from townsfolk.systems.activity import enter, release, stop
from townsfolk.systems.asking import deadline
from townsfolk.systems.routes import find_routes

#: Sums of short steps may miss a tick's end by a rounding error.
SLACK = 1e-6
HOURS_BETWEEN_TRIMS = 6


class Walked(NamedTuple):
    """An event: these agents, by row, were on their way during this tick."""

    agent: Rows


def pathfinding(world: World) -> None:
    """Find a route for all who need one. Those who have none decide again."""
    if world.clock.passes(HOURS_BETWEEN_TRIMS * HOUR):
        # Otherwise each would in time have room for the longest route that it ever walked.
        walking = world[Action].stage == Stage.WALKING
        world[Route].size[~walking] = world[Walk].steps_taken[~walking] = 0
        world.pool(Route).trim(ROUTE_ROOM)
    for rows in batches(where(world[Walk].needs_route)):
        _find_ways(world, rows)


def _find_ways(world: World, rows: Rows) -> None:
    starts, goals = _journeys(world[_Walking], rows)
    routes = find_routes(world[Grid], starts, goals, world[Settings].diagonal, world.threads)
    while not _take_routes(world[_Walking], rows, routes.sizes, routes.moves):
        world[Route].size[rows] = 0
        world.pool(Route).reserve(rows, routes.sizes)
    if len(lost := where(routes.lengths == np.inf)):
        lost = rows[lost]
        release(world, lost)
        world[Action].activity[lost], world[Action].place[lost] = IDLE, NONE


def movement(world: World) -> None:
    action = world[Action]
    if not len(rows := in_stage(action, Stage.WALKING)):
        return
    world.events.emit(Walked(rows))
    kit, tiles, tick_end = world[_Walking], np.empty(len(rows)), world.clock.tick_end
    tally, patience = world[Tally], float(world[Settings].patience_minutes * MINUTE)
    _walk(world.threads.over(len(rows), grain=64), kit, tiles, rows, tick_end)
    # In one thread, since the order of a sum of floats shows in it.
    tally.tiles_walked += _arrive(
        rows, tiles, kit.walk, kit.route.size, action, tally.seconds, tick_end, patience
    )


def host_movement(world: World) -> None:
    """In place of `movement`, where a host moves the agents: those whom it has brought arrive."""
    action, now = world[Action], world.clock.seconds
    rows = in_stage(action, Stage.WALKING)
    world[Walk].needs_route[:] = False
    if len(rows := rows[_at_goal(world, rows)]):
        world[Tally].seconds[WALKED] += np.maximum(now - action.since[rows], 0).sum()
        action.since[rows] = np.maximum(action.since[rows], now)
        action.stage[rows], action.wait[rows] = Stage.WAITING, Wait.FOR_ROOM
        action.until[rows] = deadline(world)


def _at_goal(world: World, rows: Rows) -> Bool:
    """On or beside the tile that it set out for, or anywhere in the place that it means to use."""
    position, walk, atlas = world[Position], world[Walk], world[Atlas]
    x, y = position.x[rows], position.y[rows]
    near = np.maximum(abs(x - walk.goal_x[rows]), abs(y - walk.goal_y[rows])) <= 1
    there: Bool = near | atlas.within(world[Action].place[rows], atlas.places.at[y, x])
    return there


def detain(world: World, rows: Rows, until: Array) -> None:
    """Keep agents from walking until some time. They carry on with what they do on the spot."""
    stepped_at = world[Walk].stepped_at
    stepped_at[rows] = np.maximum(stepped_at[rows], until)


def place_at(places: Places, x: Array, y: Array) -> tuple[Int32, Int32]:
    """The innermost place on some tiles, and the room round it."""
    place = places.at[y, x]
    room = np.full_like(place, NONE)
    room[place != NONE] = places.room[place[place != NONE]]
    return place, room


def put(world: World, rows: Rows, x: Array, y: Array) -> None:
    """Set agents down on other tiles. Those who walk carry on, as do those still at their place."""
    position, action = world[Position], world[Action]
    walking, position.x[rows], position.y[rows] = action.stage[rows] == Stage.WALKING, x, y
    stop(world, rows[~walking & ~_at_goal(world, rows) & (action.place[rows] != NONE)])
    position.place[rows], position.room[rows] = place_at(world[Atlas].places, x, y)
    world[Walk].needs_route[rows] = walking


def set_tiles(world: World, x: Array, y: Array, blocked: bool) -> None:
    """Block or open tiles. Routes follow, and whoever stood there steps to the nearest open tile."""
    grid, position = world[Grid], world[Position]
    grid.blocked[y, x] = blocked
    grid.clear_cache()
    world[Walk].needs_route |= world[Action].stage == Stage.WALKING
    if len(buried := where(grid.blocked[position.y, position.x])):
        from scipy import ndimage

        to_y, to_x = ndimage.distance_transform_edt(
            grid.blocked, return_distances=False, return_indices=True
        )
        here = position.y[buried], position.x[buried]
        put(world, buried, to_x[here], to_y[here])


class _Walking(Kit):
    position: Position
    walk: Walk
    route: Route
    at: Int32 = via(Atlas, "places.at")
    room: Int32 = via(Atlas, "places.room")


@kernel
def _journeys(kit: _Walking, rows: Rows) -> tuple[Int32, Int32]:
    starts, goals = np.empty((len(rows), 2), np.int32), np.empty((len(rows), 2), np.int32)
    for index, row in enumerate(rows):
        starts[index, 0], starts[index, 1] = kit.position.x[row], kit.position.y[row]
        goals[index, 0], goals[index, 1] = kit.walk.goal_x[row], kit.walk.goal_y[row]
    return starts, goals


@kernel
def _take_routes(kit: _Walking, rows: Rows, sizes: Int64, moves: UInt8) -> bool:
    """Unless somebody lacks the room, in which case it does nothing and says so."""
    route = kit.route
    fit, at = True, 0
    for index, row in enumerate(rows):
        fit &= sizes[index] <= route.capacity[row]
        prefetch(route.move, route.start[row])
    for index, row in enumerate(rows if fit else rows[:0]):
        copy_span(moves, at, route.move, route.start[row], sizes[index])
        route.size[row], at = sizes[index], at + sizes[index]
        kit.walk.needs_route[row], kit.walk.steps_taken[row] = False, 0
    return fit


@kernel
def _walk(part: Part, kit: _Walking, tiles: Float64, rows: Rows, tick_end: float) -> None:
    low, high = own_part(part)
    position, walk, route = kit.position, kit.walk, kit.route
    for index in range(low, high):
        row, coming = rows[index], ahead(rows, index)
        prefetch(route.move, route.start[coming] + walk.steps_taken[coming])
        x, y, step = position.x[row], position.y[row], walk.steps_taken[row]
        time = walk.stepped_at[row]
        tiles[index] = 0
        while step < route.size[row]:
            move = route.move[route.start[row] + step]
            finished = time + MOVE_LENGTHS[move] * walk.seconds_per_tile[row]
            if finished > tick_end + SLACK:
                break
            x, y, step, time = x + MOVES[move, 0], y + MOVES[move, 1], step + 1, finished
            tiles[index] += MOVE_LENGTHS[move]
        position.x[row], position.y[row], walk.steps_taken[row] = x, y, step
        walk.stepped_at[row] = time
        walk.tiles_walked[row] += tiles[index]
    # Apart, so that these reads from all over the map wait side by side.
    for row in rows[low:high]:
        place = position.place[row] = kit.at[position.y[row], position.x[row]]
        position.room[row] = NONE if place == NONE else kit.room[place]


@kernel
def _arrive(
    rows: Rows,
    tiles: Float64,
    walk: Walk,
    steps: Int32,
    action: Action,
    seconds: Float64,
    tick_end: float,
    patience: float,
) -> float:
    """Those at the end of their route begin to wait for room. Gives the sum of the tiles."""
    for row in rows:
        if walk.steps_taken[row] == steps[row] and walk.stepped_at[row] <= tick_end + SLACK:
            enter(action, row, Stage.WAITING, walk.stepped_at[row], seconds)
            action.wait[row], action.until[row] = Wait.FOR_ROOM, walk.stepped_at[row] + patience
    return float(tiles.sum())
