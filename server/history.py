"""The history that the server keeps of a run: decisions, tendency curves and totals."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import Any, Generic, TypeVar

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter

from townsfolk.components.agents import Agent
from townsfolk.ecs import TownsfolkError
from townsfolk.ecs.clock import MINUTE
from townsfolk.runs.run import Run
from townsfolk.runs.totals import world_totals
from townsfolk.runtime.messages import MOST_FOLLOWED, sample_of
from townsfolk.server.past import KINDS, Past, recorded_past
from townsfolk.simulation import Simulation
from townsfolk.views.event_readers import read_events
from townsfolk.views.explanations import Explainer, Explanation, choice_among
from townsfolk.views.governance import Sample, samples_taken
from townsfolk.watchers import Watcher

T = TypeVar("T")
MAX_POINTS = 1000
#: In each table of a point's `figures`.
MAX_FIGURES = 100
SECONDS_BETWEEN_POINTS = 10 * MINUTE


class Point(BaseModel):
    """Means and counts over all agents at one tick."""

    tick: int
    time: datetime
    agents: int
    mood: float | None
    needs: dict[str, float | None]
    doing: dict[str, int]
    news: dict[str, int]
    counts: dict[str, int]
    figures: dict[str, dict[str, float | str]] = Field(
        description="The summary's other tables, such as processes, things and opinions. "
        "The names of nested figures are joined by ' › '."
    )


def point_of(tick: int, totals: Mapping[str, Any]) -> Point:
    tables = {
        name: dict(islice(_flattened(table), MAX_FIGURES))
        for name, table in totals.items()
        if isinstance(table, Mapping) and table and name not in (*Point.model_fields, "places")
    }
    return Point(**{**totals, "tick": tick, "figures": tables})


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, float | str]]:
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name} › ")
        elif isinstance(value, str | int | float | np.number):
            # Every point has the same names, so they share one copy.
            yield sys.intern(f"{prefix}{name}"), value if isinstance(value, str) else float(value)


class Downsampled(Generic[T]):
    """Evenly spaced entries from a series of any length, plus its latest entry."""

    def __init__(self, entries: Any = ()) -> None:
        self._kept: list[T] = []
        self._latest: list[T] = []
        self._stride, self._seen = 1, 0
        for entry in entries:
            self.add(entry)

    def add(self, entry: T) -> None:
        self._latest = [entry] if self._seen % self._stride else []
        if not self._latest:
            self._kept.append(entry)
        self._seen += 1
        if len(self._kept) > MAX_POINTS:
            self._kept, self._stride = self._kept[::2], 2 * self._stride

    def entries(self) -> list[T]:
        return self._kept + self._latest

    def __copy__(self) -> "Downsampled[T]":
        clone = Downsampled[T]()
        vars(clone).update(vars(self), _kept=list(self._kept))
        return clone


class RunHistory(Watcher):
    """Observes a run without changing it. Ticks before `since` come from the recording, if any."""

    def __init__(
        self, sim: Simulation, recording: Run | None = None, since: int | None = None
    ) -> None:
        self._sim, self._recording, self._since = sim, recording, since
        #: In a large world, the agents that are tracked in detail. The most recently added is last.
        self.followed = sample_of(sim.world)
        self._explainer = Explainer(sim.world, None)
        self._decisions: dict[str, Explanation] = {}
        self._curves: dict[str, Downsampled[Sample]] = defaultdict(Downsampled)
        self._points, self._next_point_at = Downsampled[Point](), 0.0
        self._past = recorded_past(recording, since) if recording and since else Past()

    def watch(self) -> None:
        self._update_explainer()
        self._record_totals()
        self._sim.watchers += [self._explainer, self]

    def for_fork(self, forked_sim: Simulation) -> "RunHistory":
        history = RunHistory(
            forked_sim, self._recording, forked_sim.tick if self._since is None else self._since
        )
        history.followed, history._decisions = copy(self.followed), dict(self._decisions)
        if self._since is not None or not self._recording:
            history._past = copy(self._past)
        history._curves |= {name: copy(curve) for name, curve in self._curves.items()}
        history._points, history._next_point_at = copy(self._points), self._next_point_at
        return history

    def follow(self, entity: int) -> None:
        if self.followed is not None:
            others = [each for each in self.followed if each != entity]
            self.followed = [*others, entity][-MOST_FOLLOWED:]
            self._update_explainer()

    def after_tick(self) -> None:
        world = self._sim.world
        for decision in self._explainer.latest:
            exchange = choice_among(e for e in self._sim.exchanges if e.agent == decision.agent)
            self._decisions[decision.agent] = replace(decision, exchange=exchange)
        only = None if self.followed is None else self._explainer.only
        choices = (self._decisions[each.agent] for each in self._explainer.latest)
        self._past.add(read_events(world, KINDS, only), choices)
        for sample in samples_taken(world, None if self.followed is None else set(self.followed)):
            self._curves[sample.agent].add(sample)
        if self.followed is None and len(world[Agent]) > MOST_FOLLOWED:
            self.followed = sample_of(world)
            self._update_explainer()
        self._record_totals()

    def why(self, agent: str) -> Explanation | None:
        until = (self._sim.tick if self._since is None else self._since) - 1
        if agent in self._decisions or not self._recording:
            return self._decisions.get(agent)
        try:
            return self._recording.why(agent, until)
        except TownsfolkError:
            return None

    def curve(self, agent: str) -> list[Sample]:
        read = TypeAdapter(Sample).validate_python
        earlier = [read(row.data) for row in self._recorded("samples", agent)]
        return earlier + self._curves.get(agent, Downsampled()).entries()

    def series(self, until_now: bool = False) -> list[Point]:
        earlier = [point_of(row.tick, row.data) for row in self._recorded("totals")]
        points, sim = earlier + self._points.entries(), self._sim
        if not until_now:
            return points
        if not sim.between_ticks:
            return [point for point in points if point.tick <= sim.tick]
        now = point_of(sim.tick, world_totals(sim.world))
        return [*(point for point in points if point.tick < sim.tick), now]

    def past(self) -> Past:
        if self._recording and self._since is None:
            return recorded_past(self._recording, self._sim.tick)
        return self._past

    def _recorded(self, table: str, name: str | None = None) -> list[Any]:
        until = None if self._since is None else self._since - 1
        rows = self._recording.rows(table, until=until, name=name) if self._recording else ()
        return Downsampled[Any](rows).entries()

    def _update_explainer(self) -> None:
        if self.followed is not None:
            self._explainer.only = np.unique(np.array(self.followed, np.int32))

    def _record_totals(self) -> None:
        world = self._sim.world
        if world.clock.seconds >= self._next_point_at:
            self._next_point_at = (
                world.clock.seconds // SECONDS_BETWEEN_POINTS + 1
            ) * SECONDS_BETWEEN_POINTS
            self._points.add(point_of(world.clock.tick, world_totals(world)))
