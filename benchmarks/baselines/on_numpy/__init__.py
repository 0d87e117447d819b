"""The model as numpy arrays across agents. No loop runs over agents."""

import townsfolk as tf
from benchmarks.baselines.on_numpy.copying import copy_people
from benchmarks.baselines.on_numpy.deciding import decide
from benchmarks.baselines.on_numpy.living import begin, learn, live
from benchmarks.baselines.on_numpy.perceiving import perceive
from benchmarks.baselines.on_numpy.town import Town
from benchmarks.baselines.on_numpy.walking import walk


class NumpyTown:
    def __init__(self, sim: tf.Simulation) -> None:
        self.copy(sim)

    def copy(self, sim: tf.Simulation) -> None:
        """Start again from the simulation's state."""
        self.town = Town(sim)
        self.people = copy_people(sim.world, self.town)

    def step(self) -> None:
        for system in (live, perceive, decide, walk, begin, learn):
            system(self.town, self.people)
        self.town.now += self.town.tick_seconds
