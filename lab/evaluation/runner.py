"""Running the episodes of an evaluation, and the baselines that set each task's scale."""

from dataclasses import dataclass, field
from itertools import chain, count, islice
from statistics import fmean

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.lab.evaluation.baselines import BaselineCache
from townsfolk.lab.evaluation.planning import Jobs, Planner
from townsfolk.lab.evaluation.players import REFERENCE
from townsfolk.lab.evaluation.results import Scale
from townsfolk.lab.evaluation.simple_agents import RANDOM
from townsfolk.lab.evaluation.tasks import Task
from townsfolk.lab.sweeps.folder import SweepFolder
from townsfolk.lab.sweeps.job_queue import JobQueue, Watch
from townsfolk.lab.sweeps.jobs import JobResult, JobStatus, ModelQuota

#: If luck puts random answers ahead on a few seeds, the scale is taken over this many.
SCALE_SEEDS = 20


@dataclass
class Runner:
    planner: Planner
    folder: SweepFolder | None = None
    quota: ModelQuota = field(default_factory=ModelQuota)
    workers: int = 0
    scheduler: str | None = None
    watch: Watch | None = None
    results: dict[str, JobResult] = field(default_factory=dict)
    cache: BaselineCache = field(default_factory=BaselineCache)
    _expected: set[str] = field(default_factory=set)
    _ended: int = 0

    def add_pending(self, jobs: Jobs) -> Jobs:
        """Return those that have no result yet. They count in the total that `watch` is told."""
        new = [job for job in jobs if job.key not in self.results and job.key not in self._expected]
        self.results |= self.cache.find(new) | JobQueue(new, self.folder).results
        waiting = [job for job in jobs if job.key not in self.results]
        self._expected.update(job.key for job in waiting)
        return waiting

    def run(self, jobs: Jobs) -> None:
        # Seed by seed, so that a run that is stopped has whole pairs.
        waiting = sorted(self.add_pending(jobs), key=lambda job: job.seed)
        queue = JobQueue(waiting, self.folder)
        try:
            queue.run(self.planner.functions, self.quota, self.workers, self.scheduler, self._count)
        finally:
            self.cache.keep(waiting, queue.results)
        self.results |= queue.results

    def _count(self, *_: int) -> None:
        self._ended += 1
        if self.watch:
            self.watch(self._ended, len(self._expected))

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
