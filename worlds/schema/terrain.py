"""Links and gates."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from townsfolk.components.settings import Strict
from townsfolk.worlds.schema.things import Expression
from townsfolk.worlds.schema.times import TimeOfDay
from townsfolk.worlds.schema.values import Address, Coordinate, Length, Name, Names, Tile

#: A week.
LONGEST_LINK_MINUTES = 10_080
LinkMinutes = Annotated[float, Field(ge=0, le=LONGEST_LINK_MINUTES)]


def _two_ends(ends: Any) -> Any:
    """Say what an end is, since the errors of a union do not."""
    for end in ends if isinstance(ends, list | tuple) else ():
        if not isinstance(end, str) and not (hasattr(end, "__len__") and len(end) == 2):
            raise ValueError(f"an end is an address or a tile [x, y], not {end!r}")
    return ends


Ends = Annotated[tuple[Address | Tile, Address | Tile], BeforeValidator(_two_ends)]


class LinkSpec(Strict):
    """A way between two places or tiles that takes a set time."""

    between: Ends
    minutes: LinkMinutes
    #: It leads only from the first to the second.
    one_way: bool = False
    gate: Name | None = None


class Extent(Strict):
    """Some tiles: all those that are given."""

    place: Address | None = None
    area: tuple[Coordinate, Coordinate, Length, Length] | None = None
    tiles: list[Tile] = []

    @property
    def is_empty(self) -> bool:
        return not (self.place or self.area or self.tiles)


class GateSpec(Extent):
    """Its tiles, and the links that name it, are entered only by those of whom all this holds."""

    #: Roles or agents.
    roles: Names | None = None
    #: A thing, of which one must have at least one.
    holds: Name | None = None
    hours: tuple[TimeOfDay, TimeOfDay] | None = None
    when: Expression | None = None
    #: If given, it is open to all or shut to all, whatever the rest says.
    open: bool | None = None
