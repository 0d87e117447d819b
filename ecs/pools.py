"""Where pools are kept: each entity has a run of slots in arrays that all share."""

from typing import Any

import numpy as np

from townsfolk.ecs.arrays import (
    Array,
    Bool,
    Int32,
    Rows,
    batches,
    count_each,
    offsets,
    spans,
    where,
)
from townsfolk.ecs.component import POOL_INDEX, Component, Pool
from townsfolk.ecs.ids import is_built_in
from townsfolk.ecs.native.compiler import kernel
from townsfolk.ecs.storage import ColumnArrays, OnChange, Table

#: A pool of this few records is not worth closing up.
FEW_RECORDS = 256


class PoolTable(Table):
    """The records of one pool. Growing may move them, so fetch `world[Kind]` again afterwards."""

    #: The column that says how many slots each entity has.
    _room_column = "capacity"

    def __init__(self, kind: type[Component], on_change: OnChange) -> None:
        columns = list(kind.columns.items())
        self.record_columns, self._built_in = dict(columns[POOL_INDEX:]), is_built_in(kind)
        self.records = ColumnArrays(self.record_columns)
        index = dict(columns[:POOL_INDEX])
        super().__init__(kind, on_change, index | {self._room_column: index["capacity"]})

    @property
    def room(self) -> Int32:
        return self.index.arrays[self._room_column][: self.index.length]

    def admit(self, count: int) -> None:
        index, spare = self.index.arrays, slice(self.index.length, self.index.length + count)
        index["start"][spare] = self._allot(index[self._room_column][spare])
        super().admit(count)

    def delete(self, rows: Rows) -> None:
        self.index.delete(rows)
        if self.records.length > FEW_RECORDS:
            self._close_up()
        self._refresh()

    def expect(self, records: int) -> None:
        """Make room at once for entities that will come in several batches."""
        self.records.make_room(records)
        self._refresh()

    def assign(self, rows: Rows, sizes: Array, **fields: Any) -> None:
        """Replace the records of some entities, given one entity after another."""
        self._require_exact(fields)
        self.writable.size[rows] = 0
        self.append(rows, sizes, **fields)

    def append(self, rows: Rows, sizes: Array, **fields: Any) -> None:
        """Add `sizes[i]` records to each of some distinct rows, growing those that lack room."""
        self._require_exact(fields)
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
        if not len(short := where(needed > pool.capacity[rows])):
            return
        self._move(rows[short], np.maximum(needed[short], pool.capacity[rows[short]] * 2))

    def trim(self, least: int) -> None:
        """Take back the room that entities once grew into, down to some capacity."""
        pool = self.writable
        pool.capacity = np.maximum(pool.size, least)
        self._lay_out()

    def is_sound(self) -> bool:
        """Whether every entity's slots are inside the records."""
        pool = self.writable
        inside = (pool.start >= 0) & (pool.start <= self.records.length - self.room)
        fit = (pool.size >= 0) & (pool.size <= np.minimum(self.room, pool.capacity))
        return bool((inside & fit).all())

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
        self.records = ColumnArrays(self.record_columns)
        super().load(fields)
        self._fill(fields)

    def _require_exact(self, fields: dict[str, Any]) -> None:
        for name in () if self._built_in else fields.keys() & self.record_columns.keys():
            self.kind._require_exact(name, fields[name])

    def _fill(self, fields: dict[str, Array]) -> None:
        edges = offsets(self.writable.size)
        for name, array in self.records.arrays.items():
            values = fields.pop(name)
            for rows in batches(np.arange(len(self.writable))):
                array[self.writable.slots(rows)] = values[edges[rows[0]] : edges[rows[-1] + 1]]

    def _move(self, rows: Rows, room: Array) -> None:
        """Give some distinct rows new slots, at the end of the records."""
        pool = self.writable
        old_slots = pool.slots(rows)
        self.room[rows], pool.start[rows] = room, self._allot(room)
        new_slots = pool.slots(rows)
        for array in self.records.arrays.values():
            array[new_slots] = array[old_slots]
        self._refresh()

    def _lay_out(self, spare: int = 0) -> None:
        """Copy the records to new arrays, in which each entity has its room and there are no gaps."""
        pool, edges = self.writable, offsets(self.room)
        records = ColumnArrays(self.record_columns)
        records.make_room(int(edges[-1]) + spare)
        records.extend(int(edges[-1]))
        for rows in batches(np.arange(len(pool))):
            old, new = pool.slots(rows), spans(edges[rows], pool.size[rows])
            for name, array in records.arrays.items():
                array[new] = self.records.arrays[name][old]
        self.records, pool.start = records, edges[:-1]
        self._refresh()

    def _allot(self, capacities: Array) -> Array:
        edges = offsets(capacities)
        starts: Array = self.records.extend(int(edges[-1])) + edges[:-1]
        return starts

    def _close_up(self) -> None:
        _, start, size = self.index.filled()[:3]
        if (edges := offsets(self.room))[-1] < self.records.length / 2:
            old, new = spans(start, size), spans(edges[:-1], size)
            for array in self.records.arrays.values():
                array[new] = array[old]
            start[:] = edges[:-1]
            self.records.cut(int(edges[-1]))

    def _arrays(self) -> list[Array]:
        return self.index.filled()[:POOL_INDEX] + self.records.filled()


class GrowingPoolTable(PoolTable):
    """A pool whose `capacity` is only a limit. An entity gets slots as it comes to need them.

    Call `make_room` or `make_room_for_all` before a kernel adds records.
    """

    _room_column = "room"

    def admit(self, count: int) -> None:
        index, spare = self.index.arrays, slice(self.index.length, self.index.length + count)
        index["room"][spare] = self._room_for(index["size"][spare], index["capacity"][spare])
        super().admit(count)

    def reserve(self, rows: Rows, needed: Array) -> None:
        capacity = self.writable.capacity
        capacity[rows] = np.maximum(needed, capacity[rows])
        self._grow(rows, needed)

    def make_room(self, rows: Array) -> None:
        """For one more record for each entry of `rows`, which may repeat."""
        pool, rows = self.writable, rows.astype(np.int64)
        if _any_short(pool.size, self.room, pool.capacity, rows):
            rows, counts = np.unique(rows, return_counts=True)
            self._grow(rows, pool.size[rows] + counts)

    def make_room_for_all(self, more: Int32) -> None:
        pool, room = self.writable, self.room
        if len(rows := where((room < pool.capacity) & (room - pool.size < more))):
            self._grow(rows, pool.size[rows] + more[rows])

    def _grow(self, rows: Rows, needed: Array) -> None:
        """A few move to the end, and leave gaps. When there is no room there, all get new room."""
        pool = self.writable
        if not len(short := where(np.minimum(needed, pool.capacity[rows]) > self.room[rows])):
            return
        rows, needed = rows[short], needed[short]
        room = self._room_for(needed, pool.capacity[rows])
        if room.sum() <= self.records.spare:
            self._move(rows, room)
            return
        # No room shrinks: a kernel may be about to fill what was made for it.
        self.room[:] = np.maximum(self.room, self._room_for(pool.size, pool.capacity))
        self.room[rows] = room
        self._lay_out(spare=int(self.room.sum()) // 8)

    def _room_for(self, size: Array, capacity: Array) -> Array:
        room: Array = np.minimum(np.maximum(size + size // 4, first_room(self.kind)), capacity)
        return room


def table_for(kind: type[Component], on_change: OnChange) -> Table:
    if not issubclass(kind, Pool):
        return Table(kind, on_change)
    return (GrowingPoolTable if first_room(kind) else PoolTable)(kind, on_change)


def first_room(kind: type) -> int:
    """How many slots each entity of a growing pool begins with. 0 for any other pool."""
    return int(vars(kind).get("__first_room__", 0))


@kernel
def _any_short(size: Int32, room: Int32, capacity: Int32, rows: Rows) -> bool:
    """`size` counts the repeats, and is then put back."""
    short = False
    for row in rows:
        size[row] += 1
        short |= room[row] < min(size[row], capacity[row])
    for row in rows:
        size[row] -= 1
    return short
