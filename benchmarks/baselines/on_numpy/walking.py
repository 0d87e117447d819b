"""Routes, and walking along them."""

import numpy as np

from benchmarks.baselines.on_numpy.arrays import Array, ranges, starts
from benchmarks.baselines.on_numpy.parts import People, Routes
from benchmarks.baselines.on_numpy.town import Town
from townsfolk.components.activities import Stage
from townsfolk.ecs.clock import MINUTE
from townsfolk.systems.space.pathfinding import find_routes

WALKING, WAITING = int(Stage.WALKING), int(Stage.WAITING)


def head_for(town: Town, people: People, who: Array, x: Array, y: Array) -> None:
    here = people.position
    people.route.next[who] = people.route.end[who]
    away = (x != here.x[who]) | (y != here.y[who])
    if len(who := who[away]):
        start = np.stack([here.x[who], here.y[who]], axis=1, dtype=np.int32)
        goal = np.stack([x[away], y[away]], axis=1, dtype=np.int32)
        found = find_routes(town.grid, start, goal, False)
        set_routes(town, people, who, found.moves, found.sizes)


def set_routes(town: Town, people: People, who: Array, moves: Array, sizes: Array) -> None:
    """Keep the tiles that the moves lead to, so that any number of steps is one look-up."""
    route, here, first = people.route, people.position, starts(sizes)
    if route.used + len(moves) > len(route.tiles):
        _make_room(route, len(moves))
    travelled = np.append(0, town.tile_change.take(moves).cumsum())
    origin = here.y[who] * town.width + here.x[who] - travelled[first]
    route.tiles[route.used : route.used + len(moves)] = travelled[1:] + origin.repeat(sizes)
    route.next[who], route.end[who] = route.used + first, route.used + first + sizes
    route.used += len(moves)


def walk(town: Town, people: People) -> None:
    route, here, action = people.route, people.position, people.action
    who = np.flatnonzero(action.stage == WALKING)
    if not len(who):
        return
    seconds, pace = route.spare_seconds[who] + town.tick_seconds, route.seconds_per_tile[who]
    left = route.end[who] - route.next[who]
    steps = np.minimum((seconds / pace).astype(np.intp), left)
    route.spare_seconds[who] = seconds - steps * pace
    route.next[who] += steps
    town.work.tiles_walked += int(steps.sum())

    moved = who[steps > 0]
    tile = route.tiles[route.next[moved] - 1]
    place = town.place_at.take(tile)
    room = town.room.take(place)
    people.senses.stirred[here.room[moved]] = people.senses.stirred[room] = True
    here.y[moved], here.x[moved] = np.divmod(tile, town.width)
    here.place[moved], here.room[moved] = place, room

    arrived = who[steps == left]
    action.stage[arrived], route.spare_seconds[arrived] = WAITING, 0
    action.until[arrived] = town.now + town.settings.patience_minutes * MINUTE


def _make_room(route: Routes, wanted: int) -> None:
    """Drop the tiles already walked, and leave enough room that this is rare."""
    left = route.end - route.next
    kept = route.tiles[ranges(route.next, left)]
    route.tiles, route.used = np.pad(kept, (0, 3 * (len(kept) + wanted))), len(kept)
    route.next[:], route.end[:] = starts(left), left.cumsum()
