"""Times from zone to zone, kept for each start, class of access and pace that is in use."""

import numpy as np

from townsfolk.ecs import Bool, Float32, Int32
from townsfolk.ecs.native.threads import Threads
from townsfolk.systems.routing.kernels.times import fill_rows
from townsfolk.systems.routing.router import Router
from townsfolk.systems.routing.zones import zones_of

#: The table holds about this many times. It starts again when it is full.
MOST_TIMES, MOST_ROWS = 2**26, 2**16
#: Where links make the best way depend on the pace, so many paces in each doubling are told apart.
PACES_PER_DOUBLING = 4


class TimeTable:
    """A row is the same whenever it is worked out, so what is kept changes no result."""

    def __init__(self, router: Router) -> None:
        self.zones, self._usual = zones_of(router), router.pace
        self._ground = router.ground
        self.table: Float32 = np.empty((0, len(self.zones.centre)), np.float32)
        self._rows: dict[bytes, int] = {}

    def rows_for(
        self, zone: Int32, pace: Float32, is_open: Bool, threads: Threads
    ) -> tuple[Int32, Float32]:
        """Each traveller's row, and what to multiply that row by."""
        if len(self._ground.link_end):
            steps = np.rint(np.log2(pace / self._usual) * PACES_PER_DOUBLING)
            scale, pace = np.ones_like(pace), self._usual * 2 ** (steps / PACES_PER_DOUBLING)
        else:
            scale, pace = pace, np.ones_like(pace)
        parts = [column.view(np.uint8).reshape(-1, 4) for column in (zone, pace)]
        packed = np.hstack([*parts, np.packbits(is_open, axis=1)])
        keys: list[bytes] = packed.view(f"V{packed.shape[1]}").ravel().tolist()
        new = {key: i for i, key in enumerate(keys) if key not in self._rows}
        if len(self._rows) + len(new) > len(self.table):
            new, self._rows, zones = {key: i for i, key in enumerate(keys)}, {}, self.table.shape[1]
            self.table = np.empty(
                (max(min(MOST_TIMES // zones, MOST_ROWS), len(new)), zones), np.float32
            )
        if new:
            rows = np.arange(len(self._rows), len(self._rows) + len(new), dtype=np.int32)
            self._rows.update(zip(new, rows.tolist(), strict=True))
            some, part = list(new.values()), threads.over(len(new), grain=1)
            starts = zone[some], pace[some], is_open[some]
            fill_rows(part, self._ground, self.zones, self.table, rows, *starts)
        return np.array([self._rows[key] for key in keys], np.int32), scale
