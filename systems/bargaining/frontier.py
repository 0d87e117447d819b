"""The Pareto frontier of two parties' additive values, and the Nash point on it.

A package on the frontier is also on the frontier of any of its issues taken alone. So issues are
merged one at a time, and what is dominated is dropped on the way. Packages are never all listed.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from townsfolk.ecs import Array, Int64

#: An exact frontier is refused if one merge would compare more packages than this.
MOST_COMPARED = 1_000_000
#: For a rough one: the most that a merge compares, and how many of each side it keeps beyond that.
ROUGH_COMPARED, ROUGH_KEPT = 20_000, 140
#: Fewer are quicker to carry along than to sort.
FEWEST_PRUNED = 256


class Frontier(NamedTuple):
    """Packages by falling worth to the first party, and so by rising worth to the second."""

    package: Int64
    first: Int64
    second: Int64

    def take(self, index: Array) -> "Frontier":
        return Frontier(self.package[index], self.first[index], self.second[index])

    def dominates(self, first: int, second: int) -> bool:
        """Whether a package is better than this outcome for one party, and no worse for the other."""
        no_worse = (self.first >= first) & (self.second >= second)
        return bool((no_worse & ((self.first > first) | (self.second > second))).any())

    def nash_points(self, reserves: Sequence[int]) -> "Frontier":
        """Those with the greatest product of gains. There are none if no package suits both."""
        fair = self.take((self.first >= reserves[0]) & (self.second >= reserves[1]))
        product = (fair.first - reserves[0]).astype(float) * (fair.second - reserves[1])
        return fair.take(product >= product.max(initial=0) * (1 - 1e-12))

    def distance(self, first: int, second: int) -> float | None:
        """From an outcome to the nearest of these packages."""
        gaps = map(math.hypot, (self.first - first).tolist(), (self.second - second).tolist())
        return min(gaps, default=None)


def frontier_of(first: Sequence[Int64], second: Sequence[Int64], rough: bool = False) -> Frontier:
    """Takes each party's worth of each level, by issue. Raises `ValueError` if it is too large.

    A `rough` one is never too large. It has both ends, and may lack packages between them.
    """
    merged = Frontier(*np.zeros((3, 1), np.int64))
    for own, other in zip(first, second, strict=True):
        issue = Frontier(np.arange(len(own)), own, other)
        if len(merged.package) * len(own) > FEWEST_PRUNED:
            merged, issue = _undominated(merged), _undominated(issue)
        compared = len(merged.package) * len(issue.package)
        if rough and compared > ROUGH_COMPARED:
            merged, issue = _thinned(merged), _thinned(issue)
        elif compared > MOST_COMPARED:
            raise ValueError(
                f"to find the Pareto frontier, {compared:,} packages would be compared at once, "
                f"and the limit is {MOST_COMPARED:,}. Use larger steps or fewer units"
            )
        merged = merged._replace(package=merged.package * len(own))
        merged = Frontier(
            *(np.add.outer(*pair).ravel() for pair in zip(merged, issue, strict=True))
        )
    return _undominated(merged)


def _undominated(packages: Frontier) -> Frontier:
    """Of packages with the same worth to both, the first stays."""
    order = np.lexsort((-packages.second, -packages.first))
    best_so_far = np.maximum.accumulate(packages.second[order])
    return packages.take(order[np.concatenate(([True], best_so_far[1:] > best_so_far[:-1]))])


def _thinned(frontier: Frontier) -> Frontier:
    evenly = np.linspace(0, len(frontier.package) - 1, ROUGH_KEPT).round().astype(np.int64)
    return frontier.take(np.unique(evenly))
