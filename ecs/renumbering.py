"""Carrying a restored snapshot's numbers over to this world's, by name."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from townsfolk.ecs.arrays import NO_ROWS, NONE, Array, Int64
from townsfolk.ecs.component import Component
from townsfolk.ecs.ids import OURS
from townsfolk.ecs.names import match_names
from townsfolk.ecs.pools import PoolTable
from townsfolk.ecs.storage import Table
from townsfolk.ecs.world import World


class Restored:
    """What `restore` had to change. Functions given to `setup.on_restore` get it too."""

    def __init__(self, *, world: World) -> None:
        #: What the world has and the save lacked: "Kind", "Kind.field", or "place 'Inn'".
        self.added: list[str] = []
        #: What the save had and the world cannot hold, each as a sentence.
        self.lost: list[str] = []
        self._world = world
        self._saved: dict[object, list[str]] = {}
        self._numbers: dict[object, Int64] = {}
        self._affected: dict[tuple[type, str], Array] = {}

    def __repr__(self) -> str:
        return f"Restored(added={self.added}, lost={self.lost})"

    def changed(self, table: str) -> bool:
        """Whether a name table, such as "place", differs from the one in the save."""
        return table in self._numbers

    def saved_names(self, table: str) -> list[str]:
        """The names that a table had in the save, by their numbers there."""
        own = self._world.name_tables[table].names
        names: list[Any] = self._saved[table] if table in self._saved else own()
        return list(names)

    def renumber(self, table: str, saved: ArrayLike) -> Int64:
        """This world's numbers for some of the save's. What is gone gives NONE, and is reported."""
        return self._renumber(table, np.asarray(saved, np.int64))

    def affected(self, kind: type[Component], *fields: str) -> Array:
        """The entities that referred, in any of some fields, to something that is gone."""
        return np.unique(np.concatenate([self._affected.get((kind, f), NO_ROWS) for f in fields]))

    def _renumber(self, table: object, saved: Array) -> Int64:
        if table not in self._numbers:
            return saved
        # Numbers below NONE refer to nothing in the table.
        numbers: Int64 = np.where(
            saved < NONE, saved, self._numbers[table][np.maximum(saved, NONE)]
        )
        gone = np.unique(saved[(numbers == NONE) & (saved != NONE)]).tolist()
        lines = (f"the {_label(table, self._saved[table][number])} is gone" for number in gone)
        self.lost[:] = dict.fromkeys([*self.lost, *lines])
        return numbers


def match_tables(restored: Restored, tables: Mapping[str, list[str]]) -> None:
    """Compare a save's name tables with the world's, and renumber the columns that differ."""
    world = restored._world
    for key, saved in tables.items():
        if (table := world.name_tables.get(key)) is None or saved == (own := list(table.names())):
            continue
        if table.keeps_missing:
            known, own = set(own), table.names()
            own.extend(name for name in dict.fromkeys(saved) if name not in known)
        else:
            known = set(saved)
            restored.added += [_label(key, name) for name in own if name not in known]
        renumber_columns(restored, key, saved, match_names(saved, own))


def renumber_columns(restored: Restored, key: object, saved: list[str], numbers: Int64) -> None:
    """Renumber every column that refers to a table. `numbers` is as from `match_names`."""
    restored._saved[key], restored._numbers[key] = saved, numbers
    for table in restored._world.tables.values():
        for field, column in table.kind.columns.items():
            if column.refers_to == key:
                _renumber_field(restored, table, field)


def _renumber_field(restored: Restored, table: Table, field: str) -> None:
    """A value that is gone takes the default. A record that cannot do without it is dropped."""
    held, column, saved = table.writable, table.kind.columns[field], table.live(field)
    numbers = restored._renumber(column.refers_to, saved)
    gone, rows = (numbers == NONE) & (saved != NONE), np.arange(len(held))
    numbers[gone] = column.default
    gone = gone.any(axis=1) if column.shape else gone
    if isinstance(table, PoolTable):
        getattr(held, field)[held.slots()] = numbers
        restored._affected[table.kind, field] = held.entities[held.owners(rows)[gone]]
        if column.default != NONE and gone.any():
            table.keep(rows, ~gone)
    else:
        saved[...] = numbers
        restored._affected[table.kind, field] = held.entities[gone]


def _label(table: object, name: str | None) -> str:
    return f"{str(table).removeprefix(OURS)} {str(name).removeprefix(OURS)!r}"
