"""Collecting the tables of a whole crowd, from a live simulation or from the replay of a run."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import count
from typing import Self, Unpack

from townsfolk.components.agents import Roster
from townsfolk.components.geography import Geography
from townsfolk.components.validation import validate
from townsfolk.ecs import TownsfolkError, World
from townsfolk.ecs.errors import unknown
from townsfolk.ecs.ids import OURS
from townsfolk.ecs.reprs import short_repr
from townsfolk.lab.crowd.collector import Collector, CrowdOptions, Legend, Options
from townsfolk.lab.crowd.contacts import Contacts
from townsfolk.lab.crowd.occupancy import Occupancy
from townsfolk.lab.crowd.trips import Trips
from townsfolk.lab.formats import Record, Table
from townsfolk.lab.geojson import degree_columns
from townsfolk.runs.run import Run
from townsfolk.simulation import Simulation
from townsfolk.watchers import Watcher

COLLECTORS: dict[str, type[Collector]] = {
    "trips": Trips,
    "occupancy": Occupancy,
    "contacts": Contacts,
}
MOVEMENT = "movement"


@short_repr
class Tracker:
    """What `track` gives. Pass it to `export`, `rows` or `frame` in place of a run, at any time."""

    def __init__(self, *, watcher: "_Collecting") -> None:
        self._watcher = watcher

    def _summary(self) -> str:
        return "give it to lab.frame, lab.rows or lab.export"

    def close(self) -> None:
        """Stop collecting. What it has can still be read."""
        self._watcher.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # An error in the middle of a tick must not be hidden by another.
        if self._watcher.between_ticks:
            self.close()


def track(sim: Simulation, *tables: str, **options: Unpack[CrowdOptions]) -> Tracker:
    """From now on, collect some of "trips", "occupancy" and "contacts" for everybody, or all three."""
    if not isinstance(sim, Simulation):
        raise TownsfolkError("give a simulation: a recorded run can be exported as it is")
    return Tracker(watcher=_Collecting(sim, tables or COLLECTORS, options))


def tracked(tracker: Tracker) -> tuple[list[str], Geography | None]:
    """The names of its tables, and the geography of its map."""
    return list(tracker._watcher.collectors), tracker._watcher.legend.geography


def table_so_far(tracker: Tracker, what: str) -> Table:
    collector, legend = tracker._watcher.collectors[what], tracker._watcher.legend
    chunks = collector.finished + collector.unfinished()
    return _table(collector, legend, collector.records(chunks, legend))


def replayed(run: Run, what: str, **options: Unpack[CrowdOptions]) -> Table:
    """The run is lived again as the rows are read, so they are never all in memory."""
    usual = CrowdOptions(every_minutes=run.manifest.detail.every_minutes)
    ticks = run.live()
    watcher = _Collecting(next(ticks), [what], usual | options)
    collector = watcher.collectors[what]

    def records() -> Iterator[Record]:
        with closing(ticks):
            for _ in ticks:
                chunks, collector.finished = collector.finished, []
                yield from collector.records(chunks, watcher.legend)
        yield from collector.records(collector.finished + collector.unfinished(), watcher.legend)

    return _table(collector, watcher.legend, records())


def _table(collector: Collector, legend: Legend, records: Iterator[Record]) -> Table:
    columns = collector.columns | degree_columns(legend.geography, collector.points)
    return Table(columns, records, geography=legend.geography, points=collector.points)


class _Collecting(Watcher):
    def __init__(self, sim: Simulation, tables: Iterable[str], options: CrowdOptions) -> None:
        if wrong := [name for name in tables if name not in COLLECTORS]:
            raise TownsfolkError(unknown("table of a crowd", wrong[0], COLLECTORS))
        if not sim.between_ticks:
            raise TownsfolkError("a tick is under way: finish it first")
        checked = validate(Options, options)
        self._sim, self._stopped = sim, False
        self.collectors = {name: COLLECTORS[name](sim.world, checked) for name in tables}
        self.after_tick()
        there = sim.schedule.phases[MOVEMENT]
        free = (name for n in count() if (name := f"{OURS}tracking {n}") not in there)
        self._systems = next(free), next(free)
        sim.schedule.add(MOVEMENT, self._in_tick, self._systems[0], before=next(iter(there), None))
        after = MOVEMENT if MOVEMENT in there else None
        sim.schedule.add(MOVEMENT, self._in_tick, self._systems[1], after=after)
        sim.watchers.append(self)

    @property
    def between_ticks(self) -> bool:
        return self._sim.between_ticks

    def before_tick(self) -> None:
        # A restore gives the roster another table of names. Time and ids may then repeat.
        if not self._stopped and self._sim.world[Roster].names is not self.legend.people:
            logging.getLogger("townsfolk").warning("Tracking stops: the simulation was restored.")
            self.stop()

    def after_tick(self) -> None:
        self.legend = Legend.of(self._sim.world)
        for collector in self.collectors.values():
            collector.between_ticks(self._sim.world)

    def stop(self) -> None:
        if self._stopped:
            return
        if not self._sim.between_ticks:
            raise TownsfolkError("a tick is under way: finish it first")
        self._stopped = True
        # A new list, since the simulation may be going through the old one.
        self._sim.watchers = [each for each in self._sim.watchers if each is not self]
        for name in self._systems:
            self._sim.schedule.remove(name)

    def _in_tick(self, world: World) -> None:
        for collector in self.collectors.values():
            collector.in_tick(world)
