"""The results of random answers and of the reference, which are kept for the user's later runs."""

import logging
from contextlib import suppress

from townsfolk.ecs import TownsfolkError
from townsfolk.ecs.native.cache_files import user_cache
from townsfolk.lab.evaluation.cells import EpisodeRecipe
from townsfolk.lab.evaluation.planning import Jobs
from townsfolk.lab.sweeps.folder import SweepFolder
from townsfolk.lab.sweeps.jobs import JobResult, JobStatus


class BaselineCache:
    """With no folder to write in, baselines are simply played again."""

    def __init__(self) -> None:
        self._folder: SweepFolder | None = None
        try:
            self._folder = SweepFolder(user_cache() / "baselines", "evaluation")
        except TownsfolkError as error:
            logging.getLogger("townsfolk").warning("Baselines are not cached: %s", error)

    def find(self, jobs: Jobs) -> dict[str, JobResult]:
        own = (job.key for job in jobs if _is_kept(job.recipe))
        found = {key: self._folder and self._folder.find(key) for key in own}
        return {key: result for key, result in found.items() if result}

    def keep(self, jobs: Jobs, results: dict[str, JobResult]) -> None:
        for job in jobs:
            result = results.get(job.key)
            if self._folder and _is_kept(job.recipe) and result and result.status is JobStatus.DONE:
                with suppress(TownsfolkError):
                    self._folder.save(job.key, result)


def _is_kept(recipe: EpisodeRecipe) -> bool:
    return recipe.is_baseline and recipe.is_built_in
