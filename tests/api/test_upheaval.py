"""The village under a stream of random inputs, some of them submitted in mid-tick."""

import random
from contextlib import suppress

import numpy as np
import pytest

import townsfolk as tf
from townsfolk.components.activities import Occupancy
from townsfolk.components.space import Grid

pytestmark = pytest.mark.slow


def any_input(sim, dice):
    agent, other = dice.choice(sim.agents), dice.choice(sim.agents)
    x, y = agent.position
    tiles = [(max(x + dice.randint(-2, 2), 0), max(y + dice.randint(-2, 2), 0)) for _ in range(6)]
    choices = [
        tf.Tell(agents=agent.id, text=f"rumour {sim.tick}", about=other.name, place=other.home),
        tf.Intervene(agents=agent.id, constraints={dice.choice(["health", "art", "thrift"]): 1}),
        tf.Direct(
            agent=agent.id, activity=dice.choice(["eat", "sleep", "work", "idle", "explore"])
        ),
        tf.SetTiles(tiles=tiles, blocked=dice.random() < 0.6),
        tf.SetTickLength(minutes=dice.choice([1 / 60, 1, 10])),
        tf.SetMind(agents=agent.id, mind=dice.choice(["rules", "slow"])),
        tf.AddAgent(name=f"Guest {sim.tick}", home=other.home, goals={"learning": 1}),
        tf.RemoveAgent(agent=agent.id),
    ]
    return dice.choice(choices)


class Slow:
    def answer(self, question):
        if isinstance(question, tf.Choose):
            return tf.Choice(np.full(len(question.agents), tf.LATER))
        return None


def shake(sim, seed, ticks):
    dice = random.Random(seed)
    for _ in range(ticks):
        if dice.random() < 0.5:
            next(sim.turn(), None)
        with suppress(tf.TownsfolkError):
            sim.submit(any_input(sim, dice))
        sim.step()
        action, position, users = (sim.world[kind] for kind in (tf.Action, tf.Position, Occupancy))
        used = action.place[(action.stage == tf.Stage.DOING) & (action.place != tf.NONE)]
        assert np.array_equal(np.bincount(used, minlength=len(users.users)), users.users)
        assert not sim.world[Grid].blocked[position.y, position.x].any()
    assert sum(sim.summary()["time_use"].values()) == pytest.approx(24)
    return sim.digest()


@pytest.mark.parametrize("seed", [2])
def test_the_books_balance_and_a_snapshot_has_the_same_future(seed):
    sim, copy = (tf.Simulation(tf.load("village"), minds={"slow": Slow()}) for _ in range(2))
    shake(sim, seed, 80)
    copy.restore(sim.snapshot())
    assert shake(sim, seed + 1, 40) == shake(copy, seed + 1, 40)
    assert len({type(logged.input) for logged in sim.inputs}) == 8
