"""How agents get about a world: by distance on a plain map, by the terrain, or as a host says."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from townsfolk.components.agents import Position, Walk
from townsfolk.components.places import Atlas
from townsfolk.components.settings import Settings
from townsfolk.components.space import Grid
from townsfolk.components.terrain import Gate, Landscape
from townsfolk.ecs import NONE, Array, Bool, Float32, Int32, Int64, Resource, Rows, World
from townsfolk.ecs.clock import MINUTE
from townsfolk.systems.routing.ground import Ground, tile_numbers
from townsfolk.systems.routing.host_times import HostTimes, ask_host, places_in_mind
from townsfolk.systems.routing.kernels.times import (
    BY_DISTANCE,
    BY_HOST,
    BY_ZONES,
    TravelTimes,
    travel_times,
)
from townsfolk.systems.routing.router import Router
from townsfolk.systems.routing.time_table import TimeTable
from townsfolk.systems.space.pathfinding import Routes, find_routes

_NO_FLOATS, _NO_INTS = np.empty(0, np.float32), np.empty(0, np.int32)
PLAIN_TIMES = TravelTimes(
    source=BY_DISTANCE,
    table=np.empty((0, 0), np.float32),
    row=_NO_INTS,
    scale=_NO_FLOATS,
    wait=_NO_FLOATS,
    stride=0,
    diagonal=False,
    zone_at=_NO_INTS,
    centre=np.empty((0, 2), np.int32),
    slowness=_NO_FLOATS,
    pairs=np.empty(0, np.int64),
    seconds=_NO_FLOATS,
)


class Travel(Resource):
    """It keeps what is worked out from the map until the map changes."""

    def __init__(self, open_gates: Callable[[World, tuple[Gate, ...], Rows], Bool]) -> None:
        self.open_gates = open_gates
        self.host: HostTimes | None = None
        self._router: Router | None = None
        self._table: TimeTable | None = None
        self._paths: object = None
        self._addresses: Array = np.empty(0, object)

    def is_plain(self, world: World) -> bool:
        return self.host is None and world[Landscape].terrain is None

    def router(self, world: World) -> Router | None:
        """None on a plain map."""
        if (terrain := world[Landscape].terrain) is None:
            return None
        grid, settings, old = world[Grid], world[Settings], self._router
        if not (
            old
            and old.terrain is terrain
            and old.regions is grid.regions
            and old.diagonal == settings.diagonal
        ):
            pace = MINUTE / settings.tiles_per_minute
            self._router, self._table = Router(terrain, grid, settings.diagonal, pace), None
        return self._router

    def routes(
        self, world: World, rows: Rows, starts: Int32, goals: Int32, ground: Ground | None = None
    ) -> Routes:
        if (router := self.router(world)) is None:
            return find_routes(world[Grid], starts, goals, world[Settings].diagonal, world.threads)
        pace, gates = world[Walk].seconds_per_tile[rows], router.terrain.gates
        is_open = self.open_gates(world, gates, rows)
        return router.routes((starts, goals), pace, is_open, world.threads, ground)

    def times(self, world: World, rows: Rows, later_at: Int32 | None = None) -> TravelTimes:
        """From where agents stand or, for the next places in their plans, from `later_at`."""
        starts = tiles_of(world, rows) if later_at is None else later_at
        if self.host:
            pairs = places_in_mind(world, rows, planned_only=later_at is not None)
            seconds = self._ask(world, rows[pairs >> 32], starts[pairs >> 32], pairs & 0xFFFFFFFF)
            return replace(PLAIN_TIMES, source=BY_HOST, pairs=pairs, seconds=seconds)
        if (router := self.router(world)) is None:
            return PLAIN_TIMES
        table = self._table = self._table or TimeTable(router)
        ground, zones, walk = router.ground, table.zones, world[Walk]
        zone = zones.zone_at[tile_numbers(starts[:, 0], starts[:, 1], ground.stride)].clip(0)
        is_open = self.open_gates(world, router.terrain.gates, rows)
        row, scale = table.rows_for(zone, walk.seconds_per_tile[rows], is_open, world.threads)
        on_link = (world[Position].room[rows] < NONE) & (later_at is None)
        wait = on_link * np.maximum(walk.stepped_at[rows] - world.clock.seconds, 0)
        return replace(
            PLAIN_TIMES,
            source=BY_ZONES,
            table=table.table,
            row=row,
            scale=scale,
            wait=wait.astype(np.float32),
            stride=ground.stride,
            diagonal=router.diagonal,
            zone_at=zones.zone_at,
            centre=zones.centre,
            slowness=ground.slowness,
        )

    def seconds_to(self, world: World, rows: Rows, goals: Int32) -> Float32:
        """From where each agent stands to an (x, y). A host is asked about those in a place."""
        starts, pace = tiles_of(world, rows), world[Walk].seconds_per_tile[rows]
        each: Int64 = np.arange(len(rows))
        times = PLAIN_TIMES if self.host else self.times(world, rows)
        seconds = travel_times(times, each, starts, goals.astype(np.int32), pace)
        if self.host:
            place = world[Atlas].places.at[goals[:, 1], goals[:, 0]]
            asked = (place != NONE) & (seconds > 0)
            seconds[asked] = self._ask(world, rows[asked], starts[asked], place[asked])
        return seconds

    def _ask(self, world: World, rows: Rows, starts: Int32, places: Array) -> Float32:
        assert self.host
        if self._paths is not (paths := world[Atlas].paths):
            self._paths, self._addresses = paths, np.array([*paths, ""], object)
        return ask_host(world, self.host, self._addresses, rows, starts, places)


def tiles_of(world: World, rows: Rows) -> Int32:
    return np.column_stack((world[Position].x[rows], world[Position].y[rows]))
