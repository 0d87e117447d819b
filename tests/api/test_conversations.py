"""Starting, listing and stopping conversations from Python, and the events that tell of them."""

from datetime import timedelta

import pytest
from company import NAMES, Script, only, square, talk, watch
from scenes import cafes, hungry, refusal, start

import townsfolk as tf
from townsfolk.events import (
    AgentUpdated,
    ConversationEnded,
    ConversationStarted,
    Event,
    Move,
    Speech,
)


@pytest.fixture
def sim():
    return start(square(4, minutes=1, max_messages=20))


def test_a_conversation_begins_at_the_next_tick_with_its_topic(sim):
    sim.conversations.start(["Bo", "Ada"], topic="The {well} is dry.")
    assert sim.conversations.busy() == []
    events = watch(sim, 1)
    [started], [view] = only(ConversationStarted, events), sim.conversations.active()
    assert (started.agents, started.topic) == (["Bo", "Ada"], "The {well} is dry.")
    assert (view.id, view.agents, view.topic) == (
        started.conversation,
        ["Bo", "Ada"],
        started.topic,
    )
    assert sim.conversations.busy() == ["Ada", "Bo"]
    assert view.lines == [("Bo", only(Speech, events)[0].text)]


def test_a_topic_is_raised_and_remembered(sim):
    said = only(Speech, talk(sim, "Ada", "Bo", topic="the dry well"))
    assert sum("the dry well" in line.text for line in said) == 1
    assert any("Ada about the dry well" in memory.text for memory in sim.agent("Bo").memories)


def test_a_random_conversation_is_among_the_free():
    def drawn(seed):
        sim = start(square(6, minutes=1), seed=seed)
        sim.conversations.start(["Ada", "Bo"])
        sim.conversations.start_random(size=3)
        sim.step()
        return frozenset(sim.conversations.active()[1].agents)

    groups = {drawn(seed) for seed in range(4)}
    assert len(groups) > 1
    assert all(len(group) == 3 and group < set(NAMES[2:]) for group in groups)


@pytest.mark.parametrize(("who", "left"), [((), []), (("Bo",), ["Cy", "Di"])])
def test_stopping_ends_some_conversations_or_all(sim, who, left):
    sim.conversations.start(["Ada", "Bo"])
    sim.conversations.start(["Cy", "Di"])
    sim.step()
    sim.conversations.stop(*who)
    assert {ended.reason for ended in watch(sim, 1, ConversationEnded)} == {"stopped"}
    assert sim.conversations.busy() == left


def test_those_who_are_stopped_can_begin_again_in_the_same_tick(sim):
    sim.conversations.start(["Ada", "Bo"])
    sim.step()
    sim.conversations.stop()
    sim.conversations.start(["Cy", "Di"])
    sim.step()
    assert [view.agents for view in sim.conversations.active()] == [["Cy", "Di"]]


@pytest.mark.parametrize(
    ("agents", "message"),
    [
        ([], "two agents or more"),
        (["Cy", "Cy"], "two agents or more"),
        (["Cy", "Adda"], "Ada"),
        (["Cy", "Ada"], "Ada is in a conversation"),
    ],
)
def test_a_conversation_that_cannot_be_is_refused(sim, agents, message):
    sim.conversations.start(["Ada", "Bo"])
    sim.step()
    assert message in refusal(lambda: sim.conversations.start(agents))


def test_too_few_are_free_for_a_random_one(sim):
    assert "fewer than 5" in refusal(lambda: sim.conversations.start_random(5))


def test_of_two_starts_with_one_agent_the_second_is_refused_at_its_tick(sim):
    sim.conversations.start(["Ada", "Bo"])
    sim.conversations.start(["Bo", "Cy"])
    sim.step()
    assert sim.conversations.busy() == ["Ada", "Bo"]
    assert [bool(logged.refused) for logged in sim.inputs] == [False, True]


def test_a_long_tick_tells_a_whole_conversation_in_order():
    sim = start(square(minutes=10), extensions=[Script("greet_back")])
    began = sim.now
    events = talk(sim, "Ada", "Bo")
    events = [event for event in events if not isinstance(event, AgentUpdated | Move)]
    assert [type(e) for e in events] == [ConversationStarted, *[Speech] * 3, ConversationEnded]
    assert [(e.speaker, e.listener, e.act, e.time - began) for e in events[1:-1]] == [
        ("Ada", "Bo", "greet", timedelta(minutes=0)),
        ("Bo", "Ada", "greet", timedelta(minutes=1)),
        ("Ada", "Bo", "leave", timedelta(minutes=2)),
    ]
    assert len({event.conversation for event in events}) == 1


def test_moves_and_updates_follow_a_walk():
    sim = start(cafes().agent("Ada", **hungry()))
    events = watch(sim, 4)
    assert all(isinstance(event, Event) for event in events)
    assert [move.position for move in only(Move, events)] == [(7, 2), (0, 2)]
    assert [update.activity for update in only(AgentUpdated, events)] == ["walk", "eat"]


def test_reading_events_changes_nothing():
    read, unread = (start(square(4, approaches_per_hour=6)) for _ in range(2))
    assert watch(read, 12, tf.events.Speech)
    unread.step(12)
    assert read.digest() == unread.digest()
