"""Every walk: who went from where to where, when, and what for."""

from datetime import datetime
from typing import Any, ClassVar

import numpy as np

from townsfolk.components.activities import Action, Stage, Wait
from townsfolk.components.agents import Position, Walk
from townsfolk.components.places import Atlas
from townsfolk.ecs import NONE, Array, Rows, World
from townsfolk.ecs.arrays import where
from townsfolk.lab.crowd.collector import Collector, Legend, Options
from townsfolk.worlds.spawn.agents import WorldSource

OUTCOMES = np.array(["unfinished", "arrived", "interrupted"])
UNFINISHED, ARRIVED, INTERRUPTED = range(3)
_WHO_AND_WHY = ("agent", "activity", "destination")
_ENDS = ("from_place", "from_x", "from_y", "to_place", "to_x", "to_y")
#: `since` is that of `Action`, and tells one walk from the next. `odometer` is `Walk.tiles_walked`.
_MEASURES = ("start", "end", "tiles", "since", "odometer")
_TRIP = np.dtype(
    [(name, np.int32) for name in (*_WHO_AND_WHY, *_ENDS, "outcome")]
    + [(name, np.float64) for name in _MEASURES]
)


class Trips(Collector):
    """A whole trip may fit in one tick, so it also looks inside the tick."""

    columns: ClassVar[dict[str, Any]] = {
        "agent": str,
        "activity": str,
        "destination": str,
        "outcome": str,
        "start": datetime,
        "end": datetime,
        "minutes": float,
        "tiles": float,
        "from_place": str,
        "to_place": str,
    } | dict.fromkeys(("from_x", "from_y", "to_x", "to_y"), int)
    points = ("from_", "to_")

    def __init__(self, world: World, options: Options) -> None:
        super().__init__(world, options)
        self._under_way = np.empty(0, _TRIP)
        self._has_looked = False
        self._host_moves = "movement" in world[WorldSource].scenario.without

    def in_tick(self, world: World) -> None:
        action, trips = world[Action], self._under_way
        rows = world.find(Action, np.ascontiguousarray(trips["agent"]))
        trips["end"] = world.clock.seconds
        trips["outcome"][rows == NONE] = INTERRUPTED
        self._finish(trips[rows == NONE])
        trips, rows = trips[rows != NONE], rows[rows != NONE]
        self._advance(world, trips, rows)

        stage, since = action.stage[rows], action.since[rows]
        goes_on = (stage == Stage.WALKING) & (since == trips["since"])
        goes_on &= action.activity[rows] == trips["activity"]
        goes_on &= action.place[rows] == trips["destination"]
        arrived = (stage == Stage.DOING) | (action.wait[rows] == Wait.FOR_ROOM)
        ended = trips[~goes_on]
        ended["outcome"] = np.where(arrived[~goes_on], ARRIVED, INTERRUPTED)
        ended["end"] = np.maximum(since[~goes_on], ended["start"])
        # One who changes its mind on a link still rides to its end.
        riding = world[Position].room[rows[~goes_on]] < NONE
        ended["end"][riding] = world[Walk].stepped_at[rows[~goes_on][riding]]
        ended["to_place"] = world[Atlas].places.at[ended["to_y"], ended["to_x"]]
        self._finish(ended)

        sets_out = action.stage == Stage.WALKING
        sets_out[rows[goes_on]] = False
        self._under_way = np.concatenate([trips[goes_on], self._begun(world, where(sets_out))])

    between_ticks = in_tick

    def unfinished(self) -> list[Array]:
        return [_with_length(self._under_way)]

    def values(self, found: Array, legend: Legend) -> dict[str, Any]:
        return {
            "agent": legend.names(found["agent"]),
            "activity": [legend.activities[number] for number in found["activity"].tolist()],
            "outcome": OUTCOMES[found["outcome"]],
            "tiles": found["tiles"].round(2),
            **{
                key: legend.addresses(found[key])
                for key in ("destination", "from_place", "to_place")
            },
            **legend.span(found),
            **legend.position(found["from_x"], found["from_y"], "from_"),
            **legend.position(found["to_x"], found["to_y"], "to_"),
        }

    def _advance(self, world: World, trips: Array, rows: Rows) -> None:
        position, odometer = world[Position], world[Walk].tiles_walked[rows]
        x, y = position.x[rows], position.y[rows]
        if self._host_moves:
            trips["tiles"] += np.hypot(x - trips["to_x"], y - trips["to_y"])
        else:
            trips["tiles"] += odometer - trips["odometer"]
        trips["to_place"], trips["to_x"], trips["to_y"] = position.place[rows], x, y
        trips["odometer"] = odometer

    def _begun(self, world: World, rows: Rows) -> Array:
        action, position, trips = world[Action], world[Position], np.zeros(len(rows), _TRIP)
        trips["agent"], trips["activity"] = action.entities[rows], action.activity[rows]
        trips["destination"], trips["since"] = action.place[rows], action.since[rows]
        for name in ("place", "x", "y"):
            trips[f"from_{name}"] = trips[f"to_{name}"] = getattr(position, name)[rows]
        trips["odometer"] = world[Walk].tiles_walked[rows]
        trips["start"], trips["end"] = trips["since"], world.clock.seconds
        riding = position.room[rows] < NONE
        trips["start"][riding] = trips["end"][riding] = world[Walk].stepped_at[rows[riding]]
        trips["from_place"] = world[Atlas].places.at[trips["from_y"], trips["from_x"]]
        # Of one that is under way at the first look, only the rest is known.
        if not self._has_looked:
            trips["start"][~riding] = world.clock.seconds
        self._has_looked = True
        return trips

    def _finish(self, trips: Array) -> None:
        self.keep(_with_length(trips))


def _with_length(trips: Array) -> Array:
    """An agent also "walks" to what it does where it stands. That is no trip."""
    moved = (trips["from_x"] != trips["to_x"]) | (trips["from_y"] != trips["to_y"])
    real: Array = trips[moved | (trips["tiles"] > 0)]
    return real
