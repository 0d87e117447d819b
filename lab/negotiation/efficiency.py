"""How good a deal over issues is for the two together."""

from functools import lru_cache
from typing import NamedTuple

from townsfolk.components.issues import POINT, PackageBargain, Preferences
from townsfolk.systems.bargaining.frontier import Frontier, frontier_of


class Efficiency(NamedTuple):
    joint_gain: float
    pareto_optimal: bool | None
    nash_distance: float | None


# Episodes often have the same values. A frontier may be large, so few are kept.
@lru_cache(maxsize=64)
def exact_frontier(preferences: tuple[Preferences, ...]) -> Frontier:
    """Raises `ValueError` if it is too large to find."""
    first, second = preferences
    return frontier_of(first.tables(), second.tables())


def efficiency(bargain: PackageBargain, package: int | None) -> Efficiency:
    if package is None:
        return Efficiency(0.0, None, None)
    frontier = exact_frontier(bargain.preferences)
    worths = [own.worth(package) for own in bargain.preferences]
    reserves = [own.reserve for own in bargain.preferences]
    distance = frontier.nash_points(reserves).distance(*worths)
    return Efficiency(
        (sum(worths) - sum(reserves)) / POINT,
        not frontier.dominates(*worths),
        None if distance is None else distance / POINT,
    )
