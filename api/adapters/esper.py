"""An esper processor that mirrors agents as entities in the host's esper world."""

from dataclasses import dataclass

import esper

from townsfolk.ecs.reprs import short_repr
from townsfolk.inputs.space import SetPositions
from townsfolk.simulation import Simulation
from townsfolk.views.agents import AgentView

__all__ = ["Goal", "Resident", "Tile", "TownsfolkProcessor"]


@dataclass
class Resident:
    """The agent that an entity represents. The view is always up to date."""

    agent: AgentView


@dataclass
class Tile:
    """The agent's position. In a world without movement, the host writes this."""

    x: int
    y: int


@dataclass
class Goal:
    """The agent's destination, or its own tile if it is not going anywhere."""

    x: int
    y: int


@short_repr
class TownsfolkProcessor(esper.Processor):
    """`esper.process()` runs one tick. `esper.process(seconds)` runs the ticks that are due.

    `speed` is simulated seconds per host second. Time beyond `most_ticks` in one call is dropped,
    so that a slow frame does not make the next one slower.
    """

    def __init__(self, sim: Simulation, *, speed: float = 1, most_ticks: int = 10) -> None:
        self.sim, self.speed, self.most_ticks = sim, speed, most_ticks
        #: The host's entity for each agent, by the agent's id.
        self.entities: dict[int, int] = {}
        self._leftover_seconds = 0.0

    def process(self, seconds: float | None = None, *_: object, **__: object) -> None:
        ticks, host_moves_agents = self._ticks_due(seconds), "movement" in self.sim.scenario.without
        if ticks and host_moves_agents:
            self._send_positions()
        self.sim.step(ticks)
        if ticks or not self.entities:
            self._sync_entities()

    def _ticks_due(self, seconds: float | None) -> int:
        if seconds is None:
            return 1
        elapsed = self._leftover_seconds + seconds * self.speed
        ticks, self._leftover_seconds = divmod(elapsed, self.sim.world.clock.seconds_per_tick)
        return min(int(ticks), self.most_ticks)

    def _entities_by_agent(self) -> dict[int, tuple[int, Tile, Goal]]:
        return {
            resident.agent.id: (entity, tile, goal)
            for entity, (resident, tile, goal) in esper.get_components(Resident, Tile, Goal)
            if resident.agent.world is self.sim.world
        }

    def _send_positions(self) -> None:
        existing, intentions = self._entities_by_agent(), self.sim.intentions()
        moved = {
            agent: target
            for agent, position in zip(
                intentions.agents.tolist(), intentions.positions.tolist(), strict=True
            )
            if agent in existing
            and (target := [existing[agent][1].x, existing[agent][1].y]) != position
        }
        if moved:
            self.sim.submit(SetPositions(agents=list(moved), positions=list(moved.values())))

    def _sync_entities(self) -> None:
        existing, intentions, self.entities = self._entities_by_agent(), self.sim.intentions(), {}
        columns = (
            intentions.agents.tolist(),
            intentions.positions.tolist(),
            intentions.goals.tolist(),
        )
        for agent, position, target in zip(*columns, strict=True):
            if agent in existing:
                entity, tile, goal = existing.pop(agent)
                (tile.x, tile.y), (goal.x, goal.y) = position, target
            else:
                entity = esper.create_entity(
                    Resident(self.sim.agent(agent)), Tile(*position), Goal(*target)
                )
            self.entities[agent] = entity
        for entity, _, _ in existing.values():
            esper.delete_entity(entity, immediate=True)
