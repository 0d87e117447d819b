"""Planning an experiment on a world."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from townsfolk.components.activities import Catalogue
from townsfolk.components.wording import Glossary
from townsfolk.ecs import Clock, Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.inputs.agents import AddAgent, SetMind
from townsfolk.inputs.settings import SetSettings
from townsfolk.lab.sweeps.arms import Arm, deep_merge
from townsfolk.lab.sweeps.experiment import MAX_SAMPLES, Experiment, Treatment
from townsfolk.lab.sweeps.jobs import ModelOptions, ModelQuota
from townsfolk.lab.sweeps.metrics import Measure, agent_rows, flattened
from townsfolk.lab.sweeps.timing import Span
from townsfolk.lab.sweeps.user_functions import UserFunctions
from townsfolk.lab.sweeps.world_cells import WorldRecipe, in_order
from townsfolk.lab.sweeps.world_inputs import (
    KIND,
    Fields,
    apply_waiting,
    is_a,
    minds_named,
    submit_inputs,
    try_inputs,
)
from townsfolk.minds.providers import connect
from townsfolk.runtime.attach_minds import minds_in_use
from townsfolk.simulation import Simulation, quick_summary
from townsfolk.systems.asking import ARCHETYPE, MODEL, RULES
from townsfolk.systems.inputs import InputKinds
from townsfolk.views.summary import Figures
from townsfolk.worlds.loading import bundled_names, load, scenario_from
from townsfolk.worlds.schema.minds import ModelSpec
from townsfolk.worlds.schema.scenario import Scenario
from townsfolk.worlds.standalone import standalone

_BY_ACTIVITY = ("time_use", "times_a_day")


class WorldSubject:
    """Builds the recipes of an experiment on a world, and validates them before any runs."""

    def __init__(self, experiment: Experiment, file: str, functions: UserFunctions) -> None:
        self._experiment, self._file, self._functions = experiment, file, functions
        world = experiment.world
        if not isinstance(world, Scenario):
            where = world if world in bundled_names() else Path(file).parent / world
            world = load(where, agents=experiment.agents)
        self.name, self._world = world.name, _document(world)
        self.warnings: list[Problem] = []

    def warm_up(self) -> WorldRecipe | None:
        if (span := self._experiment.warm_up) is None:
            return None
        sim = self._simulation(self._experiment, self._experiment)
        inputs = _with_mind_input(sim, self._experiment, self._experiment.inputs)
        submit_inputs(sim, inputs)
        return self._recipe(sim, self._experiment, inputs, span, [])

    def recipe(self, arm: Arm) -> WorldRecipe:
        experiment, own = self._experiment, arm.own
        forks = experiment.warm_up is not None
        if forks and own.scenario:
            mend = "Use settings or inputs, or leave out the warm_up."
            raise TownsfolkError(Problem("it cannot change after a warm-up", "scenario", mend=mend))
        sim = self._simulation(experiment if forks else arm.whole, arm.whole)
        inputs = _with_mind_input(sim, arm.whole, own.inputs if forks else arm.whole.inputs)
        if forks and own.settings:
            sim.submit(SetSettings(settings=own.settings))
            inputs.insert(
                0, {KIND: sim.world[InputKinds].name_of(SetSettings), "settings": own.settings}
            )
        warm_up_inputs = _with_mind_input(sim, experiment, experiment.inputs) if forks else []
        # The warm-up has set the shared mind. Setting it again would undo later inputs.
        inputs = [
            each for each in inputs if own.mind or each in own.inputs or each not in warm_up_inputs
        ]
        if problems := try_inputs(sim, [*warm_up_inputs, *inputs]):
            if not forks:
                raise TownsfolkError(*problems)
            self._warn(
                problems, f"{arm.field}.inputs", "Its cells fail unless the warm-up changes that."
            )
        recipe = replace(
            self._recipe(sim, arm.whole, inputs, experiment.span, _later_inputs(arm.whole)),
            metrics=experiment.metrics,
            per_agent=experiment.per_agent,
            later=tuple(arm.whole.later),
            every=experiment.every,
        )
        _check_sample_count(recipe, sim.world.clock)
        self._check_later(sim, recipe, arm.field)
        return recipe

    def check_metrics(self, recipes: list[WorldRecipe]) -> None:
        """A figure need be in only one arm, since an arm may add the feature that has it."""
        sims = (replace(r, minds=()).simulation(0, self._functions, ModelQuota()) for r in recipes)
        first = next(sims)
        agent_rows(first, self._experiment.per_agent)
        for measure in self._experiment.metrics:
            if measure.figure is None:
                measure.over_agents(first)
        problems = _figure_problems(first, self._experiment.metrics)
        while problems and (sim := next(sims, None)):
            there = _figure_problems(sim, self._experiment.metrics)
            problems = {
                name: there[name] if there[name].warning else problem
                for name, problem in problems.items()
                if name in there
            }
        if errors := [problem for problem in problems.values() if not problem.warning]:
            raise TownsfolkError(*errors)
        self.warnings += [replace(p, field="metrics", file=self._file) for p in problems.values()]

    def _check_later(self, sim: Simulation, recipe: WorldRecipe, field: str) -> None:
        """The run may change what an input needs, so one that is refused now is only a warning."""
        clock = sim.world.clock
        for timed in in_order(recipe.later, clock):
            apply_waiting(sim)
            if (tick := timed.after.in_ticks(clock)) >= (end := recipe.span.in_ticks(clock)):
                message = f"an input after {tick:,} ticks is too late: the arm ends after {end:,}"
                mend = "Give an earlier time, or make the arms longer."
                raise TownsfolkError(Problem(message, "later", mend=mend))
            problems = try_inputs(sim, timed.inputs)
            self._warn(problems, f"{field}.later", "Its cells fail unless the run changes that.")

    def _warn(self, problems: list[Problem], field: str, hint: str) -> None:
        self.warnings += [
            Problem(p.message, field.lstrip("."), self._file, f"{p.mend} {hint}".strip(), True)
            for p in problems
        ]

    def _simulation(self, world_from: Treatment, model_from: Treatment) -> Simulation:
        """Build the world of one treatment, with the prompts and the model of another."""
        changes = {"settings": world_from.settings, "prompts": model_from.prompts}
        changes["models"] = {MODEL: {"name": model_from.model}} if model_from.model else {}
        document = deep_merge(
            deep_merge(self._world, world_from.scenario), {k: v for k, v in changes.items() if v}
        )
        return Simulation(
            scenario_from(document, Path(self._file)), extensions=self._functions.extensions
        )

    def _recipe(
        self,
        sim: Simulation,
        treatment: Treatment,
        inputs: list[Fields],
        span: Span,
        later: list[Fields],
    ) -> WorldRecipe:
        document = _document(standalone(sim.scenario, sim.world[Glossary].wording))
        arrivals = self._functions.extensions or any(is_a(AddAgent, f) for f in (*inputs, *later))
        if sim.scenario.routine is None and not arrivals:
            # Only newcomers use it.
            document.pop("routine", None)
        own, known = self._functions.minds, sim.scenario.known_minds()
        if taken := own.keys() & known:
            raise TownsfolkError(
                f"your mind {min(taken)!r} has the name of one of the world's models"
            )
        in_use = {*minds_in_use(sim.world), *minds_named(sim, later)}
        if unknown_names := in_use.difference(known, own):
            raise TownsfolkError(unknown("mind", min(unknown_names), [*known, *own], "mind"))
        minds = {MODEL if name == ARCHETYPE else name for name in in_use} - {RULES, *own}
        named = {m: model_name(sim.scenario.models.get(m, ModelSpec())) for m in sorted(minds)}
        # The world's own values for a model would win over those of the mind.
        options = treatment.model_dump(include={"thinking", "speech"}, exclude_none=True)
        document = deep_merge(
            document, {"models": {m: {"name": name, **options} for m, name in named.items()}}
        )
        may_arrive = {sim.scenario.mind, *(role.mind for role in sim.scenario.roles.values())}
        may_arrive |= minds_named(sim, [*self._experiment.inputs, *inputs])
        # An extension may hand agents to any mind.
        asked = own if self._functions.extensions else in_use | may_arrive
        return WorldRecipe(
            document,
            inputs,
            span,
            ModelOptions.of(treatment),
            [*named.values()],
            None,
            [],
            minds=tuple(sorted(name for name in own if name in asked)),
        )


def _figure_problems(sim: Simulation, measures: list[Measure]) -> dict[str, Problem]:
    """The figures that a world lacks. One that a table may gain later is at most a warning."""
    summary, problems = quick_summary(sim), {}
    figures, activities = dict(flattened(summary)), [*sim.world[Catalogue].names, "walk", "wait"]
    for measure in measures:
        if (name := measure.figure) is None:
            continue
        table, _, key = name.partition(".")
        if table in _BY_ACTIVITY and key and key not in activities:
            problems[name] = unknown("activity", key, activities)
        elif not (measure.among(figures) or measure.if_absent == 0 or summary.get(table) == {}):
            problem = unknown("figure", name, figures)
            at_start = replace(problem, message=f"{problem.message} at the start", warning=True)
            problems[name] = at_start if table in sim.world[Figures] else problem
    return problems


def model_name(spec: ModelSpec) -> str:
    """Resolve the name here and not on each worker, because it is part of the cell's key."""
    if spec.name:
        return spec.name
    try:
        return connect(kind=spec.provider, base_url=spec.base_url, trusted_url=False).model
    except TownsfolkError as error:
        mend = "Give model in the experiment, or name one in the environment."
        raise TownsfolkError(Problem(error.problems[0].message, "model", mend=mend)) from None


def _document(scenario: Scenario) -> dict[str, Any]:
    return scenario.model_dump(mode="json", exclude_unset=True, exclude_none=True)


def _with_mind_input(
    sim: Simulation, treatment: Treatment, given: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Put a `SetMind` first, if one is needed.

    If all agents use the rules, a treatment that names a model gives it to all of them.
    """
    all_rules = minds_in_use(sim.world) == [RULES]
    set_mind = sim.world[InputKinds].name_of(SetMind)
    later = _later_inputs(treatment)
    chosen = any(fields.get(KIND) == set_mind for fields in (*treatment.inputs, *later))
    mind = treatment.mind or (MODEL if treatment.model and all_rules and not chosen else None)
    also = {"newcomers": True} if any(is_a(AddAgent, f) for f in (*given, *later)) else {}
    return [*([{KIND: set_mind, "mind": mind, **also}] if mind else []), *given]


def _later_inputs(treatment: Treatment) -> list[Fields]:
    return [fields for timed in treatment.later for fields in timed.inputs]


def _check_sample_count(recipe: WorldRecipe, clock: Clock) -> None:
    if recipe.every is None:
        return
    ticks_apart = max(recipe.every.ticks + recipe.every.seconds / clock.seconds_per_tick, 1)
    if (count := math.ceil(round(recipe.span.in_ticks(clock) / ticks_apart, 6))) > MAX_SAMPLES:
        message = f"{count:,} samples of each cell are past the limit of {MAX_SAMPLES:,}"
        raise TownsfolkError(Problem(message, mend="Make `every` longer."))
