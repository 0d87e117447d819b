"""Minds of one's own that speak and weigh."""

import numpy as np
import pytest
from company import only, square, talk, watch
from scenes import refusal, start

import townsfolk as tf
from townsfolk.events import Action, ConversationEnded, Speech


class Parrot:
    """Says one thing with whichever move is open, and agrees to everything."""

    def __init__(self):
        self.asked = []

    def answer(self, question):
        self.asked.append(question)
        count = len(question.agents)
        if isinstance(question, tf.Weigh):
            return tf.Verdict(np.ones(count, bool))
        if isinstance(question, tf.Speak):
            move = np.where(np.array(question.acts) == "leave", -9, question.urge).argmax(axis=1)
            return tf.Utterance(move, move * 0, dict.fromkeys(range(count), "Pretty {Polly}!"))
        return None


def with_parrot(builder):
    parrot = Parrot()
    sim = start(builder, minds={"parrot": parrot})
    sim.submit(tf.SetMind(agents="Ada", mind="parrot"))
    return sim, parrot


def test_a_mind_speaks_in_its_own_words_until_it_repeats_itself():
    sim, parrot = with_parrot(square(max_messages=20))
    events = talk(sim, "Ada", "Bo")
    said = only(Speech, events)
    assert [line.text == "Pretty {Polly}!" for line in said] == [True, False, True]
    assert only(ConversationEnded, events)[0].reason == "repeating"
    first, second = only(tf.Speak, parrot.asked)
    assert list(first.describe(0)) == ["greet"]
    assert [second.glossary.line(second.transcript, i) for i in (0, 1)] == [
        s.text for s in said[:2]
    ]


def test_a_mind_decides_on_an_attempt_and_the_engine_rolls():
    sim, parrot = with_parrot(square().attempt("fly", per_hour=12, appeal=-50, difficulty=11))
    actions = watch(sim, 20, Action)
    assert {(a.agent, a.success) for a in actions} == {("Ada", True), ("Ada", False)}
    question = only(tf.Weigh, parrot.asked)[0]
    assert (question.matter, question.describe(0)) == ("attempt", "Try to fly.")
    assert question.terms["appeal"].tolist() == [-50]
    assert {agent for asked in parrot.asked for agent in asked.agents} == {sim.agent("Ada").id}


@pytest.mark.parametrize(
    ("move", "line", "message"), [("praise", 0, "not open"), ("greet", 99, "out of range")]
)
def test_an_utterance_that_does_not_fit_is_refused(move, line, message):
    sim = start(square())
    sim.conversations.start(["Ada", "Bo"])
    turn = sim.turn()
    question = next(question for question in turn if isinstance(question, tf.Speak))
    answer = tf.Utterance(np.array([question.moves.index(move)]), np.array([line]))
    assert message in refusal(lambda: turn.answer(answer))
