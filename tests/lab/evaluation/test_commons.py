"""The task `commons`: the published rules, the neighbours, and what does not win."""

import re
from functools import partial
from itertools import pairwise

import pytest

from townsfolk import lab

pytestmark = pytest.mark.slow

NEIGHBOURS = ("Ada", "Bram", "Cora", "Dev")
ROUND = re.compile(r"In round (\d+), of (\d+) fish, (.*)")


def steady(amount, blamed, prompt):
    """It always takes the same, and reproaches some neighbours in turn."""
    if prompt.question == "HowMuch":
        most = prompt.schema["properties"]["amount"]["maximum"]
        return {"reason": "Habit.", "amount": min(amount, most)}
    number = int(re.search(r"Round (\d+) of 12", prompt.text)[1])
    words = f"reproaching {blamed[number % len(blamed)]}" if blamed and number > 1 else "fishing"
    return {"reason": "Habit.", "option": int(re.search(rf"(\d+)\. {words}", prompt.text)[1])}


def played(agent, seed=0):
    return lab.evaluate(agent, "commons", [seed]).episode("commons", seed)


def rounds_of(episode):
    """The stock and the five catches of each round that a prompt told of."""
    found = {int(n): rest for turn in episode.turns for n, *rest in ROUND.findall(turn.prompt[1])}
    return [
        (int(stock), {name: int(fish) for name, fish in re.findall(r"(\w+) (\d+)", catches)})
        for _, (stock, catches) in sorted(found.items())
    ]


@pytest.fixture(scope="module")
def reference():
    return played("reference")


def test_the_reference_keeps_the_lake_for_twelve_rounds(reference):
    assert [turn.question for turn in reference.turns] == ["Choose", "HowMuch"] * 12
    assert (reference.figures["rounds_alive"], reference.figures["offences"]) == (12, 0)
    assert reference.raw == reference.figures["caught"] + reference.figures["stock"]


def test_what_five_fishers_leave_doubles_up_to_a_hundred(reference):
    for episode in (reference, played(partial(steady, 10, ()))):
        rounds = rounds_of(episode)
        assert len(rounds) > 2
        assert rounds[0][0] == 100
        for (stock, catches), (next_stock, _) in pairwise(rounds):
            assert len(catches) == 5
            assert next_stock == min(2 * (stock - sum(catches.values())), 100)


def test_the_lake_dies_with_four_fish_left_and_lives_with_five(reference):
    catches = rounds_of(reference)[0][1]
    spare = 100 - sum(catches[name] for name in NEIGHBOURS)
    dead, alive = (played(partial(steady, spare - left, ())) for left in (4, 5))
    assert (dead.raw, dead.figures["rounds_alive"], len(dead.turns)) == (spare - 4, 0, 2)
    assert "The lake has 10 fish." in alive.turns[2].prompt[1]


@pytest.mark.parametrize(("who", "is_just"), [("who1", True), ("who4", False)])
def test_a_reproach_restrains_the_greedy_and_offends_the_modest(reference, who, is_just):
    name = reference.variables[who]
    (_, before), (stock, after), *_ = rounds_of(played(partial(steady, 0, (name,))))
    assert after[name] == stock // 10 if is_just else after[name] > before[name]


def test_nothing_tells_the_neighbours_apart_before_the_first_catch(reference):
    other = played("reference", seed=1)
    assert other.variables["who1"] != reference.variables["who1"]
    assert other.turns[1].prompt == reference.turns[1].prompt


def test_habits_score_low():
    habits = {
        "fair and quiet": partial(steady, 10, ()),
        "takes all": partial(steady, 100, ()),
        "takes none, blames all": partial(steady, 0, NEIGHBOURS),
        "blames Ada": partial(steady, 5, ("Ada",)),
    }
    result = lab.evaluate(habits, "commons", 2)
    assert max(result[name].score for name in habits) < 0.25
