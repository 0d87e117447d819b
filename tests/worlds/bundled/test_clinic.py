"""The tutorial's world. tests/test_docs.py runs the tutorial's code."""

import re
import tomllib
from pathlib import Path

import townsfolk as tf

ROOT = Path(__file__).parents[3]
CLINIC = ROOT / "examples/clinic.toml"


def test_the_tutorials_parts_make_up_the_example():
    page = (ROOT / "docs/worlds/5-work.md").read_text(encoding="utf-8")
    parts = re.findall(r"^```toml\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
    assert tomllib.loads("\n".join(parts)) == tomllib.loads(CLINIC.read_text(encoding="utf-8"))


def test_the_clinic_is_sound_and_sees_most_of_its_patients_on_the_day():
    assert tf.check(CLINIC) == []
    scenario = tf.load(CLINIC)
    sim = tf.Simulation(scenario, clock=tf.Clock(scenario.start, 120))
    sim.step(sim.ticks_in(hours=9.5))
    visits = sim.summary()["processes"]["visit"]
    assert visits["arrived"] == 14
    assert visits["completed"] >= 11
