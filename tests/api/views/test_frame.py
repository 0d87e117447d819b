import sys

import pandas as pd
import pytest
from shop import shop

import townsfolk as tf
from townsfolk import lab

PLAIN = ("id", "name", "role", "mind", "place", "home", "activity", "doing")
TABLES = ("tendency", "holds", "variables", "opinions", "beliefs", "attributes")


def assert_agrees_with_the_views(sim):
    rows = sim.frame().to_dict("records")
    for row, agent in zip(rows, sim.agents, strict=True):
        own = {name: getattr(agent, name) for name in PLAIN} | agent.needs
        own |= dict(zip("xy", agent.position, strict=True)) | {"mood": agent.mood.value}
        own |= {f"holds.{thing}": 0 for thing in sim.scenario.things}
        own |= {f"{t}.{name}": value for t in TABLES for name, value in getattr(agent, t).items()}
        given = {name: value for name, value in row.items() if not pd.isna(value)}
        assert given == pytest.approx({k: value for k, value in own.items() if value is not None})


@pytest.mark.parametrize("world", ["village", "prison", "fishery", "campus"])
def test_a_row_says_what_its_agents_view_says(world):
    sim = tf.Simulation(tf.load(world))
    sim.submit(tf.RemoveAgent(agent=sim.agents[1].name))
    for ticks in (0, 2, 130):
        sim.step(ticks)
        assert_agrees_with_the_views(sim)


def test_own_words_labels_flags_and_attributes():
    table = {"name": ["Cy", "Di"], "age": [30, None], "votes": [True, False], "job": ["cook", None]}
    builder = (
        shop("Ada", "Bo")
        .variable("side", per="agent", initial="left")
        .variable("ill", per="agent", initial=False)
        .agent("Eve", at=(2, 2), persona={"idle_text": "humming"}, variables={"side": "right"})
        .population(
            table | {"x": [2, 2], "y": [2, 2]}, keep=True, persona={"idle_text": "being {age}"}
        )
    )
    sim = tf.Simulation(builder.build())
    assert_agrees_with_the_views(sim)
    sim.submit(tf.Direct(agent="Ada", activity="idle", doing="counting clouds"))
    sim.step()
    assert_agrees_with_the_views(sim)
    frame = sim.frame().set_index("name")
    assert frame.doing["Ada"] == "counting clouds"
    assert frame["variables.side"]["Eve"] == "right"
    assert frame["variables.ill"].dtype == bool


def test_it_is_a_copy_and_changes_nothing():
    sim = tf.Simulation(tf.load("fishery"))
    before, frame = sim.digest(), sim.frame()
    frame.loc[:, frame.select_dtypes("number").columns] = 0
    assert sim.digest() == before
    assert sim.frame().hunger.min() > 0


def test_it_has_the_columns_of_a_recorded_run(tmp_path):
    sim = tf.Simulation(tf.load("campus"))
    with sim.record(tmp_path / "run"):
        sim.step()
    assert set(lab.frame(tmp_path / "run", "agents")) - set(sim.frame()) == {
        "tick",
        "time",
        "agent",
    }


def test_a_world_with_nobody_in_it():
    sim = tf.Simulation(shop("Ada").build())
    columns = list(sim.frame())
    sim.submit(tf.RemoveAgent(agent="Ada"))
    sim.step()
    assert (len(sim.frame()), list(sim.frame())) == (0, columns)


def test_without_pandas_it_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(tf.TownsfolkError, match=r"(?s)pandas.*\[lab\]"):
        tf.Simulation(shop().build()).frame()
