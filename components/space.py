"""The grid of tiles."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from townsfolk.components.regions import pieces_of
from townsfolk.components.terrain import Links
from townsfolk.ecs import Array, Bool, Int32, State, UInt8
from townsfolk.ecs.native.structs import Struct

#: (dx, dy) of each step: four straight ones, then four diagonals.
MOVES = np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)], np.int32)
STRAIGHT_MOVES = 4
MOVE_LENGTHS = np.hypot(MOVES[:, 0], MOVES[:, 1])

#: In a search's slate, a tile that may be stepped on and has not been, and one that may not.
OPEN, WALL = 0, 255
#: How far round changed tiles to look for a way that keeps their regions as they are.
DETOUR = 32


@dataclass(frozen=True)
class SearchBuffers(Struct):
    """Working memory, a row for each thread, for route searches, which leave it as they found it.

    `marks` is the grid inside a border of walls, flattened. The rest is untouched until used.
    """

    marks: UInt8
    stride: int
    visited: Int32
    frontier: Int32


@dataclass
class Grid(State):
    """`blocked[y, x]` is true where nobody can stand."""

    blocked: Bool

    def __post_init__(self) -> None:
        self.join(None)

    def join(self, links: Links | None, everywhere: bool = False) -> None:
        """Say what else than open ground puts tiles in one region."""
        self.links = links if links is not None and len(links.seconds) else None
        self._everywhere = everywhere
        self.clear_cache()

    def clear_cache(self) -> None:
        self._regions: Int32 | None = None
        self._slates: list[SearchBuffers] = []

    def contains(self, x: int, y: int) -> bool:
        height, width = self.blocked.shape
        return bool(0 <= x < width and 0 <= y < height)

    @property
    def regions(self) -> Int32:
        """Tiles with different numbers have no path between them. Walls have 0.

        With gates or one-way links, the same number does not prove that there is one.
        """
        if self._regions is None:
            self._regions = (~self.blocked).astype(np.int32) if self._everywhere else self._label()
        return self._regions

    def _label(self) -> Int32:
        pieces = pieces_of(~self.blocked)
        if self.links is None:
            return pieces
        from scipy.sparse import coo_array, csgraph

        ends = np.array([pieces[at[:, 1], at[:, 0]] for at in (self.links.start, self.links.end)])
        (one, other), count = ends[:, ends.all(axis=0)], int(pieces.max())
        joins = coo_array((np.ones(len(one), bool), (one, other)), shape=(count + 1, count + 1))
        # Nothing joins the walls, and they come first, so they keep number 0.
        regions: Int32 = csgraph.connected_components(joins, directed=False)[1][pieces]
        return regions

    def set_tiles(self, x: Array, y: Array, blocked: bool) -> None:
        """Block or open tiles. The whole map is labelled again only if regions may split or join."""
        regions = self._regions
        self.blocked[y, x] = blocked
        self.clear_cache()
        near = tuple(slice(max(int(v.min()) - DETOUR, 0), v.max() + DETOUR + 1) for v in (y, x))
        if regions is None or regions[near].size == regions.size or self.links or self._everywhere:
            return
        # The pieces of open ground in this window, before and after.
        old, new = pieces_of(regions[near] > 0), pieces_of(~self.blocked[near])
        both = (old > 0) & (new > 0)
        new_of_old, region_of_new = np.zeros(old.max() + 1, int), np.zeros(new.max() + 1, int)
        new_of_old[old[both]], region_of_new[new[both]] = new[both], regions[near][both]
        none_split = (new_of_old[old] == new)[both].all()
        none_joined = (region_of_new[new] == regions[near])[both].all()
        if none_split and none_joined and region_of_new[1:].all():
            regions[near] = region_of_new[new]
            # Caches know that the map has changed when `regions` is another object.
            self._regions = regions.view()

    def borrow_slates(self, threads: int) -> SearchBuffers:
        """Some that no other caller is using, until they are given back."""
        with suppress(IndexError):
            if len((slates := self._slates.pop()).marks) >= threads:
                return slates
        marks = np.pad(self.blocked * np.uint8(WALL), 1, constant_values=WALL)
        visited = np.empty((threads, marks.size), np.int32)
        # Each edge between two tiles is pushed once at most: two for each tile.
        frontier = np.empty((threads, 2, 2 * marks.size), np.int32)
        return SearchBuffers(
            np.tile(marks.ravel(), (threads, 1)), marks.shape[1], visited, frontier
        )

    def give_back(self, slates: SearchBuffers) -> None:
        self._slates.append(slates)
