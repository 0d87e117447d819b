"""Routes that change a run. An input is checked at once, and applied as the next tick starts."""

from datetime import datetime
from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field, RootModel

from townsfolk.components.agents import Roster
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.inputs.agents import AddAgent
from townsfolk.inputs.answers import Decide, LateSay, SetPlan, SetRatings
from townsfolk.inputs.conversations import StartConversation, StopConversations
from townsfolk.inputs.governance import Intervene, SetAlignments, Undo
from townsfolk.inputs.news import AddStory
from townsfolk.inputs.things import Interrupt
from townsfolk.server.admission import require_slots
from townsfolk.server.bodies import Body
from townsfolk.server.errors import ConflictError, FullError
from townsfolk.server.hosting import HostedRun
from townsfolk.server.limits import Limits, require_at_most
from townsfolk.server.memory_budget import RunMemory
from townsfolk.server.memory_estimate import input_bytes
from townsfolk.server.player import player_of
from townsfolk.server.sources import ReplaySource
from townsfolk.server.state import RunDep, StateDep
from townsfolk.simulation import Simulation
from townsfolk.systems.inputs import Inbox, Input, InputKinds
from townsfolk.views.governance import Intervention
from townsfolk.worlds.schema.values import Name

router = APIRouter(prefix="/api/runs/{run}", tags=["steering"])
MAX_CHANGES = 200
#: A deferred mind's answers come as inputs, but nobody steered with them.
ANSWERS = (Decide, LateSay, SetPlan, SetRatings, SetAlignments)


class NamedInput(Body):
    """Any input, as its class name and its fields."""

    name: Name = Field(description="Such as Tell, SetTiles or AddAgent.")
    fields: dict[str, Any] = {}


class Accepted(BaseModel):
    """An input that is queued."""

    input: str
    tick: int = Field(description="The tick at whose start it is applied.")


class AppliedInput(BaseModel):
    """An input that was applied."""

    tick: int
    time: datetime
    input: str
    fields: dict[str, Any]


@router.get("/changes")
async def list_changes(run: RunDep, since: Annotated[int, Query(ge=0)] = 0) -> list[AppliedInput]:
    """The first inputs that were applied from a tick on. A recording's cover the whole run."""

    def changes(sim: Simulation) -> list[AppliedInput]:
        kinds, clock = sim.world[InputKinds], sim.world.clock
        applied = [(each.tick, each.input) for each in sim.inputs if not each.refused]
        if isinstance(source := run.source, ReplaySource):
            rows = source.run.rows("inputs", sim.tick)
            applied += [
                (row.tick, kinds[row.name](**row.data["fields"]))
                for row in rows
                if row.name in kinds and not (row.data["refused"] or kinds[row.name].fleeting)
            ]
        wanted = [(t, each) for t, each in applied if t >= since and _is_change(sim, each)]
        return [
            AppliedInput(
                tick=tick,
                time=clock.at(clock.seconds + (tick - clock.tick) * clock.seconds_per_tick),
                input=type(change).__name__,
                fields=_with_names(sim, change.model_dump(mode="json", exclude_defaults=True)),
            )
            for tick, change in wanted[:MAX_CHANGES]
        ]

    return await run.read(changes)


def _is_change(sim: Simulation, change: Input) -> bool:
    """The server itself ends the talks and doings of a person's character."""
    if isinstance(change, StopConversations | Interrupt) and (player := player_of(sim)):
        return not (player.agent and change.agents == [player.agent.id])
    return not isinstance(change, ANSWERS)


def _with_names(sim: Simulation, fields: dict[str, Any]) -> dict[str, Any]:
    def named(who: Any) -> Any:
        return (
            list(map(named, who))
            if isinstance(who, list)
            else sim.world[Roster].names.get(who, who)
        )

    return fields | {key: named(fields[key]) for key in ("agent", "agents") if key in fields}


@router.get("/interventions")
async def list_interventions(run: RunDep) -> list[Intervention]:
    """The audit log."""
    return await run.read(lambda sim: sim.interventions)


@router.post("/interventions", status_code=HTTPStatus.ACCEPTED)
async def intervene(site: StateDep, run: RunDep, change: RootModel[Intervene]) -> Accepted:
    return await _submit(run, change.root, site.limits)


@router.post("/undo", status_code=HTTPStatus.ACCEPTED)
async def undo(site: StateDep, run: RunDep, change: RootModel[Undo]) -> Accepted:
    return await _submit(run, change.root, site.limits)


@router.post("/story", status_code=HTTPStatus.ACCEPTED)
async def add_story(site: StateDep, run: RunDep, change: RootModel[AddStory]) -> Accepted:
    return await _submit(run, change.root, site.limits)


@router.post("/conversations", status_code=HTTPStatus.ACCEPTED)
async def start_conversation(
    site: StateDep, run: RunDep, change: RootModel[StartConversation]
) -> Accepted:
    return await _submit(run, change.root, site.limits)


@router.get("/inputs")
async def list_inputs(run: RunDep) -> dict[str, dict[str, Any]]:
    """The JSON Schema of each input that this run takes, by name."""
    kinds = await run.read(lambda sim: dict(sim.world[InputKinds]))
    return {name: kind.model_json_schema() for name, kind in kinds.items()}


@router.post("/inputs", status_code=HTTPStatus.ACCEPTED)
async def submit_input(site: StateDep, run: RunDep, named: NamedInput) -> Accepted:
    kinds = await run.read(lambda sim: dict(sim.world[InputKinds]))
    if named.name not in kinds:
        raise TownsfolkError(unknown("input", named.name, kinds, "name"))
    return await _submit(run, kinds[named.name](**named.fields), site.limits)


async def _submit(run: HostedRun, change: Input, limits: Limits) -> Accepted:
    def submit(sim: Simulation) -> Accepted:
        if run.status.recorded:
            raise ConflictError(Problem("a recording cannot change", "run", mend="Fork it first."))
        run.require_not_stopped()
        if len(sim.world[Inbox].pending) >= limits.inputs:
            message = f"{limits.inputs:,} are waiting already"
            raise FullError(Problem(message, "inputs", mend="Step the run."))
        _submit_within_limits(sim, change, run.memory, limits)
        return Accepted(input=type(change).__name__, tick=sim.tick + (not sim.between_ticks))

    return await run.run_exclusive(submit)


def _submit_within_limits(
    sim: Simulation, change: Input, memory: RunMemory, limits: Limits
) -> None:
    """Removed agents count too, because their names and the data about them stay."""
    before, after = memory.estimate, memory.estimate.after([change])
    if isinstance(change, AddAgent):
        require_at_most(limits.agents, after.agents, "agents", "agents")
    if after.slots > before.slots:
        require_slots(after, limits)
    with memory.admitting(after, input_bytes(change) * change.fleeting):
        sim.submit(change)
