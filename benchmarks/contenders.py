"""The baselines, by name."""

from collections.abc import Callable
from typing import Any, Protocol

import townsfolk as tf
from benchmarks import speed
from benchmarks.baselines.on_esper import EsperTown
from benchmarks.baselines.on_mesa import MesaTown
from benchmarks.baselines.on_numpy import NumpyTown
from benchmarks.baselines.town import Work


class Working(Protocol):
    work: Work


class Baseline(Protocol):
    @property
    def town(self) -> Working: ...

    def copy(self, sim: tf.Simulation) -> None: ...

    def step(self) -> None: ...


Baselines = dict[str, Callable[[tf.Simulation], Baseline]]

PER_AGENT: Baselines = {"Mesa": MesaTown, "esper": EsperTown}
#: Fast enough to run at any size.
VECTORISED: Baselines = {"numpy": NumpyTown}
BASELINES = PER_AGENT | VECTORISED


def race(agents: int, with_per_agent: bool) -> dict[str, Any]:
    return speed.measure(agents, BASELINES if with_per_agent else VECTORISED)
