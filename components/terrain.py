"""What makes a way quicker, slower or shut: speeds, links and gates."""

from dataclasses import dataclass, field
from typing import Any

from townsfolk.components.programs import Formula
from townsfolk.components.work import Staff
from townsfolk.ecs import Float32, Float64, Int32
from townsfolk.ecs.clock import DAY
from townsfolk.ecs.native.structs import Struct
from townsfolk.ecs.resources import Backlog

#: Gates are numbered from 1. Number 0 is open to everybody.
NO_GATE = 0


@dataclass(frozen=True)
class Links(Struct):
    """One row for each way that a link goes. Its ends are rows of (x, y)."""

    start: Int32
    end: Int32
    seconds: Float64
    gate: Int32


@dataclass(frozen=True)
class Gate:
    """It is open to an agent of whom all that is given holds."""

    name: str
    who: Staff | None
    #: Seconds after midnight.
    hours: tuple[int, int] | None
    conditions: tuple[Formula, ...]
    #: What `place` stands for in its conditions, or NONE for where the agent is.
    place: int
    #: If given, this decides for everybody.
    open: bool | None

    def is_out_of_hours(self, seconds: float) -> bool:
        opens, closes = self.hours or (0, 0)
        return opens != closes and (seconds - opens) % DAY >= (closes - opens) % DAY


@dataclass(frozen=True, eq=False)
class Terrain:
    """A world has this only if it has a speed, a link or a gate. Arrays are `[y, x]`."""

    speeds: Float32
    #: A tile is in the gates `gate_sets[gate_set_at[y, x]]`, a row that is filled out with NO_GATE.
    gate_set_at: Int32
    gate_sets: Int32
    links: Links
    gates: tuple[Gate, ...]
    #: The share by which a route may be slower than the quickest.
    detour: float


@dataclass(frozen=True, eq=False)
class Landscape:
    """The terrain of a world as it is now, or None for a plain map."""

    terrain: Terrain | None


@dataclass
class TerrainEdits(Backlog):
    """What inputs have changed, each as the input's fields. Later ones win."""

    __stored_as__ = "townsfolk:TerrainEdits"

    speeds: list[dict[str, Any]] = field(default_factory=list)
    links: list[dict[str, Any]] = field(default_factory=list)
    gates: dict[str, dict[str, Any]] = field(default_factory=dict)
