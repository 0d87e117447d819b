"""Quickest routes. One depends only on the terrain, its ends, the pace and the open gates."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from townsfolk.components.agents import LINK_BITS, LINK_BYTES, LINK_MARK
from townsfolk.components.space import Grid
from townsfolk.components.terrain import Links, Terrain
from townsfolk.ecs import Bool, Float32, Float64, Int32, Int64, UInt8
from townsfolk.ecs.native.threads import Threads
from townsfolk.systems.routing.ground import Ground, flat, ground_of, tile_numbers
from townsfolk.systems.routing.kernels.search import Landmarks, Scratch, Walks, flood, search_routes
from townsfolk.systems.space.pathfinding import Routes, collect_routes

#: A large map has fewer landmarks, so that their costs are about this many numbers.
MOST_LANDMARKS, FEWEST_LANDMARKS, LANDMARK_COSTS = 16, 2, 2**25


class Router:
    """It is made again when the walls or the terrain change. `pace` is the usual seconds a tile."""

    def __init__(self, terrain: Terrain, grid: Grid, diagonal: bool, pace: float) -> None:
        self.terrain, self.regions, self.diagonal, self.pace = terrain, grid.regions, diagonal, pace
        self.ground = ground_of(terrain, grid.blocked, diagonal, terrain.links)
        self._scratch = self._allocate(1)

    def routes(
        self,
        ends: tuple[Int32, Int32],
        pace: Float32,
        is_open: Bool,
        threads: Threads,
        ground: Ground | None = None,
    ) -> Routes:
        """`ends` are the starts and the goals, as rows of (x, y). `ground` is from `without`."""
        start, goal = (tile_numbers(at[:, 0], at[:, 1], self.ground.stride) for at in ends)
        landmarks = self._landmarks
        if len(self._scratch.state) < threads.count:
            self._scratch = self._allocate(threads.count)

        def search(some: Int64 | slice, first: Int64, moves: UInt8) -> tuple[Float64, Int64]:
            walks, count = Walks(start[some], goal[some], pace[some], is_open[some]), len(first) - 1
            found = np.empty(count), np.empty(count, np.int64)
            where = threads.over(count, grain=2), ground or self.ground, landmarks, self._scratch
            search_routes(*where, walks, *found, first, moves)
            return found

        return collect_routes(*ends, search)

    def without(self, tiles: Bool) -> Ground:
        """The ground with more walls. The landmarks still hold, since no way is quicker."""
        walls = flat(tiles, False)
        return replace(self.ground, slowness=np.where(walls, np.inf, self.ground.slowness))

    def tiles_along(self, start: Int32, moves: UInt8) -> Int32:
        """The (x, y) after each byte of a route. A link is crossed with its last byte."""
        ground, tiles, link, bytes_read = self.ground, [], 0, 0
        tile = int(tile_numbers(start[:1], start[1:], ground.stride)[0])
        for move in moves.tolist():
            if move < LINK_MARK:
                tile += int(ground.steps[move])
            else:
                link, bytes_read = link | move - LINK_MARK << bytes_read * LINK_BITS, bytes_read + 1
                if bytes_read == LINK_BYTES:
                    tile, link, bytes_read = int(ground.link_end[link]), 0, 0
            tiles.append(divmod(tile, ground.stride)[::-1])
        return np.array(tiles, np.int32) - 1

    def costs_from(self, sources: Int32, ground: Ground, is_open: Bool) -> Float32:
        unled = Landmarks(np.empty((0, 0), np.float32), self.pace, 0.0, 1.0)
        return flood(ground, unled, self._scratch, sources, is_open)

    @cached_property
    def _landmarks(self) -> Landmarks:
        """Each is the tile that is furthest from those before it, in the largest region."""
        links, tiles = self.terrain.links, len(self.ground.slowness)
        both_ways = Links(
            np.concatenate((links.start, links.end)),
            np.concatenate((links.end, links.start)),
            np.tile(links.seconds, 2),
            np.tile(links.gate, 2),
        )
        ground = ground_of(self.terrain, self.regions == 0, self.diagonal, both_ways)
        regions, all_open = flat(self.regions, 0), np.ones(len(self.terrain.gates) + 1, bool)
        largest = np.bincount(regions, regions > 0).argmax()
        count = min(max(LANDMARK_COSTS // tiles, FEWEST_LANDMARKS), MOST_LANDMARKS)
        costs = np.zeros((tiles, count), np.float32)
        nearest = (regions == largest).astype(np.float32)
        # The first flood only finds a far corner to begin with.
        for index in range(-1, count):
            found = self.costs_from(
                nearest.argmax(keepdims=True).astype(np.int32), ground, all_open
            )
            found[np.isinf(found)] = 0
            costs[:, index], nearest = found, np.minimum(nearest, found) if index > 0 else found
        least = 0.0 if len(links.seconds) else float(self.ground.slowness.min())
        return Landmarks(costs, self.pace, least, 1 + self.terrain.detour)

    def _allocate(self, threads: int) -> Scratch:
        """Memory that no search reaches is never touched, and so costs nothing."""
        ground = self.ground
        shape, open_tiles = (threads, len(ground.slowness)), np.count_nonzero(self.regions)
        # Each source is pushed once, and each way between two tiles once.
        pushes = open_tiles * (ground.moves // 2 + 1) + 2 * len(ground.link_end) + 2
        return Scratch(
            np.zeros(shape, np.uint8),
            np.empty(shape),
            np.empty(shape, np.int32),
            np.empty(shape, np.int32),
            np.empty((threads, pushes), np.int64),
        )
