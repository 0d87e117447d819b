"""What recording costs: in speed for a crowd, and in disk for the village."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import townsfolk as tf
from benchmarks.workload import DAYS_TO_FILL, LONG_TICK, SEED, build
from townsfolk.ecs.clock import DAY, HOUR

#: The span is one interval between checkpoints from this hour, so it bears exactly one.
FIRST_HOUR = 6


def measure(agents: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        # The village goes first, so that whatever recording compiles is not timed.
        size = _village_day(Path(folder) / "village")
        return {"village_day_bytes": size, **_speed(agents, Path(folder) / "town")}


def _village_day(path: Path) -> int:
    sim = tf.Simulation(tf.load("village"), seed=SEED)
    with sim.record(path):
        sim.step(sim.ticks_in(days=1))
    return sum(file.stat().st_size for file in path.rglob("*") if file.is_file())


def _speed(agents: int, path: Path) -> dict[str, Any]:
    plain = build(agents)
    clock = plain.world.clock
    usual, clock.seconds_per_tick = clock.seconds_per_tick, float(LONG_TICK)
    plain.step(int((DAYS_TO_FILL * DAY + FIRST_HOUR * HOUR - clock.seconds) // LONG_TICK))
    clock.seconds_per_tick = usual
    recorded = plain.fork()
    plain.world.clear_caches()
    with recorded.record(path):
        ticks = plain.ticks_in(hours=tf.Run(path).manifest.detail.checkpoint_hours)
        # They take turns, so that a busy moment on the machine falls on both.
        times = [(_time(plain.step), _time(recorded.step)) for _ in range(ticks)]
    without, with_ = (agents * ticks / sum(own) for own in zip(*times, strict=True))
    return {
        "agents": agents,
        "ticks": ticks,
        "agent_ticks_per_second": {"not recorded": without, "recorded": with_},
        "cost": 1 - with_ / without,
    }


def _time(step: Callable[[], None]) -> float:
    """By the wall clock, since waiting for the disk is part of the cost."""
    started = time.perf_counter()
    step()
    return time.perf_counter() - started
