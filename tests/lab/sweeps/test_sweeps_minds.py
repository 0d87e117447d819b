"""The user's own minds in a sweep, and the options of a model."""

import threading

import numpy as np
import pytest
from haggling import sale
from minded import KEY, mind_at, serving
from recorded import Whim, lane

import townsfolk as tf
from townsfolk import lab

OWN = {"own": {"mind": "whim"}}


def experiment(**keys):
    return {"world": lane(), "seeds": 2, "ticks": 4, "arms": OWN, "metrics": "ticks", **keys}


def state(sim):
    return int(sim.digest()[:8], 16)


def by_hand(seed, mind):
    sim = tf.Simulation(lane(), seed, minds={"whim": mind})
    sim.submit(tf.SetMind(mind="whim"))
    sim.step(4)
    return state(sim)


@pytest.mark.parametrize(
    ("source", "seeds"), [(Whim(7), (7, 7)), (Whim, (0, 0)), (lambda seed: Whim(seed), (0, 1))]
)
def test_each_cell_gets_a_new_mind(source, seeds):
    result = lab.sweep(experiment(metrics=[]), metrics=[state], minds={"whim": source})
    expected = [by_hand(cell, Whim(own)) for cell, own in enumerate(seeds)]
    assert [row["value"] for row in result.rows()] == expected


def test_a_scenario_or_a_later_input_may_name_one():
    switch = {"after": {"ticks": 1}, "inputs": {"input": "SetMind", "mind": "whim"}}
    arms = {"rules": {}, "world": {"scenario": {"mind": "whim"}}, "later": {"later": switch}}
    result = lab.sweep(
        experiment(arms=arms, seeds=1, metrics=[]),
        metrics={"asked": lambda sim: "whim" in sim.summary()["minds"]},
        minds={"whim": Whim},
    )
    assert [(row["value"], row["stand_in_share"]) for row in result.rows()] == [
        (0, 0),
        (1, 0),
        (1, 0),
    ]


def test_a_mind_is_in_the_keys_of_only_the_cells_that_use_it():
    def keys(middle):
        mind = Whim()
        mind.weights = np.insert(np.zeros(5000), 2500, middle)
        plan = lab.plan_sweep(experiment(arms={"rules": {}} | OWN, seeds=1), minds={"whim": mind})
        return [cell.key for cell in plan.cells]

    first, same, other = keys(0), keys(0), keys(1)
    assert first == same
    assert first[1] != other[1]
    assert other[0] == lab.plan_sweep(experiment(arms={}, seeds=1)).cells[0].key


def test_a_users_model_mind_is_estimated_and_held_to_the_budget():
    with serving() as server:
        plan = lab.plan_sweep(experiment(seeds=1), minds={"whim": lambda: mind_at(server)})
        assert (plan.estimate.calls > 1, server.requests) == (True, [])
        result = lab.sweep(plan, budget=tf.Budget(calls=1))
    assert [each.status for each in result.failures] == ["stopped"]
    assert len(server.requests) <= 1


def test_a_mind_takes_the_seats_of_a_negotiation():
    class Silent:
        def answer(self, question):
            return None

    trial = {"negotiation": sale(), "seeds": 1, "episodes": 1, "arms": {"rules": {}} | OWN}
    result = lab.sweep(trial | {"metrics": "deal_rate"}, minds={"whim": Silent})
    assert [account.stand_in_share for account in result.accounts] == [0, 1]


def test_a_mind_that_cannot_serve_is_refused():
    locked = Whim()
    locked.lock = threading.Lock()
    for minds, message in (
        ({"whin": Whim}, "Did you mean 'whin'"),
        ({"rules": Whim}, "cannot be called 'rules'"),
        ({"whim": 3}, "give a mind"),
        ({"whim": lambda size: Whim()}, "give a mind"),
        ({"whim": locked}, "Give a function that makes it"),
    ):
        with pytest.raises(tf.TownsfolkError, match=message):
            lab.plan_sweep(experiment(), minds=minds)
    [failure] = lab.sweep(experiment(seeds=1), minds={"whim": lambda: None}).failures
    assert "no `answer` method" in failure.error


def test_an_arm_sets_thinking_and_speech_over_those_of_the_world(monkeypatch):
    def options(sim):
        spec = sim.scenario.models["model"]
        return spec.speech == "free"

    world = {"models": {"model": {"name": "small", "speech": "menu", "thinking": "high"}}}
    trial = experiment(arms={}, seeds=1, ticks=1, scenario=world, mind="model", metrics=[])
    with serving() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        result = lab.sweep(trial | {"thinking": "low", "speech": "free"}, metrics=[options])
    assert {call.body["reasoning_effort"] for call in server.requests} == {"low"}
    assert result.rows()[0]["value"] == 1


def test_the_command_takes_a_mind_by_name(command, tmp_path):
    lane().save(tmp_path / "lane.json")
    text = 'world = "lane.json"\nseeds = 1\nticks = 1\nmind = "whim"\nmetrics = "ticks"\n'
    (tmp_path / "trial.toml").write_text(text)
    sweep = ("sweep", "trial.toml", "--workers", 0, "--mind")
    assert "1 of 1 cell done" in command(*sweep, "whim=recorded:Whim")[1]
    assert "is not NAME=MODULE:OBJECT" in command(*sweep, "whim")[2]


def test_a_mind_that_leaves_questions_to_the_rules_is_not_warned_of():
    class Aloof:
        def answer(self, question):
            return None

    result = lab.sweep(experiment(seeds=1), minds={"whim": Aloof})
    assert (result.accounts[0].stand_in_share, result.warnings) == (1, [])
