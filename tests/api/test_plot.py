import sys
from io import BytesIO

import networkx as nx
import numpy as np
import pytest
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from shop import shop

import townsfolk as tf


def drawn(sim, *color):
    axes = Figure().add_subplot()
    assert sim.plot(*color, ax=axes) is axes
    axes.figure.savefig(BytesIO(), format="png", dpi=40)
    return axes


def dots(axes):
    return axes.collections[-1]


def legend(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


@pytest.fixture(scope="module")
def prison():
    sim = tf.Simulation(tf.load("prison"))
    sim.step(30)
    return sim


def test_each_agent_has_its_own_dot_on_its_tile_in_the_colour_of_the_legend(prison):
    before, axes = prison.digest(), drawn(prison, "role")
    at = np.asarray(dots(axes).get_offsets())
    assert at.round().tolist() == [list(agent.position) for agent in prison.agents]
    assert len(np.unique(at, axis=0)) == len(at)
    assert legend(axes) == ["guard (5)", "prisoner (14)"]
    guard = to_rgba(axes.get_legend().legend_handles[0].get_color())
    are_guards = [tuple(colour) == guard for colour in dots(axes).get_facecolors()]
    assert are_guards == [agent.role == "guard" for agent in prison.agents]
    assert "the yard" in [text.get_text() for text in axes.texts]
    assert prison.digest() == before


def test_numbers_get_a_colour_bar(prison):
    hunger = dots(drawn(prison, "hunger"))
    assert (hunger.colorbar.ax.get_ylabel(), hunger.get_clim()) == ("hunger", (0, 100))
    assert dots(drawn(prison, np.arange(19))).get_clim() == (0, 18)


def test_a_sorted_series_still_colours_the_right_agents(prison):
    x = prison.frame().x
    assert dots(drawn(prison, x.sort_values())).get_array().tolist() == x.tolist()


@pytest.mark.parametrize("key", ["name", "id"])
def test_a_series_is_matched_by_name_or_id(prison, key):
    frame = prison.frame()
    by_key = frame.set_index(key).x.sort_values()
    assert dots(drawn(prison, by_key)).get_array().tolist() == frame.x.tolist()


def test_what_cannot_be_matched_or_drawn_on_is_refused(prison):
    with pytest.raises(tf.TownsfolkError, match="indexed by"):
        drawn(prison, prison.frame().set_index("role").x)
    with pytest.raises(tf.TownsfolkError, match="one set of axes"):
        prison.plot(ax=Figure())
    with pytest.raises(tf.TownsfolkError, match=r"tendency\.thrift"):
        drawn(tf.Simulation(tf.load("village")), "thrift")


def test_an_activity_keeps_its_colour():
    sim, colours = tf.Simulation(tf.load("village")), []
    for _ in range(2):
        sim.step(100)
        dotted = map(tuple, dots(drawn(sim)).get_facecolors())
        colours.append(dict(zip(sim.frame().activity, dotted, strict=True)))
    before, after = colours
    assert before.keys() != after.keys()
    assert {before[name] == after[name] for name in before.keys() & after.keys()} == {True}


def test_missing_and_rare_values_are_drawn_too(prison):
    assert legend(drawn(prison, "name"))[-1] == "(others) (6)"
    assert legend(drawn(prison, [None, *["a"] * 18])) == ["a (18)", "(none) (1)"]
    assert not np.ma.is_masked(dots(drawn(prison, np.full(19, np.nan))).get_offsets())
    assert drawn(prison, None).get_legend() is None


def test_a_wrong_colour_is_refused(prison):
    with pytest.raises(tf.TownsfolkError, match="'hunger'"):
        prison.plot("hungr")
    with pytest.raises(tf.TownsfolkError, match="each of the 19 agents"):
        prison.plot([1, 2])


def test_names_are_not_read_as_formulas():
    name = r"_$\nonsense$"
    builder = tf.WorldBuilder(name, size=(9, 9)).place(name + "!", area=(1, 1, 5, 5))
    sim = tf.Simulation(builder.variable("v", per="agent").agent(name, at=(2, 2)).build())
    assert legend(drawn(sim, "name")) == [f"{name} (1)"]
    assert dots(drawn(sim, sim.frame().x.rename(name))).colorbar.ax.get_ylabel() == name


@pytest.mark.parametrize("nodes", [2, 6, 450])
def test_a_graph_is_drawn_as_nodes_and_edges(nodes):
    builder = tf.WorldBuilder.from_graph(nx.path_graph(nodes), minutes=1).agent("Ann", home="1")
    edges, discs, agents = drawn(tf.Simulation(builder.build())).collections
    assert (len(edges.get_segments()), len(discs.get_offsets())) == (nodes - 1, nodes)
    assert agents.get_offsets()[0].tolist() == discs.get_offsets()[1].tolist()


def test_a_map_of_the_earth_has_its_credit_and_degrees():
    geography = {"west": 24.9, "north": 60.2, "attribution": "By the surveyors"}
    builder = tf.WorldBuilder().map(size=(9, 9), geography=geography).agent("Ann", at=(2, 2))
    sim = tf.Simulation(builder.build())
    assert [text.get_text() for text in drawn(sim).texts] == ["By the surveyors"]
    assert sim.frame().latitude[0] == pytest.approx(60.2, abs=1e-3)


def test_a_world_with_nobody_in_it():
    sim = tf.Simulation(shop("Ada").build())
    sim.submit(tf.RemoveAgent(agent="Ada"))
    sim.step()
    assert len(dots(drawn(sim)).get_offsets()) == 0


def test_without_matplotlib_it_names_the_extra(prison, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(tf.TownsfolkError, match=r"(?s)matplotlib.*\[lab\]"):
        prison.plot()
