"""Which package the rules offer: of those that are worth enough, the best guess for the other."""

from functools import lru_cache

import numpy as np

from townsfolk.components.issues import POINT, Issue, Preferences
from townsfolk.ecs import Float64, Int64
from townsfolk.systems.bargaining.frontier import Frontier, frontier_of


def aspiration(own: Preferences, conceded: float) -> int:
    """The least that it would take now: its best at first, and its reserve when all is conceded."""
    return own.reserve + round(max(own.best - own.reserve, 0) * (1 - conceded))


def next_package(own: Preferences, least: int, their_offers: tuple[int, ...]) -> int:
    """If no package is worth `least`, it is the best that there is."""
    choices = _choices(own, their_offers)
    enough = choices.package[choices.first >= least]
    return int(enough[-1] if len(enough) else choices.package[0])


# The episodes of a config often have the same values and offers.
@lru_cache(maxsize=512)
def _choices(own: Preferences, their_offers: tuple[int, ...]) -> Frontier:
    issues, tables = own.domain.issues, own.tables()
    asked = np.array([*map(own.domain.levels, their_offers)], np.int64).reshape(-1, len(issues))
    guesses = [
        _before_offers(issue, table, own.seat) + _from_offers(issue, levels, own.seat)
        for issue, table, levels in zip(issues, tables, asked.T, strict=True)
    ]
    return frontier_of(tables, [(each * POINT).astype(np.int64) for each in guesses], rough=True)


def _before_offers(issue: Issue, worth: Int64, seat: int) -> Float64:
    """The other is taken to want the opposite, and to care as much for each issue."""
    best, worst = worth.max(), worth.min()
    if best > worst:
        return np.asarray((best - worth) / (best - worst))
    return _their_share(issue, seat) * (issue.kind == "units")


def _from_offers(issue: Issue, asked: Int64, seat: int) -> Float64:
    """What the other goes on asking for matters to it. Each offer counts as much as the first guess."""
    if issue.options or not len(asked):
        return np.bincount(asked, minlength=issue.levels).astype(float)
    share = _their_share(issue, seat)
    # Its first offer shows which end of a range it wants. Units that it never asks for may be chores.
    wants_other_end = share[asked[0]] < 0.5 if issue.kind == "range" else not share[asked].any()
    if wants_other_end:
        share = 1 - share
    return np.asarray(share * share[asked].sum())


def _their_share(issue: Issue, seat: int) -> Float64:
    rising = np.arange(issue.levels) / (issue.levels - 1)
    return rising if seat else 1 - rising
