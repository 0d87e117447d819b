"""`evaluate`, which seats agents at tasks and scores them."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

from townsfolk.cost_estimate import Estimate
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.extras import optional
from townsfolk.lab.evaluation.folder import (
    KIND,
    Manifest,
    read_manifest,
    read_results,
    results_of,
    write_manifest,
)
from townsfolk.lab.evaluation.planning import Planner, checked_seeds
from townsfolk.lab.evaluation.players import named_players
from townsfolk.lab.evaluation.report import write_report
from townsfolk.lab.evaluation.results import Evaluation
from townsfolk.lab.evaluation.runner import Runner
from townsfolk.lab.evaluation.tasks import STANDARD, TaskLike, load_tasks
from townsfolk.lab.sweeps.fingerprints import hash_of
from townsfolk.lab.sweeps.folder import SweepFolder
from townsfolk.lab.sweeps.job_queue import Watch, check_options
from townsfolk.lab.sweeps.jobs import ModelQuota, versions
from townsfolk.minds.model import Budget, ModelMind
from townsfolk.minds.model.budget import Prices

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
        name: {task.name: planner.agent_jobs(name, task, player, seeds) for task in loaded}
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
    runner = Runner(planner, folder, quota, workers, scheduler, watch)
    episodes = [job for by in jobs.values() for own in by.values() for job in own]
    runner.add_pending(episodes)
    # The scales come first, so that nothing is paid for at a task that cannot be scored.
    manifest.scales = runner.scales(loaded, seeds)
    if folder:
        write_manifest(manifest, folder)
    runner.run(episodes)
    result = results_of(manifest, runner.results, quota.budget.spent.plus(spent_before, -1))
    if failures := result.failures:
        message = "%d episodes did not finish, so their tasks have no score. The first: %s"
        logging.getLogger("townsfolk.evaluation").warning(message, len(failures), failures[0].error)
    if folder:
        whole = read_manifest(folder.path)
        write_report(read_results(folder, whole, runner.results), whole, folder)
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
    runner, estimates = Runner(Planner(loaded, seeds[0], references or {})), {}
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
