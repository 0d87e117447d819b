"""The model as esper processors, each a loop over entities."""

from collections import defaultdict

import esper

import townsfolk as tf
from benchmarks.baselines.copying import copy_people
from benchmarks.baselines.deciding import decide
from benchmarks.baselines.living import begin, live, walk
from benchmarks.baselines.minding import learn, perceive
from benchmarks.baselines.parts import Action, Body, Life, Mind, Person, Position, Values
from benchmarks.baselines.town import Town
from townsfolk.components.activities import Stage

WORLD = "benchmark"


class Needs(esper.Processor):
    def process(self, town: Town) -> None:
        for _, (position, body, action, mind) in esper.get_components(Position, Body, Action, Mind):
            live(town, position, body, action, mind)


class Perception(esper.Processor):
    """esper has no space, so neighbours come from a spatial hash."""

    def process(self, town: Town) -> None:
        radius, entities = town.settings.radius, esper.get_components(Position, Action, Mind)
        side, cells = max(2 * radius, 1), defaultdict(list)
        for _, (here, action, _) in entities:
            cells[here.x // side, here.y // side, here.room].append((here, action))
        for _, (here, action, mind) in entities:
            if action.asleep:
                mind.in_company = False
                continue
            left, top, nearby = (here.x - radius) // side, (here.y - radius) // side, []
            for column in (left, left + 1):
                for row in (top, top + 1):
                    nearby += cells.get((column, row, here.room), ())
            perceive(town, here, mind, nearby)


class Decision(esper.Processor):
    def process(self, town: Town) -> None:
        for entity, action in esper.get_component(Action):
            if action.stage == Stage.DECIDING:
                parts = esper.try_components(entity, Position, Body, Action, Mind, Life, Values)
                decide(town, Person(*parts))


class Movement(esper.Processor):
    def process(self, town: Town) -> None:
        for _, (here, action, life, values) in esper.get_components(Position, Action, Life, Values):
            if action.stage == Stage.WALKING:
                walk(town, here, action)
            if action.stage == Stage.WAITING:
                begin(town, action, life, values)


class Tendency(esper.Processor):
    def process(self, town: Town) -> None:
        for _, (action, values) in esper.get_components(Action, Values):
            learn(town, action, values)


class EsperTown:
    """esper keeps its state in the module, so only the latest of these can be stepped."""

    def __init__(self, sim: tf.Simulation) -> None:
        self.copy(sim)

    def copy(self, sim: tf.Simulation) -> None:
        """Start again from the simulation's state."""
        esper.switch_world(WORLD)
        esper.clear_database()
        for rank, processor in enumerate((Needs, Perception, Decision, Movement, Tendency)):
            esper.remove_processor(processor)
            esper.add_processor(processor(), priority=-rank)
        self.town = Town(sim)
        self.people = copy_people(sim.world, self.town)
        for person in self.people:
            esper.create_entity(*person)

    def step(self) -> None:
        esper.process(self.town)
        self.town.now += self.town.tick_seconds
