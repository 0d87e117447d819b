"""The town that is measured, and the windows of its day that are timed."""

from collections.abc import Iterator, Sequence

import townsfolk as tf
from townsfolk.components.memory import Memories
from townsfolk.components.tally import Tally
from townsfolk.ecs.clock import DAY, HOUR, MINUTE

OURS = "Townsfolk"
SEED = 1
#: The hour at which each begins.
WINDOWS = {"commute": 8.25, "lunch": 12.5, "afternoon": 15.0, "evening": 17.0}
#: The town starts on a Monday, so the windows fall on a working day.
DAYS_TO_FILL = 1
#: Untimed hours pass in long ticks, but for a lead-in to each window.
LONG_TICK, LEAD_IN = 10 * MINUTE, 10 * MINUTE


def build(agents: int, without: Sequence[str] = ()) -> tf.Simulation:
    town = tf.load("town", agents=agents).model_copy(update={"without": list(without)})
    return tf.Simulation(town, seed=SEED)


def windows(sim: tf.Simulation) -> Iterator[str]:
    """Bring the simulation to the start of each window in turn."""
    for name, hour in WINDOWS.items():
        go_to(sim, DAYS_TO_FILL * DAY + hour * HOUR)
        yield name


def go_to(sim: tf.Simulation, moment: float) -> None:
    clock = sim.world.clock
    for seconds, until in ((LONG_TICK, moment - LEAD_IN), (clock.seconds_per_tick, moment)):
        clock.seconds_per_tick = float(seconds)
        sim.step(max(int((until - clock.seconds) // seconds), 0))


def memory_fill(sim: tf.Simulation) -> float:
    memories = sim.world[Memories]
    return float(memories.size.sum() / memories.capacity.sum())


def work_so_far(sim: tf.Simulation) -> dict[str, float]:
    tally = sim.world[Tally]
    return {name: float(getattr(tally, name)) for name in ("decisions", "memories", "tiles_walked")}
