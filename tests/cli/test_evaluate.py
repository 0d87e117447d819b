"""`evaluate` and `episode`, and `replay` of an evaluation."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from minded import serving
from tasks import FOLDER

import townsfolk as tf
from townsfolk.cli import main

ERRAND = ("evaluate", "--tasks", "errand.toml", "--seeds", 2)


@pytest.fixture
def townsfolk(monkeypatch, tmp_path, capsys):
    shutil.copytree(FOLDER, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def call(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["townsfolk", *map(str, arguments)])
        with pytest.raises(SystemExit, match=f"^{status}$"):
            main()
        out, err = capsys.readouterr()
        return json.loads(out) if "--json" in arguments else " ".join((out + err).split())

    return call


def test_agents_are_compared_and_an_episode_is_shown_recorded_and_replayed(townsfolk):
    said = townsfolk(*ERRAND, "--agent", "mine=runner:play", "--agent", "Random, rules")
    assert "mine Task Score Interval Raw Invalid Calls Tokens errand v1 1.00 1.00 to 1.00 *" in said
    assert "random mine overall -1.00" in said
    assert "The replay matches, in 6 episodes." in townsfolk("replay", "evaluation")
    shown = townsfolk("episode", "evaluation", "errand", 1)
    assert "What does the cook want?" in shown
    assert "Score 1.00: raw 1, fish" in shown
    townsfolk("episode", "evaluation", "errand", 1, "--out", "run")
    assert tf.Run("run").why("Robin", at=0).exchange.model == "mine"
    assert "Choose from: 0, 1" in townsfolk("episode", "evaluation", "errand", 7, status=2)


def test_a_model_is_estimated_stopped_by_its_budget_and_carried_on(townsfolk, monkeypatch):
    with serving() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        command = (*ERRAND, "--model", "small", "--prices", "1,2")
        estimate = townsfolk(*command, "--estimate", "--json")
        assert (server.calls, Path("evaluation").exists()) == (0, False)
        assert "Run it again" in townsfolk(*command, "--budget", "calls=2", status=1)
        [row, _] = townsfolk(*command, "--json")["scores"]
        assert row["calls"] == server.calls
    assert estimate["calls"] / 3 < row["calls"] < estimate["calls"] * 3
    assert row["money"] > 0


def test_a_bug_in_an_agent_is_shown_with_its_line(townsfolk):
    Path("buggy.py").write_text("def play(prompt):\n    return prompt.options[0]\n")
    said = townsfolk(*ERRAND, "--agent", "buggy:play", status=1)
    assert "line 2, in play return prompt.options[0]" in said
    assert "say who plays" in townsfolk(*ERRAND, status=2)
