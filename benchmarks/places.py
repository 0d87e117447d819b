"""What routes by travel time cost, against the generated town on its plain map."""

from pathlib import Path
from time import perf_counter
from typing import Any

import townsfolk as tf
from benchmarks.society import in_turns
from benchmarks.workload import SEED

PLAIN = "The town"


def measure(agents: int, corpus: str) -> dict[str, Any]:
    """Also each OpenStreetMap file in the corpus."""
    files = sorted(Path(corpus).glob("osm/*.osm.pbf")) if corpus else []
    sims, seconds = {}, {}
    for name, source in {PLAIN: "town", **{f.name.partition(".")[0]: f for f in files}}.items():
        began = perf_counter()
        sims[name] = tf.Simulation(tf.load(source, agents=agents), seed=SEED)
        seconds[name] = perf_counter() - began
    began, name = perf_counter(), "The town, with one slow tile"
    sims[name] = tf.Simulation(tf.load("town", agents=agents), seed=SEED)
    sims[name].submit(tf.SetSpeed(tiles=[(0, 0)], speed=0.5))
    seconds[name] = perf_counter() - began
    return {"agents": agents, "build_seconds": seconds, "agent_ticks_per_second": in_turns(sims)}
