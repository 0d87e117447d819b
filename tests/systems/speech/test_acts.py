import random

import pytest
from company import remembered, watch
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import refusal
from speaking import RUMOUR, Lines, acted, converse, inn, line

import townsfolk as tf
from townsfolk.events import Action, Speech
from townsfolk.minds.acts import ACTS

TELL, DENY = ({"act": act, "news": "rumour"} for act in ("tell", "deny"))


def test_words_alone_do_nothing():
    sim, said = acted(line(f"{RUMOUR} Take 3 coins. I'll be at the Inn at ten."))
    assert (said[0].act, said[0].acts) == ("say", [])
    assert sim.news("rumour").known_by == ["Ada"]
    assert (sim.agent("Bo").holds["coin"], sim.agent("Bo").commitments) == (5, [])


def test_a_line_does_both_of_its_acts():
    sim, said = acted(
        line("Listen, and take this.", TELL, {"act": "give", "thing": "coin", "amount": 2})
    )
    assert (said[0].act, said[0].acts) == ("tell", ["tell", "give"])
    assert sim.news("rumour").known_by == ["Ada", "Bo"]
    assert [agent.holds["coin"] for agent in sim.agents] == [3, 7]


@pytest.mark.parametrize("acts", [[DENY], [TELL, DENY]])
def test_a_denial_does_not_teach_what_it_denies(acts):
    sim, _ = acted(line("It is a lie, the water is safe.", *acts))
    assert sim.news("rumour").known_by == ["Ada"]
    assert RUMOUR not in remembered(sim.agent("Bo"))
    assert f"Ada says that this is false: {RUMOUR}" in remembered(sim.agent("Bo"))


def test_to_deny_a_secret_does_not_give_it_away():
    plot = {"act": "propose_alliance", "purpose": "rob the vault", "secret": True}
    mind = Lines(line("Well?", plot), line("Yes.", "accept"))
    converse(sim := tf.Simulation(inn("Ada", "Bo", "Cy").build(), mind=mind))
    secret = "Ada and Bo are secretly planning to rob the vault."
    mind.lines = [line("I have no plans.", {"act": "deny", "news": secret})]
    assert converse(sim, "Ada", "Cy")[0].acts == ["deny"]
    assert not [text for text in remembered(sim.agent("Cy")) if "vault" in text]


def test_every_line_can_be_recalled_next_day_and_no_subject_is_made_up():
    facts = {
        "safe code": "The safe code is 4471.",
        "boat": "My boat is called the Marigold, after my aunt.",
    }
    sim, _ = acted(
        line(facts["safe code"]), line("Go on."), line(facts["boat"]), builder=inn(minutes=10)
    )
    sim.step(sim.ticks_in(days=1))
    for cue, fact in facts.items():
        assert sim.agent("Bo").recall(cue, 1)[0].text == f"Ada said: {fact}"
    assert "4471" in sim.interview("Bo", "What is the safe code?", "rules").answer
    assert [text for text in remembered(sim.agent("Bo")) if "talk" in text] == [
        "I talked with Ada."
    ]


@pytest.mark.parametrize(
    ("act", "why"),
    [
        ({"act": "give", "thing": "coin", "amount": 6}, "has only 5"),
        ({"act": "give", "thing": "key"}, "has only 0"),
        ({"act": "tell", "news": "The moon is cheese."}, "knows no such news"),
        ({"act": "promise", "place": "Vault", "at": "10:00"}, "cannot be at Vault"),
        ({"act": "promise", "place": "Atlantis", "at": "10:00"}, "Atlantis"),
        ({"act": "promise", "place": "Inn", "at": "teatime"}, "not a time"),
        ({"act": "promise", "activity": "fish", "place": "Inn", "at": "10:00"}, "no way to fish"),
        ({"act": "promise", "place": "Inn"}, "say when"),
        ({"act": "promise", "place": "Gate", "at": "08:05"}, "there already"),
        ({"act": "praise", "to": "Ada"}, "somebody else"),
        ({"act": "promise"}, "name a place"),
        ({"act": "praise", "to": "Cy"}, "not in the conversation"),
        ({"act": "accept"}, "nothing was asked"),
        ({"act": "invite", "news": "rumour"}, "no gathering"),
        ({"act": "teleport"}, "teleport"),
    ],
)
def test_an_act_that_the_speaker_could_not_do_is_dropped_and_its_words_stand(act, why):
    plain, _ = acted(line("Well."), builder=inn("Ada", "Bo", "Cy"))
    mind = Lines()
    sim = tf.Simulation(plain.scenario, mind=mind)
    mind.answer = lambda q: _unchecked(q, act) if isinstance(q, tf.Speak) else None
    said = converse(sim)[0]
    assert (said.text, said.acts) == ("Well.", [])
    assert why in said.dropped[0]
    assert [(a.holds, a.commitments) for a in sim.agents] == [(a.holds, []) for a in plain.agents]


def _unchecked(question, act):
    """As a model's answer is: its acts are judged only when it is said."""
    return question.say([line("Well.")])._replace(acts={0: [act]})


def test_only_acts_that_are_open_are_offered():
    mind = Lines(line("Will you?", {"act": "request", "thing": "key"}))
    converse(tf.Simulation(inn().build(), mind=mind))
    ada, bo = mind.offered[:2]
    assert {"tell", "deny", "give"} <= set(ada.acts)
    assert not {"accept", "refuse", "invite"} & set(ada.acts)
    assert ({"accept", "refuse"} <= set(bo.acts), "deny" in bo.acts, bo.news) == (True, False, [])


def test_whoever_is_asked_speaks_next():
    _, said = acted(
        line("Cy?", {"act": "ask", "to": "Cy"}), line("Yes?"), names=("Ada", "Bo", "Cy")
    )
    assert [(each.speaker, each.listener) for each in said[:2]] == [("Ada", "Cy"), ("Cy", "Ada")]


def test_an_attempt_in_mid_conversation_is_rolled_and_may_have_a_worlds_outcome():
    steal = {"move": "coin", "from": "target", "to": "agent"}
    builder = inn().attempt(
        "steal",
        description="steal",
        difficulty=1,
        offered=True,
        per_hour=0,
        target="all",
        success={"effects": steal},
    )
    attempt = {
        "act": "attempt",
        "description": "To lift his purse.",
        "difficulty": 1,
        "like": "steal",
    }
    sim, rolled = tf.Simulation(builder.build(), mind=Lines(line("Look!", attempt))), []
    sim.subscribe(rolled.append, Action)
    converse(sim)
    assert [each.text for each in rolled] == ["Ada managed to lift his purse."]
    assert [agent.holds["coin"] for agent in sim.agents] == [6, 4]


@pytest.mark.parametrize(("answer", "purposes"), [("accept", ["dig a new well"]), ("refuse", [])])
def test_an_alliance_may_have_a_purpose_of_the_minds_own(answer, purposes):
    sim, _ = acted(
        line("Shall we?", {"act": "propose_alliance", "purpose": "dig a new well"}),
        line("Hm.", answer),
    )
    assert [each.purpose for each in sim.agent("Bo").alliances] == purposes


def test_a_hosts_line_is_what_it_says_it_is():
    sim = tf.Simulation(inn(max_messages=4).build())
    sim.conversations.start(["Ada", "Bo"])
    said = watch(sim, 1, Speech)
    while len(said) < 12:
        sim.submit(tf.Say(agent="Ada", text="Follow me.", acts=[]))
        said += watch(sim, 1, Speech)
        if not sim.conversations.active():
            break
    assert {each.act for each in said if each.text == "Follow me."} == {"say"}
    assert said[-1].text != "Follow me." or sim.conversations.active()


def test_a_hosts_impossible_act_is_refused_at_once():
    sim = tf.Simulation(inn().build())
    sim.conversations.start(["Ada", "Bo"])
    sim.step()
    gift = [{"act": "give", "thing": "key"}]
    assert "acts[0].amount" in refusal(
        lambda: sim.submit(tf.Say(agent="Ada", text="Here.", acts=gift))
    )


@settings(max_examples=15)
@given(st.integers(0, 2**32))
def test_any_acts_keep_things_accounted_for_and_the_world_can_be_saved(seed):
    dice, names = random.Random(seed), ("Ada", "Bo", "Cy")
    keys = {
        "to": names, "news": ["rumour"], "place": ["Inn", "Pond"], "activity": ["fish"],
        "at": ["08:20", "07:59"], "thing": ["coin", "key"], "amount": [1, 4],
        "description": ["sing"], "purpose": ["dig", "row"], "secret": [True],
    }  # fmt: skip

    def act():
        chosen = {key: dice.choice(values) for key, values in keys.items() if dice.random() < 0.5}
        return {"act": dice.choice(ACTS[:-1]), **chosen}

    lines = [line(f"Line {n}.", act(), act()) for n in range(20)]
    sim, _ = acted(*lines, builder=inn(*names, max_messages=20), names=names)
    twin = sim.fork()
    for each in (sim, twin):
        each.step(45)
    assert sum(agent.holds["coin"] for agent in sim.agents) == 15
    assert sim.digest() == twin.digest()
