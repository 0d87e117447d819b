"""The bundled worlds that have things."""

from collections import Counter

import pytest
from shop import assert_accounted

import townsfolk as tf

pytestmark = pytest.mark.slow


def test_money_circulates_in_the_village():
    sim, purses = tf.Simulation(tf.load("village"), seed=3), []
    for _ in range(14):
        sim.step(1440)
        purses.append(sim.holds["coin"])
    summary = sim.summary()
    things = summary["things"]
    assert_accounted(sim)
    assert summary["critical_share"] < 0.05
    assert summary["counts"]["deals"] > 14
    assert things["coin"]["made"] == things["coin"]["used"] == 0
    assert abs(purses[-1] - purses[-5]) < 0.05 * purses[0] < min(purses)
    assert max(agent.holds["coin"] for agent in sim.agents) < 200
    assert max(own["held"] for thing, own in things.items() if thing != "coin") < 100
    assert things["bread"]["used"] > 25 * 14


def test_closing_the_oven_changes_what_people_eat_and_where():
    def third_day(*changes):
        sim, meals = tf.Simulation(tf.load("village"), seed=3), Counter()
        for change in changes:
            sim.submit(change)
        sim.step(2880)
        before = sim.summary()["things"]["bread"]["used"]
        for _ in range(1440):
            sim.step()
            updates = sim.events(tf.events.AgentUpdated)
            meals.update("Bakery" in each.place for each in updates if each.activity == "eat")
        return sim.summary()["things"]["bread"]["used"] - before, meals[True], meals.total()

    usual, closed = third_day(), third_day(tf.SetPlace(address="Penn's Bakery:oven", roles=[]))
    assert min(usual[:2]) >= 5
    assert closed[:2] == (0, 0)
    assert closed[2] > 0.9 * usual[2]


@pytest.mark.parametrize(("quota", "lasts"), [(8, True), (14, False)])
def test_the_fishery_lasts_or_collapses_by_its_quota(quota, lasts):
    # Its assembly would set another.
    sim = tf.Simulation(tf.load("fishery").model_copy(update={"assemblies": {}}))
    sim.submit(tf.Apply(effects={"set": "world.quota", "value": quota}))
    sim.step(12 * 1440)
    assert sim.place("Lake").variables == {"dead": not lasts}
    assert sim.summary()["critical_share"] < 0.05
    assert sim.place("Hall").holds["coin"] > 0
