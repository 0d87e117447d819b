"""The results of an evaluation: its episodes, and the scores that follow from them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from townsfolk.ecs import Float64, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.lab.evaluation.episodes import TaskEpisode
from townsfolk.lab.evaluation.scores import Score, scaled
from townsfolk.lab.evaluation.tasks import Task
from townsfolk.lab.formats import Record, Table, to_frame
from townsfolk.lab.sweeps.effects import Interval
from townsfolk.minds.model.budget import Cost

#: In place of a task's name: the mean over all tasks.
OVERALL = "overall"
_ENDS = {"low": float, "high": float}
_USAGE = {
    "turns": int,
    "invalid": int,
    "repaired": int,
    "calls": int,
    "tokens": int,
    "money": float,
}
COLUMNS: dict[str, dict[str, type]] = {
    "scores": {"agent": str, "task": str, "version": int, "score": float, **_ENDS, "raw": float}
    | {"episodes": int, **_USAGE},
    "episodes": {"agent": str, "task": str, "version": int, "seed": int, "status": str}
    | {"score": float, "raw": float, **_USAGE, "error": str},
    "comparisons": {"agent": str, "other": str, "task": str, "difference": float, **_ENDS},
    "scales": {"task": str, "version": int, "seeds": int, "random": float, "reference": float}
    | {"gap": float, **_ENDS},
}


@dataclass(frozen=True)
class Scale:
    """A task's raw results for each seed. The evaluation's own seeds come first."""

    random: list[float]
    reference: list[float]

    @property
    def gaps(self) -> Float64:
        return np.subtract(self.reference, self.random)


@dataclass(frozen=True, kw_only=True, repr=False)
class Evaluation:
    """`score` and the like are those of the first agent. `result[name]` puts another first.

    A score is None unless all its episodes finished.
    """

    agents: list[str]
    seeds: list[int]
    _tasks: dict[str, Task]
    _scales: dict[str, Scale]
    _episodes: dict[tuple[str, str, int], TaskEpisode]
    #: What this run paid. It leaves out episodes from an earlier run.
    spent: Cost = field(default_factory=Cost)

    def __repr__(self) -> str:
        scores = {OVERALL: self.score, **self.scores}.items()
        listed = (f"{name} {'-' if each is None else f'{each:.2f}'}" for name, each in scores)
        failed = f"; {len(self.failures):,} episodes did not finish" * bool(self.failures)
        return f"<Evaluation of {self.agents[0]}: {', '.join(listed)}{failed}>"

    def __getitem__(self, agent: str) -> Self:
        return replace(self, agents=list(dict.fromkeys([self._agent(agent), *self.agents])))

    @property
    def tasks(self) -> dict[str, int]:
        """The version of each."""
        return {name: task.version for name, task in self._tasks.items()}

    @property
    def score(self) -> float | None:
        return self._score(self.agents[0], OVERALL).value

    @property
    def interval(self) -> Interval | None:
        return self._score(self.agents[0], OVERALL).interval

    @property
    def scores(self) -> dict[str, float | None]:
        return {t: self._score(self.agents[0], t).value for t in self._tasks}

    @property
    def intervals(self) -> dict[str, Interval | None]:
        return {t: self._score(self.agents[0], t).interval for t in self._tasks}

    @property
    def invalid_share(self) -> float:
        """Of its turns, the share that it forfeited."""
        usage = _usage(self._of(self.agents[0], OVERALL))
        return float(usage["invalid"] / max(usage["turns"], 1))

    @property
    def cost(self) -> Cost:
        usage = _usage(self._of(self.agents[0], OVERALL))
        return Cost(*(usage[name] for name in Cost._fields))

    @property
    def episodes(self) -> list[TaskEpisode]:
        """Those of all agents."""
        return list(self._episodes.values())

    @property
    def failures(self) -> list[TaskEpisode]:
        return [episode for episode in self.episodes if episode.raw is None]

    def episode(self, task: str, seed: int) -> TaskEpisode:
        if seed not in self.seeds:
            raise TownsfolkError(unknown("seed", str(seed), map(str, self.seeds), "seed"))
        return self._episodes[self.agents[0], self._task(task), seed]

    def difference(self, agent: str, other: str, task: str = OVERALL) -> Score:
        """How much more one agent scores than another, paired on seeds."""
        task = task if task == OVERALL else self._task(task)
        return self._score(self._agent(agent), task, self._agent(other))

    def rows(self, table: str = "scores") -> list[Record]:
        return list(self._table(table))

    def frame(self, table: str = "scores") -> Any:
        """A table as a pandas data frame: scores, episodes, comparisons or scales."""
        return to_frame(self._table(table))

    def _agent(self, name: str) -> str:
        if name not in self.agents:
            raise TownsfolkError(unknown("agent", str(name), self.agents))
        return name

    def _task(self, name: str) -> str:
        if name not in self._tasks:
            raise TownsfolkError(unknown("task", str(name), self._tasks))
        return name

    def _of(self, agent: str, task: str) -> list[TaskEpisode]:
        tasks = self._tasks if task == OVERALL else [task]
        return [self._episodes[agent, name, seed] for name in tasks for seed in self.seeds]

    def _raw(self, agent: str, task: str) -> Float64:
        return np.array([episode.raw for episode in self._of(agent, task)], float)

    def _score(self, agent: str, task: str, other: str | None = None) -> Score:
        """Without `other`, it is the difference from random answers."""
        by_task = []
        for name in self._tasks if task == OVERALL else [task]:
            scale = self._scales[name]
            zero = self._raw(other, name) if other else scale.random[: len(self.seeds)]
            by_task.append(scaled(self._raw(agent, name) - zero, scale.gaps))
        return Score._of(np.mean(by_task, axis=0))

    def _table(self, name: str) -> Table:
        if name not in COLUMNS:
            raise TownsfolkError(unknown("table", name, COLUMNS))
        return Table(COLUMNS[name], getattr(self, f"_{name}_rows")())

    def _scores_rows(self) -> Iterator[Record]:
        for agent in self.agents:
            for task in (*self._tasks, OVERALL):
                episodes, score = self._of(agent, task), self._score(agent, task)
                has_raw = score.value is not None and task != OVERALL
                yield {
                    **{"agent": agent, "task": task, "version": self.tasks.get(task)},
                    **_with_ends("score", score),
                    "raw": float(self._raw(agent, task).mean()) if has_raw else None,
                    "episodes": sum(episode.raw is not None for episode in episodes),
                    **_usage(episodes),
                }

    def _episodes_rows(self) -> Iterator[Record]:
        for episode in self.episodes:
            yield {**vars(episode), "version": self.tasks[episode.task], **_usage([episode])}

    def _comparisons_rows(self) -> Iterator[Record]:
        for position, other in enumerate(self.agents):
            for agent in self.agents[position + 1 :]:
                for task in (*self._tasks, OVERALL):
                    difference = _with_ends("difference", self._score(agent, task, other))
                    yield {"agent": agent, "other": other, "task": task, **difference}

    def _scales_rows(self) -> Iterator[Record]:
        for task, scale in self._scales.items():
            means = {name: float(np.mean(values)) for name, values in vars(scale).items()}
            about = {"task": task, "version": self.tasks[task], "seeds": len(scale.random)}
            yield about | means | _with_ends("gap", Score._of(scale.gaps))


def _with_ends(name: str, score: Score) -> Record:
    return {name: score.value, **(score.interval._asdict() if score.interval else {})}


def _usage(episodes: list[TaskEpisode]) -> dict[str, Any]:
    turns = [turn for episode in episodes for turn in episode.turns]
    return {
        "turns": len(turns),
        "invalid": sum(turn.forfeited for turn in turns),
        "repaired": sum(len(turn.replies) > 1 and not turn.forfeited for turn in turns),
        **{name: sum(getattr(each.cost, name) for each in episodes) for name in Cost._fields},
    }
