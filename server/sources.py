"""The sources of a hosted run's ticks: a live simulation or a recording."""

import asyncio
from typing import Protocol

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.runs.run import Run
from townsfolk.server.history import RunHistory
from townsfolk.simulation import Simulation
from townsfolk.systems.inputs import Inbox


class Source(Protocol):
    """A simulation that the server can advance and fork."""

    sim: Simulation
    history: RunHistory
    first_tick: int
    #: None if the run has no end.
    last_tick: int | None

    async def advance(self) -> None: ...

    def fork(self, at: int | None) -> "LiveSource": ...

    def close(self) -> None: ...


class LiveSource:
    """A simulation that runs in the server."""

    def __init__(
        self, sim: Simulation, ticks: int | None = None, history: RunHistory | None = None
    ) -> None:
        self.sim, self.history = sim, history or RunHistory(sim)
        self.first_tick, self.last_tick = sim.tick, None if ticks is None else sim.tick + ticks
        self.history.watch()

    async def advance(self) -> None:
        await self.sim.astep()

    def fork(self, at: int | None) -> "LiveSource":
        if at not in (None, self.sim.tick):
            raise TownsfolkError(Problem("only a recorded run can fork at another tick", "at"))
        forked_sim = self.sim.fork()
        return LiveSource(forked_sim, history=self.history.for_fork(forked_sim))

    def close(self) -> None:
        self.sim.close()


def carried_on(run: Run, ticks: int | None) -> LiveSource:
    """A live run that begins where a recording ends. The recording is left as it is."""
    sim = run.at()
    waiting = run.rows("inputs", sim.tick, sim.tick)
    sim.world[Inbox].pending[:0] = [(row.name, row.data["fields"]) for row in waiting]
    # A saved run has no past, and may be saved over.
    past = run if sim.tick > run.manifest.first_tick else None
    return LiveSource(sim, ticks, RunHistory(sim, past, sim.tick))


class ReplaySource:
    """A recorded run. Use it only in the thread that created it, where its log is open."""

    def __init__(self, run: Run, at: int | None = None) -> None:
        self.run, self.first_tick = run, run.manifest.first_tick
        self.last_tick: int | None = run.ticks
        self._ticks = run.live(at, self.last_tick)
        self.sim = next(self._ticks)
        self.history = RunHistory(self.sim, run)

    async def advance(self) -> None:
        next(self._ticks)
        await asyncio.sleep(0)

    def fork(self, at: int | None) -> LiveSource:
        forked_sim = (self.sim if at is None else self.run.at(at)).fork()
        return LiveSource(forked_sim, history=self.history.for_fork(forked_sim))

    def close(self) -> None:
        self._ticks.close()
