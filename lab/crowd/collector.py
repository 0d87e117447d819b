"""What the tables of a whole crowd share: arrays while a world runs, and rows when they are read."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time
from typing import Annotated, Any, ClassVar, TypedDict

import numpy as np
from pydantic import Field

from townsfolk.components.activities import Catalogue
from townsfolk.components.agents import Roster
from townsfolk.components.geography import Geography, degrees_of
from townsfolk.components.places import Atlas, Places
from townsfolk.components.settings import Strict
from townsfolk.ecs import NONE, Array, World
from townsfolk.ecs.arrays import batches
from townsfolk.ecs.clock import MINUTE
from townsfolk.lab.formats import Record
from townsfolk.worlds.spawn.agents import WorldSource


class CrowdOptions(TypedDict, total=False):
    near: float
    most_near: int
    every_minutes: float


class Options(Strict):
    #: In tiles. The usual one is the eight tiles round an agent, and its own.
    near: Annotated[float, Field(ge=0, le=100)] = 1.5
    #: How many of its nearest count for each agent. It keeps a packed hall from giving all pairs.
    most_near: Annotated[int, Field(ge=1, le=1000)] = 8
    every_minutes: Annotated[float, Field(gt=0, le=1e6)] = 10


@dataclass(frozen=True)
class Legend:
    """What a world's numbers stand for. It stays true if the world is then restored."""

    people: dict[int, str]
    world: str
    places: Places
    paths: list[str]
    activities: list[str]
    midnight: np.datetime64
    geography: Geography | None

    @classmethod
    def of(cls, world: World) -> "Legend":
        atlas, activities = world[Atlas], world[Catalogue].names
        midnight = np.datetime64(datetime.combine(world.clock.start, time()), "ms")
        geography = world[WorldSource].scenario.map.geography
        return cls(
            world[Roster].names,
            atlas.world,
            atlas.places,
            list(atlas.paths),
            activities,
            midnight,
            geography,
        )

    def names(self, entities: Array) -> list[str]:
        return [self.people[entity] for entity in entities.tolist()]

    def addresses(self, places: Array) -> list[str | None]:
        return [None if p == NONE else f"{self.world}:{self.paths[p]}" for p in places.tolist()]

    def times(self, seconds: Array) -> Array:
        moments: Array = self.midnight + np.rint(seconds * 1000).astype("timedelta64[ms]")
        return moments

    def span(self, found: Array) -> dict[str, Array]:
        start, end = found["start"], found["end"]
        minutes = ((end - start) / MINUTE).round(4)
        return {"start": self.times(start), "end": self.times(end), "minutes": minutes}

    def position(self, x: Array, y: Array, prefix: str = "") -> dict[str, Array]:
        values = {"x": x, "y": y} | (degrees_of(self.geography, x, y) if self.geography else {})
        return {prefix + name: column for name, column in values.items()}


class Collector:
    """Gathers one table. It only reads the world, and keeps its rows as arrays of records."""

    #: The columns, but for those that follow from `points` on a map with geography.
    columns: ClassVar[dict[str, Any]]
    #: For each position in a row, what goes before its "x" and "y".
    points: ClassVar[tuple[str, ...]] = ("",)

    def __init__(self, world: World, options: Options) -> None:
        self.options = options
        #: Rows that will not change any more.
        self.finished: list[Array] = []

    def in_tick(self, world: World) -> None:
        """Called right before agents move, and right after."""

    def between_ticks(self, world: World) -> None:
        """Called at the start, and after each tick."""

    def unfinished(self) -> list[Array]:
        """What is still going on, as if it ended now."""
        return []

    def values(self, found: Array, legend: Legend) -> dict[str, Any]:
        """For each column, an array or a list."""
        raise NotImplementedError

    def keep(self, found: Array) -> None:
        if len(found):
            self.finished.append(found)

    def records(self, chunks: list[Array], legend: Legend) -> Iterator[Record]:
        for found in (part for chunk in chunks for part in batches(chunk)):
            values = self.values(found, legend)
            lists = (v.tolist() if isinstance(v, np.ndarray) else v for v in values.values())
            yield from (dict(zip(values, row, strict=True)) for row in zip(*lists, strict=True))


def area_of(atlas: Atlas, places: Array) -> Array:
    """Each place itself or, for an object, the place that it stands in."""
    areas = places.copy()
    areas[places != NONE] = atlas.places.area[places[places != NONE]]
    return areas
