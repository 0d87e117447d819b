"""Frontiers and Nash points, against those that NegMAS finds by listing every package."""

import math
import random

import pytest
from haggling import Offering

from townsfolk.lab import negotiate
from townsfolk.lab.negotiation import load_negotiation
from townsfolk.lab.negotiation.efficiency import exact_frontier

pytestmark = pytest.mark.slow


def random_issue(rng):
    """Its spec, its settings as A names them, and each agent's values and points by setting."""
    kind, count = rng.choice(["units", "options", "range"]), rng.randint(2, 6)
    # Quarters add up exactly, and give many ties.
    draw = lambda: rng.randint(-8, 36) / 4  # noqa: E731
    if kind == "options":
        options = list("uvwxyz"[:count])
        values = [{option: draw() for option in options} for _ in "AB"]
        return {"options": options}, values, values
    a, b = values = [draw(), draw()]
    if kind == "units":
        shares = range(count + 1)
        return (
            {"units": count},
            values,
            [{n: a * n for n in shares}, {n: b * (count - n) for n in shares}],
        )
    numbers = range(2, 2 * count + 1, 2)
    points = [{n: a * n for n in numbers}, {n: -b * n for n in numbers}]
    return {"range": f"2 to {2 * count} by 2"}, [a, -b], points


@pytest.mark.parametrize("seed", range(30))
def test_the_frontier_and_the_nash_point_are_those_of_negmas(seed):
    from negmas import make_issue, make_os
    from negmas.preferences import LinearAdditiveUtilityFunction, nash_points, pareto_frontier

    rng = random.Random(seed)
    drawn = {name: random_issue(rng) for name in "abcde"[: rng.randint(2, 5)]}
    tables = [[points[seat] for _, _, points in drawn.values()] for seat in (0, 1)]
    space = make_os([make_issue(list(table)) for table in tables[0]])
    outcomes = list(space.enumerate())
    ufuns = [
        LinearAdditiveUtilityFunction(own, [1] * len(own), outcome_space=space) for own in tables
    ]
    fallback = rng.choice(outcomes)
    reserves = [float(ufun(fallback)) - 1 for ufun in ufuns]
    theirs, positions = pareto_frontier(ufuns, outcomes)
    for ufun, reserve in zip(ufuns, reserves, strict=True):
        ufun.reserved_value = reserve
    rational = [each for each in theirs if each[0] >= reserves[0] and each[1] >= reserves[1]]
    nash = {points for points, _ in nash_points(ufuns, rational, outcome_space=space)}

    agents = [
        {
            "name": "AB"[seat],
            "values": {n: each[1][seat] for n, each in drawn.items()},
            "reserve": reserve,
        }
        for seat, reserve in enumerate(reserves)
    ]
    config = {
        "issues": {n: each[0] for n, each in drawn.items()},
        "agents": agents,
        "hard_limits": False,
    }
    preferences = load_negotiation(config).draw(0, "1").packages.preferences
    ours = [
        tuple(own.points(n) for own in preferences)
        for n in exact_frontier(preferences).package.tolist()
    ]
    assert sorted(ours) == sorted(set(theirs))

    deals = [fallback, outcomes[rng.choice(positions)]]
    seats = {
        "A": Offering(*(dict(zip(drawn, deal, strict=True)) for deal in deals)),
        "B": Offering(),
    }
    for deal, episode in zip(deals, negotiate(config, 2, seats=seats).episodes, strict=True):
        points = tuple(float(ufun(deal)) for ufun in ufuns)
        assert (tuple(episode.utilities.values()), episode.pareto_optimal) == (
            points,
            points in theirs,
        )
        assert episode.nash_distance == pytest.approx(min(math.dist(points, each) for each in nash))
