import runpy
from pathlib import Path

import numpy as np
import pytest
from scenes import cafes, hungry, refusal, start

import townsfolk as tf

MONEY = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "money.py"))
Purse, money = MONEY["Purse"], MONEY["money"]


def village_day(*extensions):
    scenario = tf.load("village")
    sim = tf.Simulation(scenario, 1, extensions=extensions, clock=tf.Clock(scenario.start, 600))
    sim.step(144)
    return sim


@pytest.fixture(scope="module")
def with_money():
    return village_day(money)


def test_money_changes_what_agents_do(with_money):
    assert with_money.summary()["time_use"] != village_day().summary()["time_use"]
    coins = with_money.world[Purse].coins
    assert 0 <= coins.min() < 4 < coins.max()


def test_money_is_in_snapshots_and_digests(with_money):
    saved, digest = with_money.snapshot(), with_money.digest()
    assert np.array_equal(saved["Purse.coins"], with_money.world[Purse].coins)
    with_money.restore(saved | {"Purse.coins": saved["Purse.coins"] + 1})
    assert with_money.digest() != digest
    with_money.restore(saved)
    assert with_money.digest() == digest


def test_a_condition_a_term_and_an_effect_reach_the_right_agents():
    meals = []

    def extension(setup):
        setup.component(Purse.of(coins=[0, 9]))
        setup.condition("eat", lambda world, options: world[Purse].coins[options.agent] > 0)
        setup.term("eastward", lambda world, options: options.x == 40, weight=5)
        setup.effect("eat", lambda world, done: meals.append((*done.agent, *done.hours)))

    sim = start(
        cafes(bandwidth=0).agent("Ada", **hungry()).agent("Bo", **hungry()), extensions=[extension]
    )
    sim.step(5)
    assert [agent.destination for agent in sim.agents] == [None, "Test:East"]
    sim.step(30)
    assert meals == [(1, pytest.approx(0.5))]


def test_a_users_input_reaches_a_newcomers_component():
    class Gift(tf.Input):
        coins: float

        def apply(self, world):
            world[Purse].coins += self.coins

    def extension(setup):
        setup.component(Purse)
        setup.input(Gift)

    builder = cafes().agent("Ada", **hungry())
    assert "no registered input 'Gift'" in refusal(lambda: start(builder).submit(Gift(coins=1)))
    sim = start(builder, extensions=[extension])
    for change in (Gift(coins=1), tf.AddAgent(name="Bo", at=(0, 0)), Gift(coins=2)):
        sim.submit(change)
    sim.step()
    assert sim.world[Purse].coins.tolist() == [7, 6]


@pytest.mark.parametrize(
    ("extension", "message"),
    [
        (lambda setup: setup.term("t", lambda world, _: world[tf.Mood].value), "options.agent"),
        (lambda setup: setup.condition("idle", print), "takes no condition"),
        (lambda setup: setup.effect("eet", print), "Did you mean 'eat'"),
        (lambda setup: setup.system("need", print), "Did you mean 'needs'"),
    ],
)
def test_a_mistake_in_an_extension_is_named(extension, message):
    builder = cafes().agent("Ada", **hungry())
    assert message in refusal(lambda: start(builder, extensions=[extension]).step())
