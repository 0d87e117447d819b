"""How many people are in each place, at an interval."""

import math
from datetime import datetime
from typing import Any, ClassVar

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.agents import Position
from townsfolk.components.places import Atlas, Places, unpack_tiles
from townsfolk.ecs import NONE, Array, Float64, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.clock import MINUTE
from townsfolk.lab.crowd.collector import Collector, Legend, Options, area_of
from townsfolk.worlds.compile.households import sector_of

_COUNT = np.dtype(
    [("tick", np.int64), ("time", np.float64)]
    + [(name, np.int32) for name in ("place", "people", "asleep")]
)


class Occupancy(Collector):
    """Each agent counts once: in its room or other area, or in no place."""

    columns: ClassVar[dict[str, Any]] = {
        "tick": int,
        "time": datetime,
        "place": str,
        "sector": str,
        "people": int,
        "asleep": int,
        "x": float,
        "y": float,
    }

    def __init__(self, world: World, options: Options) -> None:
        super().__init__(world, options)
        self._interval = NONE
        self._middles = np.empty((2, 0))

    def between_ticks(self, world: World) -> None:
        # Rounded, since a sum of short ticks may miss the mark by a hair.
        interval = math.floor(round(world.clock.elapsed / (self.options.every_minutes * MINUTE), 9))
        if interval == self._interval:
            return
        self._interval, slots = interval, area_of(world[Atlas], world[Position].place) + 1
        people = np.bincount(slots)
        found = np.empty(len(used := where(people)), _COUNT)
        found["tick"], found["time"] = world.clock.tick, world.clock.seconds
        found["place"], found["people"] = used - 1, people[used]
        found["asleep"] = np.bincount(slots[world[Action].asleep], minlength=len(people))[used]
        self.keep(found)

    def values(self, found: Array, legend: Legend) -> dict[str, Any]:
        place, places = found["place"], legend.places
        if self._middles.shape[1] <= len(places.end):
            self._middles = _middles(places)
        sector = place.copy()
        sector[place != NONE] = sector_of(places, place[place != NONE])
        x, y = self._middles[:, place]
        return {
            "tick": found["tick"],
            "time": legend.times(found["time"]),
            "place": legend.addresses(place),
            "sector": legend.addresses(sector),
            "people": found["people"],
            "asleep": found["asleep"],
        } | {
            name: np.where(place == NONE, None, column)  # type: ignore[call-overload]
            for name, column in legend.position(x, y).items()
        }


def _middles(places: Places) -> Float64:
    """[x or y, place]: the mean of its tiles and those of all that it holds. NONE comes last."""
    sums = np.pad(unpack_tiles(places.tiles), ((0, 0), (1, 0))).cumsum(axis=1)
    first, end = places.first_tile[:-1], places.first_tile[places.end]
    means = (sums[:, end] - sums[:, first]) / np.maximum(end - first, 1)
    return np.pad(means.round(2), ((0, 0), (0, 1)))
