import numpy as np
import pytest
from company import Script, square, talk
from public import MUTE, ByKey, say, started
from speaking import OnlyAsked, paced

import townsfolk as tf
from studies.opinions import by_talk
from townsfolk.events import Speech

TEXT = "The {fee} should rise."


def holding(*stances, **topic):
    builder = square(0).topic("fee", TEXT, **topic)
    for x, (name, stance) in enumerate(zip(("Ada", "Bo", "Cy"), stances, strict=False)):
        builder.agent(name, at=(x, 2), opinions={"fee": stance})
    return builder


def stances(sim, topic="fee"):
    return [agent.opinions[topic] for agent in sim.agents]


@pytest.mark.parametrize(("own", "after"), [(0.5, 0.65), (0.25, 0.25), (1, 1)])
def test_a_stance_within_confidence_moves_the_hearer_by_the_rate(own, after):
    sim = started(holding(1, own, confidence=0.5, rate=0.3), **MUTE)
    say(sim, "Ada", "Bo", "opine")
    sim.step(12)
    assert stances(sim) == pytest.approx([1, after])


def test_the_rules_state_their_stances_and_draw_together():
    sim = started(
        holding(0.9, 0.5, rate=0.5, interest=9, pros="It pays for books."),
        extensions=[Script("opine")],
    )
    lines = [
        each
        for each in talk(sim, "Ada", "Bo")
        if isinstance(each, Speech) and each.acts == ["opine"]
    ]
    assert {each.speaker for each in lines} == {"Ada", "Bo"}
    assert all(TEXT in each.text or "It pays for books." in each.text for each in lines)
    assert 0 < abs(np.diff(stances(sim))[0]) < 0.11


def test_first_stances_come_from_the_agent_its_role_or_the_expression():
    builder = (
        square(0)
        .topic("fee", TEXT, initial="agent.view")
        .topic("tax", "The tax should rise.")
        .role("staff", opinions={"fee": 0.5})
        .agent("Ada", at=(0, 0), role="staff")
        .agent("Bo", at=(0, 0), role="staff", opinions={"fee": -1})
        .population(count=2, at=(0, 0), opinions={"fee": np.array([0.25, 0.75])})
        .population(count=200, at=(0, 0), attributes={"view": 7})
    )
    sim = tf.Simulation(builder.build())
    sim.submit(tf.AddAgent(name="Cy", at=(0, 0), role="staff"))
    sim.step()
    assert stances(sim) == [0.5, -1, 0.25, 0.75, *[1] * 200, 0.5]
    assert sim.summary()["opinions"]["tax"]["spread"] == pytest.approx(3**-0.5, abs=0.06)


def test_effects_read_and_change_a_stance():
    sim = started(holding(0.5, -0.5))
    sim.submit(
        tf.Apply(
            agents="all", effects=[{"add": "agent.opinions.fee", "value": "2 * agent.opinions.fee"}]
        )
    )
    sim.submit(tf.Apply(agents="Bo", effects=[{"set": "agent.opinions.Fee", "value": 0.25}]))
    sim.step()
    assert stances(sim) == [1, 0.25]


@pytest.mark.parametrize("deferred", [False, True])
def test_a_model_states_its_own_stance_once_it_has_heard_one(deferred):
    provider = ByKey(stance={"reason": "No.", "stance": -8})
    minds = MUTE["minds"] | {
        "model": OnlyAsked(tf.ModelMind(provider, deferred=deferred), tf.Assess)
    }
    sim = paced(
        started(
            holding(1, 0.75).channel("all", follows={"Bo": ["Ada"]}, checks_per_hour=12),
            minds=minds,
        )
    )
    sim.submit(tf.SetMind(agents="Bo", mind="model"))
    sim.submit(tf.Post(agent="Ada", channel="all", text="Raise it!", acts=["opine"]))
    sim.step(6)
    assert (stances(sim), provider.prompts) == ([1, 0.75], [])
    sim.step(8)
    assert stances(sim) == [1, -0.8]
    [prompt] = provider.prompts
    assert f'Your view of "{TEXT}": strongly for.' in prompt
    assert "Ada wrote on all: Raise it!" in prompt


def test_a_topics_own_initial_stands_until_something_is_heard():
    provider = ByKey(stance={"reason": "No.", "stance": -8})
    builder = square(0).topic("fee", TEXT, initial="agent.view")
    builder.population(names=["Ada", "Bo"], at=(0, 0), attributes={"view": [0.5, ""]})
    sim = started(builder, mind=OnlyAsked(tf.ModelMind(provider), tf.Assess))
    assert (stances(sim), len(provider.prompts)) == ([0.5, -0.8], 1)


@pytest.mark.parametrize("deferred", [False, True])
@pytest.mark.parametrize("question", [tf.Browse, tf.Vote, tf.Speak])
def test_the_stance_that_a_model_voices_is_heard_and_becomes_its_own(question, deferred, tmp_path):
    opine = {"act": "opine", "what": TEXT, "stance": -10}
    provider = ByKey(
        action={"action": "post", "text": "Never.", **opine},
        acts={"say": "Never.", "acts": [opine]},
        choice={"say": "Never.", "choice": "no", "stance": -10},
    )
    builder = holding(0.8, 0, confidence=2, interest=-10).topic("tax", "Tax.", interest=-10)
    if question is tf.Browse:
        builder.channel("feed", follows=1, checks_per_hour=12, posts_per_day=0, share_chance=0)
    if question is tf.Vote:
        keys = {"question": "Raise it?", "topic": "fee", "vote": ["yes", "no"], "members": "Ada"}
        builder.place("Hall", area=(0, 0, 5, 5)).assembly("fee", place="Hall", at="08:10", **keys)
    mind = OnlyAsked(tf.ModelMind(provider, deferred=deferred, strict=True), question)
    sim = paced(tf.Simulation(builder.build(), minds={"model": mind}))
    with sim.record(tmp_path / "run"):
        sim.submit(tf.SetMind(agents="Ada", mind="model"))
        if question is tf.Browse:
            sim.submit(tf.Post(agent="Bo", channel="feed", text="Well?"))
        if question is tf.Speak:
            sim.conversations.start(["Ada", "Bo"])
        sim.step(6)
    assert stances(sim)[0] == -1
    assert stances(sim)[1] < -0.29
    assert f'"{TEXT}"' in provider.prompts[0].rpartition("Your view of")[2].partition("\n")[2]
    assert tf.Run(tmp_path / "run").replay().matches


def test_a_crowd_of_archetypes_is_asked_once_for_each_band():
    provider = ByKey(shares={"reason": "", "shares": [{"option": 5, "percent": 100}] * 3})
    mind = OnlyAsked(tf.ArchetypeMind(tf.ModelMind(provider)), tf.Assess)
    sim = started(square(0).topic("fee", TEXT).population(count=300, at=(0, 0)), mind=mind)
    assert len(provider.prompts) == 5
    assert min(stances(sim)) >= 0.6


def test_a_save_keeps_its_stances_when_topics_are_added_and_reordered():
    sim = started(holding(0.5, -0.5))
    sim.submit(tf.SetOpinion(agents="Ada", topic="fee", stance=1))
    sim.step()
    topics = {"tax": {"text": "The tax should rise.", "initial": 0.25}, "fee": {"text": TEXT}}
    edited = tf.Simulation(
        tf.Scenario(**sim.scenario.model_dump(exclude_unset=True) | {"topics": topics})
    )
    edited.restore(sim.snapshot())
    assert (stances(edited), stances(edited, "tax")) == ([1, -0.5], [0.25, 0.25])


@pytest.mark.slow
def test_a_well_mixed_crowd_settles_in_the_clusters_that_are_predicted():
    assert [by_talk((confidence, 0)) for confidence in (1, 0.5)] == [1, 2]
