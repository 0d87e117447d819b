"""The largest town: building it, its evening, and a checkpoint of it."""

import time
from pathlib import Path
from typing import Any

import townsfolk as tf
from benchmarks.fresh import peak_bytes
from benchmarks.speed import TICKS, timed
from benchmarks.workload import WINDOWS, build, go_to, memory_fill
from townsfolk.ecs.clock import HOUR


def live(agents: int, folder: str) -> dict[str, Any]:
    """A second day would take too long, so the window is the first day's evening."""
    started = time.perf_counter()
    sim = build(agents)
    built = time.perf_counter() - started
    go_to(sim, WINDOWS["evening"] * HOUR)
    fill, seconds = memory_fill(sim), timed(sim.step, TICKS)
    figures = {"agents": agents, "build_seconds": built, "memory_fill": fill}
    figures["seconds_per_agent_tick"] = seconds / (agents * TICKS)
    if folder:
        started = time.perf_counter()
        with sim.record(folder):
            figures["save_seconds"] = time.perf_counter() - started
            figures["checkpoint_bytes"] = sum(
                path.stat().st_size for path in Path(folder).rglob("*.npz")
            )
        sim.step()
        figures["digest"] = sim.digest()
    return figures | {"peak_bytes": peak_bytes()}


def resume(folder: str) -> dict[str, Any]:
    """Gives the digest a tick after the checkpoint."""
    started = time.perf_counter()
    sim = tf.Run(folder).at()
    seconds = time.perf_counter() - started
    sim.step()
    return {"resume_seconds": seconds, "digest": sim.digest(), "resume_peak_bytes": peak_bytes()}
