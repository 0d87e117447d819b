"""`evaluate`, which seats agents at tasks and scores them."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain, count, islice
from pathlib import Path
from statistics import fmean
from typing import Any

from townsfolk.cost_estimate import Estimate
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.extras import optional
from townsfolk.lab.evaluation.baselines import BaselineCache
from townsfolk.lab.evaluation.folder import KIND, Manifest, results_of
from townsfolk.lab.evaluation.planning import Jobs, Planner, checked_seeds
from townsfolk.lab.evaluation.players import REFERENCE, named_players
from townsfolk.lab.evaluation.report import write_report
from townsfolk.lab.evaluation.results import Evaluation, Scale
from townsfolk.lab.evaluation.simple_agents import RANDOM
from townsfolk.lab.evaluation.tasks import STANDARD, Task, TaskLike, load_tasks
from townsfolk.lab.sweeps.fingerprints import hash_of
from townsfolk.lab.sweeps.folder import MANIFEST, SweepFolder
from townsfolk.lab.sweeps.job_queue import JobQueue, Watch, check_options
from townsfolk.lab.sweeps.jobs import JobResult, JobStatus, ModelQuota, versions
from townsfolk.minds.model import Budget, ModelMind
from townsfolk.minds.model.budget import Prices

#: If luck puts random answers ahead on a few seeds, the scale is taken over this many.
SCALE_SEEDS = 20
ESTIMATE_SEEDS = 3


def evaluate(
    agent: Any,
    tasks: TaskLike | Iterable[TaskLike] = STANDARD,
    seeds: int | Iterable[int] = 20,
    out: str | Path | None = None,
    *,
    references: Mapping[str, Any] | None = None,
    workers: int = 0,
    scheduler: str | None = None,
    budget: Budget | None = None,
    concurrency: int = 8,
    watch: Watch | None = None,
) -> Evaluation:
    """Score an agent, or a list or dict of them, from 0 for random answers to 1 for the reference.

    An agent is a function of a `TextPrompt`, a mind, a class that makes either, or the name of a
    built-in one. `out` gets the report, and keeps finished episodes for a rerun to skip.
    `references` are the players who score 1 in your own tasks, by task.
    """
    players, loaded = named_players(agent), load_tasks(tasks)
    seeds = checked_seeds(seeds, len(players) * len(loaded))
    quota = ModelQuota(budget or _own_budget(agent), concurrency)
    check_options(quota, workers, scheduler)
    planner, spent_before = Planner(loaded, seeds[0], references or {}), quota.budget.spent
    jobs = {
        name: {task.name: planner.agent_jobs(task, player, seeds) for task in loaded}
        for name, player in players.items()
    }
    cells = {
        name: {t: [job.key for job in own] for t, own in by.items()} for name, by in jobs.items()
    }
    manifest = Manifest(
        hash=hash_of(cells),
        versions=versions(),
        seeds=seeds,
        cells=cells,
        tasks={task.name: task.document for task in loaded},
    )
    folder = None
    if out is not None:
        optional("plotly", "lab")
        folder = SweepFolder(out, KIND)
    runner = _Runner(planner, folder, quota, workers, scheduler, watch)
    # The scales come first, so that nothing is paid for at a task that cannot be scored.
    manifest.scales = runner.scales(loaded, seeds)
    if folder:
        folder.write_json(MANIFEST, manifest.model_dump(mode="json"))
    runner.run([job for by_task in jobs.values() for own in by_task.values() for job in own])
    result = results_of(manifest, runner.results, quota.budget.spent.plus(spent_before, -1))
    if failures := result.failures:
        message = "%d episodes did not finish, so their tasks have no score. The first: %s"
        logging.getLogger("townsfolk.evaluation").warning(message, len(failures), failures[0].error)
    if folder:
        write_report(result, manifest, folder)
    return result


def estimate_evaluation(
    tasks: TaskLike | Iterable[TaskLike] = STANDARD,
    seeds: int | Iterable[int] = 20,
    *,
    references: Mapping[str, Any] | None = None,
    prices: tuple[float, float] | None = None,
) -> dict[str, Estimate]:
    """By task, what one agent's episodes would cost: the more of what the two baselines take."""
    loaded = load_tasks(tasks)
    seeds = checked_seeds(seeds, len(loaded))
    runner, estimates = _Runner(Planner(loaded, seeds[0], references or {})), {}
    for task in loaded:
        costs = []
        for jobs in runner.baselines([task], seeds[:ESTIMATE_SEEDS])[task.name].values():
            calls, tokens = (
                fmean(each.model[name] for each in jobs) for name in ("calls", "tokens")
            )
            replied = round(fmean(each.details["reply_tokens"] for each in jobs))
            money = Prices(*prices or ()).of_call(round(tokens) - replied, replied).money
            costs.append((calls * len(seeds), tokens * len(seeds), money * len(seeds)))
        calls, tokens, money = map(max, zip(*costs, strict=True))
        estimates[task.name] = Estimate(round(calls), round(tokens), money)
    return estimates


def _own_budget(agent: Any) -> Budget:
    """The budget of the model minds, if they have one."""
    given = list(agent.values()) if isinstance(agent, Mapping) else agent
    minds = given if isinstance(given, list | tuple) else [given]
    budgets = {each.budget for each in minds if isinstance(each, ModelMind)}
    limited = [each for each in budgets if {each.calls, each.tokens, each.money} != {None}]
    if len(limited) > 1:
        raise TownsfolkError(Problem("the agents have several: give one for all", "budget"))
    return next(iter(limited or budgets), Budget())


@dataclass
class _Runner:
    planner: Planner
    folder: SweepFolder | None = None
    quota: ModelQuota = field(default_factory=ModelQuota)
    workers: int = 0
    scheduler: str | None = None
    watch: Watch | None = None
    results: dict[str, JobResult] = field(default_factory=dict)
    cache: BaselineCache = field(default_factory=BaselineCache)

    def run(self, jobs: Jobs) -> None:
        self.results |= self.cache.find(jobs)
        # Seed by seed, so that a run that is stopped has whole pairs.
        waiting = sorted(
            (job for job in jobs if job.key not in self.results), key=lambda job: job.seed
        )
        queue = JobQueue(waiting, self.folder)
        try:
            queue.run(self.planner.functions, self.quota, self.workers, self.scheduler, self.watch)
        finally:
            self.cache.keep(waiting, queue.results)
        self.results |= queue.results

    def baselines(
        self, tasks: list[Task], seeds: list[int]
    ) -> dict[str, dict[str, list[JobResult]]]:
        """By task and baseline, the result of each seed."""
        jobs = {task.name: self.planner.baseline_jobs(task, seeds) for task in tasks}
        self.run([job for by_name in jobs.values() for own in by_name.values() for job in own])
        for task, by_name in jobs.items():
            for name, job in ((name, job) for name, own in by_name.items() for job in own):
                if (result := self.results[job.key]).status is not JobStatus.DONE:
                    raise TownsfolkError(
                        f"{name} failed at {task} with seed {job.seed}: {result.error}"
                    )
        return {
            task: {name: [self.results[job.key] for job in own] for name, own in by_name.items()}
            for task, by_name in jobs.items()
        }

    def scales(self, tasks: list[Task], seeds: list[int]) -> dict[str, Scale]:
        scales = {
            name: self._scale(name, each) for name, each in self.baselines(tasks, seeds).items()
        }
        if not (flat := [task for task in tasks if scales[task.name].gaps.mean() <= 0]):
            return scales
        if len(seeds) < SCALE_SEEDS:
            more = islice(
                chain(seeds, (seed for seed in count() if seed not in seeds)), SCALE_SEEDS
            )
            return scales | self.scales(flat, list(more))
        scale = scales[flat[0].name]
        message = (
            f"it gets {fmean(scale.reference):g} over {len(seeds)} seeds, which is no more than the "
            f"{fmean(scale.random):g} of random answers"
        )
        raise TownsfolkError(Problem(message, REFERENCE, flat[0].file or flat[0].name))

    def _scale(self, task: str, results: dict[str, list[JobResult]]) -> Scale:
        raw = {name: [each.details["raw"] for each in own] for name, own in results.items()}
        return Scale(
            raw[RANDOM], raw.get(REFERENCE) or [self.planner.references[task]] * len(raw[RANDOM])
        )
