"""What the engine does not keep of a run: who said, voted and posted what, and which mind gave it."""

from collections import deque
from collections.abc import Iterable
from typing import Any, TypeVar

from pydantic import TypeAdapter

from townsfolk.components.assemblies import Assemblies
from townsfolk.components.channels import Channels
from townsfolk.events import AssemblySpeech, Event, Posted, Voted
from townsfolk.runs.run import Run
from townsfolk.server.sources import ReplaySource, Source
from townsfolk.simulation import Simulation
from townsfolk.systems.asking import MindNames
from townsfolk.views.event_readers import event_id
from townsfolk.watchers import Watcher

E = TypeVar("E", bound=Event)
#: Of each kind.
MOST_EVENTS = 1000
KINDS: tuple[type[Event], ...] = (AssemblySpeech, Voted, Posted)


class Chronicle(Watcher):
    """A live run's is kept as it goes. A recording's is read from its log, up to the clock."""

    def __init__(self, sim: Simulation, recording: Run | None = None) -> None:
        self._sim, self._recording = sim, recording
        self._events = {kind: deque[Any](maxlen=MOST_EVENTS) for kind in KINDS}

    def watch(self, earlier: "Chronicle | None") -> None:
        """`earlier` is that of the run that this one goes on from."""
        if earlier:
            source = Chronicle(self._sim, earlier._recording) if earlier._recording else earlier
            for kind, kept in self._events.items():
                kept.extend(source.events(kind))
        self._sim.watchers.append(self)

    def after_tick(self) -> None:
        if kinds := tuple(filter(self._is_worth_keeping, KINDS)):
            for event in self._sim.events(*kinds):
                self._events[type(event)].append(event)

    def events(self, kind: type[E]) -> Iterable[E]:
        if not self._recording or not self._is_worth_keeping(kind):
            return list(self._events[kind])
        rows = self._recording.rows("events", until=self._sim.tick - 1, name=event_id(kind))
        read = TypeAdapter(kind).validate_python
        return [read(row.data) for row in deque(rows, MOST_EVENTS)]

    def _is_worth_keeping(self, kind: type[Event]) -> bool:
        """The engine keeps posts. All that they lack is who gave them, if not the rules."""
        world = self._sim.world
        if kind is Posted:
            return bool(world[Channels]) and len(world[MindNames].names) > 1
        return bool(world[Assemblies])


def chronicle_of(source: Source) -> Chronicle:
    if isinstance(source, ReplaySource):
        return Chronicle(source.sim, source.run)
    return next(each for each in source.sim.watchers if isinstance(each, Chronicle))
