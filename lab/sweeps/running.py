"""Running the cells of a plan that are not done yet."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from itertools import chain
from pathlib import Path

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.extras import optional
from townsfolk.lab.figure_files import FIGURES, NO_MATPLOTLIB, can_draw, save_figures
from townsfolk.lab.sweeps.executors import Executor, executor_for
from townsfolk.lab.sweeps.experiment import ExperimentLike
from townsfolk.lab.sweeps.folder import MANIFEST, PLAN, REPORT, SweepFolder
from townsfolk.lab.sweeps.jobs import Job, JobResult, JobStatus, ModelQuota, failure
from townsfolk.lab.sweeps.planning import Cell, Plan, PlannedJob, plan_sweep
from townsfolk.lab.sweeps.report import figures_by_metric, render_report
from townsfolk.lab.sweeps.results import Sweep
from townsfolk.lab.sweeps.user_functions import Function, Functions
from townsfolk.lab.sweeps.user_minds import MindSource
from townsfolk.minds.model import Budget, ModelMind
from townsfolk.records.calls import Entries

#: Called with the number of cells that have ended, and the number to run.
Watch = Callable[[int, int], None]


def sweep(
    experiment: ExperimentLike | Plan,
    out: str | Path | None = None,
    *,
    workers: int = 0,
    scheduler: str | None = None,
    metrics: Functions = (),
    extensions: Iterable[Function] = (),
    utilities: Functions = (),
    minds: Mapping[str, MindSource] | None = None,
    budget: Budget | None = None,
    concurrency: int = 8,
    prices: tuple[float, float] | None = None,
    watch: Watch | None = None,
) -> Sweep:
    """Run an experiment in this process, on local `workers`, or on a Dask `scheduler`.

    `out` gets the tables, report and figures, and keeps finished cells for a rerun to skip.
    `budget` and `concurrency` apply to all cells together. Each of `minds` is a mind, which each
    cell copies, or a class or function that makes one.
    """
    if not isinstance(experiment, Plan):
        experiment = plan_sweep(
            experiment,
            metrics=metrics,
            extensions=extensions,
            utilities=utilities,
            minds=minds,
            prices=prices,
        )
    elif metrics or extensions or utilities or minds:
        raise TownsfolkError("a plan has its own functions: give these to plan_sweep")
    plan, budget = experiment, budget or Budget()
    quota, spent_before = ModelQuota(budget, concurrency, prices or plan.prices), budget.spent
    _check_options(quota, workers, scheduler)
    folder, warnings = None, list(plan.warnings)
    if out is not None:
        optional("plotly", "lab")
        folder = SweepFolder(out)
        if folder.planned_hash() not in (None, plan.hash):
            message = "the experiment has changed since this plan was written"
            warnings.append(Problem(message, file=str(folder.path / PLAN), warning=True))
        folder.write_json(MANIFEST, plan.manifest(estimate=False))
    queue = _JobQueue(plan, folder, remote=scheduler is not None)
    reused = sum(cell.key in queue.results for cell in plan.cells)
    if queue.remaining:
        with executor_for(min(workers, queue.remaining), scheduler, plan.kit, quota) as executor:
            queue.run_all(executor, watch)
    result = Sweep(plan, queue.results, reused, budget.spent.plus(spent_before, -1), warnings)
    if folder:
        for name, table in result.tables().items():
            folder.write_table(name, table)
        figures = figures_by_metric(result)
        folder.write_text(REPORT, render_report(result, figures))
        if can_draw():
            save_figures(chain(*figures.values()), folder.path / FIGURES)
        else:
            result.warnings.append(Problem(NO_MATPLOTLIB, warning=True))
    return result


def _check_options(quota: ModelQuota, workers: int, scheduler: str | None) -> None:
    ModelMind(concurrency=quota.concurrency, prices=quota.prices)
    if quota.budget.then != "stop":
        message = "a sweep never hands a cell to the rules, since that would change its arm"
        raise TownsfolkError(Problem(message, "budget", mend='Leave out then="rules".'))
    if not (isinstance(workers, int) and workers >= 0):
        raise TownsfolkError(Problem(f"it must be 0 or more, not {workers!r}", "workers"))
    if scheduler is not None and (workers or not scheduler.strip()):
        raise TownsfolkError("give a number of workers or a scheduler's address, not both")


class _JobQueue:
    """Runs each warm-up once, before its cells, so that they all fork from the same state."""

    def __init__(self, plan: Plan, folder: SweepFolder | None, *, remote: bool) -> None:
        self._folder, self._remote = folder, remote
        jobs = {
            planned.key: planned
            for cell in plan.cells
            for planned in (cell.warm_up, cell)
            if planned
        }
        found = ((key, folder and folder.find(key)) for key in jobs)
        self.results = {key: result for key, result in found if result}
        cells = [
            job for key, job in jobs.items() if isinstance(job, Cell) and key not in self.results
        ]
        self.remaining = len(cells)
        self._forks = defaultdict[str, list[Cell]](list)
        #: Each job with its starting snapshot, unless the snapshot is in the folder.
        self._ready = deque[tuple[PlannedJob, bytes]]()
        for cell in cells:
            if cell.warm_up is None or cell.warm_up.key in self.results:
                self._ready.append((cell, b""))
                continue
            if cell.warm_up.key not in self._forks:
                self._ready.append((cell.warm_up, b""))
            self._forks[cell.warm_up.key].append(cell)

    def run_all(self, executor: Executor, watch: Watch | None) -> None:
        total, running = self.remaining, dict[Future[JobResult], PlannedJob]()
        while self._ready or running:
            for planned, job in self._next_jobs(executor.capacity() - len(running)):
                running[executor.submit(job)] = planned
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                self._record(running.pop(future), _result_of(future))
                if watch:
                    watch(total - self.remaining, total)

    def _next_jobs(self, limit: int) -> Iterator[tuple[PlannedJob, Job]]:
        for _ in range(min(limit, len(self._ready))):
            planned, start = self._ready.popleft()
            if isinstance(planned, Cell) and planned.warm_up and self._folder:
                start = self._folder.snapshot(planned.warm_up.key)
            yield planned, Job(planned.recipe, planned.seed, start, paid=self._paid(planned))

    def _paid(self, planned: PlannedJob) -> Path | Entries | None:
        if self._folder is None or not planned.recipe.models:
            return None
        return (self._folder.paid_calls if self._remote else self._folder.calls_file)(planned.key)

    def _record(self, planned: PlannedJob, result: JobResult) -> None:
        done = result.status is JobStatus.DONE
        if done and self._folder:
            self._folder.save(planned.key, result)
        elif result.calls and self._folder:
            self._folder.keep_calls(planned.key, result.calls)
        self.results[planned.key] = replace(result, snapshot=b"", calls={})
        self.remaining -= isinstance(planned, Cell)
        for cell in reversed(self._forks.pop(planned.key, [])):
            if done:
                self._ready.appendleft((cell, result.snapshot))
            else:
                self._record(cell, JobResult(result.status, f"in the warm-up: {result.error}"))


def _result_of(future: Future[JobResult]) -> JobResult:
    """A job catches its own errors. This catches the cluster's, as when a job kills its workers."""
    try:
        return future.result()
    except Exception as error:
        return failure(error)
