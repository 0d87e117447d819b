"""What an expression or an effect is about: many agents, places or events at once."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from townsfolk.components.activities import Catalogue
from townsfolk.components.agents import Agent, Position
from townsfolk.components.places import Atlas
from townsfolk.components.programs import AGENT, PLACE, TARGET, Formula, Type
from townsfolk.components.rolls import NOBODY, Participants
from townsfolk.components.things import Quantities
from townsfolk.ecs import NONE, Array, Int64, Rows, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.reprs import short_repr


@short_repr
@dataclass(kw_only=True)
class Batch:
    """Each array has one entry for each time that an effect is to happen. NONE is nobody."""

    world: World
    #: Rows of agents.
    agent: Rows
    target: Rows
    place: Array
    #: Such as `amount` and `hours`.
    values: dict[str, Array] = field(default_factory=dict)
    helpers: Participants = field(default_factory=lambda: NOBODY)
    #: None until somebody asks who saw it.
    witnesses: Participants | None = None

    def __len__(self) -> int:
        return len(self.agent)

    def _where(self, chosen: Array) -> "Batch":
        """The entries at which a mask is true."""
        return replace(
            self._at(where(chosen)),
            helpers=self.helpers.of(chosen),
            witnesses=self.witnesses and self.witnesses.of(chosen),
        )

    def _at(self, positions: Rows) -> "Batch":
        return Batch(
            world=self.world,
            agent=self.agent[positions],
            target=self.target[positions],
            place=self.place[positions],
            values={name: values[positions] for name, values in self.values.items()},
        )

    def _luck(self, stream: str) -> Int64:
        """Random bits that go by who or where it is, and not by the order of rows."""
        keys = np.append(self.world[Agent].key, 0) if (self.agent == NONE).any() else None
        own = self.world[Agent].key[self.agent] if keys is None else keys[self.agent]
        return self.world.random(stream).bits(np.where(self.agent == NONE, self.place, own))


def batch_of(
    world: World,
    agent: Rows | None = None,
    target: Rows | None = None,
    place: Array | None = None,
    **values: Array,
) -> Batch:
    """With no place it is where the agent stands. With nothing at all it is for the world."""
    nobody = np.full(len(agent if agent is not None else place if place is not None else [0]), NONE)
    if agent is not None:
        standing = world[Position].place[agent]
        place = standing if place is None else np.where(place == NONE, standing, place)
    agent, target, place = (nobody if each is None else each for each in (agent, target, place))
    return Batch(world=world, agent=agent, target=target, place=place, values=values)


def numbers_in(batch: Batch, holder: str) -> Array:
    return {AGENT: batch.agent, TARGET: batch.target, PLACE: batch.place}[holder]


class Node(NamedTuple):
    """A compiled expression. It gives one value for a whole batch, or one for each entry."""

    type: Type
    evaluate: Callable[[Batch], Any]
    #: Its value, if that never changes. A label is given as its text.
    constant: float | bool | str | None = None
    #: For a label: those that it can be, if they are known.
    labels: Collection[str] | None = None
    #: Whether those were all written in the expression itself.
    literal: bool = False


class Attribute(NamedTuple):
    """A column of a population's table."""

    type: Type
    #: The value of every agent, by row.
    read: Callable[[World], Array]
    labels: Collection[str] = ()


@dataclass
class Vocabulary:
    """Every name that the expressions and effects of a world may use."""

    quantities: Quantities
    atlas: Atlas
    catalogue: Catalogue
    #: By number. The first is that of agents who have none.
    roles: list[str]
    goals: Collection[str]
    attributes: Mapping[str, Attribute]
    topics: list[str]
    #: Gives the ids of the story events. More come as a world runs.
    stories: Callable[[], Collection[str]]
    #: None lets any name pass, as that of somebody who may come later.
    people: Collection[str] | None = None
    #: Those that users have added.
    functions: dict[str, Callable[..., Any]] = field(default_factory=dict)
    effect_kinds: dict[str, Any] = field(default_factory=dict)
    #: The labels that expressions have spelt out, by key.
    literals: dict[float, str] = field(default_factory=dict)
    #: Expressions that code has asked for by their text.
    recent: dict[tuple[Any, ...], Formula] = field(default_factory=dict)
