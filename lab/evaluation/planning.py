"""Planning an evaluation: a job for each agent, task and seed, and for the two baselines."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import RootModel

from townsfolk.components.validation import validate
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.lab.evaluation.cells import EpisodeRecipe, episode_jobs
from townsfolk.lab.evaluation.players import BUILT_IN, REFERENCE, Player
from townsfolk.lab.evaluation.playing import check_task
from townsfolk.lab.evaluation.simple_agents import RANDOM
from townsfolk.lab.evaluation.standard import standard_reference
from townsfolk.lab.evaluation.tasks import STANDARD_TASKS, Task
from townsfolk.lab.sweeps.experiment import MAX_CELLS, Seeds
from townsfolk.lab.sweeps.jobs import PlannedJob
from townsfolk.lab.sweeps.user_functions import UserFunctions

Jobs = list[PlannedJob[EpisodeRecipe]]


def checked_seeds(seeds: int | Iterable[int], episodes_for_each: int) -> list[int]:
    listed: list[int] = validate(RootModel[Seeds], seeds, field="seeds").root
    if len(listed) * episodes_for_each > MAX_CELLS:
        raise TownsfolkError(Problem(f"that is more than {MAX_CELLS:,} episodes", "seeds"))
    return listed


class Planner:
    """Checks the tasks, and lists jobs. `functions` gathers the players that those need."""

    def __init__(self, tasks: list[Task], first_seed: int, references: Mapping[str, Any]) -> None:
        self.functions, self._random = UserFunctions({}, [], {}), Player.of(RANDOM)
        for task in tasks:
            check_task(task, first_seed, self._random.mind(first_seed))
        #: By task: the player who scores 1, or the raw result that does.
        self.references = {task.name: _reference(task, first_seed, references) for task in tasks}
        if unused := set(references) - {name for task in tasks for name in _names(task)}:
            raise TownsfolkError(unknown("task", min(unused), self.references, "references"))

    def agent_jobs(self, name: str, task: Task, player: Player | None, seeds: list[int]) -> Jobs:
        """None is the task's reference."""
        if not isinstance(found := player or self.references[task.name], Player):
            raise TownsfolkError(f"the reference of {task.name!r} is a number, so it cannot play")
        return self._jobs(name, task, found, seeds, is_baseline=False)

    def baseline_jobs(self, task: Task, seeds: list[int]) -> dict[str, Jobs]:
        players = {RANDOM: self._random, REFERENCE: self.references[task.name]}
        return {
            name: self._jobs(name, task, player, seeds, is_baseline=True)
            for name, player in players.items()
            if isinstance(player, Player)
        }

    def _jobs(
        self, name: str, task: Task, player: Player, seeds: list[int], *, is_baseline: bool
    ) -> Jobs:
        # A hash cannot see all that code depends on, so two names never share episodes.
        key = f"{name} {player.fingerprint()}"
        self.functions.minds[key] = player.source
        return episode_jobs(
            EpisodeRecipe(task, key, player.models, is_baseline, player.is_built_in), seeds
        )


def _names(task: Task) -> list[str]:
    return [task.name, str(task.document.get(REFERENCE)).strip()]


def _reference(task: Task, seed: int, given: Mapping[str, Any]) -> Player | float:
    if own := next((name for name in _names(task) if name in given), None):
        return Player.of(given[own], f"references.{own}")
    named = task.draw(seed).reference
    if isinstance(named, float):
        return named
    if named and named.lower() in STANDARD_TASKS:
        return Player(standard_reference(named.lower()))
    if named and named.lower() in BUILT_IN and named.lower() != REFERENCE:
        return Player.of(named)
    message = f"there is no reference player {named!r}" if named else "nothing says what scores 1"
    mend = (
        "Give the result that scores 1 as its reference, or give a player: in Python "
        f"references={{{named or task.name!r}: player}}, and in a command --reference."
    )
    raise TownsfolkError(Problem(message, REFERENCE, task.file or task.name, mend))
