"""The route for a map's links and gates, which inputs may change as a run goes on."""

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel, Field

from townsfolk.components.terrain import Gate, Landscape, Terrain
from townsfolk.ecs.clock import DAY, MINUTE
from townsfolk.server.maps import rectangles_in
from townsfolk.server.state import RunDep
from townsfolk.simulation import Simulation

router = APIRouter(prefix="/api/runs/{run}", tags=["runs"])
MAX_LINKS = 20_000


class ShownGate(BaseModel):
    """A gate as it is now."""

    name: str
    state: str = Field(description="`open` or `shut` to all, or else open to `some`.")
    rectangles: list[tuple[int, int, int, int]] = Field(description="x, y, width, height.")


class Ways(BaseModel):
    """The links and gates of a map."""

    links: list[tuple[int, int, int, int, float, int]] = Field(
        description="For each direction: x and y of both ends, the minutes, and a position in "
        f"`gates` or -1. At most {MAX_LINKS:,}."
    )
    gates: list[ShownGate]


@router.get("/ways")
async def read_ways(run: RunDep) -> Ways:
    def ways(sim: Simulation) -> Ways:
        if (terrain := sim.world[Landscape].terrain) is None:
            return Ways(links=[], gates=[])
        links, time_of_day = terrain.links, sim.world.clock.seconds % DAY
        columns = *links.start.T, *links.end.T, links.seconds / MINUTE, links.gate - 1
        return Ways(
            links=list(zip(*(each[:MAX_LINKS].tolist() for each in columns), strict=True)),
            gates=[
                ShownGate(name=gate.name, state=_state(gate, time_of_day), rectangles=own)
                for gate, own in zip(terrain.gates, _extents(terrain), strict=True)
            ],
        )

    return await run.read(ways)


def _extents(terrain: Terrain) -> list[list[tuple[int, int, int, int]]]:
    extents: list[list[tuple[int, int, int, int]]] = [[] for _ in terrain.gates]
    # Set 0 has no gate in it, and so becomes -1, which is nothing.
    for gate_set, x, y, width, height in (
        rectangles_in(terrain.gate_set_at - 1).tolist() if extents else ()
    ):
        gates = terrain.gate_sets[gate_set + 1]
        for gate in gates[np.flatnonzero(gates)]:
            extents[gate - 1].append((x, y, width, height))
    return extents


def _state(gate: Gate, time_of_day: float) -> str:
    if gate.open is not None:
        return "open" if gate.open else "shut"
    if gate.is_out_of_hours(time_of_day):
        return "shut"
    return "some" if gate.who is not None or gate.conditions else "open"
