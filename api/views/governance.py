"""The audit log of interventions, and tendencies over time."""

from dataclasses import dataclass
from datetime import datetime

from townsfolk.components.agents import Agent
from townsfolk.components.tendency import Governance
from townsfolk.components.wording import Glossary
from townsfolk.ecs import World
from townsfolk.ecs.reprs import counted, short_repr
from townsfolk.systems.cognition.tendency import Sampled
from townsfolk.views.agents import AgentView
from townsfolk.watchers import Watcher


@dataclass(frozen=True)
class Intervention:
    """One line of the audit log. An intervention on several agents has a line for each."""

    id: int
    time: datetime
    agent: str
    old: dict[str, float]
    new: dict[str, float]
    operator: str
    note: str
    revoked: bool
    undoes: int | None


def audit_log(world: World, since: int = 0) -> list[Intervention]:
    def own(weights: dict[str, list[float]], index: int) -> dict[str, float]:
        return {goal: column[index] for goal, column in weights.items() if column[index]}

    return [
        Intervention(
            id_,
            world.clock.at(entry.time),
            world[Glossary].name(agent),
            own(entry.old, index),
            own(entry.new, index),
            entry.operator,
            entry.note,
            entry.revoked,
            entry.undoes,
        )
        for id_, entry in enumerate(world[Governance].audit[since:], since)
        for index, agent in enumerate(entry.agents)
    ]


@dataclass(frozen=True)
class Sample:
    """An agent's values just after it sampled what it was doing."""

    time: datetime
    agent: str
    activity: str
    alignment: dict[str, float]
    tendency: dict[str, float]
    alpha: float
    samples: int


@short_repr
class Curves(list[Sample], Watcher):
    """The samples of some agents, or of all, which grow as the simulation runs."""

    def __init__(self, world: World, entities: set[int] | None) -> None:
        self._world, self._entities = world, entities

    def _summary(self) -> str:
        return counted(len(self), "sample") + (f", up to {self[-1].time:%a %H:%M}" if self else "")

    def after_tick(self) -> None:
        self.extend(samples_taken(self._world, self._entities))


def samples_taken(world: World, only: set[int] | None) -> list[Sample]:
    """Those of the last tick."""
    entities = [
        e
        for sampled in world.events[Sampled]
        for e in world[Agent].entities[sampled.agent].tolist()
    ]
    agents = [AgentView(world, entity) for entity in entities if only is None or entity in only]
    return [
        Sample(world.clock.now, a.name, a.activity, a.alignment, a.tendency, a.alpha, a.samples)
        for a in agents
    ]
