"""Playing one episode of a task, and reading its result from the engine's state."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from townsfolk.components.agents import Agent, Roster
from townsfolk.components.programs import OF_AGENT, Type
from townsfolk.ecs import NONE, Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.inputs.agents import SetMind
from townsfolk.lab.evaluation.tasks import Task, TaskSpec
from townsfolk.lab.evaluation.variables import calculate
from townsfolk.lab.negotiation import Results, load_negotiation, negotiate
from townsfolk.lab.negotiation.checking import config_warnings
from townsfolk.lab.sweeps.timing import Elapsed
from townsfolk.lab.sweeps.world_inputs import submit_inputs, try_inputs
from townsfolk.minds import Mind
from townsfolk.minds.journal import Store
from townsfolk.minds.model.seat import SeatedMind
from townsfolk.minds.model.session import ModelSession
from townsfolk.runtime.attach_minds import minds_in_use
from townsfolk.simulation import Simulation
from townsfolk.systems.asking import RULES
from townsfolk.systems.expressions.batch import batch_of
from townsfolk.systems.expressions.compiler import evaluate_text
from townsfolk.worlds.loading import scenario_from

SCORE = "score"


@dataclass(frozen=True)
class Played:
    """How an episode ended. `raw` is the value of the task's score expression."""

    raw: float
    figures: dict[str, float]
    variables: dict[str, Any]
    seat: SeatedMind
    #: Model usage, as in a run's summary.
    usage: dict[str, Any]
    #: For a negotiation.
    results: Results | None = None


def play(
    task: Task, seed: int, mind: Mind, store: Store | None = None, record: Path | None = None
) -> Played:
    """`record` is a new folder for the run of a world, or the results of a negotiation."""
    spec = task.draw(seed)
    seat = SeatedMind(mind=mind, asks=spec.asks, memories=spec.memories, store=store)
    if spec.world is None:
        results = _negotiate(spec, seed, seat, record)
        values, usage = _measure(spec, _in_negotiation(spec, results)), results.model
        return Played(values.pop(SCORE), values, spec.variables, seat, usage, results)
    sim = _simulation(spec, seed, seat, task.file)
    with sim.record(record) if record else nullcontext():
        _run(spec, sim)
    values, usage = _measure(spec, _in_world(spec, sim)), sim.world[ModelSession].usage.summary()
    return Played(values.pop(SCORE), values, spec.variables, seat, usage)


def check_task(task: Task, seed: int, mind: Mind) -> None:
    """Raise for what is wrong with a task, before any episode is paid for."""
    try:
        if (spec := task.draw(seed)).world is None:
            play(task, seed, mind)
            return
        sim = _simulation(spec, seed, SeatedMind(mind=mind), task.file)
        _measure(spec, _in_world(spec, sim))
        _is_over(spec, sim)
        try_inputs(sim, (fields for timed in spec.later for fields in timed.inputs))
    except TownsfolkError as error:
        where = task.file or task.name
        raise TownsfolkError(*(replace(p, file=p.file or where) for p in error.problems)) from None


@contextmanager
def _about(field: str) -> Iterator[None]:
    try:
        yield
    except TownsfolkError as error:
        raise TownsfolkError(*(replace(p, field=field) for p in error.problems)) from None


def _measure(spec: TaskSpec, value_of: Callable[[str], Any]) -> dict[str, float]:
    values = {}
    for name, expression in {**spec.figures, SCORE: spec.score}.items():
        with _about(name if name == SCORE else f"figures.{name}"):
            if isinstance(value := value_of(expression), str):
                raise TownsfolkError("it must give a number or a condition")
        values[name] = float(value) if math.isfinite(value) else 0.0
    return values


def _simulation(spec: TaskSpec, seed: int, seat: SeatedMind, file: str) -> Simulation:
    world = spec.world or {}
    names_files = any("table" in each for each in _tables(world.get("populations")))
    if names_files or any("file" in each for each in _tables([world.get("map")])):
        mend = "Put it in a scenario file of its own, and give that file's path as world."
        raise TownsfolkError(
            Problem("a world inside a task cannot name a file", "world", mend=mend)
        )
    scenario = scenario_from(world, Path(file or spec.name))
    # One thread, because other episodes use the other cores.
    sim = Simulation(scenario, seed, minds={seat.name: seat}, threads=1)
    with _about("seat"):
        agent = sim.agent(spec.seat)
    spec.seat = agent.name
    with sim.world.editing():
        sim.world.add(agent.id, replace(agent.persona, directive=spec.goal))
    submit_inputs(sim, spec.inputs)
    sim.submit(SetMind(agents=spec.seat, mind=seat.name))
    if others := set(minds_in_use(sim.world)) - {RULES, seat.name}:
        message = (
            f"somebody has the mind {min(others)!r}, but only the rules may play beside a seat"
        )
        raise TownsfolkError(Problem(message, "world"))
    return sim


def _tables(given: Any) -> list[dict[str, Any]]:
    return [each for each in given if isinstance(each, dict)] if isinstance(given, list) else []


def _run(spec: TaskSpec, sim: Simulation) -> None:
    began, waiting = Elapsed.on(sim.world.clock), spec.later
    while not ((now := began.until(sim.world.clock)).reached(spec) or _is_over(spec, sim)):
        # What the seat did may have made an input impossible. It is then left out.
        try_inputs(sim, (each for due in waiting if now.reached(due.after) for each in due.inputs))
        waiting = [timed for timed in waiting if not now.reached(timed.after)]
        sim.step()


def _is_over(spec: TaskSpec, sim: Simulation) -> bool:
    if sim.world[Roster].entity(spec.seat) == NONE:
        return True
    with _about("until"):
        return bool(spec.until and _in_world(spec, sim, Type.FLAG)(spec.until))


def _in_world(spec: TaskSpec, sim: Simulation, type_: Type | None = None) -> Callable[[str], Any]:
    """The seat is `agent`. If it has left the world, its fields are no numbers."""
    world = sim.world
    rows = world.find(Agent, np.array([world[Roster].entity(spec.seat)], np.int32))
    batch = batch_of(world, rows) if rows[0] != NONE else batch_of(world)
    return lambda expression: evaluate_text(expression, batch, OF_AGENT, type_)[0]


def _negotiate(spec: TaskSpec, seed: int, seat: SeatedMind, out: Path | None) -> Results:
    config = load_negotiation(spec.negotiation or {})
    if spec.seat not in config.agents:
        raise TownsfolkError(unknown("agent", spec.seat, config.agents, "seat"))
    # What is only a warning in a config would change a score here.
    if problems := config_warnings(config, seed, 1):
        raise TownsfolkError(*(replace(problem, warning=False) for problem in problems))
    told = config.with_agents({spec.seat: {"prompt": spec.goal}})
    return negotiate(told, 1, seed, seats={spec.seat: seat}, learn=False, out=out)


def _in_negotiation(spec: TaskSpec, results: Results) -> Callable[[str], Any]:
    [episode] = results.episodes
    values = spec.variables | episode.variables
    values |= {"utility": episode.utilities[spec.seat], "deal": episode.deal}
    values["messages"] = len(episode.messages)
    if issues := results.config.spec.issues:
        values["joint_gain"] = episode.joint_gain or 0
        values["pareto_optimal"] = bool(episode.pareto_optimal)
        for name in issues:
            term = (episode.terms or {}).get(name, 0)
            values[f"terms_{name.replace(' ', '_')}"] = (
                term[spec.seat] if isinstance(term, dict) else term
            )
    else:
        values["price"] = episode.price or 0
    return lambda expression: calculate(expression, values, "the result", "")
