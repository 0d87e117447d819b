"""Running the planned jobs that are not done yet, and saving each as it ends."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from pathlib import Path

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.lab.sweeps.executors import Executor, executor_for
from townsfolk.lab.sweeps.folder import SweepFolder
from townsfolk.lab.sweeps.jobs import (
    Job,
    JobResult,
    JobStatus,
    ModelQuota,
    PlannedJob,
    Runnable,
    failure,
)
from townsfolk.lab.sweeps.user_functions import UserFunctions
from townsfolk.minds.model import ModelMind
from townsfolk.records.calls import Entries

AnyJob = PlannedJob[Runnable]
#: Called with the number of cells that have ended, and the number to run.
Watch = Callable[[int, int], None]


def check_options(quota: ModelQuota, workers: int, scheduler: str | None) -> None:
    ModelMind(concurrency=quota.concurrency, prices=quota.prices)
    if quota.budget.then != "stop":
        message = "a sweep never hands a cell to the rules, since that would change its arm"
        raise TownsfolkError(Problem(message, "budget", mend='Leave out then="rules".'))
    if not (isinstance(workers, int) and workers >= 0):
        raise TownsfolkError(Problem(f"it must be 0 or more, not {workers!r}", "workers"))
    if scheduler is not None and (workers or not scheduler.strip()):
        raise TownsfolkError("give a number of workers or a scheduler's address, not both")


class JobQueue:
    """Runs each warm-up once, before its cells, so that they all fork from the same state."""

    def __init__(self, cells: Sequence[AnyJob], folder: SweepFolder | None) -> None:
        self._folder, self._remote = folder, False
        self._cells = {cell.key: cell for cell in cells}
        keys = {job.key for cell in cells for job in (cell.warm_up, cell) if job}
        found = ((key, folder and folder.find(key)) for key in keys)
        self.results = {key: result for key, result in found if result}
        cells = [cell for key, cell in self._cells.items() if key not in self.results]
        self.remaining = len(cells)
        self._forks = defaultdict[str, list[AnyJob]](list)
        #: Each job with its starting snapshot, unless the snapshot is in the folder.
        self._ready = deque[tuple[AnyJob, bytes]]()
        for cell in cells:
            if cell.warm_up is None or cell.warm_up.key in self.results:
                self._ready.append((cell, b""))
                continue
            if cell.warm_up.key not in self._forks:
                self._ready.append((cell.warm_up, b""))
            self._forks[cell.warm_up.key].append(cell)

    def run(
        self,
        functions: UserFunctions,
        quota: ModelQuota,
        workers: int,
        scheduler: str | None,
        watch: Watch | None,
    ) -> None:
        self._remote = scheduler is not None
        if self.remaining:
            with executor_for(
                min(workers, self.remaining), scheduler, functions, quota
            ) as executor:
                self._run_all(executor, watch)

    def _run_all(self, executor: Executor, watch: Watch | None) -> None:
        total, running = self.remaining, dict[Future[JobResult], AnyJob]()
        while self._ready or running:
            for planned, job in self._next_jobs(executor.capacity() - len(running)):
                running[executor.submit(job)] = planned
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                self._record(running.pop(future), _result_of(future))
                if watch:
                    watch(total - self.remaining, total)

    def _next_jobs(self, limit: int) -> Iterator[tuple[AnyJob, Job]]:
        for _ in range(min(limit, len(self._ready))):
            planned, start = self._ready.popleft()
            if planned.warm_up and self._folder:
                start = self._folder.snapshot(planned.warm_up.key)
            yield planned, Job(planned.recipe, planned.seed, start, paid=self._paid(planned))

    def _paid(self, planned: AnyJob) -> Path | Entries | None:
        if self._folder is None or not planned.recipe.models:
            return None
        return (self._folder.paid_calls if self._remote else self._folder.calls_file)(planned.key)

    def _record(self, planned: AnyJob, result: JobResult) -> None:
        done = result.status is JobStatus.DONE
        if done and self._folder:
            self._folder.save(planned.key, result)
        elif result.calls and self._folder:
            self._folder.keep_calls(planned.key, result.calls)
        self.results[planned.key] = replace(result, snapshot=b"", calls={})
        self.remaining -= planned.key in self._cells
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
