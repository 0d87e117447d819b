"""A simulation inside a Mesa model, with one Mesa agent for each Townsfolk agent."""

from typing import Any

import mesa

from townsfolk.components.space import Grid
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.reprs import short_repr
from townsfolk.inputs.agents import RemoveAgent
from townsfolk.simulation import Simulation
from townsfolk.views.agents import AgentView

__all__ = ["Resident", "Town"]


@short_repr
class Resident(mesa.Agent):  # type: ignore[misc]
    """A Mesa agent. Subclass it to add state and a `step`. `view` is its Townsfolk agent."""

    _cell: Any = None

    def __init__(self, model: Any, view: AgentView) -> None:
        super().__init__(model)
        self.view = view
        #: Mesa 4 gives its agents no position.
        self.pos: tuple[int, int] | None = None

    def _summary(self) -> str:
        return repr(self.view)

    @property
    def cell(self) -> Any:
        """On a grid of `mesa.discrete_space`, the cell at `pos`."""
        return self._cell

    @cell.setter
    def cell(self, cell: Any) -> None:
        if self._cell is not None:
            self._cell.remove_agent(self)
        self._cell = cell
        if cell is not None:
            cell.add_agent(self)

    def remove(self) -> None:
        """Leave the model and its cell now, and the simulation at the next step."""
        super().remove()
        self.cell = None


@short_repr
class Town:
    """Keeps a Mesa model in sync with a simulation. Call `step` from the model's `step`.

    Residents are placed on `grid`: a grid of `mesa.discrete_space` or a `mesa.space.MultiGrid`,
    at least as large as the map.
    """

    def __init__(
        self, model: Any, sim: Simulation, *, resident: type[Resident] = Resident, grid: Any = None
    ) -> None:
        if grid is not None:
            _check_grid(grid, sim)
        self.model, self.sim, self.grid = model, sim, grid
        #: By agent id.
        self.residents: dict[int, Resident] = {}
        self._resident_class = resident
        self._sync_residents()

    def _summary(self) -> str:
        return repr(self.sim)

    def step(self, ticks: int = 1) -> None:
        """Run some ticks. An agent removed from the model or the simulation leaves both."""
        if ticks:
            for agent, resident in self.residents.items():
                if resident not in self.model.agents:
                    self.sim.submit(RemoveAgent(agent=agent))
        self.sim.step(ticks)
        self._sync_residents()

    def _sync_residents(self) -> None:
        intentions, previous, self.residents = self.sim.intentions(), self.residents, {}
        for agent, (x, y) in zip(
            intentions.agents.tolist(), intentions.positions.tolist(), strict=True
        ):
            if (resident := previous.pop(agent, None)) is None:
                resident = self._resident_class(self.model, self.sim.agent(agent))
            self.residents[agent] = resident
            if resident.pos != (x, y):
                self._place(resident, (x, y))
        for resident in previous.values():
            self._place(resident, None)
            if resident in self.model.agents:
                resident.remove()

    def _place(self, resident: Resident, tile: tuple[int, int] | None) -> None:
        if hasattr(self.grid, "place_agent"):
            if resident.pos is not None:
                self.grid.remove_agent(resident)
            if tile is not None:
                self.grid.place_agent(resident, tile)
        elif self.grid is not None:
            resident.cell = None if tile is None else self.grid[tile]
        resident.pos = tile


def _check_grid(grid: Any, sim: Simulation) -> None:
    height, width = sim.world[Grid].blocked.shape
    if getattr(grid, "width", 0) < width or getattr(grid, "height", 0) < height:
        message = f"it must be a grid of at least {width} by {height} cells, as the map is"
        raise TownsfolkError(Problem(message, "grid"))
    if (capacity := getattr(grid, "capacity", None)) and capacity < len(sim.agents):
        message = f"agents may share a tile, so a cell must hold more than {capacity}"
        raise TownsfolkError(Problem(message, "grid", mend="Give capacity=None."))
