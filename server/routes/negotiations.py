"""NegotiationGym's routes, plus routes to check a config and to make a person's move."""

import asyncio
import json
import threading
from datetime import UTC, datetime
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import Response
from starlette.concurrency import run_in_threadpool

from townsfolk.components.validation import validate
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.lab.negotiation import Negotiation, generate_negotiation
from townsfolk.lab.negotiation.checking import config_warnings
from townsfolk.lab.negotiation.results import PACKAGE_KEYS
from townsfolk.lab.negotiation.stand_ins import stand_in_warnings
from townsfolk.lab.negotiation.unknown_keys import unknown_keys
from townsfolk.server.broadcast import batch_of
from townsfolk.server.errors import ConflictError, NotFoundError, for_client
from townsfolk.server.jobs import new_id
from townsfolk.server.limits import require_at_most
from townsfolk.server.negotiation_events import (
    EPISODE,
    OPTIMIZATION,
    connected_event,
    last_event,
    status_event,
    with_gym_fields,
)
from townsfolk.server.negotiation_models import (
    Checked,
    Config,
    Created,
    CreateRequest,
    Description,
    Listed,
    MessageReply,
    Named,
    Progress,
    ResultsReply,
)
from townsfolk.server.seats import Seat, SeatMove
from townsfolk.server.state import ServerState, StateDep
from townsfolk.server.stoppable import StoppedError, stoppable
from townsfolk.server.store import Job, JobStage
from townsfolk.server.streams import EVENTS, KEEP_ALIVE_SECONDS, EventStream, Feed
from townsfolk.systems.asking import MODEL, RULES

router = APIRouter(prefix="/sim", tags=["negotiation"])
POLL_SECONDS = 0.1
EPISODE_KEYS_AT_TOP = ("num_messages", "messages", "output_variables")
CONFIGURE_HINT = "Start the server with OLLAMA_MODEL, or with OPENAI_API_KEY and --model."


@router.put("/create", operation_id="create_simulation_by_put")
@router.post("/create")
def create_simulation(site: StateDep, order: CreateRequest) -> Created:
    job = _create_job(site, order, Negotiation(order.model_extra or {}))
    site.jobs.add(job)
    message = f"Queued, to be played by {'a model' if job.by_model else 'the rules'}."
    return Created(simulation_id=job.id, num_runs=job.num_runs, message=message)


@router.post("/check")
def check_simulation(site: StateDep, order: dict[str, Any]) -> Checked:
    """The problems that /sim/create would report, and warnings. Nothing is played."""
    model = _model_name(site, None)
    try:
        request = validate(CreateRequest, order)
        config = Negotiation(request.model_extra or {})
        model = _model_name(site, config.spec.model)
        job = _create_job(site, request, config)
        warnings = config_warnings(config, job.seed, job.num_runs)
    except TownsfolkError as error:
        return Checked(ok=False, problems=for_client(error.problems), model=model)
    return Checked(ok=True, problems=for_client(warnings), model=model)


@router.get("/results/{id}", operation_id="read_results", response_model=ResultsReply)
@router.get("/results", operation_id="read_results_by_query", response_model=ResultsReply)
def read_results(
    site: StateDep, id: str, i: int | None = None, show_messages: bool = True
) -> Response:
    """The episodes that are finished so far, or only the one at position `i`, counted from 0."""
    store, seat = site.jobs.store, site.jobs.seat(id)
    job, runs, at_top = store.job(id), store.events_of(id, EPISODE), {}
    if i is not None:
        if not 0 <= i < len(runs):
            message = f"{len(runs):,} episodes are finished, and they are counted from 0"
            raise NotFoundError(Problem(message, "i"))
        runs, at_top = [runs[i]], {key: runs[i][key] for key in EPISODE_KEYS_AT_TOP}
    so_far: dict[str, Any] = {
        "runs": runs,
        "versions": store.events_of(id, OPTIMIZATION),
        "turn": seat.turn if seat else None,
    }
    so_far |= job.outcome | {"warnings": _warnings(job)}
    reply = ResultsReply.model_validate(so_far | at_top | _catalog_fields(job))
    left_out: dict[str, Any] = {} if at_top else dict.fromkeys(EPISODE_KEYS_AT_TOP, True)
    of_run: dict[str, Any] = {}
    if runs and "reserves" not in runs[0]:
        of_run = dict.fromkeys(PACKAGE_KEYS, True) | {"messages": {"__all__": {"terms"}}}
    if not show_messages:
        of_run["messages"] = True
    left_out = (
        {"messages": of_run.get("messages", set())} | left_out | {"runs": {"__all__": of_run}}
    )
    return Response(reply.model_dump_json(exclude=left_out), media_type="application/json")


@router.get("/catalog")
def read_catalog(site: StateDep) -> list[Listed]:
    """The newest first."""
    return [Listed.model_validate(_catalog_fields(job)) for job in reversed(site.jobs.store.jobs())]


@router.get("/config")
def read_config(site: StateDep, id: str) -> Config:
    job = site.jobs.store.job(id)
    return _wrapped(job.config, job.num_runs)


@router.post("/gen_config")
async def generate_config(site: StateDep, description: Description, request: Request) -> Config:
    """No more calls are made once the client has gone."""
    if (shared := await run_in_threadpool(site.model)) is None:
        raise TownsfolkError(
            Problem("it takes a model to write a config", "desc", mend=CONFIGURE_HINT)
        )
    mind = stoppable(shared, stopping := threading.Event())
    if description.temperature is not None:
        mind.temperature = description.temperature
    writing = asyncio.create_task(run_in_threadpool(generate_negotiation, description.desc, mind))
    while not (await asyncio.wait([writing], timeout=POLL_SECONDS))[0]:
        if site.streams.closing or await request.is_disconnected():
            stopping.set()
    try:
        config = writing.result()
    except StoppedError:
        raise ConflictError(Problem("it was stopped before the model answered")) from None
    return _wrapped(config.document, config.spec.num_runs)


@router.post("/move")
def make_move(site: StateDep, move: SeatMove) -> MessageReply:
    """For the person whose `turn` it is. A move beyond the agent's limit is refused."""
    job = site.jobs.store.job(move.id)
    if (seat := site.jobs.seat(move.id)) is None:
        raise ConflictError(Problem(f"the simulation is {job.status}", "id"))
    seat.play(move)
    return MessageReply(message="Played.")


@router.post("/stop")
def stop_simulation(site: StateDep, named: Named) -> MessageReply:
    return MessageReply(message=f"The simulation is {site.jobs.stop(named.id).status}.")


@router.post("/del_results")
def delete_results(site: StateDep, named: Named) -> MessageReply:
    """Stop the simulation and delete its episodes. Its config stays in the catalog."""
    blank = {
        "status": JobStage.STOPPED,
        "played": 0,
        "outcome": {},
        "error": None,
        "line_counts": {},
    }
    site.jobs.store.save(site.jobs.stop(named.id).model_copy(update=blank), clear_events=True)
    return MessageReply(message="Its results are deleted.")


@router.post("/del_catalog")
def delete_simulation(site: StateDep, named: Named) -> MessageReply:
    site.jobs.store.delete(site.jobs.stop(named.id).id)
    return MessageReply(message="The simulation is deleted.")


@router.get("/stream", response_class=Response, responses=EVENTS)
def stream_simulation(site: StateDep, id: str) -> EventStream:
    """All past events of the simulation, and then new events as they happen."""
    return EventStream(_feed(site, site.jobs.store.job(id)), site.streams)


@router.get("/stream/status")
def read_progress(site: StateDep, id: str) -> Progress:
    job = site.jobs.store.job(id)
    counts = {"completed_runs": job.played, "total_runs": job.num_runs}
    return Progress.model_validate(_catalog_fields(job) | counts)


async def _feed(state: ServerState, job: Job) -> Feed:
    """Read the events from the database, so that a slow client uses no memory."""
    store, seq, idle_seconds = state.jobs.store, 0, 0.0
    first = [with_gym_fields(status_event(job), job)] * (job.status is JobStage.QUEUED)
    yield batch_of([connected_event(job), *first]).texts
    while not state.streams.closing:
        try:
            job = await run_in_threadpool(store.job, job.id)
        except NotFoundError:
            job = job.model_copy(
                update={"status": JobStage.STOPPED, "error": "It has been deleted."}
            )
        if rows := await run_in_threadpool(store.events_after, job.id, seq):
            seq = rows[-1][0]
            yield batch_of(with_gym_fields(json.loads(text), job) for _, text in rows).texts
        elif job.status.has_ended:
            yield batch_of([last_event(job)]).texts
            return
        else:
            await asyncio.sleep(POLL_SECONDS)
            if (idle_seconds := idle_seconds + POLL_SECONDS) >= KEEP_ALIVE_SECONDS:
                idle_seconds = 0
                yield []


def _model_name(state: ServerState, named: str | None) -> str | None:
    mind = state.model(named)
    return mind.provider.model if mind else None


def _create_job(state: ServerState, request: CreateRequest, config: Negotiation) -> Job:
    spec, limits = config.spec, state.limits
    require_at_most(limits.episodes, spec.num_runs, "episodes", "num_runs")
    require_at_most(limits.messages, spec.num_runs * spec.max_messages, "messages", "max_messages")
    if unknown_names := [name for name in request.seats if name not in config.agents]:
        raise TownsfolkError(unknown("agent", unknown_names[0], config.agents, "seats"))
    model = None if request.mind == RULES else _model_name(state, spec.model)
    by_model = model is not None
    if request.mind == MODEL and not by_model:
        raise TownsfolkError(Problem("no model is configured", "mind", mend=CONFIGURE_HINT))
    if not (by_model or config.has_deals or set(request.seats) == set(config.agents)):
        message = (
            "this config needs a model: the rules play only a buyer and a seller with prices, "
            "or two agents with issues"
        )
        raise TownsfolkError(Problem(message, "agents", mend=CONFIGURE_HINT), *unknown_keys(config))
    return Job(
        id=new_id(),
        name=config.name,
        created=datetime.now(UTC),
        config=config.document,
        num_runs=spec.num_runs,
        by_model=by_model,
        players=dict.fromkeys(config.agents, MODEL if by_model else RULES)
        | dict.fromkeys(request.seats, Seat.name),
        model_name=model,
        **request.model_dump(include={"seed", "seats", "seat_seconds"}),
    )


def _catalog_fields(job: Job) -> dict[str, Any]:
    percent = min(100 * job.played // job.num_runs, 99)
    return job.model_dump(exclude={"config", "outcome"}) | {
        "simulation_id": job.id,
        "figures": job.outcome.get("figures", {}),
        "stand_in_share": job.stand_in_share,
        "expected_runs": job.num_runs,
        "progress_percentage": 100 if job.status is JobStage.COMPLETE else percent,
        "created_at": job.created,
    }


def _warnings(job: Job) -> list[str]:
    """A job that is not complete has no outcome, but its episodes are shown all the same."""
    warnings = job.outcome.get("warnings", stand_in_warnings(job.line_counts or {}))
    if job.line_counts is None and (count := job.outcome.get("model", {}).get("fallbacks")):
        return [
            *warnings,
            f"The rules gave {count:,} of the model's answers; 0.1.0 did not say which.",
        ]
    return list(warnings)


def _wrapped(document: dict[str, Any], num_runs: int) -> Config:
    wrapped = document if "config" in document else {"config": document}
    return Config.model_validate(wrapped | {"num_runs": num_runs})
