"""Story events, the spread of their news, and gatherings."""

from datetime import datetime

import pytest
from company import Script, always, only, remembered, square, talk, watch
from scenes import cafes, hungry, refusal, start

import townsfolk as tf
from townsfolk.components.news import KnownNews
from townsfolk.events import NewsLearned, Speech, StoryFired

TELLING = Script("tell_news", "invite")
TEXT = "The well is dry."


def well(builder, **keys):
    return builder.story("well", TEXT, **{"targets": ["Ada"]} | keys)


def test_an_event_fires_once_at_the_first_tick_that_is_not_early():
    sim = start(well(square(), at="08:12", kind="alarm"))
    [fired] = watch(sim, 12, StoryFired)
    assert fired == StoryFired(datetime(2000, 1, 3, 8, 15), "well", "alarm", TEXT, ["Ada"])
    assert sim.summary()["news"] == {"well": 1}
    assert TEXT in remembered(sim.agent("Ada"))
    assert TEXT not in remembered(sim.agent("Bo"))


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ({"targets": "all"}, ["Ada", "Bo", "Cy"]),
        ({"targets": ["smith", "Ada"]}, ["Ada", "Cy"]),
        ({"targets": [], "place": "Forge"}, ["Cy"]),
        ({"targets": [], "about": "Bo"}, ["Bo"]),
    ],
)
def test_who_is_told(keys, told):
    builder = square().role("smith").place("Forge", area=(30, 0, 3, 3))
    sim = start(well(builder.agent("Cy", at=(31, 1), role="smith"), **keys))
    sim.step()
    assert sim.news("well").known_by == told


def test_an_event_waits_for_a_place_to_be_reached():
    condition = {"type": "at_location", "agent": "Ada", "address": "west"}
    sim = start(well(cafes().agent("Ada", **hungry()), condition=condition))
    assert watch(sim, 2, StoryFired) == []
    assert sim.agent("Ada").place == "Test:West"
    assert len(watch(sim, 5, StoryFired)) == 1


def test_an_event_waits_for_poignancy():
    sim = start(well(square(1), condition={"type": "poignancy", "agent": "Ada", "min": 9}))
    assert watch(sim, 3, StoryFired) == []
    sim.submit(tf.Tell(agents="Ada", text="A comet.", importance=9))
    assert len(watch(sim, 3, StoryFired)) == 1


def test_an_event_waits_for_the_hour():
    sim = start(well(square(1), condition={"type": "between", "hours": ["08:30", "09:00"]}))
    assert [f"{fired.time:%H:%M}" for fired in watch(sim, 15, StoryFired)] == ["08:30"]


def test_an_event_waits_for_a_condition_of_ones_own():
    def crowds(setup):
        setup.circumstance("crowd", lambda world, keys: len(world[tf.Agent]) >= keys["least"])

    builder = well(square(), condition={"type": "crowd", "least": 3})
    assert "story[0].condition.type" in refusal(lambda: start(builder))
    sim = start(builder, extensions=[crowds])
    assert watch(sim, 3, StoryFired) == []
    sim.submit(tf.AddAgent(name="Cy", at=(9, 0)))
    assert len(watch(sim, 3, StoryFired)) == 1


def test_a_story_can_be_added_and_its_mistakes_are_named():
    sim = start(square())
    sim.submit(tf.AddStory(id="well", text=TEXT, targets="Bo"))
    sim.step()
    assert sim.news("well").known_by == ["Bo"]
    assert "already" in refusal(lambda: sim.submit(tf.AddStory(id="well", text="?", targets="Bo")))
    assert "Ada" in refusal(lambda: sim.submit(tf.AddStory(id="x", text="?", targets="Adda")))
    assert "well" in refusal(lambda: sim.news("wel"))


def test_an_announcement_is_seen_only_nearby():
    sim = start(square(1).agent("Bo", at=(40, 2)))
    sim.submit(tf.Announce(text="A bang.", at=(2, 2)))
    sim.step()
    assert ["A bang." in remembered(agent) for agent in sim.agents] == [True, False]


@pytest.fixture
def told_on():
    """Ada has told Bo, and Bo has told Cy and Di together."""
    sim = start(well(square(5, news_lifetime_hours=2, memory_capacity=2)), extensions=[TELLING])
    return sim, talk(sim, "Bo", "Ada") + talk(sim, "Cy", "Bo", "Di")


def test_news_keeps_who_told_whom(told_on):
    sim, events = told_on
    links = [("Ada", None), ("Bo", "Ada"), ("Cy", "Bo"), ("Di", "Bo")]
    assert [(e.agent, e.teller) for e in only(NewsLearned, events) if e.story == "well"] == links
    assert [telling.agent for telling in sim.news("well").chain("Di")] == ["Ada", "Bo", "Di"]
    assert sim.news("well").chain("Ed") == []
    assert sum(TEXT in line.text for line in only(Speech, events)) >= 2


def test_a_chain_outlives_forgetting_and_its_tellers(told_on):
    sim, _ = told_on
    before = sim.news("well")
    sim.submit(tf.RemoveAgent(agent="Bo"))
    for _ in range(40):
        sim.submit(tf.Tell(agents="Di", text="Rain.", importance=10))
        sim.step()
    assert TEXT not in remembered(sim.agent("Di"))
    assert sim.news("well").tellings == before.tellings
    assert sim.news("well").believed_by == ["Ada", "Cy", "Di"]


def test_stale_news_is_not_told_and_only_a_belief_with_an_id_stays(told_on):
    sim, _ = told_on
    sim.submit(tf.Apply(agents="Ada", effects=[{"news": "It has rained."}]))
    sim.step(40)
    talk(sim, "Ed", "Ada")
    assert "Ed" not in sim.news("well").known_by
    assert sim.world[KnownNews].size.tolist() == [len(agent.beliefs) for agent in sim.agents]
    assert sim.agent("Di").beliefs.keys() == {"well"}


def test_news_is_told_keenly_by_its_one_witness_and_hardly_if_everybody_saw():
    def tellings(targets):
        builder = square(1, minutes=10, approaches_per_hour=3).population(count=24, at=(1, 2))
        said = watch(start(well(builder, targets=targets)), 24, Speech)
        return sum(TEXT in line.text and line.speaker == "Ada" for line in said)

    assert tellings("Ada") > 2 * tellings("all") + 1


def test_without_conversation_only_witnesses_know():
    def known(without):
        builder = square(4, approaches_per_hour=12, world={"without": without})
        sim = start(well(builder.place("Well", area=(0, 0, 2, 5), outdoors=True), place="Well"))
        sim.step(72)
        return sim.news("well").known_by

    assert known(["conversation"]) == ["Ada", "Bo"]
    assert len(known([])) > 2


def dance(builder, **keys):
    gathering = {"place": "Barn", "at": "09:00", "until": "10:00"}
    builder.place("Barn", area=(30, 0, 5, 5))
    return builder.story("dance", "A dance.", about="Ada", gathering=gathering, **keys)


@pytest.mark.parametrize(
    ("yes", "act", "came"), [(True, "accept", ["Ada", "Bo"]), (False, "refuse", [])]
)
def test_those_who_accept_an_invitation_come(yes, act, came):
    sim = start(dance(square(3, minutes=1)), extensions=[TELLING, always(yes)])
    acts = [line.act for line in only(Speech, talk(sim, "Bo", "Ada"))]
    assert acts[acts.index("invite") + 1] == act
    sim.step(70)
    assert sorted(sim.news("dance").came) == came
    assert [agent.name for agent in sim.agents if agent.place == "Test:Barn"] == came


def test_friends_of_the_host_come_more_than_its_enemies():
    builder = square(1, minutes=10)
    for number in range(40):
        builder.agent(f"Guest {number}", at=(0, 0))
        builder.relationship(f"Guest {number}", "Ada", feeling=80 if number % 2 else -80)
    sim = start(dance(builder, targets="all"))
    sim.step(9)
    odd = [int(name.split()[1]) % 2 for name in sim.news("dance").came if name != "Ada"]
    assert odd.count(1) >= 12
    assert odd.count(0) <= 3


@pytest.mark.corpus
def test_news_told_to_one_resident_of_smallville_spreads(corpus):
    scenario = tf.load(corpus / "smallville").model_copy(update={"minutes_per_tick": 5})
    reach = []
    for seed in range(3):
        sim = tf.Simulation(scenario, seed)
        source = sim.agents[seed].name
        sim.submit(tf.AddStory(id="well", text=TEXT, targets=source))
        sim.step(sim.ticks_in(days=2))
        news = sim.news("well")
        assert all(news.chain(name)[0].agent == source for name in news.known_by)
        reach.append(len(news.known_by))
    assert 6 <= sorted(reach)[1] <= 22, reach


def test_terrible_news_turns_the_mood():
    sim = start(square())
    sim.submit(tf.Announce(text="The inn is on fire!", at=(0, 2), importance=10, valence=-1))
    sim.step(2)
    assert sim.agent("Ada").mood.label in ("glum", "miserable")
