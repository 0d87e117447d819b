"""Checks on what users' code wrote. Kernels do not check bounds, so a bad index must stop here."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

import numpy as np

from townsfolk.ecs.arrays import NONE, Array
from townsfolk.ecs.errors import Problem, TownsfolkError
from townsfolk.ecs.names import NameTable
from townsfolk.ecs.pools import PoolTable
from townsfolk.ecs.storage import Table

#: Says what is wrong with a component, or gives None.
Rule: TypeAlias = Callable[[], str | None]


def called_by_user() -> bool:
    """Whether the function that asks was called from outside this package."""
    return not sys._getframe(2).f_globals.get("__name__", "").startswith("townsfolk.")


class Validator:
    def __init__(self, tables: dict[type, Table], names: dict[object, NameTable]) -> None:
        self._tables, self._names = tables, names
        self.rules: defaultdict[type, list[Rule]] = defaultdict(list)
        #: While users' code runs: what it is, and the components that it has got for writing.
        self.author = ""
        self.touched: set[type] | None = None
        #: Components that may hold a bad value. No tick begins until they pass.
        self.suspect: set[type] = set()

    def check(self, author: str) -> None:
        if faults := list(self.faults(sorted(self.suspect, key=lambda kind: kind.__name__))):
            raise TownsfolkError(*(Problem(f"{author} left {fault}") for fault in faults))
        self.suspect.clear()

    def faults(self, kinds: Iterable[type]) -> Iterator[str]:
        for kind in kinds:
            table = self._tables[kind]
            if isinstance(table, PoolTable) and not table.is_sound():
                yield f"{kind.__name__} with a start, size or capacity that its records do not have"
            else:
                yield from self._bad_indexes(table)
                yield from filter(None, (rule() for rule in self.rules.get(kind, ())))

    def _bad_indexes(self, table: Table) -> Iterator[str]:
        for field, column in table.kind.columns.items():
            if column.refers_to not in self._names:
                continue
            first, last = NONE if column.default == NONE else 0, self._names[column.refers_to].last
            first = np.iinfo(column.dtype).min if column.has_marks else first
            # Gathering a pool's filled slots is slow, so all slots are tried first.
            if _outside(getattr(table.writable, field), first, last) is None:
                continue
            if (value := _outside(table.live(field), first, last)) is not None:
                valid = f"it goes from {max(first, NONE)} to {last}"
                yield f"{table.kind.__name__}.{field} at {value}: {valid}"


def _outside(values: Array, first: int, last: int) -> int | None:
    """One of the values that are out of a range, if there are any."""
    if not values.size:
        return None
    low, high = int(values.min()), int(values.max())
    return low if low < first else high if high > last else None
