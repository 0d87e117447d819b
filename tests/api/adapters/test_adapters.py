import esper
import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test
from recorded import lane

import townsfolk as tf
from townsfolk import lab
from townsfolk.adapters.esper import Goal, Resident, Tile, TownsfolkProcessor
from townsfolk.adapters.pettingzoo import TextEnv, TownEnv
from townsfolk.worlds.loading import amend


@pytest.fixture
def own_world():
    before = esper.current_world
    esper.switch_world("host")
    yield
    esper.switch_world(before)
    esper.delete_world("host")


def positions_in(sim):
    return {agent.name: agent.position for agent in sim.agents}


def swap_bo_for_di(sim):
    sim.submit(tf.RemoveAgent(agent="Bo"))
    sim.submit(tf.AddAgent(name="Di", at=(9, 0)))


@pytest.mark.usefixtures("own_world")
def test_esper_entities_follow_the_agents_and_the_run_is_the_same():
    sim, alone, tree = (
        tf.Simulation(lane(), 3),
        tf.Simulation(lane(), 3),
        esper.create_entity("oak"),
    )
    esper.add_processor(processor := TownsfolkProcessor(sim, speed=600, most_ticks=4))
    for seconds, tick in [(0.5, 0), (0.75, 1), (60, 5)]:
        esper.process(seconds)
        assert sim.tick == tick
    alone.step(5)
    ada = processor.entities[sim.agent("Ada").id]
    for each in (sim, alone):
        swap_bo_for_di(each)
    esper.process()
    alone.step()
    mirrored = {r.agent.name: (t.x, t.y) for _, (r, t) in esper.get_components(Resident, Tile)}
    assert (mirrored, sim.digest()) == (positions_in(sim), alone.digest())
    assert (processor.entities[sim.agent("Ada").id], esper.entity_exists(tree)) == (ada, True)


@pytest.mark.usefixtures("own_world")
def test_an_esper_host_can_do_the_moving():
    sim = tf.Simulation(amend(lane(), without=["movement"]), 3)
    sim.submit(tf.Direct(agent="Ada", activity="stroll"))
    esper.add_processor(TownsfolkProcessor(sim))
    esper.process()
    assert sim.agent("Ada").position == (0, 2)
    for _, (tile, goal) in esper.get_components(Tile, Goal):
        tile.x, tile.y = goal.x, goal.y
    esper.process()
    assert (sim.agent("Ada").place, sim.agent("Ada").activity) == ("Lane:Green", "stroll")


def env(**options):
    return TownEnv(lane(), ["Ada", "Bo"], ticks_per_step=1, **options)


@pytest.mark.filterwarnings("error")
def test_pettingzoo_accepts_the_environment():
    parallel_api_test(env(), num_cycles=15)
    parallel_seed_test(env, num_cycles=8)


def test_the_mask_allows_exactly_the_actions_that_are_accepted():
    town = TownEnv(tf.load("village"), ["Ada"], ticks_per_step=1)
    [name], (observations, _) = town.possible_agents, town.reset(seed=1)
    refusals = set()
    for action in range(len(town.actions)):
        assert town.observation_space(name).contains(observations[name])
        allowed = observations[name]["action_mask"][action]
        observations, *_, infos = town.step({name: np.int64(action)})
        assert ("refused" in infos[name]) != allowed
        refusals.add(allowed)
    assert refusals == {0, 1}


def test_controlled_agents_follow_their_actions_and_earn_the_given_reward():
    town = env(reward=lambda agent: agent.activity == "stroll", max_cycles=3)
    town.reset(seed=1)
    _, rewards, *_ = town.step({"Ada": town.actions.index("stroll"), "Bo": 0})
    assert (rewards, town.sim.agent("Bo").activity) == ({"Ada": 1, "Bo": 0}, "wait")
    town.sim.submit(tf.RemoveAgent(agent="Bo"))
    assert town.step({})[2:4] == ({"Ada": False, "Bo": True}, {"Ada": False, "Bo": False})
    with pytest.raises(tf.TownsfolkError, match="not an action"):
        town.step({"Ada": -1})
    assert (town.step({})[3], town.agents) == ({"Ada": True}, [])
    with pytest.raises(tf.TownsfolkError, match="reset"):
        town.step({})


def test_episodes_differ_and_are_determined_by_the_seed():
    def seeds(town):
        return [(town.reset(seed), town.sim.seed)[1] for seed in (4, None, None)]

    assert len({*seeds(env()), *seeds(env())}) == 3


def text_env(**options):
    return TextEnv(lane(), ["Ada", "Bo"], ticks_per_step=2, max_cycles=4, **options)


@pytest.mark.filterwarnings("error")
def test_pettingzoo_accepts_the_text_environment():
    parallel_api_test(text_env(), num_cycles=15)
    parallel_seed_test(text_env, num_cycles=8)


def test_the_text_environment_gives_the_prompts_of_a_seat_and_takes_its_replies():
    def play(prompt):
        return {"option": 1, "say": f"Line {prompt.seed}.", "acts": []}

    task = {"name": "lane", "world": lane(), "seat": "Ada", "goal": "Live.", "ticks": 8}
    task |= {"score": "1", "reference": 2}
    seated = lab.evaluate(play, task, [3]).episode("lane", 3).turns

    town = TextEnv(lane(), "Ada", reward=lambda agent: 1, ticks_per_step=2, max_cycles=4)
    (observations, infos), seen, earned = town.reset(seed=3), [], 0
    while town.agents:
        prompt = infos["Ada"]["prompt"]
        assert observations["Ada"] == prompt.text
        seen.append(prompt.messages[1]["content"])
        observations, rewards, _, truncations, infos = town.step({"Ada": play(prompt)})
        earned += rewards["Ada"]
    assert seen == [turn.prompt[1] for turn in seated]
    assert {turn.question for turn in seated} == {"Choose", "Speak"}
    assert (earned, truncations, town.sim.tick) == (4, {"Ada": True}, 8)


def test_an_invalid_reply_to_the_text_environment_gets_one_repair_and_then_forfeits():
    town = TextEnv(lane(), "Ada")
    first, _ = town.reset(seed=1)
    repair, *_, infos = town.step({"Ada": {"option": 99}})
    assert repair["Ada"].startswith(first["Ada"])
    assert ("option: it must be one of" in repair["Ada"], infos["Ada"]["forfeited"]) == (True, 0)
    *_, infos = town.step({"Ada": "no idea"})
    assert (infos["Ada"]["forfeited"], len(infos["Ada"]["prompt"].messages)) == (1, 2)
