"""Interventions, their undoing and their audit, and how tendencies move over time."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

from pydantic import Field, model_validator

from townsfolk.components.agents import Agent
from townsfolk.components.tendency import Governance, Order
from townsfolk.components.wording import Glossary
from townsfolk.ecs import Problem, TownsfolkError, World
from townsfolk.naming import Several, entity_of, resolving
from townsfolk.systems.governance import intervene, undo
from townsfolk.systems.inputs import Input
from townsfolk.systems.tendency import Sampled
from townsfolk.turn import Watcher
from townsfolk.views import AgentView
from townsfolk.worlds.values import Text
from townsfolk.worlds.work_schema import Directive


class Intervene(Input, Directive):
    """Replace the constraints on some agents or roles. Behaviour follows only through experience."""

    agents: Several = []

    @model_validator(mode="after")
    def _for_somebody(self) -> Self:
        if not (self.agents or self.roles):
            raise ValueError("give `agents` or `roles`")
        return self

    def check(self, world: World) -> None:
        self._order(world)

    def apply(self, world: World) -> None:
        intervene(world, self._order(world))

    def _order(self, world: World) -> Order:
        with resolving(world) as names:
            roles = [names.role(role, "roles") for role in self.roles]
        agents = [entity_of(world, who) for who in self.agents]
        return Order(world.clock.seconds, agents, roles, self.constraints, self.operator, self.note)


class Undo(Input):
    """Put back the constraints that an intervention replaced."""

    id: int = Field(ge=0)
    operator: Text = ""
    note: Text = ""

    def check(self, world: World) -> None:
        audit = world[Governance].audit
        if self.id >= len(audit):
            raise TownsfolkError(
                Problem(f"there is no intervention {self.id}", "id", mend="See sim.interventions.")
            )
        if audit[self.id].revoked:
            raise TownsfolkError(Problem(f"intervention {self.id} has been undone already", "id"))

    def apply(self, world: World) -> None:
        undo(world, self.id, self.operator, self.note)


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


class Curves(list[Sample], Watcher):
    """The samples of some agents, or of all, which grow as the simulation runs."""

    def __init__(self, world: World, entities: set[int] | None) -> None:
        self._world, self._entities = world, entities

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


BUILT_IN: tuple[type[Input], ...] = (Intervene, Undo)
