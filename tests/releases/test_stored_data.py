"""What users stored with a release opens, whole, and goes on."""

import json

import pytest
import stored
from minded import mind_at, serving
from served import served

import townsfolk as tf
from townsfolk import lab

RUNS = ("village", "prison", "office", "extended")
pytestmark = pytest.mark.parametrize("release", stored.RELEASES, ids=lambda path: path.name)


def expected_in(folder):
    return json.loads((folder / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("name", RUNS)
def test_a_run_opens_as_it_was_and_goes_on(release, name, tmp_path):
    folder = stored.unpacked(release, name, tmp_path)
    with serving() as server:
        minds, extensions = {"model": mind_at(server)}, [stored.money] * (name == "extended")
        run = tf.Run(folder / "run", minds=minds, extensions=extensions)
        stored.assert_as_stored(run.at(), expected_in(folder))
        assert server.calls == 0
        end, said = run.ticks, list(run.events(tf.events.Speech))
        with run.resume() as recording:
            recording.sim.step(30)
    assert run.ticks == end + 30
    assert list(run.events(tf.events.Speech))[: len(said)] == said
    assert run.at().digest() == recording.sim.digest()
    assert run.why(next(run.rows("decisions")).name).options


def test_the_decisions_of_a_run_are_scored_by_its_constraints(release, tmp_path):
    run = tf.Run(stored.unpacked(release, "office", tmp_path) / "run")
    events, sim = list(lab.rows(run, "decisions")), run.at()
    changed = {each.agent for each in sim.interventions}
    scored = [each for each in events if each["goal_score"] and each["agent"] not in changed]
    assert scored
    for each in scored:
        weights = sim.agent(each["agent"]).constraints
        total = sum(weights.get(goal, 0) * value for goal, value in each["goal_alignment"].items())
        assert each["goal_score"] == pytest.approx(total)


def test_a_save_opens_as_it_was_and_goes_on(release, tmp_path):
    folder = stored.unpacked(release, "save", tmp_path)
    sim = tf.Simulation(tf.load(folder / "scenario.toml"))
    sim.restore((folder / "save.bin").read_bytes())
    stored.assert_as_stored(sim, expected_in(folder))
    [talk, *_] = sim.conversations.active()
    sim.step(30)
    assert talk.id not in [each.id for each in sim.conversations.active()]


def test_a_scenario_makes_the_world_that_it_made(release, tmp_path):
    folder = stored.unpacked(release, "scenario", tmp_path)
    stored.assert_as_stored(tf.Simulation(tf.load(folder / "scenario.toml")), expected_in(folder))


def test_an_experiment_runs_again_in_its_folder_and_loses_nothing(release, tmp_path, monkeypatch):
    monkeypatch.chdir(folder := stored.unpacked(release, "experiment", tmp_path))
    out = folder / "out"
    kept = {path: path.read_bytes() for path in (out / "cells").iterdir()}
    kept |= {out / release.name / path.name: path.read_bytes() for path in out.glob("*.*")}
    result = lab.sweep(stored.EXPERIMENT, "out")
    assert result.effect("fullness").difference == pytest.approx(expected_in(folder)["difference"])
    assert f"Townsfolk {release.name} made" in str(result.warnings)
    assert lab.sweep(stored.EXPERIMENT | {"seeds": 3}, "out").reused == 4
    assert {path: path.read_bytes() for path in kept} == kept


def test_a_negotiation_goes_on_without_paying_again(release, tmp_path):
    folder = stored.unpacked(release, "negotiation", tmp_path)
    expected = expected_in(folder)
    with serving() as server:
        results = lab.negotiate(stored.NEGOTIATION, mind=mind_at(server), out=folder / "stopped")
    assert server.calls == expected["calls"] - expected["calls_made"]
    finished = json.loads((folder / "finished/history.json").read_text("utf-8"))
    stored.assert_holds(results.history()["runs"], finished["runs"])


def test_the_servers_store_opens_and_takes_more(release, tmp_path):
    expected = expected_in(folder := stored.unpacked(release, "server", tmp_path))
    with served(folder) as web:
        stored.assert_holds(web.read(f"/sim/results/{expected['id']}"), expected)
        with web.events("/sim/stream", id=expected["id"]) as stream:
            lines = [event["content"] for event in stream if event["type"] == "message"]
        assert sorted(lines) == sorted(
            m["message"] for run in expected["runs"] for m in run["messages"]
        )
        web.do("/sim/create", **stored.NEGOTIATION)
        assert len(web.read("/sim/catalog")) == 2
