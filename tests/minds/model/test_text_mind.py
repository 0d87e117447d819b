"""A plain function as a mind."""

import asyncio
import random
import threading

import numpy as np
import pytest
from haggling import sale
from minded import busy_lane, exchanges_of, mind_at, prompt_of
from recorded import lane
from scenes import refusal

import townsfolk as tf
from benchmarks.model_replies import draw
from townsfolk import lab


def anything(prompt):
    return draw(prompt.schema, random.Random(prompt.seed))


def test_a_function_is_asked_what_a_model_is_and_the_run_replays_without_it(server, tmp_path):
    seen = []

    def play(prompt):
        seen.append(prompt)
        return anything(prompt)

    sim = tf.Simulation(busy_lane(), 3, mind=tf.TextMind(play))
    with sim.record(tmp_path / "run"):
        passed = exchanges_of(sim, 12)
    assert {each.question for each in seen} >= {"PlanDay", "Choose", "Speak", "Reflect", "Rate"}
    assert {(each.agent, each.question, each.text) for each in seen} == {
        (each.agent, each.question, "\n\n".join(each.prompt)) for each in passed
    }
    assert {(each.model, each.fallback) for each in passed} == {("play", "")}
    assert tf.Run(tmp_path / "run").replay().matches

    to_model = exchanges_of(tf.Simulation(busy_lane(), 3, mind=mind_at(server)), 1)
    assert prompt_of(to_model[0]) == prompt_of(passed[0])


def test_sync_and_async_functions_live_the_same_run():
    threads, loops = set(), set()

    def plain(prompt):
        threads.add(threading.current_thread())
        return anything(prompt)

    async def awaited(prompt):
        loops.add(asyncio.get_running_loop())
        await asyncio.sleep(0)
        return anything(prompt)

    async def in_a_loop(sim):
        loops.clear()
        await sim.astep(4)
        assert loops == {asyncio.get_running_loop()}

    sims = [tf.Simulation(lane(), 3, mind=tf.TextMind(f)) for f in (plain, awaited, awaited)]
    sims[0].step(4)
    sims[1].step(4)
    assert (threads, len(loops)) == ({threading.current_thread()}, 1)
    asyncio.run(in_a_loop(sims[2]))
    assert len({sim.digest() for sim in sims}) == 1


def test_none_leaves_a_question_to_the_rules_and_a_bad_reply_gets_one_repair():
    def play(prompt):
        if prompt.question == "Choose":
            return {"option": np.int64(1)} if len(prompt.messages) > 2 else "the first"
        return None

    sim = tf.Simulation(lane(), 3, mind=tf.TextMind(play))
    passed = exchanges_of(sim, 20)
    outcomes = {(each.question == "Choose", each.calls, each.fallback) for each in passed}
    assert outcomes == {(True, 2, ""), (False, 1, "declined")}
    assert sim.summary()["stand_in_share"] > 0


def test_a_bug_in_the_function_is_its_own_exception_and_the_tick_can_go_on():
    replies = {}
    sim = tf.Simulation(lane(), mind=tf.TextMind(lambda prompt: replies["any"](prompt)))
    with pytest.raises(KeyError, match="any"):
        sim.step()
    replies["any"] = anything
    sim.step()
    assert sim.tick == 1
    assert "give a function of one prompt" in refusal(lambda: tf.TextMind("a model"))


def test_it_is_taken_wherever_a_mind_is():
    mind = tf.TextMind(anything)
    assert tf.estimate(tf.Simulation(lane(), mind=mind), 2).calls > 0
    assert mind.budget.spent.calls == 0
    assert tf.Simulation(lane(), mind=mind).interview("Ada", "How are you?").answer
    [episode] = lab.negotiate(sale(), 1, mind=mind).episodes
    assert {message.mind for message in episode.messages} == {"anything"}
    arms = {"own": {"mind": "own"}}
    experiment = {"world": lane(), "ticks": 2, "seeds": 1, "arms": arms, "metrics": "model.calls"}
    [row] = lab.sweep(experiment, minds={"own": mind}).rows("results")
    assert row["value"] > 0
