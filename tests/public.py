"""A square with a rumour, a topic, a feed and a hall, and a model that answers by the keys it is asked."""

import json

from company import square

import townsfolk as tf

RUMOUR, CORRECTION = "The well is poisoned.", "The water has been tested, and is clean."


def rumoured(count=4, rumour=None, **settings):
    """Ada knows the rumour. Nobody starts a talk."""
    return square(count, **settings).story("rumour", RUMOUR, **{"targets": "Ada"} | (rumour or {}))


def started(builder, seed=0, **parts):
    sim = tf.Simulation(builder.build(), seed, **parts)
    sim.step()
    return sim


def say(sim, speaker, listener, act, **keys):
    """One line with one act. Nobody answers it."""
    sim.conversations.start([speaker, listener])
    sim.submit(tf.SetMind(agents=[speaker, listener], mind="mute"))
    sim.step()
    sim.submit(tf.Say(agent=speaker, text="Listen.", acts=[{"act": act, **keys}]))
    sim.step()
    sim.submit(tf.StopConversations())
    sim.submit(tf.SetMind(mind="rules"))
    sim.step()


class Mute:
    def answer(self, question):
        return (
            question.say([None] * len(question.agents)) if isinstance(question, tf.Speak) else None
        )


MUTE = {"minds": {"mute": Mute()}}


class ByKey:
    """A provider. Each reply is for the schemas that have its key, and may be a function of the prompt."""

    model = "by key"

    def __init__(self, **replies):
        self.replies, self.prompts = replies, []

    def complete(self, request):
        key = next(key for key in self.replies if key in request.schema["properties"])
        self.prompts.append(prompt := "\n".join(text for _, text in request.messages))
        reply = self.replies[key]
        return tf.Reply(json.dumps(reply(prompt) if callable(reply) else reply))
