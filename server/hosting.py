"""A run that the server hosts: playing, pausing, stepping and seeking."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from enum import StrEnum
from typing import TypeVar

from pydantic import BaseModel, Field

from townsfolk import protocol
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.minds.model.session import ModelSession
from townsfolk.server.broadcast import Client
from townsfolk.server.errors import ConflictError, NotFoundError, for_client
from townsfolk.server.limits import Limits
from townsfolk.server.memory_budget import RunMemory
from townsfolk.server.model_wait import ModelWait, Waiting
from townsfolk.server.publisher import Publisher
from townsfolk.server.sources import LiveSource, ReplaySource, Source
from townsfolk.server.streams import KEEP_ALIVE_SECONDS, Feed
from townsfolk.server.writer import Writer
from townsfolk.simulation import Simulation
from townsfolk.systems.attribution import MindCounts, stand_in_share
from townsfolk.systems.inputs import Inbox

T = TypeVar("T")
#: Slow enough to read what is said.
DEFAULT_SPEED = 1.0


class RunState(StrEnum):
    """Whether a run is advancing. A stopped run cannot play."""

    PAUSED = "paused"
    PLAYING = "playing"
    STOPPED = "stopped"


class ParentRun(BaseModel):
    """The run that a fork came from, and the tick of the fork."""

    id: str
    tick: int


class ModelUse(BaseModel):
    """The model calls of a run, and their cost."""

    calls: int
    tokens: int
    money: float
    answers: int
    fallbacks: int
    fallbacks_by_cause: dict[str, int]


class Status(BaseModel):
    """The current state of a run."""

    id: str
    world: str
    name: str | None = Field(description="The recording that it was opened from, or saved as.")
    seed: int
    recorded: bool
    parent: ParentRun | None
    state: RunState
    speed: float | None = Field(description="Ticks a second; null is as fast as it goes.")
    tick: int
    time: datetime
    seconds_per_tick: float
    first_tick: int
    last_tick: int | None
    agents: int
    clients: int
    waiting_inputs: int
    error: str | None = Field(description="Why it has paused or stopped, or what it waits for.")
    waiting: Waiting | None = Field(description="The model's answers that it waits for now.")
    mid_tick: bool = Field(description="A tick is half done, as after a model has failed.")
    model: ModelUse
    minds: dict[str, dict[str, int]] = Field(
        description="By mind: the lines and choices put to it, and how many of them the rules gave."
    )
    stand_in_share: float = Field(description="The share of all those that the rules gave.")


class HostedRun:
    """A run with its own thread.

    Its coroutines run in the server's event loop, and send their work to the run's thread.
    """

    def __init__(
        self,
        id_: str,
        open_source: Callable[[], Source],
        limits: Limits,
        memory: RunMemory,
        parent: ParentRun | None,
    ) -> None:
        self.id, self._limits, self._parent, self._writer = id_, limits, parent, Writer()
        try:
            self.source = self._writer.call(open_source).result()
        except BaseException:
            self._writer.close()
            raise
        self.memory, self._wait = memory, ModelWait(self.source.sim)
        self.name = self.source.run.path.name if isinstance(self.source, ReplaySource) else None
        if isinstance(self.source, LiveSource):
            memory.watch(self.source.sim)
        self._publisher, self._state = Publisher(self.source), RunState.PAUSED
        self._speed: float | None = DEFAULT_SPEED
        #: While it steps, the tick at which it pauses.
        self._until: int | None = None
        self._play_task: asyncio.Task[None] | None = None
        self._tick_lock, self._command_received = asyncio.Lock(), asyncio.Event()
        self._update_status()

    async def read(self, reader: Callable[[Simulation], T]) -> T:
        """Call `reader` between ticks, or while a tick waits for a mind.

        `reader` must not change the simulation, not even a cache.
        """
        return await asyncio.wrap_future(self._writer.call(lambda: reader(self.source.sim)))

    async def run_exclusive(self, work: Callable[[Simulation], T], *, slow: bool = False) -> T:
        """Call `work` while no tick is running.

        `slow` work runs in another thread, so that `read` is not blocked.
        """

        async def locked() -> T:
            async with self._holding_tick_lock():
                sim = self.source.sim
                try:
                    return await asyncio.to_thread(work, sim) if slow else work(sim)
                finally:
                    self._update_status()

        return await asyncio.wrap_future(self._writer.send(locked()))

    async def play(self, speed: float | None) -> None:
        await asyncio.wrap_future(self._writer.call(lambda: self._play(speed, None)))

    def play_soon(self) -> None:
        self._writer.call(lambda: self._play(self._speed, None))

    async def step(self, ticks: int) -> None:
        async def stepping() -> None:
            self._play(self._speed, (self._until or self.source.sim.tick) + ticks)
            await self._wait_until_halted(self._limits.wait_seconds)

        await asyncio.wrap_future(self._writer.send(stepping()))

    async def pause(self) -> None:
        await self.read(lambda _: self._halt(RunState.PAUSED))

    async def cancel(self) -> None:
        """Stop waiting for the model. The rules finish a tick that is half done, and it pauses."""

        async def cancelling() -> None:
            if (waiting := self._wait.now()) and waiting.interview:
                self._wait.cancelled.set()
                return
            self._halt(RunState.PAUSED)
            if not self.source.sim.between_ticks and self._state is not RunState.STOPPED:
                self._wait.cancelled.set()
                self._play(self._speed, self.source.sim.tick + 1)
                await self._wait_until_halted(self._limits.wait_seconds)

        await asyncio.wrap_future(self._writer.send(cancelling()))

    async def interview(self, ask: Callable[[Simulation], T]) -> T:
        """Call `ask` between ticks. Its calls are counted, and `cancel` ends it."""

        def counted(sim: Simulation) -> T:
            self._wait.cancelled.clear()
            try:
                with self._wait.interviewing():
                    return ask(sim)
            except TownsfolkError:
                if self._wait.cancelled.is_set():
                    raise ConflictError("the question was cancelled") from None
                raise
            finally:
                self._wait.cancelled.clear()

        return await self.run_exclusive(counted, slow=True)

    async def stop(self) -> None:
        await self.read(lambda _: self._stop())

    async def seek(self, tick: int) -> None:
        def switch_source(_: Simulation) -> None:
            if not isinstance(old := self.source, ReplaySource):
                raise ConflictError(Problem("only a recorded run can go to another tick", "run"))
            if not old.first_tick <= tick <= (last := old.run.ticks):
                raise TownsfolkError(Problem(f"it must be from {old.first_tick} to {last}", "tick"))
            self.source = ReplaySource(old.run, tick)
            self._wait = ModelWait(self.source.sim)
            self.source.history.followed, self._publisher.notices = old.history.followed, []
            self._state = RunState.PAUSED if self._state is RunState.STOPPED else self._state
            self._publisher.set_source(self.source)
            old.close()

        await self.run_exclusive(switch_source)

    async def follow(self, who: str | int) -> None:
        def add(sim: Simulation) -> None:
            if self.source.history.followed is not None:
                self.source.history.follow(sim.agent(who).id)
                self._publisher.set_source(self.source)

        await self.read(add)

    async def feed(self, dialect: protocol.Dialect = "townsfolk") -> Feed:
        """Yield a snapshot, then every message. A client that falls behind gets a new snapshot."""
        client, channel = Client(self._limits.backlog_bytes), self._publisher.channels[dialect]
        try:
            while True:
                if batch := client.take():
                    yield batch.texts
                elif channel.closed:
                    return
                elif client not in channel.clients:
                    await self.read(lambda _: self._publisher.add_client(client, dialect))
                else:
                    try:
                        await asyncio.wait_for(client.wait(), KEEP_ALIVE_SECONDS)
                    except TimeoutError:
                        yield []
        except NotFoundError:
            return
        finally:
            # In the run's thread, so that it runs after any pending `add_client`.
            with suppress(NotFoundError):
                self._writer.call(lambda: channel.clients.discard(client))

    @property
    def status(self) -> Status:
        """The latest status. It never waits for the run's thread."""
        now = {"clients": self._publisher.clients, "waiting": self._wait.now(), "name": self.name}
        return self._status.model_copy(update=now)

    def require_between_ticks(self) -> None:
        if not self.source.sim.between_ticks:
            mend = "Play on, or let the rules finish the tick."
            stopped = self._state is RunState.STOPPED
            message = "the run stopped in the middle of a tick"
            raise ConflictError(Problem(message, "run", mend="" if stopped else mend))

    def require_not_stopped(self) -> None:
        if self._state is RunState.STOPPED:
            raise ConflictError(Problem("it has stopped", "run", mend="Fork it, or start another."))

    def close(self) -> None:
        def end() -> None:
            self._stop()
            self.source.close()
            self._publisher.close()

        self.memory.release()
        self._writer.call(end)
        self._writer.close()

    def _play(self, speed: float | None, until: int | None) -> None:
        self.require_not_stopped()
        self._state, self._speed, self._until = RunState.PLAYING, speed, until
        if self._play_task is None or self._play_task.done():
            self._publisher.notices = []
            self._play_task = asyncio.create_task(self._play_loop())
        self._command_received.set()
        self._update_status()

    def _halt(self, state: RunState) -> None:
        self._state, self._until = self._state if self._state is RunState.STOPPED else state, None
        self._command_received.set()
        self._update_status()

    def _stop(self) -> None:
        if self._state is not RunState.STOPPED:
            self._halt(RunState.STOPPED)
            self._publisher.announce(protocol.Done())
        if self._play_task and self._play_task is not asyncio.current_task():
            self._play_task.cancel()
        # So that calls which have not been sent yet are not paid for.
        self._wait.cancelled.set()

    async def _wait_until_halted(self, seconds: float) -> None:
        if self._play_task:
            await asyncio.wait([self._play_task], timeout=seconds)

    async def _play_loop(self) -> None:
        clock = asyncio.get_running_loop().time
        while self._state is RunState.PLAYING:
            started = clock()
            self._command_received.clear()
            async with self._tick_lock:
                if self._state is RunState.PLAYING and not self._at_end():
                    await self._tick()
            if self._at_end():
                self._stop()
            elif self._until is not None and self.source.sim.tick >= self._until:
                self._halt(RunState.PAUSED)
            elif self._until is None and self._speed:
                with suppress(TimeoutError):
                    await asyncio.wait_for(
                        self._command_received.wait(), started + 1 / self._speed - clock()
                    )

    async def _tick(self) -> None:
        warning = asyncio.get_running_loop().call_later(
            self._limits.slow_seconds, self._warn_slow_model
        )
        try:
            await self.source.advance()
        except Exception as error:
            if isinstance(error, TownsfolkError):
                self._report_error("\n".join(map(str, for_client(error.problems))))
            else:
                logging.getLogger("townsfolk").exception("run %s failed", self.id)
                self._report_error(
                    f"The run failed with {type(error).__name__}: see the server's log."
                )
            if self._can_continue():
                self._halt(RunState.PAUSED)
            else:
                self._stop()
        finally:
            warning.cancel()
            if self._state is not RunState.STOPPED:
                self._wait.cancelled.clear()
            self._update_status()

    def _can_continue(self) -> bool:
        """After an error in a mind, its question is still open. One in a system breaks the tick."""
        sim = self.source.sim
        with suppress(TownsfolkError):
            return not isinstance(self.source, ReplaySource) and (
                sim.between_ticks or bool(sim.turn())
            )
        return False

    def _at_end(self) -> bool:
        return self.source.sim.tick == self.source.last_tick

    def _warn_slow_model(self) -> None:
        if not self.source.sim.between_ticks:
            waited = f"{self._limits.slow_seconds:g} seconds"
            self._report_error(
                f"The model is slow: this tick has waited {waited}, and goes on waiting."
            )

    def _report_error(self, message: str) -> None:
        self._publisher.announce(protocol.Error(message=message))
        self._update_status()

    @asynccontextmanager
    async def _holding_tick_lock(self) -> AsyncIterator[None]:
        try:
            await asyncio.wait_for(self._tick_lock.acquire(), self._limits.wait_seconds)
        except TimeoutError:
            message, mend = "the run is waiting for its model", "Stop the wait, or try again."
            raise ConflictError(Problem(message, "run", mend=mend)) from None
        try:
            yield
        finally:
            self._tick_lock.release()

    def _update_status(self) -> None:
        sim, notices = self.source.sim, self._publisher.notices
        self._status = Status(
            id=self.id,
            world=sim.scenario.name,
            name=None,
            seed=sim.seed,
            recorded=isinstance(self.source, ReplaySource),
            parent=self._parent,
            state=self._state,
            speed=self._speed,
            tick=sim.tick,
            time=sim.now,
            seconds_per_tick=sim.world.clock.seconds_per_tick,
            first_tick=self.source.first_tick,
            last_tick=self.source.last_tick,
            agents=len(sim.agents),
            clients=0,
            waiting_inputs=len(sim.world[Inbox].pending),
            error=next((n.message for n in notices if isinstance(n, protocol.Error)), None),
            waiting=None,
            mid_tick=not sim.between_ticks,
            model=ModelUse(**sim.world[ModelSession].usage.summary()),
            minds=(by_mind := sim.world[MindCounts].by_mind()),
            stand_in_share=stand_in_share(by_mind),
        )
