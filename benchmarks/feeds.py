"""What a feed costs, against the same town without one."""

from typing import Any

import numpy as np
from scipy.sparse import coo_array

import townsfolk as tf
from benchmarks.fresh import resident_bytes
from benchmarks.society import in_turns
from benchmarks.workload import LONG_TICK, SEED
from townsfolk.components.channels import Follows, Posts
from townsfolk.worlds.loading import amend
from townsfolk.worlds.readers.graphs import neighbours_of

FOLLOWS, DAYS = 50, 7
TOPICS = {"parks": {"text": "The council should build on the parks."}}


def with_feed(town: tf.Scenario, star: bool = False) -> tf.Scenario:
    """Each follows 50 at random and reads hourly. With `star`, one of the 50 is the same for all."""
    names = town.agent_names()
    followed = np.random.default_rng(SEED).integers(len(names), size=(len(names), FOLLOWS))
    followed[:, : int(star)] = 0
    edges = np.arange(len(names)).repeat(FOLLOWS), followed.ravel()
    graph = coo_array((np.ones(followed.size), edges), shape=(len(names),) * 2)
    feed = {"follows": neighbours_of(graph, names), "checks_per_hour": 1, "ranking": "popular"}
    return amend(town, topics=TOPICS, channels={"feed": feed})


class Prolific:
    """Has the first agent post in every tick."""

    def __init__(self, sim: tf.Simulation) -> None:
        self._sim, self.world, self.agents = sim, sim.world, sim.agents

    def step(self, ticks: int = 1) -> None:
        for _ in range(ticks):
            self._sim.submit(tf.Post(agent=0, channel="feed", text="Build!", acts=["opine"]))
            self._sim.step()


def measure(agents: int) -> dict[str, Any]:
    town = tf.load("town", agents=agents)
    towns = {
        "without": tf.Simulation(town, seed=SEED),
        "feed": tf.Simulation(with_feed(town), seed=SEED),
        "star": Prolific(tf.Simulation(with_feed(town, star=True), seed=SEED)),
    }
    rates, sim = in_turns(towns), towns["feed"]
    days = sim.world.clock.elapsed / 86_400
    return {
        "agents": agents,
        "follows": float(sim.world[Follows].size.mean()),
        "per_agent_day": {
            k: n / agents / days for k, n in sim.summary()["channels"]["feed"].items()
        },
        "agent_ticks_per_second": rates,
    }


def measure_week(agents: int) -> dict[str, Any]:
    """In long ticks. Memory is that of the whole process, at the end of each day."""
    sim, days = tf.Simulation(with_feed(tf.load("town", agents=agents)), seed=SEED), []
    sim.world.clock.seconds_per_tick = float(LONG_TICK)
    for _ in range(DAYS):
        sim.step(sim.ticks_in(days=1))
        days.append((resident_bytes(), int(sim.world[Posts].size.sum())))
    return {"agents": agents, "bytes": [each for each, _ in days], "posts": [n for _, n in days]}
