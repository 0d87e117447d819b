"""The baselines, by name."""

from collections.abc import Callable
from typing import Any, Protocol

import townsfolk as tf
from benchmarks import speed
from benchmarks.baselines.on_esper import EsperTown
from benchmarks.baselines.on_mesa import MesaTown
from benchmarks.baselines.parts import Person
from benchmarks.baselines.town import Town


class Baseline(Protocol):
    town: Town
    people: list[Person]

    def copy(self, sim: tf.Simulation) -> None: ...

    def step(self) -> None: ...


BASELINES: dict[str, Callable[[tf.Simulation], Baseline]] = {"Mesa": MesaTown, "esper": EsperTown}


def race(agents: int, with_peers: bool) -> dict[str, Any]:
    return speed.measure(agents, BASELINES if with_peers else {})
