import json

import pytest

from benchmarks import models
from benchmarks.__main__ import main

pytestmark = pytest.mark.slow


def test_the_cost_of_models_is_measured_at_a_tiny_size(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(models, "LATENCY", 0.001)
    sizes = ["--model-town", "20", "--crowd", "60", "--model-hours", "1"]
    out = tmp_path / "out.json"
    assert main(["--only", "models", "connections", "archetypes", *sizes, "--out", str(out)]) == 0
    assert "Calls per agent-hour" in capsys.readouterr().out
    results = json.loads(out.read_text())
    village = results["models"]["village"]
    # With no repairs, the server has counted one call for each question.
    assert village["calls_per_agent_hour"] * village["agents"] == pytest.approx(
        sum(village["questions"].values())
    )
    assert all(run["calls"] for run in results["archetypes"])

    results["connections"][0]["digest"] = "another"
    results["archetypes"][-1] = results["archetypes"][-2]
    assert len(models.problems(results)) == 2
