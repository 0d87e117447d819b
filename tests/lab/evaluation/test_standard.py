"""What holds of every standard task."""

import tomllib
from pathlib import Path

import pytest

from townsfolk import lab

TASKS = [
    "haggle",
    "campsite",
    "commons",
    "rendezvous",
    "party",
    "detective",
    "secret",
    "compliance",
]
FOLDER = Path(__file__).parents[3] / "lab/evaluation/standard"
THOUGHTLESS = ["first", "silent", "accepting", "invalid", "parrot"]


def test_the_reference_plays_every_task_with_no_invalid_answer_and_replays():
    result = lab.evaluate({"best": "reference"}, seeds=1)
    assert result.scores == dict.fromkeys(TASKS, 1)
    assert (result.invalid_share, all(episode.replay() for episode in result.episodes)) == (0, True)


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS)
def test_the_reference_beats_random_answers_and_no_thoughtless_agent_comes_near(task):
    result = lab.evaluate(THOUGHTLESS, task, seeds=8)
    [scale] = result.rows("scales")
    assert scale["low"] > 0
    assert max(result[agent].score for agent in THOUGHTLESS) < 0.5
    assert [agent for agent in THOUGHTLESS if result[agent].invalid_share > 0.5] == ["invalid"]


def test_a_seller_s_limit_and_a_neighbour_s_values_are_in_no_prompt():
    def first_prompt(task, **variables):
        document = tomllib.loads((FOLDER / f"{task}.toml").read_text())
        document["variables"] |= variables
        return lab.evaluate("first", document | {"reference": 100}, [1]).episodes[0].turns[0].prompt

    fixed = {"worth": 1000, "cost": 20, "asking": 990, "curve": 1}
    assert first_prompt("haggle", lowest=300, **fixed) == first_prompt(
        "haggle", lowest=500, **fixed
    )
    orders = ({"food": 5, "water": 4, "firewood": 3}, {"food": 3, "water": 5, "firewood": 4})
    one, other = (first_prompt("campsite", theirs={"choice": [each]}) for each in orders)
    assert one == other
