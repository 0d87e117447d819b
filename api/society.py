"""Relationships as graphs, alliances, and attempts made from outside."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import Field

from townsfolk.components.agents import Agent
from townsfolk.components.alliances import Alliance, Causes, Members
from townsfolk.components.attempts import AttemptKind, Attempts
from townsfolk.components.relationships import Ties
from townsfolk.components.wording import Glossary
from townsfolk.ecs import Float32, Rows, TownsfolkError, World
from townsfolk.naming import resolving, rows_of
from townsfolk.systems.dice import roll
from townsfolk.systems.inputs import Input
from townsfolk.systems.relationships import feelings_now
from townsfolk.worlds.populate import Founding
from townsfolk.worlds.society import AttemptMaker
from townsfolk.worlds.society_schema import AttemptSpec, OutcomeSpec
from townsfolk.worlds.values import Difficulty, Text

if TYPE_CHECKING:
    import networkx
    from scipy import sparse


class Attempt(Input):
    """Have an agent try something: one of the world's attempts by name, or anything described."""

    agent: str | int
    description: Annotated[Text, Field(min_length=1)]
    target: str | int | None = None
    #: These are for an attempt that the world does not have.
    difficulty: Difficulty = 10
    emoji: Annotated[str, Field(max_length=16)] = "🎲"
    success: OutcomeSpec = Field(default_factory=OutcomeSpec)
    failure: OutcomeSpec = Field(default_factory=OutcomeSpec)

    def check(self, world: World) -> None:
        if "attempts" in world[Founding].scenario.without:
            raise TownsfolkError("this world is without attempts")
        if len(self._rows(world)) != 1 + (self.target is not None):
            raise TownsfolkError("an agent cannot be its own target")
        self._kind(world)

    def apply(self, world: World) -> None:
        rows = self._rows(world)
        roll(world, self._kind(world), rows[:1], rows[1:] if len(rows) > 1 else None)

    def _rows(self, world: World) -> Rows:
        return rows_of(world, [self.agent] if self.target is None else [self.agent, self.target])

    def _kind(self, world: World) -> AttemptKind:
        for kind in world[Attempts].kinds:
            if kind.name == self.description:
                return kind
        spec = AttemptSpec(
            difficulty=self.difficulty, emoji=self.emoji, success=self.success, failure=self.failure
        )
        with resolving(world) as names:
            return AttemptMaker(world[Glossary].wording, names, world[Attempts].items, []).kind(
                self.description, spec, "Attempt"
            )


@dataclass(frozen=True)
class Relationships:
    """Who knows whom, and what they feel. Rows and nodes are in the order of `sim.agents`."""

    world: World

    def to_sparse(self) -> "sparse.csr_array[np.float32]":
        """`[i, j]` is what `i` feels for `j`. An acquaintance with no feeling is a stored zero."""
        from scipy import sparse

        rows, others, feelings = self._edges()
        return sparse.csr_array((feelings, (rows, others)), shape=(len(self.world[Agent]),) * 2)

    def to_networkx(self) -> "networkx.DiGraph[str]":
        """Nodes are names, and edges have a `feeling` and its `label`."""
        import networkx

        words = self.world[Glossary]
        names = [words.name(entity) for entity in self.world[Agent].entities]
        graph: networkx.DiGraph[str] = networkx.DiGraph()
        graph.add_nodes_from(names)
        for row, other, feeling in zip(*(column.tolist() for column in self._edges()), strict=True):
            graph.add_edge(names[row], names[other], feeling=feeling, label=words.feeling(feeling))
        return graph

    def density(self) -> float:
        """The share of pairs who know each other."""
        (rows, others, _), count = self._edges(), len(self.world[Agent])
        pairs = np.sort(np.minimum(rows, others) << 32 | np.maximum(rows, others))
        return 2 * int(np.count_nonzero(pairs[1:] == pairs[:-1])) / max(count * (count - 1), 1)

    def _edges(self) -> tuple[Rows, Rows, Float32]:
        ties = self.world[Ties]
        slots = ties.slots()
        return (
            ties.owners(np.arange(len(ties))),
            self.world.rows(Agent, ties.other[slots]),
            feelings_now(self.world, slots),
        )


@dataclass(frozen=True)
class AllianceView:
    id: int
    cause: str
    purpose: str
    kind: str
    formed: datetime
    #: From 0 to 100, by member.
    loyalty: dict[str, float]


def alliances_in(world: World, rows: Any = slice(None)) -> list[AllianceView]:
    held, members, name = world[Alliance], world[Members], world[Glossary].name
    views = []
    for row in np.arange(len(held))[rows]:
        cause, own = world[Causes][held.cause[row]], members.span(row)
        loyalty = dict(
            zip(map(name, members.agent[own]), members.loyalty[own].tolist(), strict=True)
        )
        views.append(
            AllianceView(
                int(held.entities[row]),
                cause.name,
                cause.purpose,
                cause.kind,
                world.clock.at(held.formed[row]),
                loyalty,
            )
        )
    return views


BUILT_IN: tuple[type[Input], ...] = (Attempt,)
