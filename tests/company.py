"""Small worlds in which people stand together, and ways of listening to them."""

from itertools import combinations

import townsfolk as tf

NAMES = ("Ada", "Bo", "Cy", "Di", "Ed", "Flo")


def square(count=2, minutes=5, world=None, role=None, **settings):
    """People who stand side by side with nothing to do. Unless told to, they start no talk."""
    keys = {"everyday": False, "minutes_per_tick": minutes} | (world or {})
    builder = tf.WorldBuilder("Test", size=(41, 5), **keys)
    builder.settings(**{"approaches_per_hour": 0} | settings)
    for x, name in enumerate(NAMES[:count]):
        builder.agent(name, at=(x, 2), role=role)
    return builder


def befriend(builder, *names, feeling=60):
    for pair in combinations(names, 2):
        builder.relationship(*pair, feeling=feeling)
    return builder


def watch(sim, ticks, *kinds):
    """Step, and return the events of some kinds."""
    events = []
    for _ in range(ticks):
        sim.step()
        events += sim.events(*kinds)
    return events


def talk(sim, *names, topic=""):
    """Hold one conversation to its end, and return all that happened meanwhile."""
    sim.conversations.start(list(names), topic)
    events = watch(sim, 1)
    while sim.conversations.active():
        events += watch(sim, 1)
    return events


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]


def remembered(agent):
    return [memory.text for memory in agent.memories]


class Script:
    """A rule that makes the first of some moves that is open, and otherwise leaves if it can."""

    def __init__(self, *moves):
        self.moves = [*moves, "leave"]

    def __call__(self, setup):
        setup.rule(tf.Speak, self.speak)

    def speak(self, question):
        urge = question.urge.copy()
        for rank, name in enumerate(self.moves):
            if name in question.moves:
                urge[:, question.moves.index(name)] += 1000 * (len(self.moves) - rank)
        move = urge.argmax(axis=1)
        return tf.Utterance(move, move * 0)


def always(yes):
    """An extension with which everything that is weighed gets the one answer."""

    def extension(setup):
        setup.rule(tf.Weigh, lambda question: tf.Verdict((question.agents >= 0) == yes))

    return extension
