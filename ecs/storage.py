"""Where components are kept: dense arrays in order of entity id."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from townsfolk.ecs.arrays import NONE, Array, Int32, Rows, frozen, positions
from townsfolk.ecs.component import Column, Component
from townsfolk.ecs.errors import TownsfolkError
from townsfolk.ecs.native.compiler import kernel
from townsfolk.ecs.read_only import ReadOnlyColumn

#: Arrays this short are not worth shrinking.
SMALL = 4096
#: Is told the kind of a table whose columns have moved, or changed in length.
OnChange: TypeAlias = Callable[[type], None]


class ColumnArrays:
    """Parallel arrays with spare room at the end, so that appending is cheap."""

    def __init__(self, columns: dict[str, Column]) -> None:
        self.arrays = {name: np.zeros((0, *c.shape), c.dtype) for name, c in columns.items()}
        self.length = self._room = 0

    def filled(self) -> list[Array]:
        length = self.length
        return [array[:length] for array in self.arrays.values()]

    @property
    def spare(self) -> int:
        return self._room - self.length

    def make_room(self, count: int) -> bool:
        """Says whether the arrays had to move."""
        if cramped := self.length + count > self._room:
            self._resize(max(self.length + count, self._room * 5 // 4, min(2 * self._room, SMALL)))
        return cramped

    def extend(self, count: int) -> int:
        """Gives where the new entries begin."""
        self.make_room(count)
        self.length += count
        return self.length - count

    def keep(self, order: Array, first: int = 0) -> None:
        """Let some entries be all that there are from a position on."""
        for array in self.arrays.values() if len(order) else ():
            array[first : first + len(order)] = array[order]
        self.cut(first + len(order))

    def cut(self, length: int) -> None:
        self.length = length
        if self._room > max(8 * length, SMALL):
            self._resize(length)

    def delete(self, rows: Rows) -> None:
        """Close up from the first gap, so that short-lived entities leave cheaply."""
        self.keep(*_survivors(rows, self.length))

    def _resize(self, room: int) -> None:
        self._room = room
        for name, array in self.arrays.items():
            self.arrays[name] = np.zeros((room, *array.shape[1:]), array.dtype)
            self.arrays[name][: self.length] = array[: self.length]


class Table:
    """The columns of one component. Components held by the same entities line up row by row."""

    def __init__(
        self, kind: type[Component], on_change: OnChange, columns: dict[str, Column] | None = None
    ) -> None:
        self.kind, self._on_change = kind, on_change
        self.columns = columns or kind.columns
        self.index = ColumnArrays(self.columns)
        self._refresh()

    def for_users(self) -> Component:
        """Like `readable`, but a write gives an error that says what to do."""
        columns = self.readable._asdict().values()
        return self.kind._over((array.view(ReadOnlyColumn) for array in columns), readonly=True)

    def find(self, entities: Array) -> Rows:
        """The row of each entity, or NONE where it has no such component."""
        return positions(self.writable.entities, entities)

    def prepare(self, entities: Int32, values: dict[str, Any]) -> None:
        """Write first values in the spare room, where they count for nothing until `admit`."""
        index, values = self.index, {**values, "entities": entities}
        if index.make_room(len(entities)):
            self._refresh()
        spare = slice(index.length, index.length + len(entities))
        for name, column in self.columns.items():
            try:
                index.arrays[name][spare] = values.get(name, column.default)
            except (ValueError, TypeError, OverflowError) as error:
                field = f"{self.kind.__name__}.{name}"
                raise TownsfolkError(f"{field} cannot take these values: {error}") from None

    def admit(self, count: int) -> None:
        before = self.index.extend(count)
        held = self.index.arrays["entities"][: before + count]
        if not _rises(held[max(before - 1, 0) :]):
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
        """It takes each array out of `fields`, so that a large one can be freed at once."""
        self.index, entities = ColumnArrays(self.columns), fields.pop("entities")
        self.prepare(entities, {name: fields.pop(name) for name in self.columns.keys() & fields})
        self.admit(len(entities))

    def undo(self) -> Callable[[], None]:
        """A function that takes back the next `load`, which writes only to new arrays."""
        before = vars(self).copy()

        def go_back() -> None:
            vars(self).update(before)
            self._refresh()

        return go_back

    def _arrays(self) -> list[Array]:
        return self.index.filled()

    def _refresh(self) -> None:
        arrays = self._arrays()
        self.writable: Any = self.kind._over(arrays)
        self._readable: Any = None
        self._on_change(self.kind)
        held = arrays[0]
        #: The range of its entities, which is empty if it has none.
        self.lowest: int = held.item(0) if len(held) else 0
        self.highest: int = held.item(-1) if len(held) else NONE

    @property
    def readable(self) -> Any:
        if self._readable is None:
            self._readable = self.kind._over(map(frozen, self.writable._lent), readonly=True)
        return self._readable


@kernel
def _rises(values: Int32) -> bool:
    rises = True
    for index in range(1, len(values)):
        rises &= values[index - 1] < values[index]
    return rises


@kernel
def _survivors(rows: Rows, length: int) -> tuple[Rows, int]:
    """Given rows in rising order: the others after the first of them, and that first."""
    kept, gone = np.empty(length - rows[0] - len(rows), np.int64), 0
    for row in range(rows[0], length):
        if gone < len(rows) and rows[gone] == row:
            gone += 1
        else:
            kept[row - rows[0] - gone] = row
    return kept, rows[0]
