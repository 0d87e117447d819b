"""The values, deals and points of people at a campsite: CaSiNo, by Chawla et al. (2021)."""

import csv
from dataclasses import replace
from functools import cache
from statistics import fmean

import pytest

from townsfolk.lab.negotiation import Negotiation, negotiate
from townsfolk.lab.negotiation.efficiency import efficiency

pytestmark = pytest.mark.corpus
SUPPLIES = ("food", "water", "firewood")


@pytest.fixture
def rows(corpus):
    with (corpus / "casino/outcomes.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def values_in(row):
    return tuple(tuple(row[f"{who}_value_{each}"] for each in SUPPLIES) for who in "ab")


@cache
def campsite(values, infer=True):
    agents = [
        {"name": name, "values": dict(zip(SUPPLIES, own, strict=True)), "reserve": 5}
        | {"strategy": {"infer": infer}}
        for name, own in zip("ab", values, strict=True)
    ]
    return Negotiation({"issues": {each: {"units": 3} for each in SUPPLIES}, "agents": agents})


class RowByRow(Negotiation):
    """Episode n has the values of row n."""

    def __init__(self, rows, deadline, infer):
        self.draws = [campsite(values_in(row), infer).draw(0, "") for row in rows]
        super().__init__(campsite(values_in(rows[0])).document | {"max_messages": deadline})

    def draw(self, seed, key):
        return replace(self.draws[int(key) - 1], key=key)


def test_points_and_pareto_optimality_agree_with_the_peoples_deals(rows):
    optimal = []
    for row in rows:
        bargain, package = campsite(values_in(row)).draw(0, "").packages, None
        if row["deal"] == "1":
            package = bargain.domain.package({each: row[f"a_gets_{each}"] for each in SUPPLIES}, 0)
            optimal.append(efficiency(bargain, package).pareto_optimal)
        points = [own.points(package) for own in bargain.preferences]
        assert points == [int(row["a_points"]), int(row["b_points"])]
    assert (len(rows), len(optimal), sum(optimal)) == (900, 876, 588)


@pytest.mark.parametrize("deadline", [10, 12, 20, 25])
def test_the_rules_close_and_gain_by_learning_from_offers(rows, deadline):
    inferring, ignoring = (
        negotiate(RowByRow(rows, deadline, infer), len(rows)).figures() for infer in (True, False)
    )
    for name, figures in (("inferring", inferring), ("ignoring", ignoring)):
        shown = {key: figures[key] for key in ("deal_rate", "joint_gain", "pareto_rate")}
        points = fmean([figures["utility.a"], figures["utility.b"]])
        print(deadline, name, shown, points, figures["nash_distance"])
    assert inferring["deal_rate"] >= 0.95
    assert inferring["joint_gain"] > ignoring["joint_gain"]
