"""Those who know that a place is dangerous leave it, choose nothing in it, and walk round it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from townsfolk.components.activities import IDLE
from townsfolk.components.agents import Agent, Walk
from townsfolk.components.places import Atlas
from townsfolk.components.reacting import Emergency
from townsfolk.components.regions import pieces_of
from townsfolk.components.settings import Settings
from townsfolk.components.space import MOVES, Grid
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Bool, Int32, Rows, UInt8, World
from townsfolk.ecs.arrays import offsets, where
from townsfolk.ecs.resources import Resource
from townsfolk.minds import Options
from townsfolk.systems.action.movement import give_routes
from townsfolk.systems.reacting.emergencies import knowers_of
from townsfolk.systems.routing.travel import Travel, tiles_of
from townsfolk.systems.space.pathfinding import Routes, find_routes

#: Somebody with nothing else to do waits this many tiles from the danger, on one of so many tiles.
SAFE_DISTANCE, NEAREST_REFUGES = 3, 8
MOST_MAPS_KEPT = 8


class SafeMap:
    """The map with some places walled off."""

    def __init__(self, world: World, places: tuple[int, ...]) -> None:
        from scipy import ndimage

        atlas, self._whole = world[Atlas], world[Grid].regions
        unsafe = np.zeros(len(atlas.names) + 1, bool)
        for place in places:
            unsafe[place : atlas.places.end[place]] = True
        self.unsafe: Bool = unsafe[atlas.places.at]
        self.grid = Grid(world[Grid].blocked | self.unsafe)
        self.grid.join(links := world[Grid].links)
        self.router = world[Travel].router(world)
        self.ground = self.router and self.router.without(self.unsafe)
        near, beside = (
            ndimage.maximum_filter(self.unsafe, 2 * tiles + 1) for tiles in (SAFE_DISTANCE, 1)
        )
        if links:
            # Ground that is drawn nearby may be another floor, and a link may lead far.
            pieces = pieces_of(~world[Grid].blocked)
            near &= np.isin(pieces, pieces[self.unsafe])
            ends = links.end[self.unsafe[links.start[:, 1], links.start[:, 0]]]
            near[ends[:, 1], ends[:, 0]] = True
        y, x = np.nonzero(near & ~self.grid.blocked)
        self._refuges = np.column_stack((x, y)).astype(np.int32)
        # The street is better than somebody's room, and a doorway is the last choice.
        indoors = np.append(atlas.places.room, NONE)[atlas.places.at[y, x]] != NONE
        self._drawback = indoors + 2 * beside[y, x]

    def is_of(self, world: World) -> bool:
        return self._whole is world[Grid].regions and self.router is world[Travel].router(world)

    def routes(self, world: World, rows: Rows, starts: Int32, goals: Int32) -> Routes:
        if self.ground:
            return world[Travel].routes(world, rows, starts, goals, self.ground)
        return find_routes(self.grid, starts, goals, world[Settings].diagonal)

    def tiles_along(self, start: Int32, moves: UInt8) -> Int32:
        if self.router:
            return self.router.tiles_along(start, moves)
        tiles: Int32 = start + MOVES[moves].cumsum(axis=0)
        return tiles

    def ways_out(self, tiles: Int32, keys: Rows) -> Int32:
        """For each (x, y), a safe tile near it: itself if it is safe, or if none can be reached."""
        from scipy.spatial import KDTree

        found, region = tiles.copy(), self._whole[tiles[:, 1], tiles[:, 0]]
        inside = self.unsafe[tiles[:, 1], tiles[:, 0]]
        for number in np.unique(region[inside]):
            reachable = self._whole[self._refuges[:, 1], self._refuges[:, 0]] == number
            if reachable.any():
                best = self._refuges[
                    reachable & (self._drawback == self._drawback[reachable].min())
                ]
                own, count = inside & (region == number), min(NEAREST_REFUGES, len(best))
                nearest = np.asarray(KDTree(best).query(tiles[own], range(1, count + 1))[1])
                found[own] = best[nearest[np.arange(len(nearest)), keys[own] % count]]
        return found


class SafeMaps(Resource):
    def __init__(self) -> None:
        self.clear_cache()

    def clear_cache(self) -> None:
        self._maps: dict[tuple[int, ...], SafeMap] = {}

    def without(self, world: World, places: tuple[int, ...]) -> SafeMap:
        if places not in self._maps or not self._maps[places].is_of(world):
            if len(self._maps) >= MOST_MAPS_KEPT:
                del self._maps[next(iter(self._maps))]
            self._maps[places] = SafeMap(world, places)
        return self._maps[places]


def keep_out_of_danger(world: World, options: Options) -> Options:
    """Drop what is in a danger or beyond it. What needs no place is done at a safe distance."""
    for own, safe in _by_dangers_known(world, options.rows):
        rows, here = options.rows[own], tiles_of(world, options.rows[own])
        refuge = np.zeros((len(options.rows), 2), np.int32)
        refuge[own] = safe.ways_out(here, world[Agent].key[rows])
        owner = np.arange(len(options.rows)).repeat(np.diff(options.first))
        regions, (to_x, to_y) = safe.grid.regions, refuge[owner].T
        # One who cannot get out keeps all of its options.
        wary = np.isin(owner, own) & ~safe.unsafe[to_y, to_x]
        moved = wary & (options.place == NONE) & safe.unsafe[options.y, options.x]
        x, y = np.where(moved, to_x, options.x), np.where(moved, to_y, options.y)
        away = options.seconds_away.copy()
        goals = np.column_stack((x[moved], y[moved]))
        away[moved] = world[Travel].seconds_to(world, options.agent[moved], goals)
        # A gate may be shut between it and the refuge.
        shut_in = np.isinf(away)
        x, y = np.where(shut_in, options.x, x), np.where(shut_in, options.y, y)
        away[shut_in] = options.seconds_away[shut_in]
        kept = ~wary | (regions[y, x] == regions[to_y, to_x])
        kept |= (options.activity == IDLE) & (options.place == NONE)
        options = replace(options, x=x, y=y, seconds_away=away).keep(kept)
    return options


def safe_routes(world: World) -> None:
    """Give those who know of a danger a route that leaves it at once, and then keeps out of it."""
    if not len(world[Emergency]):
        return
    walk = world[Walk]
    walkers = where(walk.needs_route)
    for own, safe in _by_dangers_known(world, walkers):
        rows = walkers[own]
        here, goals = (
            tiles_of(world, rows),
            np.column_stack((walk.goal_x[rows], walk.goal_y[rows])),
        )
        out = world[Travel].routes(world, rows, here, safe.ways_out(here, world[Agent].key[rows]))
        exits, first_legs = _until_safe(safe, here, out)
        onward = safe.routes(world, rows, exits, goals)
        # The others are left to `pathfinding`.
        found = where(np.isfinite(onward.lengths) & ~safe.unsafe[exits[:, 1], exits[:, 0]])
        second_legs = np.split(onward.moves, offsets(onward.sizes)[1:])
        moves = [leg for i in found for leg in (first_legs[i], second_legs[i])]
        sizes = np.array([*map(len, moves)], np.int64).reshape(-1, 2).sum(axis=1)
        joined = np.concatenate([np.empty(0, np.uint8), *moves])
        give_routes(world, rows[found], Routes(sizes.astype(float), sizes, joined))


def dangers_in_words(world: World, row: int) -> str:
    """A prompt section."""
    emergencies, words, entity = world[Emergency], world[Glossary], world[Agent].entities[row]
    return " ".join(
        words.wording.danger.format(
            topic=words.sentence(words.phrases[emergencies.phrase[own]]),
            place=words.place(emergencies.place[own]),
        )
        for own in _dangers(world)
        if entity in knowers_of(world, own)
    )


def _dangers(world: World) -> Rows:
    emergencies = world[Emergency]
    return where(emergencies.dangerous & (emergencies.place != NONE))


def _by_dangers_known(world: World, rows: Rows) -> Iterator[tuple[Rows, SafeMap]]:
    """The positions in `rows` of those who know of the same dangers, and their map."""
    if not (len(world[Emergency]) and len(rows) and len(dangers := _dangers(world))):
        return
    entities = world[Agent].entities[rows]
    knows = np.column_stack([np.isin(entities, knowers_of(world, own)) for own in dangers])
    for known in np.unique(knows[knows.any(axis=1)], axis=0):
        places = tuple(np.unique(world[Emergency].place[dangers[known]]).tolist())
        yield where((knows == known).all(axis=1)), world[SafeMaps].without(world, places)


def _until_safe(safe: SafeMap, starts: Int32, routes: Routes) -> tuple[Int32, list[UInt8]]:
    """Each route as far as its first safe tile, and that tile."""
    exits, legs = starts.copy(), np.split(routes.moves, offsets(routes.sizes)[1:])
    for index in where(routes.sizes):
        tiles = safe.tiles_along(starts[index], legs[index])
        last = int(safe.unsafe[tiles[:, 1], tiles[:, 0]].argmin())
        exits[index], legs[index] = tiles[last], legs[index][: last + 1]
    return exits, legs
