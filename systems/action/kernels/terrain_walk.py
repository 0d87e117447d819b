"""Walking along routes on a terrain."""

import numpy as np

from townsfolk.components.agents import LINK_BITS, LINK_BYTES, LINK_MARK, Route
from townsfolk.components.space import MOVE_LENGTHS
from townsfolk.ecs import NONE, Bool, Float64, Rows, own_part
from townsfolk.ecs.native.compiler import inline, kernel
from townsfolk.ecs.native.parallel import Part
from townsfolk.systems.action.kernels.movement import TIME_TOLERANCE, WalkParams, place_and_room
from townsfolk.systems.routing.ground import Ground, may_cross, may_step, step_cost, tile_number


@kernel
def walk_terrain(
    part: Part,
    params: WalkParams,
    ground: Ground,
    is_open: Bool,
    tiles: Float64,
    displaced: Bool,
    rows: Rows,
    tick_end: float,
) -> None:
    """Like `walk_routes`. One whose way is shut anywhere ahead is also `displaced`.

    A link cannot be left half way. So one who enters it is put at its end at once, hidden, and
    takes no step before the time at which it comes out.
    """
    low, high = own_part(part)
    position, walk, route = params.position, params.walk, params.route
    for index in range(low, high):
        row, deadline = rows[index], tick_end + TIME_TOLERANCE
        tile = tile_number(position.x[row], position.y[row], ground.stride)
        step, time, on_link = walk.steps_taken[row], walk.stepped_at[row], position.room[row] < NONE
        tiles[index] = 0
        displaced[index] = time < tick_end and not _can_follow(params, ground, is_open[index], row)
        while step < route.size[row] and time <= deadline and not displaced[index]:
            move = route.move[route.start[row] + step]
            if move >= LINK_MARK:
                if time > tick_end - TIME_TOLERANCE:
                    break
                link = _link_at(route, route.start[row] + step)
                tile, time = ground.link_end[link], time + ground.link_seconds[link]
                step, on_link = step + LINK_BYTES, True
                continue
            finished = time + step_cost(ground, tile, move) * walk.seconds_per_tile[row]
            if finished > deadline or time >= tick_end:
                break
            tile, step, time = tile + ground.steps[move], step + 1, finished
            tiles[index] += MOVE_LENGTHS[move]
        x, y = tile % ground.stride - 1, tile // ground.stride - 1
        position.x[row], position.y[row], walk.steps_taken[row] = x, y, step
        walk.stepped_at[row] = time
        walk.tiles_walked[row] += tiles[index]
        if on_link and time > deadline:
            position.place[row], position.room[row] = NONE, NONE - 1 - position.entities[row]
        else:
            position.place[row], position.room[row] = place_and_room(params.places, x, y)


@inline
def _link_at(route: Route, slot: int) -> int:
    link = 0
    for byte in range(LINK_BYTES):
        link |= int(np.int64(route.move[slot + byte]) - LINK_MARK) << byte * LINK_BITS
    return link


@inline
def _can_follow(params: WalkParams, ground: Ground, is_open: Bool, row: int) -> bool:
    """Whether the rest of the agent's route leads from where it is to its goal, past no shut gate."""
    route, walk, has_gates = params.route, params.walk, len(is_open) > 1
    tile = tile_number(params.position.x[row], params.position.y[row], ground.stride)
    slot, end = route.start[row] + walk.steps_taken[row], route.start[row] + route.size[row]
    while slot < end:
        move = route.move[np.uint64(slot)]
        if move >= LINK_MARK:
            link = _link_at(route, slot)
            if link >= len(ground.link_end) or ground.link_start[link] != tile:
                return False
            if not may_cross(ground, is_open, link):
                return False
            tile, slot = ground.link_end[link], slot + LINK_BYTES
            continue
        # A route that began elsewhere may leave the map, so a tile is read only if it is in it.
        if has_gates and not (
            ground.stride < tile < len(ground.slowness) - ground.stride - 1
            and may_step(ground, is_open, tile, move)
        ):
            return False
        tile, slot = tile + ground.steps[move], slot + 1
    return bool(tile == tile_number(walk.goal_x[row], walk.goal_y[row], ground.stride))
