"""Planning an experiment: a list of cells, each keyed by a hash of all that determines it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from townsfolk.components.language import CHINESE, ENGLISH
from townsfolk.cost_estimate import Estimate
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.reprs import counted, first_few, short_repr
from townsfolk.ecs.rng import stable_key
from townsfolk.lab.sweeps.arms import Arm, expand_arms
from townsfolk.lab.sweeps.bargains import NegotiationSubject
from townsfolk.lab.sweeps.experiment import FORMAT, Experiment, ExperimentLike, read_experiment
from townsfolk.lab.sweeps.fingerprints import hash_of, without_defaults
from townsfolk.lab.sweeps.jobs import ModelQuota, PlannedJob, Recipe, versions
from townsfolk.lab.sweeps.towns import WorldSubject
from townsfolk.lab.sweeps.user_functions import Function, Functions, UserFunctions
from townsfolk.lab.sweeps.user_minds import MindSource
from townsfolk.minds.model.budget import Cost
from townsfolk.minds.model.templates import standard

KEY_LENGTH = 32
#: In an unpaired experiment, each cell gets its own seed below this.
UNPAIRED_SEED_LIMIT = 2**48


@short_repr
@dataclass(frozen=True)
class Cell(PlannedJob[Recipe]):
    """One arm with one seed."""

    arm: Arm
    #: The seed that the experiment lists. Cells are paired by it.
    replicate: int


@short_repr
@dataclass(frozen=True)
class Plan:
    """A validated experiment and its cells. `kit` holds the user's functions."""

    experiment: Experiment
    #: The name of its world or negotiation.
    subject: str
    arms: list[Arm]
    #: Ordered by seed, so that an interrupted sweep has complete pairs.
    cells: list[Cell]
    kit: UserFunctions
    warnings: list[Problem]
    prices: tuple[float, float] | None

    def _summary(self) -> str:
        arms, seeds = [arm.name for arm in self.arms], counted(len(self.experiment.seeds), "seed")
        return (
            f"{self.subject!r}, arms {first_few(arms)}, {seeds}, metrics {first_few(self.metrics)}"
        )

    @property
    def metrics(self) -> list[str]:
        return [*(measure.title for measure in self.experiment.metrics), *self.kit.metrics]

    @cached_property
    def hash(self) -> str:
        return hash_of(self._content)

    @cached_property
    def estimate(self) -> Estimate:
        """The cost of all cells and warm-ups. Each arm has one dry run, with no model calls."""
        jobs = {
            job.key: job
            for cell in self.cells
            for job in (cell, cell.warm_up)
            if job and (job.recipe.models or job.recipe.minds)
        }
        estimates, total = dict[int, Estimate](), Cost()
        for job in jobs.values():
            if (recipe_id := id(job.recipe)) not in estimates:
                estimates[recipe_id] = job.recipe.estimate(
                    job.seed, self.kit, ModelQuota(prices=self.prices)
                )
            total = total.plus(
                Cost(
                    estimates[recipe_id].calls,
                    estimates[recipe_id].tokens,
                    estimates[recipe_id].money,
                )
            )
        return Estimate(*total)

    def manifest(self, *, estimate: bool = True) -> dict[str, Any]:
        """Return the plan as JSON data. The hash covers everything except the estimate."""
        cost = {"estimate": to_jsonable_python(self.estimate)} if estimate else {}
        return {"format": FORMAT, "hash": self.hash, **cost, **self._content}

    @cached_property
    def _content(self) -> dict[str, Any]:
        experiment, first = self.experiment, self.cells[: len(self.arms)]
        calls_models = any(job and job.recipe.models for c in first for job in (c, c.warm_up))
        content = {
            "experiment": experiment.name,
            "description": experiment.description,
            "subject": self.subject,
            "versions": versions(),
            "seeds": experiment.seeds,
            "paired": experiment.paired,
            "confidence": experiment.confidence,
            "span": experiment.span.model_dump(exclude_defaults=True),
            "warm_up": experiment.warm_up and experiment.warm_up.model_dump(exclude_defaults=True),
            "metrics": {m.title: m.model_dump(exclude_none=True) for m in experiment.metrics},
            "per_agent": experiment.per_agent,
            "code": self.kit.fingerprints(),
            "arms": [
                {
                    "arm": cell.arm.name,
                    "condition": cell.arm.condition,
                    "models": cell.recipe.models,
                    "treatment": cell.arm.whole.given(),
                }
                for cell in first
            ],
            "prompts": _standard_prompts() if calls_models else {},
            "cells": [
                {"arm": c.arm.name, "condition": c.arm.condition, "seed": c.seed, "key": c.key}
                for c in self.cells
            ],
        }
        if experiment.every:
            content["every"] = experiment.every.model_dump(exclude_defaults=True)
        if self.kit.minds:
            content["minds"] = self.kit.mind_fingerprints()
        return dict(to_jsonable_python(content))


def plan_sweep(
    experiment: ExperimentLike,
    *,
    metrics: Functions = (),
    extensions: Iterable[Function] = (),
    utilities: Functions = (),
    minds: Mapping[str, MindSource] | None = None,
    prices: tuple[float, float] | None = None,
) -> Plan:
    """Check an experiment and list its cells. Nothing is run, written or spent."""
    spec, file = read_experiment(experiment)
    functions = UserFunctions.of(metrics, extensions, utilities, minds or {})
    with _locate_errors(file):
        arms = expand_arms(spec)
        if functions.utilities if spec.world else functions.extensions:
            raise TownsfolkError("extensions are for a world, and utilities for a negotiation")
        subject: Any = (WorldSubject if spec.world else NegotiationSubject)(spec, file, functions)
        warm_up = subject.warm_up()
    recipes = []
    for arm in arms:
        with _locate_errors(file, arm.field):
            recipes.append(subject.recipe(arm))
    asked = {name for recipe in (warm_up, *recipes) if recipe for name in recipe.minds}
    subject.warnings += [
        Problem(f"no arm uses {name!r}", "minds", mend="Give it as an arm's mind.", warning=True)
        for name in functions.minds
        if name not in asked
    ]
    with _locate_errors(file, "metrics"):
        subject.check_metrics(recipes)
        cells = list(_cells(spec, arms, recipes, warm_up, functions))
        plan = Plan(
            spec,
            subject.name,
            arms,
            cells,
            functions,
            list(dict.fromkeys(subject.warnings)),
            prices,
        )
        if not plan.metrics:
            raise TownsfolkError("give at least one")
        if duplicates := [name for name in plan.metrics if plan.metrics.count(name) > 1]:
            raise TownsfolkError(f"two are called {duplicates[0]!r}")
    return plan


def _cells(
    experiment: Experiment,
    arms: list[Arm],
    recipes: list[Recipe],
    warm_up: Recipe | None,
    functions: UserFunctions,
) -> Iterator[Cell]:
    code, minds = functions.fingerprints(), functions.mind_fingerprints()
    warm_up_hash = _recipe_hash(warm_up, code["extensions"], minds) if warm_up else None
    recipe_hashes = [_recipe_hash(recipe, [code, warm_up_hash], minds) for recipe in recipes]
    for replicate in experiment.seeds:
        for arm, recipe, recipe_hash in zip(arms, recipes, recipe_hashes, strict=True):
            arm_seed = stable_key(f"{arm.label} {replicate}") % UNPAIRED_SEED_LIMIT
            seed = replicate if experiment.paired else int(arm_seed)
            start = PlannedJob(_key(warm_up_hash, seed), warm_up, seed) if warm_up else None
            yield Cell(_key(recipe_hash, seed), recipe, seed, arm, replicate, warm_up=start)


def _recipe_hash(recipe: Recipe, extra: Any, minds: dict[str, str]) -> str:
    prompts = _standard_prompts() if recipe.models else None
    asked = [minds[name] for name in recipe.minds]
    return hash_of([FORMAT, versions(), without_defaults(recipe), prompts, extra, *asked])


def _key(recipe_hash: str | None, seed: int) -> str:
    return hash_of([recipe_hash, seed])[:KEY_LENGTH]


def _standard_prompts() -> dict[str, dict[str, str]]:
    return {language: standard(language) for language in (ENGLISH, CHINESE)}


@contextmanager
def _locate_errors(file: str, field: str = "") -> Iterator[None]:
    """Add the experiment's file and field to each problem, unless it is about another file."""

    def locate(problem: Problem) -> Problem:
        if problem.file and Path(problem.file) != Path(file):
            return problem
        return replace(problem, file=file, field=".".join(filter(None, (field, problem.field))))

    try:
        yield
    except TownsfolkError as error:
        raise TownsfolkError(*map(locate, error.problems)) from None
