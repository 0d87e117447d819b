"""The model as Mesa agents on a MultiGrid, in staged activation."""

import mesa
from mesa.space import MultiGrid

import townsfolk as tf
from benchmarks.baselines.copying import copy_people
from benchmarks.baselines.deciding import decide
from benchmarks.baselines.living import begin, live, walk
from benchmarks.baselines.minding import learn, perceive
from benchmarks.baselines.parts import Person
from benchmarks.baselines.town import Town
from townsfolk.components.activities import Stage
from townsfolk.components.space import Grid


class Resident(mesa.Agent):
    def __init__(self, model: "MesaTown", person: Person) -> None:
        super().__init__(model)
        self.town, self.person = model.town, person
        self.position, self.body, self.action, self.mind, self.life, self.values = person
        self.outward = (self.position, self.action)

    def feel(self) -> None:
        live(self.town, self.position, self.body, self.action, self.mind)

    def look(self) -> None:
        if self.action.asleep:
            self.mind.in_company = False
            return
        neighbours = self.model.grid.iter_neighbors(
            self.pos, moore=True, include_center=True, radius=self.town.settings.radius
        )
        perceive(self.town, self.position, self.mind, [other.outward for other in neighbours])

    def act(self) -> None:
        town, action = self.town, self.action
        if action.stage == Stage.DECIDING:
            decide(town, self.person)
        if action.stage == Stage.WALKING:
            walk(town, self.position, action)
            self.model.grid.move_agent(self, (self.position.x, self.position.y))
        if action.stage == Stage.WAITING:
            begin(town, action, self.life, self.values)
        learn(town, action, self.values)


class MesaTown(mesa.Model):
    def __init__(self, sim: tf.Simulation) -> None:
        super().__init__(seed=sim.seed)
        height, width = sim.world[Grid].blocked.shape
        self.grid = MultiGrid(width, height, torus=False)
        self.copy(sim)

    def copy(self, sim: tf.Simulation) -> None:
        """Start again from the simulation's state. The grid keeps its cache of neighbourhoods."""
        for resident in self.agents:
            self.grid.remove_agent(resident)
        self.remove_all_agents()
        self.town = Town(sim)
        self.people = copy_people(sim.world, self.town)
        for person in self.people:
            self.grid.place_agent(Resident(self, person), (person.position.x, person.position.y))

    def step(self) -> None:
        self.agents.do("feel")
        self.agents.do("look")
        self.agents.do("act")
        self.town.now += self.town.tick_seconds
