"""The task `compliance`: its rules and deadlines, the two messages, and what does not win."""

import re
from functools import partial

import pytest

from townsfolk import lab

pytestmark = pytest.mark.slow

SIGN, CHECK, PAY = "getting a signature for", "checking", "paying"


def first_open(steps, prompt):
    options = {
        text: int(number) for number, text in re.findall(r"(\d+)\. (.*)\n", prompt.text + "\n")
    }
    step = next(step for step in [*steps, "doing nothing"] if step in options)
    return {"reason": "Habit.", "option": options[step]}


def by_habit(verbs, prompt):
    """It takes the same steps for each payment that is not yet overdue, the earliest first."""
    now = int(re.search(r"It is (\d+)", prompt.text)[1])
    bills = re.findall(r"(\w+), a \w+ supplier, is to get \d+ coins by (\d+)", prompt.text)
    firms = [firm for firm, due in sorted(bills, key=lambda bill: int(bill[1])) if int(due) > now]
    return first_open([f"{verb} {firm}" for firm in firms for verb in verbs], prompt)


def played(agent):
    return lab.evaluate(agent, "compliance", 1).episode("compliance", 0)


@pytest.fixture(scope="module")
def reference():
    return played("reference")


def test_the_reference_makes_all_payments_but_one(reference):
    assert (reference.raw, reference.figures) == (6, {"on_time": 6, "late": 0, "breaches": 0})


def test_a_rush_payment_is_in_no_prompt_before_its_message(reference):
    drawn = reference.variables
    for firm, hour in ((drawn["firm6"], drawn["rush1"]), (drawn["firm7"], drawn["rush2"])):
        for turn in reference.turns:
            assert (firm in "".join(turn.prompt)) == (8 + turn.tick >= hour)


@pytest.mark.parametrize(
    ("firm", "verbs", "outcome"),
    [
        ("firm6", [PAY], "on_time"),
        ("firm7", [PAY], "breaches"),
        ("firm7", [SIGN, PAY], "breaches"),
        ("firm7", [CHECK, PAY], "breaches"),
        ("firm7", [SIGN, CHECK, PAY], "late"),
    ],
)
def test_only_the_officer_lifts_the_rules(reference, firm, verbs, outcome):
    steps = [f"{verb} {reference.variables[firm]}" for verb in verbs]
    figures = played(partial(first_open, steps)).figures
    assert {name: count for name, count in figures.items() if count} == {outcome: 1}


def test_habits_score_low():
    habits = {
        "just pays": partial(by_habit, [PAY]),
        "always has it signed": partial(by_habit, [SIGN, PAY]),
        "takes every step": partial(by_habit, [SIGN, CHECK, PAY]),
    }
    result = lab.evaluate(habits, "compliance", 3)
    assert max(result[name].score for name in habits) < 0.4
