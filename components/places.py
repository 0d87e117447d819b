"""The address tree: sectors, arenas and objects, and what can be done in them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from townsfolk.ecs import NONE, Array, Bool, Float32, Int16, Int32, Int64, Problem, TownsfolkError
from townsfolk.ecs.arrays import natural
from townsfolk.ecs.clock import DAY
from townsfolk.ecs.errors import unknown
from townsfolk.ecs.native.compiler import inline, kernel
from townsfolk.ecs.native.structs import Struct

SEPARATOR = ":"
UNLIMITED = 2**31 - 1
EVERY_ROLE = -1


@dataclass(frozen=True)
class Places(Struct):
    """One row for each place, listed depth first: `p` holds the places from `p` up to `end[p]`."""

    at: Int32  # [y, x]: the innermost place on a tile, or NONE
    parent: Int32
    end: Int32
    area: Int32  # the place itself, or for an object the place it stands in
    room: Int32  # the area, or NONE out of doors
    dwelling: Int32  # the flat that it is in, or else its sector
    capacity: Int32
    opens: Int32  # seconds after midnight; equal to `closes` if it never shuts
    closes: Int32
    household: Int32  # only those who live in this place may use it, or NONE
    owner: Int64  # the key of the only agent who may use it, or NONE
    roles: Int64  # one bit for each role that may use it
    appeal: Float32
    ambience: Int16  # a row of `Atlas.ambiences`
    first_tile: Int32  # `tiles[first_tile[p]:first_tile[p + 1]]` are its own, as y << 16 | x
    tiles: Int32
    first_offer: Int32  # likewise for the two arrays below
    offer_place: Int32
    offer_activity: Int32


@inline
def holds(places: Places, outer: int, place: int) -> bool:
    return outer != NONE and outer <= place < places.end[outer]


@kernel
def _holds_each(places: Places, pairs: Int32) -> Bool:
    inside = np.empty(pairs.shape[1], np.bool_)
    for index in range(len(inside)):
        inside[index] = holds(places, pairs[0, index], pairs[1, index])
    return inside


@inline
def offers_in(places: Places, place: int) -> range:
    """Those of a place and of all that it holds."""
    return range(natural(places.first_offer[place]), places.first_offer[places.end[place]])


@inline
def may_use(places: Places, place: int, key: int, role: int, home: int) -> bool:
    household = places.household[place]
    if household != NONE and not (holds(places, household, home) or holds(places, home, household)):
        return False
    return places.owner[place] in (NONE, key) and bool(places.roles[place] >> role & 1)


@inline
def open_for(places: Places, place: int, when: float) -> float:
    """Seconds until a place shuts; 0 if it is shut."""
    if places.opens[place] == places.closes[place]:
        return float("inf")
    # The remainder of a float is slow, and this is asked of every option.
    since_opening = when - places.opens[place]
    since_opening -= np.floor(since_opening / DAY) * DAY
    return float(max((places.closes[place] - places.opens[place]) % DAY - since_opening, 0.0))


@inline
def unpack_tiles(packed: Any) -> tuple[Any, Any]:
    """The x and y of one or more of `Places.tiles`."""
    return packed & 0xFFFF, packed >> 16


@dataclass(frozen=True)
class Atlas:
    """Places by name. An address is "world:sector:arena:object", and may leave out the world."""

    world: str
    places: Places
    names: list[str]
    is_object: Bool
    #: Change in each need for an hour spent there. The first row is for the open street.
    ambiences: Float32

    def lineage(self, place: int) -> list[int]:
        """The places from the sector down to this one."""
        return [] if place == NONE else [*self.lineage(self.places.parent[place]), int(place)]

    def dwelling_of(self, place: int) -> int:
        return NONE if place == NONE else int(self.places.dwelling[place])

    def within(self, outer: Array | int, place: Array | int) -> Bool:
        """`holds`, for arrays."""
        shape = np.broadcast(outer, place).shape
        pairs = np.empty((2, *shape), np.int32)
        pairs[0], pairs[1] = outer, place
        return _holds_each(self.places, pairs.reshape(2, -1)).reshape(shape)

    def path(self, place: int) -> list[str]:
        return [self.names[step] for step in self.lineage(place)]

    def address(self, place: int) -> str:
        return SEPARATOR.join([self.world, *self.path(place)])

    @cached_property
    def paths(self) -> "Paths":
        return Paths(self)

    def children(self, place: int) -> Iterator[int]:
        child, end = place + 1, len(self.names) if place == NONE else self.places.end[place]
        while child < end:
            yield child
            child = int(self.places.end[child])

    def find(self, address: str) -> int:
        """The place at an address. Letter case and spaces round a name do not count."""
        names = [name.strip() for name in address.split(SEPARATOR)]
        if len(names) > 1 and names[0].casefold() == self.world.casefold() not in self._sectors:
            del names[0]
        place = NONE
        for name in names:
            inside = self._sectors if place == NONE else self._by_name(place)
            if name.casefold() not in inside:
                raise TownsfolkError(self._missing(name, place))
            place = inside[name.casefold()]
        return place

    @cached_property
    def _sectors(self) -> dict[str, int]:
        return self._by_name(NONE)

    def _by_name(self, place: int) -> dict[str, int]:
        return {self.names[child].casefold(): child for child in self.children(place)}

    def _missing(self, name: str, parent: int) -> Problem:
        what = (
            "place" if parent == NONE else f"place in {SEPARATOR.join(self.path(parent))!r} called"
        )
        return unknown(what, name, (self.names[child] for child in self.children(parent)))


class Paths:
    """The address of each place, without the world. A city has millions, so none is kept."""

    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas

    def __len__(self) -> int:
        return len(self._atlas.names)

    def __getitem__(self, place: int) -> str:
        return SEPARATOR.join(self._atlas.path(place))

    def __iter__(self) -> Iterator[str]:
        # A place comes after its parent, and before its parent's next sibling.
        above = [(NONE, "")]
        for place, parent in enumerate(map(int, self._atlas.places.parent)):
            while above[-1][0] != parent:
                above.pop()
            yield (path := above[-1][1] + self._atlas.names[place])
            above.append((place, path + SEPARATOR))
