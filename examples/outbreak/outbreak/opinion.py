"""Whether people should keep apart: a question for any mind, and something to say about it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import townsfolk as tf
from outbreak.infection import cases_nearby, ill
from townsfolk.minds.model import REASON, Form, Late, Number, Record, Sheet

LEAST, NEUTRAL, MOST = 1, 3, 5
ASKED_EVERY_SECONDS = 3600


class Opinion(tf.Component):
    support: tf.Int32 = tf.column(NEUTRAL)
    #: Pleas that it has heard since it last made up its mind.
    pleas: tf.Int32


class Support(NamedTuple):
    support: tf.Int32
    texts: dict[int, str] | None = None


@dataclass(frozen=True)
class Opine(tf.Question[Support]):
    held: tf.Int32
    alarmed: tf.Bool

    def check(self, answer: Support) -> None:
        scale = np.arange(LEAST, MOST + 1)
        if answer.support.shape != self.agents.shape or not np.isin(answer.support, scale).all():
            raise tf.TownsfolkError(f"support is a number from {LEAST} to {MOST} for each agent")


class SetOpinion(tf.Input):
    """How a deferred model's answer arrives."""

    agent: int
    support: int

    def check(self, world: tf.World) -> None:
        world.rows(Opinion, self.agent)
        if not LEAST <= self.support <= MOST:
            raise tf.TownsfolkError(f"support is a number from {LEAST} to {MOST}")

    def apply(self, world: tf.World) -> None:
        world[Opinion].support[world.rows(Opinion, self.agent)] = self.support


def by_rules(question: Opine) -> Support:
    """Alarm raises support, and without it people drift back to the middle."""
    change = np.where(question.alarmed, 1, np.sign(NEUTRAL - question.held))
    return Support(np.minimum(question.held + change, MOST).astype(np.int32), {})


class OpineForm(Form[Opine, Support]):
    def sheet(self, index, words):
        task = [
            f'Should people keep apart? Give your "support" from {LEAST} to {MOST}, and a "reason".'
        ]
        if self.question.alarmed[index]:
            task.insert(0, "Somebody near you is ill, or has begged you to take care.")
        shape = Record({"reason": REASON, "support": Number(LEAST, MOST, whole=True)})
        return Sheet(task, shape, cue="illness")

    def write(self, index, reply):
        self.answer.support[index] = reply["support"]
        self.answer.texts[index] = reply["reason"]

    def meanwhile(self, asked):
        return Support(self.question.held)

    def late(self, index):
        fields = {"agent": self.agent(index), "support": int(self.answer.support[index])}
        return [Late(SetOpinion.__name__, fields)]


def polling(world: tf.World):
    if not world.clock.passes(ASKED_EVERY_SECONDS):
        return
    awake = np.flatnonzero(~world[tf.Action].asleep)
    alarmed = ill(world) | (cases_nearby(world) > 0) | (world[Opinion].pleas > 0)
    for heading, own in tf.by_mind(world, awake, "opining"):
        rows = awake[own]
        answer = yield Opine(*heading, world[Opinion].support[rows], alarmed[rows])
        world[Opinion].support[rows], world[Opinion].pleas[rows] = answer.support, 0


def urge_to_plead(world: tf.World, floor: tf.Floor) -> tf.Offer:
    conviction = world[Opinion].support[floor.speaker] - NEUTRAL
    return tf.Offer(np.where(conviction > 0, conviction, -np.inf))


def hear_plea(world: tf.World, made: tf.Made) -> None:
    np.add.at(world[Opinion].pleas, made.hearer, 1)


def stance(world: tf.World, row: int) -> str:
    return f"Your support for keeping apart is {world[Opinion].support[row]} out of {MOST}."


def opinion(setup: tf.Setup) -> None:
    lines = {"plain": ["There is a fever about, {listener}. We should all keep apart."]}
    setup.component(Opinion)
    setup.input(SetOpinion)
    setup.system("consequence", polling)
    setup.rule(Opine, by_rules)
    setup.form(Opine, OpineForm)
    setup.section("stance", stance)
    setup.move(tf.Move("plead", "urge", urge_to_plead, hear_plea, voices=["plain"], lines=lines))
