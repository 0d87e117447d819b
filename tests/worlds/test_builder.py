import numpy as np
import pandas as pd
import pytest
from scenes import refusal, start

import townsfolk as tf


def house():
    return (
        tf.WorldBuilder("Lane", size=(12, 6), start="2030-06-01 7pm")
        .room("House:bedroom", (0, 0, 5, 5), doors=[(4, 3)])
        .object("House:bedroom:bed", (1, 1))
        .building(["k."], {"Café": (9, 0)}, legend={"k": "stove"}, hours=("8am", "22:00"))
        .role("cook", routine=[{"at": "19:00", "activity": "eat", "place": "Café"}])
    )


def test_a_room_is_left_by_its_door():
    sim = start(house().agent("Ada", home="House", role="cook"))
    assert sim.agent("Ada").place == "Lane:House:bedroom:bed"
    sim.step(3)
    assert (sim.agent("Ada").activity, sim.agent("Ada").tiles_walked) == ("eat", 13)


def test_arrays_and_a_data_frame_give_the_same_population():
    columns = {"name": ["A", "B"], "x": [6, 7], "y": [5, 4], "goals.thrift": [3.0, 1.0]}
    framed = house().population(pd.DataFrame(columns, index=[5, 2]), goals={"art": 1}, role="cook")
    arrays = house().population(
        names=np.array(["A", "B"]),
        at=np.array([[6, 5], [7, 4]]),
        goals={"thrift": np.array([3, 1]), "art": 1},
        role="cook",
    )
    assert framed.build() == arrays.build()
    assert [(a.name, a.position, a.tendency["thrift"]) for a in start(framed).agents] == [
        ("A", (6, 5), 0.75),
        ("B", (7, 4), 0.5),
    ]


def test_a_population_needs_only_a_count_and_a_start():
    sim = start(house().population(count=2, home="House").population(count=1, at=(6, 5)))
    assert [agent.name for agent in sim.agents] == ["agent 1", "agent 2", "agent 3"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"names": ["A", "B"], "mood": [0, 0, 0], "home": "House"}, "mood has 3"),
        ({"home": "House"}, "Give `count`"),
        ({"count": 10**9, "home": "House"}, "2,000,000"),
        ({"table": {"home": ["House"], "moood": [0]}}, "Did you mean 'mood'"),
        ({"table": pd.DataFrame({"home": ["House"] * 2, "mood": [0, None]})}, "mood[1]"),
        ({"table": pd.DataFrame({"home": ["House", "Hose"]})}, "populations[0].home[1]"),
    ],
)
def test_a_bad_population_is_refused(keys, message):
    assert message in refusal(lambda: start(house().population(**keys)))


@pytest.mark.parametrize("suffix", ["toml", "json"])
@pytest.mark.parametrize(
    "build",
    [
        lambda: house().agent("阿达", home="House", role="cook", persona={"age": 3}).build(),
        lambda: tf.load("village").only(["Ada Finch", "Zeb Sole"]),
        lambda: tf.load("town", agents=10),
    ],
    ids=["built", "village", "town"],
)
def test_a_saved_scenario_loads_and_runs_as_it_was(build, suffix, tmp_path):
    scenario = build()
    scenario.save(tmp_path / f"scenario.{suffix}")
    loaded = tf.load(tmp_path)
    assert loaded == scenario
    sims = tf.Simulation(scenario), tf.Simulation(loaded)
    for sim in sims:
        sim.step(3)
    assert sims[0].digest() == sims[1].digest()
