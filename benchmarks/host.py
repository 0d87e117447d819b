"""How even the ticks are in a host's loop, with some agents on a slow model in deferred mode."""

import multiprocessing
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
from numba.core import event

import townsfolk as tf
from benchmarks.model_server import ModelServer
from benchmarks.workload import SEED

SECONDS_PER_TICK, LATENCY, ON_MODEL = 1, 0.5, 20


def measure(agents: int, ticks: int, with_model: bool) -> dict[str, Any]:
    """Every tick from the first is timed. They follow each other with no pause."""
    town = tf.load("town", agents=agents)
    with _server_apart() as url:
        provider = tf.connect("stand-in", kind="openai", base_url=url, api_key="none")
        # Unpaced ticks pass the usual deadline in about a second, before a first reply can come.
        minds = {"model": tf.ModelMind(provider, deferred=True, deadline_minutes=60)}
        sim = tf.Simulation(town, SEED, clock=tf.Clock(town.start, SECONDS_PER_TICK), minds=minds)
        chosen = [agent.id for agent in sim.agents[:: max(agents // ON_MODEL, 1)] if with_model]
        if chosen:
            sim.submit(tf.SetMind(agents=chosen, mind="model"))
        sim.warm_up()
        modules, spent = set(sys.modules), np.empty(ticks)
        with event.install_recorder("numba:compiler_lock") as compiler:
            for tick in range(ticks):
                started = time.perf_counter()
                sim.step()
                spent[tick] = time.perf_counter() - started
        imported = sorted(sys.modules.keys() - modules)
    use = sim.summary()["model"] if chosen else {"calls": 0, "answers": 0}
    return {
        "agents": agents,
        "on_model": len(chosen),
        "calls": use["calls"],
        "answers": use["answers"],
        "imported": imported,
        "loaded_kernels": bool(compiler.buffer),
        "seconds": {
            "median": np.median(spent),
            "p99": np.percentile(spent, 99),
            "longest": spent.max(),
        },
    }


def problems(run: dict[str, Any]) -> list[str]:
    faults = {
        "a tick after warming up loaded a kernel": run["loaded_kernels"],
        f"a tick after warming up imported {', '.join(run['imported'])}": run["imported"],
        "no answer of the model's arrived": run["on_model"] and not run["answers"],
    }
    return [f"host: {fault}" for fault, found in faults.items() if found]


@contextmanager
def _server_apart() -> Iterator[str]:
    """In a process of its own, so that it does not compete for the host's interpreter."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs,), daemon=True)
    process.start()
    theirs.close()
    try:
        yield ours.recv()
    finally:
        process.terminate()
        process.join()


def _serve(pipe: Connection) -> None:
    with ModelServer(latency=LATENCY) as server:
        pipe.send(server.url)
        pipe.recv()
