"""Name tables: what the numbers in a column stand for, such as places or roles.

A snapshot stores each table. The numbers can then be matched by name in a world that has other ones.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from townsfolk.ecs.arrays import NONE, Int64


class NameTable(NamedTuple):
    #: With a `size`, any iterable will do. Otherwise it must give the list itself.
    names: Callable[[], Any]
    #: On a restore, names that this world lacks are added to the list instead of being lost.
    keeps_missing: bool = False
    #: How many names there are, if that never changes. It saves making a long list.
    size: int | None = None

    @property
    def last(self) -> int:
        return (len(self.names()) if self.size is None else self.size) - 1


def match_names(saved: Sequence[str], own: Sequence[str | None]) -> Int64:
    """The own number of each saved name, or NONE. One more NONE at the end keeps NONE as it is."""
    numbers = defaultdict[str | None, list[int]](list)
    for number in reversed(range(len(own))):
        numbers[own[number]].append(number)

    def number_of(name: str) -> int:
        # A name that stands twice in both tables is matched in order.
        left = numbers.get(name, [NONE])
        return left.pop() if len(left) > 1 else left[0]

    return np.array([*map(number_of, saved), NONE], np.int64)
