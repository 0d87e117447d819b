"""Runs that earlier versions stored. Every later version must open and continue them."""

import shutil
from pathlib import Path

import pytest
from recorded import finish

import townsfolk as tf
from townsfolk.records.folder import FORMAT

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(params=range(1, FORMAT + 1))
def run(request, tmp_path):
    return tf.Run(shutil.copytree(FIXTURES / f"format-{request.param}", tmp_path / "run"))


def test_a_stored_run_is_read(run):
    assert (run.ticks, run.needs, run.scenario.name) == (6, [], "Lane")
    assert list(run.events(tf.events.Speech))
    assert run.why("Ada").options
    assert run.trace("fair").known_by[0] == "Ada"
    assert [tick for tick, _ in run.column("Needs.hunger")] == [0, 3, 6]


def test_a_stored_run_goes_on(run):
    digest = finish(run)
    sim = run.at()
    assert (sim.tick, sim.digest()) == (12, digest)
    assert [row.tick for row in run.rows("ticks")] == list(range(12))
    assert [agent.name for agent in sim.agents] == ["Ada", "Bo"]
    assert sim.agent("Bo").constraints == {"thrift": 0.5, "rest": 0.5}
