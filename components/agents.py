"""Who an agent is, and where."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from townsfolk.components.name_tables import PLACE, ROLE
from townsfolk.ecs import (
    NONE,
    Bool,
    Component,
    Float32,
    Float64,
    Int16,
    Int32,
    Int64,
    Pool,
    Rows,
    State,
    UInt8,
    column,
)

#: The steps that a `Route` has room for at first.
ROUTE_ROOM = 64
#: A link in a `Route` is its number, lowest bits first. Each byte has `LINK_MARK` and seven bits.
LINK_BYTES, LINK_BITS, LINK_MARK = 3, 7, 128


class Agent(Component):
    """Every other component of an agent lines up with this one, row by row."""

    #: Keys the agent's luck. It comes from the name, so it is the same in every fork.
    key: Int64
    role: Int16 = column(refers_to=ROLE)
    mind: Int16
    home: Int32 = column(NONE, refers_to=PLACE)
    always_on: Bool


def has_role(agents: Agent, rows: Rows, roles: int) -> Bool:
    """Whether each of some agents has one of a bit set of roles."""
    held: Bool = (roles >> agents.role[rows].astype(np.int64) & 1).astype(bool)
    return held


class Position(Component):
    """A tile, the innermost place on it, and the room round it. `room` is NONE out of doors.

    Somebody on a link has the tile where it comes out, no place, and a `room` of its own below NONE.
    """

    x: Int32
    y: Int32
    place: Int32 = column(NONE, refers_to=PLACE)
    room: Int32 = column(NONE, refers_to=PLACE)


class Walk(Component):
    goal_x: Int32
    goal_y: Int32
    needs_route: Bool
    steps_taken: Int32
    #: When the last step was finished. Part of a step carries over in this.
    stepped_at: Float64
    seconds_per_tile: Float32
    tiles_walked: Float64


class Route(Pool):
    """The steps of the present walk, as indexes into `MOVES`. A link takes `LINK_BYTES` of them."""

    move: UInt8


class KnownPlaces(Pool):
    """Knowing a place is knowing all that is in it. The first records are never forgotten."""

    place: Int32 = column(refers_to=PLACE)
    learned: Bool


@dataclass
class Persona:
    """What a person would say about an agent. Rules do not read it; language models do."""

    age: str = ""
    traits: str = ""
    background: str = ""
    lifestyle: str = ""
    daily_plan: str = ""
    currently: str = ""
    directive: str = ""
    idle_text: str = ""


def full_name(given: str, names: Collection[str]) -> str:
    """The one name that is this, or begins with these words, in any case; else what was given."""
    if (given := given.strip()) in names:
        return given
    matches = [name for name in names if f"{name} ".casefold().startswith(f"{given} ".casefold())]
    return matches[0] if len(matches) == 1 else given


@dataclass
class Roster(State):
    """The names of all who live here or once did, since memories outlast their subjects."""

    names: dict[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._entities: dict[str, int] | None = None

    def clear_cache(self) -> None:
        self._entities = None

    def enrol(self, entities: Int32, names: list[str]) -> None:
        self.names.update(zip(entities.tolist(), names, strict=True))
        if self._entities is not None:
            self._entities.update(zip(names, entities.tolist(), strict=True))

    @property
    def entities(self) -> dict[str, int]:
        """The latest to bear each name."""
        if self._entities is None:
            self._entities = {name: entity for entity, name in self.names.items()}
        return self._entities

    def entity(self, name: str) -> int:
        return self.entities.get(name, NONE)
