"""What the engine's default settings cost, beside the lean ones of the town."""

from typing import Any

import townsfolk as tf
from benchmarks.fresh import resident_bytes
from benchmarks.speed import TICKS, timed
from benchmarks.workload import SEED, go_to, windows
from townsfolk.components.memory import Memories
from townsfolk.components.settings import Settings
from townsfolk.ecs.clock import DAY

DAYS = 7


def measure(agents: int, with_defaults: bool) -> dict[str, Any]:
    """Memory is what the process gains, so the map and the scenario count."""
    _town(25, with_defaults).warm_up()
    before, sim, stages = resident_bytes(), _town(agents, with_defaults), {}

    def note(stage: str) -> None:
        memories = float(sim.world[Memories].size.mean())
        stages[stage] = {"memories": memories, "bytes": (resident_bytes() - before) / agents}

    sim.step()
    note("the first tick")
    seconds = [timed(sim.step, TICKS) for _ in windows(sim)]
    note("day 2")
    go_to(sim, DAYS * DAY)
    note(f"day {DAYS}")
    rate = agents * TICKS * len(seconds) / sum(seconds)
    return {"agents": agents, "stages": stages, "agent_ticks_per_second": rate}


def _town(agents: int, with_defaults: bool) -> tf.Simulation:
    town = tf.load("town", agents=agents)
    changes = {"settings": Settings()} if with_defaults else {}
    return tf.Simulation(town.model_copy(update=changes), seed=SEED)
