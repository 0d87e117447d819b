"""The results of random answers and of the reference, which are kept for the user's later runs."""

import logging
import os
from contextlib import suppress
from pathlib import Path

from townsfolk.ecs import TownsfolkError
from townsfolk.lab.evaluation.planning import Jobs
from townsfolk.lab.sweeps.folder import SweepFolder
from townsfolk.lab.sweeps.jobs import JobResult, JobStatus


class BaselineCache:
    """With no folder to write in, baselines are simply played again."""

    def __init__(self) -> None:
        self._folder: SweepFolder | None = None
        try:
            cache = os.environ.get("TOWNSFOLK_CACHE") or Path.home() / ".cache" / "townsfolk"
            self._folder = SweepFolder(Path(cache, "baselines"), "evaluation")
        except (TownsfolkError, RuntimeError) as error:
            logging.getLogger("townsfolk").warning("Baselines are not cached: %s", error)

    def find(self, jobs: Jobs) -> dict[str, JobResult]:
        own = (job.key for job in jobs if job.recipe.is_baseline)
        found = {key: self._folder and self._folder.find(key) for key in own}
        return {key: result for key, result in found.items() if result}

    def keep(self, jobs: Jobs, results: dict[str, JobResult]) -> None:
        for job in jobs:
            result = results.get(job.key)
            if (
                self._folder
                and job.recipe.is_baseline
                and result
                and result.status is JobStatus.DONE
            ):
                with suppress(TownsfolkError):
                    self._folder.save(job.key, result)
