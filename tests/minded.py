"""A model on loopback, and small worlds whose agents think with it."""

import os
import time
from contextlib import contextmanager

import pytest
from recorded import lane

import townsfolk as tf
from benchmarks.model_server import ModelServer
from townsfolk.worlds.loading import amend

KEY = "k3y-0123456789abcdefghij"
#: So that every kind of question comes up within a few hours.
EVENTFUL = {"reflection_threshold": 20, "ventures_per_hour": 2}


@contextmanager
def serving():
    """A server, and an environment that names no provider."""
    with pytest.MonkeyPatch.context() as patch, ModelServer() as server:
        for name in list(os.environ):
            if name.upper().endswith("_PROXY") or name.startswith(("OPENAI_", "AZURE_", "OLLAMA_")):
                patch.delenv(name)
        yield server


def mind_at(server, model="small", **options):
    return tf.ModelMind(tf.connect(model, base_url=server.url), **options)


def with_settings(scenario, **settings):
    return amend(scenario, settings=scenario.settings.model_dump(exclude_unset=True) | settings)


def busy_lane():
    return with_settings(lane(), **EVENTFUL)


def on_model(server, scenario=None, seed=3, **options):
    return tf.Simulation(scenario or busy_lane(), seed, mind=mind_at(server, **options))


def exchanges_of(sim, ticks):
    """Step, and give all that passed with models."""
    passed = []
    for _ in range(ticks):
        sim.step()
        passed += sim.exchanges
    return passed


def prompt_of(exchange):
    return "\n".join(exchange.prompt)


def wait_for(happened, seconds=30):
    deadline = time.monotonic() + seconds
    while not happened():
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.002)


def stored_in(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
