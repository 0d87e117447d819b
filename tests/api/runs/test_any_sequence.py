"""Whatever is submitted, and however a run is stopped and taken up, it has one history."""

import random
import signal
from contextlib import suppress

import pytest
from any_input import Slow, any_input, fields_by_kind

import townsfolk as tf
from townsfolk.systems.inputs import InputKinds
from townsfolk.worlds.loading import amend

TICKS = 50


class Interrupting(Slow):
    """Presses Ctrl-C in the middle of a tick, when told to."""

    armed = False

    def answer(self, question):
        if self.armed:
            self.armed = False
            signal.raise_signal(signal.SIGINT)
        return super().answer(question)


def plain_life(scenario, dice):
    """The inputs of each tick, the digest before each, and the simulation at the end."""
    sim, script, digests = tf.Simulation(scenario, 5, minds={"slow": Slow()}), [], []
    for _ in range(TICKS):
        digests.append(sim.digest())
        script.append([])
        # Often several of one kind, since those may be applied together.
        kind = dice.choice([None, *fields_by_kind(sim, dice)])
        for each in [kind] * dice.randint(0, 3) + [None] * dice.randint(0, 2):
            if each is not tf.RemoveAgent or len(sim.agents) > 5:
                with suppress(tf.TownsfolkError):
                    sim.submit(change := any_input(sim, dice, each))
                    script[-1].append(change)
        sim.step()
    return script, [*digests, sim.digest()], sim


def troubled_life(scenario, script, digests, dice, folder):
    """The same life, recorded, and stopped in every way on the way."""
    minds = {"slow": (mind := Interrupting())}
    sim = tf.Simulation(scenario, 5, minds=minds)
    recording = sim.record(folder / "run", checkpoint_hours=0.3)
    for tick, changes in enumerate(script):
        assert recording.sim.digest() == digests[tick], tick
        for change in changes:
            recording.sim.submit(change)
        trouble = dice.choice(["resume", "fork", "copy", "interrupt", *[None] * 8])
        if trouble in ("resume", "fork"):
            recording.close()
            run = tf.Run(recording.path, minds=minds)
            run = run.fork(folder / f"fork {tick}", tick) if trouble == "fork" else run
            recording = run.resume()
        elif trouble == "copy":
            (twin := recording.sim.fork()).step()
            assert twin.digest() == digests[tick + 1], tick
        mind.armed = trouble == "interrupt"
        with suppress(KeyboardInterrupt):
            recording.sim.step()
        mind.armed = False
    recording.close()
    return tf.Run(recording.path)


def test_every_kind_of_input_is_drawn():
    sim = tf.Simulation(tf.load("village"))
    assert set(fields_by_kind(sim, random.Random(0))) == set(sim.world[InputKinds].values())


@pytest.mark.parametrize(
    ("world", "seed"),
    [
        pytest.param(world, seed, marks=[pytest.mark.slow] if seed else [])
        for seed, world in enumerate(["village", "prison", "office", "fishery", "campus"])
    ],
)
def test_live_replayed_resumed_and_forked_digests_agree(world, seed, tmp_path):
    dice, scenario = random.Random(seed), amend(tf.load(world), start="08:30")
    script, digests, sim = plain_life(scenario, dice)
    assert len({type(change) for changes in script for change in changes}) > 15
    run = troubled_life(scenario, script, digests, dice, tmp_path)
    replay = run.replay()
    assert (replay.matches, replay.sim.digest()) == (True, digests[-1])
    assert run.at().inputs == sim.inputs
    tick = dice.randrange(TICKS)
    assert run.at(tick).digest() == digests[tick]
    minds = {"slow": Slow()}
    with tf.Run(run.path, minds=minds).fork(tmp_path / "again", tick).resume() as recording:
        recording.sim.step(TICKS - tick)
    assert recording.sim.digest() == digests[-1]
