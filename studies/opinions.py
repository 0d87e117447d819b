"""How many clusters of opinion form in a well-mixed crowd, beside NDlib's model of the same rule."""

import random
from itertools import product
from statistics import median

import networkx as nx
import numpy as np

import townsfolk as tf
from studies.report import Report, Spread, Target, with_range
from townsfolk.views.opinions import count_clusters

AGENTS, SIDE, RATE = 200, 12, 0.5
CONFIDENCES = (1, 0.5, 0.25)
#: In each of these, everybody is put somewhere else in the hall. For NDlib, each agent has a turn.
ROUNDS, MINUTES = 250, 5


def hall(confidence: float, agents: int = AGENTS) -> tf.WorldBuilder:
    """Nobody has any need, and the topic is all that anybody wants to talk of."""
    return (
        tf.WorldBuilder(size=(SIDE, SIDE), everyday=False, minutes_per_tick=MINUTES)
        .topic("motion", "The motion should pass.", confidence=confidence, rate=RATE, interest=5)
        .population(count=agents, at=(0, 0), no_sleep=True)
    )


def by_talk(case: tuple[float, int]) -> int:
    confidence, seed = case
    settings = {
        "approaches_per_hour": 12,
        "join_chance": 0,
        "max_messages": 4,
        "cooldown_minutes": 0,
    }
    sim = tf.Simulation(hall(confidence).settings(**settings).build(), seed, threads=1)
    dice = np.random.default_rng(seed)
    for _ in range(ROUNDS):
        sim.submit(tf.SetPositions(positions=dice.integers(SIDE, size=(AGENTS, 2))))
        sim.step()
    return sim.summary()["opinions"]["motion"]["clusters"]


def by_feed(case: tuple[float, int]) -> int:
    confidence, seed = case
    feed = {"follows": AGENTS, "checks_per_hour": 12, "posts_per_day": 200, "share_chance": 0}
    world = (
        hall(confidence)
        .settings(approaches_per_hour=0)
        .channel("feed", ranking="lot", reads=1, **feed)
    )
    sim = tf.Simulation(world.build(), seed, extensions=[ranked_by_lot], threads=1)
    sim.step(ROUNDS)
    return sim.summary()["opinions"]["motion"]["clusters"]


def ranked_by_lot(setup: tf.Setup) -> None:
    """Under `newest`, all would read the same post."""
    setup.ranking(
        "lot", lambda world, feed: world.random("lot").uniform(feed.post << 20 | feed.reader)
    )


def by_ndlib(case: tuple[float, int]) -> int:
    """With no bias, its model is Deffuant's at a rate of 0.5. Its opinions run from 0 to 1."""
    from ndlib.models import ModelConfig
    from ndlib.models.opinions import AlgorithmicBiasModel

    confidence, seed = case
    random.seed(seed)
    model, config = (
        AlgorithmicBiasModel(nx.complete_graph(AGENTS), seed),
        ModelConfig.Configuration(),
    )
    config.add_model_parameter("epsilon", confidence / 2)
    config.add_model_parameter("gamma", 0)
    model.set_initial_status(config)
    model.iteration_bunch(ROUNDS, node_status=False)
    return count_clusters(2 * np.array(list(model.status.values())) - 1)


def study(seeds: range, spread: Spread) -> Report:
    cases, rows, targets = list(product(CONFIDENCES, seeds)), [], []
    found = [
        np.reshape(list(spread(way, cases)), (len(CONFIDENCES), -1))
        for way in (by_talk, by_feed, by_ndlib)
    ]
    for confidence, *counts in zip(CONFIDENCES, *found, strict=True):
        predicted, (talk, feed, theirs) = 1 / confidence, map(median, counts)
        rows.append((confidence, f"{predicted:g}", *map(with_range, counts)))
        targets += [
            Target(
                f"At {confidence}, talk and the feed are within one of {name}",
                f"{talk:g} and {feed:g}, against {other:g}",
                max(abs(talk - other), abs(feed - other)) <= 1,
            )
            for name, other in (("the prediction", predicted), ("NDlib", theirs))
        ]
    title = f"Clusters among {AGENTS} well-mixed agents: the median (range) of {len(seeds)} seeds"
    return Report(
        title, [("Confidence", "Predicted", "By talk", "By a feed", "NDlib"), *rows], targets
    )
