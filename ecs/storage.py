"""Where components are kept: dense arrays in order of entity id."""

from typing import Any

import numpy as np

from townsfolk.ecs.arrays import (
    NONE,
    Array,
    Bool,
    Int32,
    Rows,
    batches,
    count_each,
    frozen,
    offsets,
    positions,
    spans,
    where,
)
from townsfolk.ecs.component import POOL_INDEX, Column, Component
from townsfolk.ecs.errors import TownsfolkError

#: Arrays this short are not worth shrinking.
SMALL = 64
#: Nor is a pool of this few records worth closing up.
FEW_RECORDS = 256


class Block:
    """Parallel arrays with spare room at the end, so that appending is cheap."""

    def __init__(self, columns: dict[str, Column]) -> None:
        self.arrays = {name: np.zeros((0, *c.shape), c.dtype) for name, c in columns.items()}
        self.length = 0

    def filled(self) -> dict[str, Array]:
        return {name: array[: self.length] for name, array in self.arrays.items()}

    def make_room(self, count: int) -> None:
        for name, array in self.arrays.items():
            if self.length + count > len(array):
                room = max(self.length + count, len(array) * 5 // 4)
                self.arrays[name] = np.zeros((room, *array.shape[1:]), array.dtype)
                self.arrays[name][: self.length] = array[: self.length]

    def extend(self, count: int) -> slice:
        self.make_room(count)
        self.length += count
        return slice(self.length - count, self.length)

    def keep(self, order: Array) -> None:
        self.arrays = {name: array[order] for name, array in self.arrays.items()}
        self.length = len(order)

    def delete(self, rows: Rows) -> None:
        """Close up in place from the first gap, so that short-lived entities leave cheaply."""
        first = int(rows.min())
        kept = np.ones(self.length - first, bool)
        kept[rows - first] = False
        tail = where(kept) + first
        self.length = first + len(tail)
        for name, array in self.arrays.items():
            array[first : self.length] = array[tail]
            if len(array) > max(4 * self.length, SMALL):
                self.arrays[name] = array[: self.length].copy()


class Table:
    """The columns of one component. Components held by the same entities line up row by row."""

    def __init__(self, kind: type[Component], columns: dict[str, Column] | None = None) -> None:
        self.kind = kind
        self.columns = columns or kind.columns
        self.index = Block(self.columns)
        self._refresh()

    def find(self, entities: Array) -> Rows:
        """The row of each entity, or NONE where it has no such component."""
        return positions(self.writable.entities, entities)

    def prepare(self, count: int, values: dict[str, Any]) -> dict[str, Array]:
        """Turn first values into columns, before anything is changed."""
        prepared = {}
        for name, column in self.columns.items():
            prepared[name] = np.empty((count, *column.shape), column.dtype)
            try:
                prepared[name][...] = values.get(name, column.default)
            except (ValueError, TypeError, OverflowError) as error:
                where_ = f"{self.kind.__name__}.{name}"
                raise TownsfolkError(f"{where_} cannot take these values: {error}") from None
        return prepared

    def insert(self, entities: Int32, prepared: dict[str, Array]) -> None:
        added = self.index.extend(len(entities))
        for name, values in {**prepared, "entities": entities}.items():
            self.index.arrays[name][added] = values
        held = self.index.arrays["entities"][: added.stop]
        joined = held[max(added.start - 1, 0) :]
        if (joined[1:] < joined[:-1]).any():
            self.index.keep(held.argsort())
        self._refresh()

    def delete(self, rows: Rows) -> None:
        self.index.delete(rows)
        self._refresh()

    def live(self, name: str) -> Array:
        """One field's values, in an order that does not depend on how they are laid out."""
        values: Array = getattr(self.writable, name)
        return values

    def saved_fields(self) -> list[str]:
        return list(self.kind.columns)

    def load(self, fields: dict[str, Array]) -> None:
        self.index = Block(self.columns)
        self.insert(fields["entities"], self.prepare(len(fields["entities"]), fields))

    def _arrays(self) -> list[Array]:
        return list(self.index.filled().values())

    def _refresh(self) -> None:
        arrays = self._arrays()
        self.writable: Any = self.kind(arrays)
        self._readable: Any = None
        held = arrays[0]
        #: The range of its entities, which is empty if it has none.
        self.lowest: int = held.item(0) if len(held) else 0
        self.highest: int = held.item(-1) if len(held) else NONE

    @property
    def readable(self) -> Any:
        if self._readable is None:
            self._readable = self.kind(map(frozen, self.writable._values), readonly=True)
        return self._readable


class PoolTable(Table):
    """The records of one pool. Growing may move them, so fetch `world[Kind]` again afterwards."""

    def __init__(self, kind: type[Component]) -> None:
        columns = list(kind.columns.items())
        self.record_columns = dict(columns[POOL_INDEX:])
        self.records = Block(self.record_columns)
        super().__init__(kind, dict(columns[:POOL_INDEX]))

    def insert(self, entities: Int32, prepared: dict[str, Array]) -> None:
        super().insert(entities, {**prepared, "start": self._allot(prepared["capacity"])})

    def delete(self, rows: Rows) -> None:
        super().delete(rows)
        self._reclaim()

    def expect(self, records: int) -> None:
        """Make room at once for entities that will come in several batches."""
        self.records.make_room(records)
        self._refresh()

    def assign(self, rows: Rows, sizes: Array, **fields: Any) -> None:
        """Replace the records of some entities, given one entity after another."""
        self.writable.size[rows] = 0
        self.append(rows, sizes, **fields)

    def append(self, rows: Rows, sizes: Array, **fields: Any) -> None:
        """Add `sizes[i]` records to each of some distinct rows, growing those that lack room."""
        before = self.writable.size[rows]
        self.reserve(rows, before + sizes)
        slots = spans(self.writable.start[rows] + before, sizes)
        for name, column in self.record_columns.items():
            self.records.arrays[name][slots] = fields.get(name, column.default)
        self.writable.size[rows] = before + sizes

    def push(self, rows: Rows, **fields: Any) -> None:
        """Add one record for each entry of `rows`, which may repeat."""
        if not len(rows):
            return
        order = rows.argsort(kind="stable")
        rows = rows[order]
        ordered = {name: v[order] if isinstance(v, np.ndarray) else v for name, v in fields.items()}
        edges = where(np.concatenate(([True], rows[1:] != rows[:-1], [True])))
        self.append(rows[edges[:-1]], edges[1:] - edges[:-1], **ordered)

    def keep(self, rows: Rows, kept: Bool) -> None:
        """Drop records of some distinct rows. `kept` has a flag for each of their `slots`."""
        pool = self.writable
        survivors = pool.slots(rows)[kept]
        pool.size[rows] = count_each(kept, pool.size[rows])
        slots = pool.slots(rows)
        for array in self.records.arrays.values():
            array[slots] = array[survivors]

    def reserve(self, rows: Rows, needed: Array) -> None:
        """Make room for so many records in each of some distinct rows."""
        pool = self.writable
        short = needed > pool.capacity[rows]
        if not short.any():
            return
        rows = rows[short]
        old_slots = pool.slots(rows)
        pool.capacity[rows] = np.maximum(needed[short], pool.capacity[rows] * 2)
        pool.start[rows] = self._allot(pool.capacity[rows])
        new_slots = pool.slots(rows)
        for array in self.records.arrays.values():
            array[new_slots] = array[old_slots]
        self._refresh()

    def trim(self, least: int) -> None:
        """Take back the room that entities once grew into, down to some capacity."""
        pool = self.writable
        pool.capacity = np.maximum(pool.size, least)
        edges, kept = (
            offsets(pool.capacity),
            {name: self.live(name) for name in self.record_columns},
        )
        self.records = Block(self.record_columns)
        self.records.extend(int(edges[-1]))
        pool.start = edges[:-1]
        self._refresh()
        self._fill(kept)

    def live(self, name: str) -> Array:
        values, pool = super().live(name), self.writable
        if name not in self.record_columns:
            return values
        edges = offsets(pool.size)
        if np.array_equal(pool.start, edges[:-1]):
            return values[: edges[-1]]
        gathered = np.empty((edges[-1], *values.shape[1:]), values.dtype)
        for rows in batches(np.arange(len(pool))):
            gathered[edges[rows[0]] : edges[rows[-1] + 1]] = values[pool.slots(rows)]
        return gathered

    def saved_fields(self) -> list[str]:
        return [name for name in self.kind.columns if name != "start"]

    def load(self, fields: dict[str, Array]) -> None:
        self.records = Block(self.record_columns)
        super().load(fields)
        self._fill(fields)

    def _fill(self, fields: dict[str, Array]) -> None:
        edges = offsets(self.writable.size)
        for rows in batches(np.arange(len(self.writable))):
            slots = self.writable.slots(rows)
            for name, array in self.records.arrays.items():
                array[slots] = fields[name][edges[rows[0]] : edges[rows[-1] + 1]]

    def _allot(self, capacities: Array) -> Array:
        edges = offsets(capacities)
        starts: Array = self.records.extend(int(edges[-1])).start + edges[:-1]
        return starts

    def _reclaim(self) -> None:
        pool = self.writable
        if max(pool.capacity.sum() * 2, FEW_RECORDS) < self.records.length:
            self.records.keep(spans(pool.start, pool.capacity))
            pool.start = offsets(pool.capacity)[:-1]
            self._refresh()

    def _arrays(self) -> list[Array]:
        return [*super()._arrays(), *self.records.filled().values()]
