import json
import re
from html import unescape
from xml.etree import ElementTree

import pytest

import townsfolk as tf
from townsfolk import lab

FIGURE = re.compile(r'<figcaption>(.*?)</figcaption>.*?"application/json">(.*?)</script>')


@pytest.fixture
def page(tmp_path):
    """The markup of a report up to its plotting library, and its plots by title."""

    def read(run):
        text = lab.report(run, tmp_path / "r.html").read_text(encoding="utf-8")
        markup = text.partition("</main>")[0]
        return markup, {unescape(title): json.loads(plot) for title, plot in FIGURE.findall(markup)}

    return read


def titled(plots, start):
    return next(plot for title, plot in plots.items() if title.startswith(start))


def test_plots_show_the_run(runs, page):
    markup, plots = page(runs.fork)
    summary = runs.forked_sim.summary()
    assert "Forked from base at tick 6" in markup
    assert {t["name"]: t["y"][-1] for t in plots["How many had heard"]["data"]} == summary["news"]
    assert sum(band["y"][-1] for band in plots["How many were doing what"]["data"]) == 24
    assert titled(plots, "Hours")["data"][0]["x"][0] == max(summary["time_use"].values())
    assert sum(len(trace.get("text", ())) for trace in titled(plots, "Ties")["data"]) == 24
    thrift = plots["thrift"]
    ada = next(trace for trace in thrift["data"] if trace["name"] == "Ada Finch")
    assert ada["y"][-1] == round(runs.forked_sim.agent("Ada Finch").tendency.get("thrift", 0), 4)
    assert [mark["x0"][11:16] for mark in thrift["layout"]["shapes"]] == ["09:00", "13:00"]
    assert "Processes" not in markup
    axes = [plot["layout"][axis] for plot in plots.values() for axis in ("xaxis", "yaxis")]
    assert all(axis["title"]["text"] for axis in axes if axis.get("visible", True))


def test_names_are_only_text_and_nothing_is_loaded(runs, page):
    markup, plots = page(runs.awkward)
    assert not re.search(r"<(img|i|b|link|script)[ >](?!type=\"application/json)", markup)
    assert set(re.findall(r'<a href="(.)', markup)) == {"#"}
    assert "default-src 'none'" in markup
    assert "王小明" in markup
    # Plotly has markup of its own.
    assert set(re.findall(r"</?(\w+)", json.dumps(list(plots.values())))) == {"br", "extra"}
    assert plots["form"]["data"][0]["y"][-1] == 3


def test_a_large_world_has_totals_for_all_and_detail_for_followed_agents(runs, page):
    _, plots = page(runs.crowd)
    assert sum(band["y"][-1] for band in plots["How many were doing what"]["data"]) == 250
    assert len(titled(plots, "Each agent")["data"][0]["z"]) == 30
    assert 30 < sum(len(trace.get("text", ())) for trace in titled(plots, "Ties")["data"]) <= 200


def test_a_world_of_few_buildings_is_shown_by_room(tmp_path, page):
    world = tf.WorldBuilder("W", size=(4, 4)).place("Inn:cellar", area=(0, 0, 4, 4))
    tf.Simulation(world.agent("Ada", at=(1, 1)).build()).record(tmp_path / "run").close()
    rooms = page(tmp_path / "run")[1]["People in the busiest rooms"]
    assert (rooms["layout"]["yaxis"]["ticktext"], rooms["data"][0]["z"]) == (
        ["cellar, Inn "],
        [[1]],
    )


def test_a_run_of_no_ticks(runs, page):
    markup, plots = page(runs.empty)
    assert "No tendency was sampled" in markup
    assert len(titled(plots, "Mean needs")["data"][0]["x"]) == 1


def test_a_missing_extension_removes_only_the_parts_that_need_it(runs, page):
    markup, plots = page(runs.extended)
    assert "idle_extension" in markup
    assert "How many were doing what" in plots


@pytest.mark.slow
@pytest.mark.parametrize("name", ["awkward", "empty"])
def test_a_folder_gets_each_figure_as_svg_with_names_as_text(name, runs, command, tmp_path):
    assert command("report", getattr(runs, name).path, "--out", ".")[0] == 0
    drawn = {p.name: ElementTree.parse(p).getroot() for p in (tmp_path / "figures").iterdir()}
    assert len(drawn) == len(FIGURE.findall((tmp_path / "report.html").read_text("utf-8")))
    assert {runs.hostile[-1], "Simulated time"} <= set(drawn["timelines.svg"].itertext())


def test_the_command(runs, command, tmp_path):
    assert json.loads(command("report", runs.empty.path, "--json")[1])["file"] == "empty.html"
    assert [path.name for path in tmp_path.iterdir()] == ["empty.html"]
    assert command("report", runs.empty.path)[0] == 2
    assert command("report", runs.extended.path, "--out", "empty.html", "--force")[0] == 0


def test_a_slash_makes_a_folder_and_the_page_says_that_all_believed(tmp_path):
    builder = tf.WorldBuilder(size=(5, 5), everyday=False, minutes_per_tick=60)
    sim = tf.Simulation(builder.agent("Ada", at=(0, 0)).story("r", "Oh.", targets="Ada").build())
    with sim.record(tmp_path / "run"):
        sim.step(96)
    path = lab.report(tmp_path / "run", f"{tmp_path}/new/")
    assert path == tmp_path / "new" / "report.html"
    assert "all who had heard believed it" in path.read_text(encoding="utf-8")
    assert "05 Jan" in (path.parent / "figures" / "news.svg").read_text(encoding="utf-8")
