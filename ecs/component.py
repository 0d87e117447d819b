"""Declaring components: one typed class, stored as one array a field."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any, ClassVar, Self, get_args, get_origin, get_type_hints

import numpy as np

from townsfolk.ecs.arrays import Array, Int32, Int64, Rows, spans
from townsfolk.ecs.errors import TownsfolkError, unknown


@dataclass(frozen=True)
class Column:
    default: float = 0
    shape: tuple[int, ...] = ()
    refers_to: type | None = None
    dtype: Any = None


def column(default: float = 0, *, width: int = 0, refers_to: type | None = None) -> Any:
    """Give a field a default, several values a row, or the resource that its values index."""
    return Column(default, (width,) if width else (), refers_to)


@dataclass(frozen=True)
class Values:
    """First values for a component: a scalar for all, or an array with one for each entity."""

    kind: type["Component"]
    fields: dict[str, Any]


class Component(tuple[Array, ...]):
    """Numbers that many entities have. Subclass it and annotate each field with an array type.

    `world[Kind]` is an instance whose fields are the columns themselves, in the order of
    `entities`. It is a named tuple underneath, so a numba kernel takes it as one argument.
    """

    __slots__ = ()
    entities: Int32

    columns: ClassVar[dict[str, Column]]
    _fields: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls) -> None:
        inherited = getattr(cls, "columns", {})
        cls.columns = {
            name: inherited.get(name) or _declared(cls, name, hint)
            for name, hint in get_type_hints(cls).items()
            if get_origin(hint) is not ClassVar
        }
        cls._fields = tuple(cls.columns)
        for position, name in enumerate(cls._fields):
            setattr(cls, name, _in_place(position))

    @classmethod
    def of(cls, **fields: Any) -> Values:
        """First values, for `spawn` and `add`. Fields left out take their defaults."""
        settable = cls._settable()
        if wrong := [
            unknown("field", n, settable, cls.__name__) for n in fields if n not in settable
        ]:
            raise TownsfolkError(*wrong)
        return Values(cls, fields)

    @classmethod
    def _settable(cls) -> Iterable[str]:
        return cls._fields[1:]

    def _asdict(self) -> dict[str, Array]:
        return dict(zip(self._fields, self, strict=True))

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._fields:
            raise TownsfolkError(unknown("field", name, self._fields, type(self).__name__))
        super().__setattr__(name, value)

    def __len__(self) -> int:
        return len(self.entities)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)} entities: {', '.join(self._fields[1:])}>"


def _declared(kind: type, name: str, hint: Any) -> Column:
    dtype = _scalar_in(hint)
    if dtype is None or not issubclass(dtype, np.number | np.bool_):
        raise TownsfolkError(
            f"{kind.__name__}.{name} must be annotated with a numeric array type, such as Float32. "
            "For other data, use a dataclass as an object component."
        )
    given = vars(kind).get(name, 0)
    return replace(given if isinstance(given, Column) else Column(given), dtype=np.dtype(dtype))


def _scalar_in(hint: Any) -> type | None:
    if get_origin(hint) is None:
        return hint if isinstance(hint, type) and issubclass(hint, np.generic) else None
    return next(filter(None, map(_scalar_in, get_args(hint))), None)


def _in_place(position: int) -> property:
    def write(component: Component, value: Any) -> None:
        if value is not component[position]:
            component[position][...] = value

    return property(itemgetter(position), write)


class Pool(Component):
    """A list of records for each entity, with a capacity of its own.

    The declared fields are indexed by slot. The entity in row `i` fills the slots from
    `start[i]` to `start[i] + size[i]`.
    """

    __slots__ = ()
    start: Int64
    size: Int32
    capacity: Int32

    @classmethod
    def _settable(cls) -> Iterable[str]:
        return ("capacity",)

    @classmethod
    def records(cls, count: int, **fields: Any) -> Self:
        """New records, which belong to no entity. Fields left out take their defaults."""
        arrays = []
        for position, (name, column) in enumerate(cls.columns.items()):
            arrays.append(np.empty((count * (position >= POOL_INDEX), *column.shape), column.dtype))
            arrays[-1][...] = fields.get(name, column.default)
        return cls(arrays)

    def span(self, row: int) -> slice:
        """The filled slots of one entity."""
        return slice(self.start[row], self.start[row] + self.size[row])

    def slots(self, rows: Rows | slice = slice(None)) -> Int64:
        """The filled slots of several entities, one entity after another."""
        return spans(self.start[rows], self.size[rows])

    def owners(self, rows: Rows) -> Rows:
        """For each of `slots(rows)`, the position in `rows` of the entity that it belongs to."""
        return np.arange(len(rows)).repeat(self.size[rows])

    def take(self, slots: Array | slice) -> Self:
        """A copy of some records, which belongs to no entity."""
        index = [array[:0].copy() for array in self[:POOL_INDEX]]
        if isinstance(slots, slice):
            slots = np.arange(slots.start, slots.stop)
        return type(self)([*index, *(array[slots] for array in self[POOL_INDEX:])])


#: How many of a pool's fields are indexed by row. The rest are indexed by slot.
POOL_INDEX = len(Pool.columns)
