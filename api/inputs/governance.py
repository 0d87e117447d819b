"""Interventions, and their undoing."""

from typing import Self

from pydantic import Field, model_validator

from townsfolk.components.tendency import Governance, Judgement, ScheduledIntervention
from townsfolk.ecs import Problem, TownsfolkError, World
from townsfolk.lookup import Several, entity_of, resolving
from townsfolk.systems.cognition.judging import keep
from townsfolk.systems.inputs import Input
from townsfolk.systems.institutions.governance import intervene, undo
from townsfolk.worlds.schema.values import Alignments, Name, Text
from townsfolk.worlds.schema.work import Directive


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

    def _order(self, world: World) -> ScheduledIntervention:
        with resolving(world) as names:
            roles = [names.role(role, "roles") for role in self.roles]
        agents = [entity_of(world, who) for who in self.agents]
        return ScheduledIntervention(
            world.clock.seconds, agents, roles, self.constraints, self.operator, self.note
        )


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


class SetAlignments(Input):
    """A late answer to `Align`."""

    __stored_as__ = "townsfolk:SetAlignments"

    mind: Name
    goal: Name
    scores: Alignments

    def apply(self, world: World) -> None:
        keep(world, Judgement(self.goal, self.mind, self.scores))
