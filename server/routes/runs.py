"""Routes that start, control and stream runs."""

from datetime import datetime
from http import HTTPStatus
from typing import Annotated, Any, Self

from fastapi import APIRouter, WebSocket
from fastapi.responses import Response
from pydantic import BaseModel, ConfigDict, Field, model_validator
from starlette.concurrency import run_in_threadpool

from townsfolk.components.places import Atlas
from townsfolk.components.space import Grid
from townsfolk.ecs import Problem
from townsfolk.minds.model.options import CallOptions
from townsfolk.protocol import Dialect
from townsfolk.runs.run import Run
from townsfolk.server.bodies import Body
from townsfolk.server.errors import ConflictError
from townsfolk.server.history import Point
from townsfolk.server.hosting import DEFAULT_SPEED, ModelUse, ParentRun, Status
from townsfolk.server.limits import require_at_most
from townsfolk.server.maps import Map, map_of
from townsfolk.server.memory_estimate import MemoryEstimate, estimate_of_recording
from townsfolk.server.recordings import Recorded, recordings_in, save
from townsfolk.server.sources import LiveSource, ReplaySource, Source, carried_on
from townsfolk.server.state import RunDep, StateDep
from townsfolk.server.streams import EVENTS, EventStream
from townsfolk.simulation import Simulation
from townsfolk.worlds.schema.values import Name

router = APIRouter(prefix="/api/runs", tags=["runs"])
Count = Annotated[int, Field(ge=1)]
Tick = Annotated[int, Field(ge=0)]


class Start(CallOptions, Body):
    """The world, document or recording to start a run from."""

    world: Name | None = Field(None, description="A bundled world, or one of the workspace.")
    document: dict[str, Any] | None = Field(None, description="What a scenario file would hold.")
    recording: Name | None = Field(None, description="A recorded run of the workspace.")
    carry_on: bool = Field(False, description="Play on from the recording's end, in memory.")
    agents: Count | None = Field(None, description="The size of the generated town.")
    seed: int = 0
    mind: Name | None = Field(None, description="Who thinks for everybody.")
    ticks: Count | None = Field(None, description="It stops after so many.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if [self.world, self.document, self.recording].count(None) != 2:
            raise ValueError("give exactly one of world, document and recording")
        if self.carry_on and not self.recording:
            raise ValueError("only a recording can be carried on")
        return self


class Play(Body):
    """The speed to play at."""

    speed: Annotated[float, Field(ge=0.01, le=10_000)] | None = Field(
        DEFAULT_SPEED, description="Ticks a second; null is as fast as it goes."
    )


class StepRequest(Body):
    """How many ticks to run."""

    ticks: Count = 1


class Seek(Body):
    """The tick to go to."""

    tick: Tick


class Fork(Body):
    """The tick to fork at."""

    at: Tick | None = Field(None, description="Of a recorded run; where it stands unless given.")


class Save(Body):
    """The name to save a run under."""

    name: str = Field(description="Of a new folder in the workspace, or of this run's last save.")


class FeedSoFar(BaseModel):
    """The latest talk, events and choices before a tick, as messages with the oldest first."""

    tick: int
    messages: list[dict[str, Any]]


class Summary(BaseModel):
    """A run's summary. It also has the other keys of `Simulation.summary`."""

    model_config = ConfigDict(extra="allow")

    world: str
    agents: int
    ticks: int
    time: datetime
    digest: str
    time_use: dict[str, float]
    conversations: int
    news: dict[str, int]
    counts: dict[str, int]
    model: ModelUse


@router.get("")
async def list_runs(site: StateDep) -> list[Status]:
    return [run.status for run in list(site.runs.values())]


@router.get("/recorded")
def list_recorded(site: StateDep) -> list[Recorded]:
    """The workspace's recorded and saved runs, the newest first."""
    return recordings_in(site.workspace)


@router.post("", status_code=HTTPStatus.CREATED)
def start_run(site: StateDep, start: Start) -> Status:
    """Start a run. It is paused at first."""

    def open_source() -> Source:
        workspace = site.workspace
        if start.recording:
            recording = Run(workspace.recording(start.recording), **site.parts)
            memory.admit(estimate_of_recording(recording))
            return carried_on(recording, start.ticks) if start.carry_on else ReplaySource(recording)
        if start.world:
            scenario = workspace.scenario(start.world, start.agents)
        else:
            scenario = workspace.scenario_of(start.document or {})
        memory.admit(MemoryEstimate(scenario))
        return LiveSource(
            site.simulation(scenario, start.seed, start.mind, start.call_options()), start.ticks
        )

    with site.new_run_memory() as memory:
        run = site.host(open_source, memory)
    run.name = start.recording
    return run.status


@router.get("/{run}")
async def read_run(run: RunDep) -> Status:
    return run.status


@router.delete("/{run}", status_code=HTTPStatus.NO_CONTENT)
async def delete_run(site: StateDep, run: RunDep) -> None:
    """Remove the run and end its streams. No file is changed."""
    site.delete([run])


@router.post("/{run}/play")
async def play(run: RunDep, play: Play | None = None) -> Status:
    await run.play(play.speed if play else run.status.speed)
    return run.status


@router.post("/{run}/pause")
async def pause(run: RunDep) -> Status:
    """A tick that is waiting for a model still finishes."""
    await run.pause()
    return run.status


@router.post("/{run}/cancel")
async def cancel(run: RunDep) -> Status:
    """End an interview that waits for a model. With none, let the rules finish the tick, and pause."""
    await run.cancel()
    return run.status


@router.post("/{run}/save")
async def save_run(site: StateDep, run: RunDep, saving: Save) -> Status:
    """Keep this moment in the workspace, as a recorded run that `carry_on` can start from."""

    def write(sim: Simulation) -> None:
        run.require_between_ticks()
        if run.status.recorded:
            raise ConflictError(Problem("a recording is saved already", "run", mend="Fork it."))
        with site.save_lock:
            save(sim, site.workspace.root, saving.name, replace=saving.name == run.name)
        run.name = saving.name

    await run.run_exclusive(write)
    return run.status


@router.post("/{run}/step")
async def step(site: StateDep, run: RunDep, step: StepRequest | None = None) -> Status:
    """Run some ticks and pause. If they take too long, the response comes while the run plays."""
    ticks = (step or StepRequest()).ticks
    require_at_most(site.limits.steps, ticks, "ticks", "ticks")
    await run.step(ticks)
    return run.status


@router.post("/{run}/stop")
async def stop(run: RunDep) -> Status:
    """Stop the run. It can still be read and forked."""
    await run.stop()
    return run.status


@router.post("/{run}/seek")
async def seek(run: RunDep, seek: Seek) -> Status:
    """Go to a tick of a recorded run. Its clients get a new snapshot."""
    await run.seek(seek.tick)
    return run.status


@router.post("/{run}/fork", status_code=HTTPStatus.CREATED)
async def fork(site: StateDep, run: RunDep, fork: Fork | None = None) -> Status:
    """Make a paused copy in memory, with the same random state."""

    def make_fork(sim: Simulation) -> LiveSource:
        site.require_free_run_slot()
        run.require_between_ticks()
        memory.admit_fork_of(run.memory)
        return run.source.fork(fork.at if fork else None)

    with site.new_run_memory() as memory:
        source = await run.run_exclusive(make_fork)
        parent = ParentRun(id=run.id, tick=source.sim.tick)
        return (await run_in_threadpool(site.host, lambda: source, memory, parent)).status


@router.get("/{run}/map")
async def read_map(run: RunDep) -> Map:
    return await run.read(
        lambda sim: map_of(sim.world[Grid].blocked, sim.world[Atlas], sim.scenario.map)
    )


@router.get("/{run}/summary")
async def read_summary(run: RunDep) -> Summary:
    return await run.run_exclusive(lambda sim: Summary(**sim.summary()))


@router.get("/{run}/series")
async def read_series(run: RunDep, until_now: bool = False) -> list[Point]:
    """Totals over time. A fork's start with its parent's. A recording's cover the whole run.

    With `until_now`, the last point is that of the present tick.
    """
    return await run.read(lambda _: run.source.history.series(until_now))


@router.get("/{run}/feed")
async def read_feed(run: RunDep) -> FeedSoFar:
    """In a large world, it tells only of those who are followed."""
    return await run.read(
        lambda sim: FeedSoFar(tick=sim.tick, messages=run.source.history.past().messages())
    )


@router.get("/{run}/events", response_class=Response, responses=EVENTS)
async def stream_events(site: StateDep, run: RunDep, dialect: Dialect = "townsfolk") -> EventStream:
    """A snapshot and then every message. `/ws` in place of `/events` is the same by WebSocket."""
    return EventStream(run.feed(dialect), site.streams)


@router.websocket("/{run}/ws")
async def stream_to_socket(
    site: StateDep, run: RunDep, socket: WebSocket, dialect: Dialect = "townsfolk"
) -> None:
    await site.streams.to_socket(socket, run.feed(dialect))
