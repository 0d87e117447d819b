"""Comparison of two runs at the last tick that both have reached."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from townsfolk.components.tendency import Goals, Tendency
from townsfolk.ecs import Array, Float64, TownsfolkError
from townsfolk.ecs.reprs import short_repr
from townsfolk.lab.divergence import Divergence, divergence_of
from townsfolk.lab.files import RunLike, opened
from townsfolk.simulation import Simulation

LARGEST = 10
#: A smaller difference is a rounding error.
TOLERANCE = 1e-6

#: Three columns (the agent's row, the subject's index, the value), and the subjects' names.
Records = tuple[Array, Array, Array, Sequence[str]]


@dataclass(frozen=True)
class Difference:
    """One value in both runs. It is None for a run that does not have it."""

    name: str
    first: float | None
    second: float | None
    #: None for a value of the whole population.
    agent: str | None = None

    @property
    def change(self) -> float:
        return (self.second or 0) - (self.first or 0)


@dataclass(frozen=True)
class Shifts:
    """Differences in a value that each agent has many of, such as feelings.

    `total` counts the values in either run, and `differing` counts those that differ.
    """

    total: int
    differing: int
    means: list[Difference]
    largest: list[Difference]


@short_repr
@dataclass(frozen=True)
class Comparison:
    """The differences between two runs. Each list has only what differs, largest change first."""

    #: The tick that each run has reached. The runs are compared at the start of `tick`.
    ticks: tuple[int, int]
    tick: int
    #: Where the runs diverge. None if they are the same so far.
    parting: Divergence | None
    #: User code that the runs need but were not given. If there is any, the fields below are None.
    missing: list[str]
    totals: list[Difference] | None = None
    #: Hours per agent per day.
    time_use: list[Difference] | None = None
    #: How many agents know of each story event.
    news: list[Difference] | None = None
    feelings: Shifts | None = None
    tendencies: Shifts | None = None


def compare(first: RunLike, second: RunLike) -> Comparison:
    """Compare two recorded runs at the last tick that both have reached."""
    runs = opened(first), opened(second)
    ticks = runs[0].ticks, runs[1].ticks
    since, until = max(run.manifest.first_tick for run in runs), min(ticks)
    if since > until:
        raise TownsfolkError(
            f"these runs have no tick in common: one ends at {until}, and the other begins at {since}"
        )
    divergence = divergence_of(*runs, since, until)
    if missing := sorted({name for run in runs for name in run.missing}):
        return Comparison(ticks, until, divergence, missing)
    sims = [run.at(until) for run in runs]
    first_summary, second_summary = (sim.summary() for sim in sims)
    counts = [
        {"agents": each["agents"], **each["counts"]} for each in (first_summary, second_summary)
    ]
    agent_names = [[agent.name for agent in sim.agents] for sim in sims]
    return Comparison(
        ticks,
        until,
        divergence,
        missing,
        totals=_differences(counts[0], counts[1], 0),
        time_use=_differences(first_summary["time_use"], second_summary["time_use"], 0),
        news=_differences(first_summary["news"], second_summary["news"]),
        feelings=_shifts(agent_names, list(map(_feelings, sims, agent_names)), _mean_feeling),
        tendencies=_shifts(agent_names, list(map(_tendencies, sims)), _mean_by_goal),
    )


def _differences(
    first: Mapping[str, float], second: Mapping[str, float], absent: float | None = None
) -> list[Difference]:
    pairs = [
        Difference(n, first.get(n, absent), second.get(n, absent)) for n in {**first, **second}
    ]
    differing = [d for d in pairs if None in (d.first, d.second) or abs(d.change) > TOLERANCE]
    return sorted(differing, key=lambda difference: -abs(difference.change))


def _feelings(sim: Simulation, agent_names: list[str]) -> Records:
    ties = sim.relationships.to_sparse().tocoo()
    return ties.row, ties.col, ties.data, agent_names


def _tendencies(sim: Simulation) -> Records:
    pool = sim.world[Tendency]
    slots, owners = pool.slots(), pool.owners(np.arange(len(pool)))
    return owners, pool.goal[slots], pool.value[slots], sim.world[Goals].names


def _mean_feeling(records: Records) -> dict[str, float]:
    values = records[2]
    return {"mean feeling": float(values.mean(dtype=float))} if len(values) else {}


def _mean_by_goal(records: Records) -> dict[str, float]:
    """Return the mean of each goal over all agents that have any goal.

    A mean over only the agents with that goal would fall as more agents adopt it.
    """
    owners, goals, values, names = records
    count = len(np.unique(owners))
    return {
        f"mean {names[goal]}": float(values[goals == goal].sum() / count)
        for goal in np.unique(goals)
    }


def _shifts(
    agent_names: list[list[str]],
    records_by_run: list[Records],
    means: Callable[[Records], dict[str, float]],
) -> Shifts:
    """Match records by name, because rows and indices change when an agent joins or leaves."""
    agents, agent_numbers = _index_names(agent_names)
    subjects, subject_numbers = _index_names([records[3] for records in records_by_run])
    keys = [
        who[records[0]] * len(subjects) + what[records[1]]
        for records, who, what in zip(records_by_run, agent_numbers, subject_numbers, strict=True)
    ]
    all_keys = np.union1d(*keys)
    values: Float64 = np.full((2, len(all_keys)), np.nan)
    for row, run_keys, records in zip(values, keys, records_by_run, strict=True):
        row[all_keys.searchsorted(run_keys)] = records[2]
    change = np.abs(np.diff(np.nan_to_num(values), axis=0)[0])
    differing = np.flatnonzero((change > TOLERANCE) | np.isnan(values).any(axis=0))
    largest = []
    for index in differing[(-change[differing]).argsort(kind="stable")[:LARGEST]]:
        agent, subject = divmod(int(all_keys[index]), len(subjects))
        first, second = (None if np.isnan(value) else float(value) for value in values[:, index])
        largest.append(Difference(subjects[subject], first, second, agents[agent]))
    return Shifts(
        len(all_keys),
        len(differing),
        _differences(means(records_by_run[0]), means(records_by_run[1])),
        largest,
    )


def _index_names(lists: Sequence[Sequence[str]]) -> tuple[list[str], list[Array]]:
    """Return all distinct names, and each list as indices into them."""
    index: dict[str, int] = {}
    numbers = [
        np.array([index.setdefault(n, len(index)) for n in names], np.int64) for names in lists
    ]
    return list(index), numbers
