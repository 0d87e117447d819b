"""The inputs that every simulation takes. Hand one to `Simulation.submit`."""

from typing import Annotated

import numpy as np
from pydantic import Field

from townsfolk.components.activities import Catalogue
from townsfolk.components.agents import Agent, Roster
from townsfolk.components.memory import MemoryKind
from townsfolk.components.places import Atlas
from townsfolk.components.space import Grid
from townsfolk.ecs import Problem, TownsfolkError, World
from townsfolk.ecs.clock import MINUTE
from townsfolk.minds import Options
from townsfolk.naming import Who, entity_of, resolving, rows_of
from townsfolk.systems.activity import stop
from townsfolk.systems.asking import MindNames
from townsfolk.systems.decision import legal_options, take_up
from townsfolk.systems.inputs import Input
from townsfolk.systems.movement import set_tiles
from townsfolk.worlds import limits
from townsfolk.worlds.cohorts import Cohort, Resolver
from townsfolk.worlds.populate import Founding, admit, tell
from townsfolk.worlds.schema import AgentSpec, MemorySpec
from townsfolk.worlds.values import Address, Name, Tile


class ForAgents(Input):
    agents: Who

    def check(self, world: World) -> None:
        rows_of(world, self.agents)


class Tell(ForAgents, MemorySpec):
    """Give some agents a memory. They learn the place that it names."""

    def check(self, world: World) -> None:
        rows_of(world, [*self.agents, *([self.about] if self.about else [])])
        if self.place is not None:
            world[Atlas].find(self.place)

    def apply(self, world: World) -> None:
        tell(world, rows_of(world, self.agents), self, MemoryKind.OBSERVATION)


class SetMind(ForAgents):
    """Have another mind answer for some agents."""

    mind: Name

    def apply(self, world: World) -> None:
        world[Agent].mind[rows_of(world, self.agents)] = world[MindNames].number(self.mind)


class Direct(Input):
    """Have an agent take up one of its options now. This is also how a late answer arrives."""

    agent: str | int
    activity: Name
    #: Unless given, the nearest place that offers the activity.
    place: Address | None = None

    def check(self, world: World) -> None:
        self._option(world)

    def apply(self, world: World) -> None:
        options, chosen = self._option(world)
        stop(world, options.rows)
        take_up(world, options, np.array([chosen]))

    def _option(self, world: World) -> tuple[Options, int]:
        options = legal_options(world, rows_of(world, [self.agent]), wishes_aside=True)
        fits = options.activity == world[Catalogue].find(self.activity)
        if self.place is not None:
            place = world[Atlas].find(self.place)
            fits &= (place <= options.place) & (options.place < world[Atlas].places.end[place])
        if not fits.any():
            mend = "It needs an open place that it knows, can reach and may use."
            raise TownsfolkError(
                Problem(f"{self.agent} has no way to do {self.activity!r} now", mend=mend)
            )
        return options, int(np.where(fits, options.seconds_away, np.inf).argmin())


class SetTiles(Input):
    """Block or open some (x, y) tiles."""

    tiles: Annotated[list[Tile], Field(min_length=1)]
    blocked: bool = True

    def check(self, world: World) -> None:
        grid = world[Grid]
        if outside := [tile for tile in self.tiles if not grid.contains(*tile)]:
            raise TownsfolkError(Problem(f"{outside[0]} is off the map", "tiles"))
        closing = sum(not grid.blocked[y, x] for x, y in set(self.tiles))
        if self.blocked and closing == grid.blocked.size - np.count_nonzero(grid.blocked):
            raise TownsfolkError(Problem("this would leave nowhere to stand", "tiles"))

    def apply(self, world: World) -> None:
        x, y = np.array(self.tiles).T
        set_tiles(world, x, y, self.blocked)


class SetTickLength(Input):
    """Change how much time a tick stands for, from the next one on."""

    minutes: float = Field(ge=limits.SHORTEST_TICK_MINUTES, le=limits.LONGEST_TICK_MINUTES)

    def apply(self, world: World) -> None:
        world.clock.seconds_per_tick = self.minutes * MINUTE


class AddAgent(Input, AgentSpec):
    """A newcomer, with the keys of an agent in a scenario."""

    def check(self, world: World) -> None:
        self._cohort(world)

    def apply(self, world: World) -> None:
        admit(world, [self._cohort(world)])

    def _cohort(self, world: World) -> Cohort:
        with resolving(world) as names:
            cohort = Resolver(world[Founding].scenario, world[Grid], names).cohort(
                self, type(self).__name__
            )
            if world.has(Agent, world[Roster].entity(self.name)):
                names.report.error(
                    f"{cohort.field}.name", f"there is already an agent called {self.name!r}"
                )
        return cohort


class RemoveAgent(Input):
    """An agent leaves for good. Others keep their memories of it."""

    agent: str | int

    def check(self, world: World) -> None:
        entity_of(world, self.agent)

    def apply(self, world: World) -> None:
        world.despawn(entity_of(world, self.agent))


BUILT_IN: tuple[type[Input], ...] = (
    Tell,
    SetMind,
    Direct,
    SetTiles,
    SetTickLength,
    AddAgent,
    RemoveAgent,
)
