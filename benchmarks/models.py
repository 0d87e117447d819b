"""What minds cost in calls, tokens and waiting, counted at a stand-in server on loopback."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import townsfolk as tf
from benchmarks.model_server import ModelServer
from benchmarks.speed import timed
from benchmarks.workload import SEED
from townsfolk.minds.providers import connect

HOURS_IN_A_DAY = 24
LATENCY, CONNECTIONS = 0.2, (1, 16)
#: The town starts at 08:00, when everybody plans at once. The timed window begins at noon.
HOURS_BEFORE_THE_WINDOW = 4
#: A whole hour holds each round that comes only now and then, at its true rate.
HOURS_IN_THE_WINDOW = 1
#: The size of the two crowds that are given different answers.
MOST_IN_A_SMALL_CROWD = 1000


def days(town: int, hours: float) -> dict[str, Any]:
    """Here and below, fewer `hours` than a day shorten every run alike."""
    worlds = {name: tf.load(name) for name in ("village", "office")}
    worlds["town"] = tf.load("town", agents=town)
    return {name: day(scenario, hours) for name, scenario in worlds.items()}


def crowds(agents: int, hours: float) -> list[dict[str, Any]]:
    small = min(agents, MOST_IN_A_SMALL_CROWD)
    return [archetypes(size, hours, salt) for size, salt in ((agents, 0), (small, 0), (small, 1))]


def day(scenario: tf.Scenario, hours: float) -> dict[str, Any]:
    """Everybody on the model, beside what was estimated beforehand."""
    with _served() as (server, mind):
        sim = tf.Simulation(scenario, SEED, mind=mind)
        ticks, agents, questions = sim.ticks_in(hours=hours), len(sim.agents), Counter[str]()
        estimate = tf.estimate(sim, ticks)
        for _ in range(ticks):
            sim.step()
            questions.update(exchange.question for exchange in sim.exchanges)
    summary = sim.summary()
    return {
        "agents": agents,
        "calls_per_agent_hour": server.calls / agents / hours,
        "tokens_per_agent_hour": server.tokens / agents / hours,
        "conversations": summary["per_agent_day"]["conversations"],
        "reflections": summary["per_agent_day"]["reflections"],
        "fallback_share": summary["model"]["fallbacks"] / questions.total(),
        "calls_error": estimate.calls / server.calls - 1,
        "tokens_error": estimate.tokens / server.tokens - 1,
        "questions": dict(questions.most_common()),
    }


def connections(agents: int, hours: float) -> list[dict[str, Any]]:
    """The same window with few connections and with many. The hours before it have no latency."""
    town, share, runs = tf.load("town", agents=agents), hours / HOURS_IN_A_DAY, []
    for limit in CONNECTIONS:
        with _served(concurrency=limit) as (server, mind):
            sim = tf.Simulation(town, SEED, mind=mind)
            sim.step(sim.ticks_in(hours=share * HOURS_BEFORE_THE_WINDOW))
            before, server.latency = server.calls, LATENCY
            seconds = timed(sim.step, sim.ticks_in(hours=share * HOURS_IN_THE_WINDOW))
        runs.append(
            {
                "agents": len(sim.agents),
                "connections": limit,
                "calls": server.calls - before,
                "seconds": seconds,
                "digest": sim.digest(),
            }
        )
    return runs


def archetypes(agents: int, hours: float, salt: int) -> dict[str, Any]:
    """A server with another `salt` gives other answers."""
    with _served(salt) as (server, mind):
        sim = tf.Simulation(tf.load("town", agents=agents), SEED, mind=tf.ArchetypeMind(mind))
        sim.step(sim.ticks_in(hours=hours))
    return {
        "agents": agents,
        "salt": salt,
        "calls": server.calls,
        "tokens": server.tokens,
        "time_use": sim.summary()["time_use"],
    }


def problems(results: dict[str, Any]) -> list[str]:
    found = []
    if len({run["digest"] for run in results.get("connections", ())}) > 1:
        found.append("models: the number of connections changed the run")
    if (runs := results.get("archetypes")) and runs[-1]["time_use"] == runs[-2]["time_use"]:
        found.append("models: other answers gave archetypes the same day")
    return found


@contextmanager
def _served(salt: int = 0, **options: Any) -> Iterator[tuple[ModelServer, tf.ModelMind]]:
    with ModelServer(salt=salt) as server:
        provider = connect("stand-in", kind="openai", base_url=server.url, api_key="none")
        yield server, tf.ModelMind(provider, **options)
