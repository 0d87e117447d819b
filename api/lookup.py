"""From the names that people use to the rows of agents."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from operator import index
from typing import Annotated, SupportsIndex

import numpy as np
from pydantic import BeforeValidator, Field

from townsfolk.components.agents import Agent, Roster, full_name
from townsfolk.ecs import NONE, Rows, StaleEntityError, TownsfolkError, World
from townsfolk.ecs.errors import unknown
from townsfolk.ecs.world import LAST_ID
from townsfolk.systems.effects.programs import compile_all
from townsfolk.systems.expressions.batch import Vocabulary
from townsfolk.worlds.compile.names import ALL, NameResolver
from townsfolk.worlds.report import Report
from townsfolk.worlds.schema.origin import Origin
from townsfolk.worlds.schema.values import one_or_many
from townsfolk.worlds.spawn.agents import WorldSource
from townsfolk.worlds.spawn.create_world import names_in

#: One agent or several, by name or entity id.
Several = Annotated[list[str | int], BeforeValidator(one_or_many)]
Who = Annotated[Several, Field(min_length=1)]


def entity_of(world: World, who: str | int) -> int:
    """A living agent, by name or entity id."""
    roster = world[Roster]
    if not isinstance(who, str | int | SupportsIndex):
        raise TownsfolkError(f"give an agent's name or id, not {who!r}")
    entity = roster.entity(full_name(who, roster.entities)) if isinstance(who, str) else index(who)
    if isinstance(who, str) and entity == NONE:
        raise TownsfolkError(unknown("agent", who, roster.names.values()))
    if entity not in roster.names:
        raise StaleEntityError(f"nobody here has the number {entity}")
    if not world.has(Agent, entity):
        raise StaleEntityError(f"{roster.names[entity]} has left the world")
    return entity


def rows_of(world: World, agents: Iterable[str | int]) -> Rows:
    """The rows of some agents, in the order given and each once."""
    agents = list(agents)
    # A host may name thousands by id in every tick.
    plain = all(type(who) is int and 0 <= who <= LAST_ID for who in agents)
    if not (plain and world.has(Agent, np.array(agents, np.int32)).all()):
        agents = [entity_of(world, who) for who in agents]
    entities = dict.fromkeys(agents)
    return world.rows(Agent, np.array(list(entities), np.int32))


def rows_or_roles(world: World, names: list[str | int]) -> Rows:
    """The rows of some agents, of the holders of some roles, or of "all", in rising order."""
    roles, people = ["", *world[WorldSource].scenario.roles], world[Roster].entities
    groups = [name for name in names if name in (ALL, *roles[1:]) and name not in people]
    chosen = np.isin(world[Agent].role, [roles.index(g) for g in groups if g != ALL]) | (
        ALL in groups
    )
    chosen[rows_of(world, [name for name in names if name not in groups])] = True
    return np.flatnonzero(chosen)


@contextmanager
def resolving(world: World) -> Iterator[NameResolver]:
    """Resolve the names in an input, and raise at the end with all that were wrong."""
    report = Report(Origin())
    yield (names := names_in(world, report))
    if names.programs and not report.errors:
        for problem in compile_all(replace(world[Vocabulary], people=names.people), names.programs):
            report.add(problem)
    report.raise_errors()
