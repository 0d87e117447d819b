"""Finding routes and walking along them."""

from typing import NamedTuple

import numpy as np

from townsfolk.components.activities import IDLE, Action, Stage, Wait, in_stage
from townsfolk.components.agents import ROUTE_ROOM, Position, Route, Walk
from townsfolk.components.places import Atlas, Places
from townsfolk.components.settings import Settings
from townsfolk.components.space import Grid
from townsfolk.components.tally import WALKED, Tally
from townsfolk.ecs import NONE, Array, Bool, Int32, Rows, World
from townsfolk.ecs.arrays import batches, where
from townsfolk.ecs.clock import HOUR, MINUTE
from townsfolk.systems.action.activity import release, stop
from townsfolk.systems.action.kernels.movement import (
    WalkParams,
    finish_walks,
    places_on_tiles,
    route_ends,
    store_routes,
    walk_routes,
)
from townsfolk.systems.action.kernels.terrain_walk import walk_terrain
from townsfolk.systems.asking import deadline
from townsfolk.systems.routing.travel import Travel
from townsfolk.systems.space.open_tiles import nearest_open
from townsfolk.systems.space.pathfinding import Routes

HOURS_BETWEEN_TRIMS = 6


class Walked(NamedTuple):
    """An event: these agents, by row, were walking during this tick."""

    agent: Rows


def pathfinding(world: World) -> None:
    """Find a quickest route for each agent that needs one. If there is none, it decides again."""
    if world.clock.passes(HOURS_BETWEEN_TRIMS * HOUR):
        _trim_routes(world)
    for rows in batches(where(world[Walk].needs_route)):
        _plan_routes(world, rows)


def _trim_routes(world: World) -> None:
    """Free memory. Otherwise each agent keeps room for the longest route that it ever walked."""
    walking = world[Action].stage == Stage.WALKING
    world[Route].size[~walking] = world[Walk].steps_taken[~walking] = 0
    world.pool(Route).trim(ROUTE_ROOM)


def _plan_routes(world: World, rows: Rows) -> None:
    starts, goals = route_ends(world[WalkParams], rows)
    give_routes(world, rows, world[Travel].routes(world, rows, starts, goals))


def give_routes(world: World, rows: Rows, routes: Routes) -> None:
    while not store_routes(world[WalkParams], rows, routes.sizes, routes.moves):
        world[Route].size[rows] = 0
        world.pool(Route).reserve(rows, routes.sizes)
    if len(unreachable := where(routes.lengths == np.inf)):
        unreachable = rows[unreachable]
        release(world, unreachable)
        world[Action].activity[unreachable], world[Action].place[unreachable] = IDLE, NONE


def movement(world: World) -> None:
    """Walk each agent along its route. One that was moved, or finds a gate shut, gets a new route."""
    action = world[Action]
    if not len(rows := in_stage(action, Stage.WALKING)):
        return
    world.events.emit(Walked(rows))
    if len(displaced := _walk(world, rows)):
        _plan_routes(world, displaced)
        _walk(world, displaced[action.stage[displaced] == Stage.WALKING])


def _walk(world: World, rows: Rows) -> Rows:
    """Take the steps that fit in this tick. Return the agents that are off their routes."""
    params, tick_end, tally = world[WalkParams], world.clock.tick_end, world[Tally]
    tiles, displaced = np.empty(len(rows)), np.empty(len(rows), bool)
    patience = float(world[Settings].patience_minutes * MINUTE)
    part = world.threads.over(len(rows), grain=64)
    if router := world[Travel].router(world):
        is_open = world[Travel].open_gates(world, router.terrain.gates, rows)
        walk_terrain(part, params, router.ground, is_open, tiles, displaced, rows, tick_end)
    else:
        walk_routes(part, params, tiles, displaced, rows, tick_end)
    # One thread, because a sum of floats depends on its order.
    tally.tiles_walked += finish_walks(
        rows,
        tiles,
        params.walk,
        params.route.size,
        world[Action],
        tally.seconds,
        tick_end,
        patience,
    )
    return rows[displaced]


def host_movement(world: World) -> None:
    """Replaces `movement` when a host moves the agents. A walker that is at its goal arrives."""
    action, now = world[Action], world.clock.seconds
    rows = in_stage(action, Stage.WALKING)
    world[Walk].needs_route[:] = False
    if len(rows := rows[_at_goal(world, rows)]):
        world[Tally].seconds[WALKED] += np.maximum(now - action.since[rows], 0).sum()
        action.since[rows] = np.maximum(action.since[rows], now)
        action.stage[rows], action.wait[rows] = Stage.WAITING, Wait.FOR_ROOM
        action.until[rows] = deadline(world)


def _at_goal(world: World, rows: Rows) -> Bool:
    """Whether each agent is on or beside its goal tile, or anywhere in the place that it chose."""
    position, walk, atlas = world[Position], world[Walk], world[Atlas]
    x, y = position.x[rows], position.y[rows]
    near = np.maximum(abs(x - walk.goal_x[rows]), abs(y - walk.goal_y[rows])) <= 1
    there: Bool = near | atlas.within(world[Action].place[rows], atlas.places.at[y, x])
    return there


def hold_still(world: World, rows: Rows, until: Array) -> None:
    """Keep agents from walking until the given time. Activities that they are doing continue."""
    stepped_at = world[Walk].stepped_at
    stepped_at[rows] = np.maximum(stepped_at[rows], until)


def place_at(places: Places, x: Array, y: Array) -> tuple[Int32, Int32]:
    """The innermost place on each tile, and the room around it."""
    return places_on_tiles(places, x.astype(np.int32), y.astype(np.int32))


def teleport(world: World, rows: Rows, x: Array, y: Array) -> None:
    """Put agents on other tiles. A walker gets a new route. One taken out of its place stops."""
    position, action = world[Position], world[Action]
    world[Walk].stepped_at[rows[position.room[rows] < NONE]] = world.clock.seconds
    walking, position.x[rows], position.y[rows] = action.stage[rows] == Stage.WALKING, x, y
    stop(world, rows[~walking & ~_at_goal(world, rows) & (action.place[rows] != NONE)])
    position.place[rows], position.room[rows] = place_at(world[Atlas].places, x, y)
    world[Walk].needs_route[rows] = walking


def reroute(world: World) -> None:
    world[Walk].needs_route |= world[Action].stage == Stage.WALKING


def set_tiles(world: World, x: Array, y: Array, blocked: bool) -> None:
    """Block or open tiles. Walkers get new routes; an agent in a wall goes to the nearest open tile."""
    grid, position = world[Grid], world[Position]
    grid.set_tiles(x, y, blocked)
    reroute(world)
    if len(in_wall := where(grid.blocked[position.y, position.x])):
        here = position.x[in_wall], position.y[in_wall]
        teleport(world, in_wall, *nearest_open(grid.blocked, *here))
