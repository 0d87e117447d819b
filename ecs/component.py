"""Declaring components: one typed class, stored as one array a field."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self, get_args, get_origin, get_type_hints

import numpy as np

from townsfolk.ecs.arrays import Array, Int32, Int64, Rows, is_exact, spans
from townsfolk.ecs.errors import Problem, TownsfolkError, unknown
from townsfolk.ecs.ids import is_built_in
from townsfolk.ecs.native.struct_type import StructType, array_type
from townsfolk.ecs.native.structs import Struct


@dataclass(frozen=True)
class Column:
    default: float = 0
    shape: tuple[int, ...] = ()
    refers_to: type | str | None = None
    dtype: Any = None
    #: Numbers below NONE are allowed. They refer to nothing, and a restore leaves them as they are.
    has_marks: bool = False


def column(default: float = 0, *, width: int = 0, refers_to: type | str | None = None) -> Any:
    """Give a field a default, several values a row, or what its values are the numbers of.

    With `refers_to="place"`, "activity" or "role", values are checked after your code has run, and
    matched by name on a restore. NONE is allowed only if it is the default.
    """
    return Column(default, (width,) if width else (), refers_to)


@dataclass(frozen=True)
class Values:
    """First values for a component: a scalar for all, or an array with one for each entity."""

    kind: type["Component"]
    fields: dict[str, Any]


class Component(Struct):
    """Numbers that many entities have. Subclass it and annotate each field with an array type.

    `world[Kind]` is an instance whose fields are the columns themselves, in the order of
    `entities`. A numba kernel takes it as one argument.
    """

    entities: Int32

    columns: ClassVar[dict[str, Column]]
    _in_kernels: ClassVar[list[StructType]]
    if TYPE_CHECKING:
        _lent: tuple[Array, ...]

    def __init_subclass__(cls) -> None:
        inherited = getattr(cls, "columns", {})
        cls.columns = {
            name: inherited.get(name) or _declared(cls, name, hint)
            for name, hint in get_type_hints(cls).items()
            if get_origin(hint) is not ClassVar
        }
        cls._fields, columns = tuple(cls.columns), cls.columns.values()
        cls._in_kernels = [
            StructType(cls, [array_type(c.dtype, 1 + len(c.shape), readonly) for c in columns])
            for readonly in (False, True)
        ]

    def __init__(self, arrays: Iterable[Array], readonly: bool = False) -> None:
        """One array for each field, `entities` first. One of another type or layout is copied."""
        converted = []
        for (name, column), array in zip(self.columns.items(), arrays, strict=True):
            self._require_exact(name, array)
            copy = None if readonly or np.asarray(array).flags.writeable else True
            converted.append(np.array(array, column.dtype, copy=copy, order="C"))
            if not converted[-1].ndim or converted[-1].shape[1:] != column.shape:
                message = f"needs the shape {('n', *column.shape)}, not {converted[-1].shape}"
                raise TownsfolkError(f"{type(self).__name__}.{name} {message}")
        vars(self).update(vars(self._over(converted, readonly)))

    @classmethod
    def _over(cls, arrays: Iterable[Array], readonly: bool = False) -> Self:
        """For arrays that are known to be contiguous and of the declared types."""
        own, values = vars(made := cls.__new__(cls)), tuple(arrays)
        own.update(zip(cls._fields, values, strict=True))
        own["_lent"], own["_numba_type_"] = values, cls._in_kernels[readonly]
        return made

    @classmethod
    def _require_exact(cls, name: str, values: Any) -> None:
        if not is_exact(values, dtype := cls.columns[name].dtype):
            mend = "Round them yourself, or declare the field with a wider type, such as Float64."
            message = f"{cls.__name__}.{name} holds {dtype}, and would change these values"
            raise TownsfolkError(Problem(message, mend=mend))

    @classmethod
    def of(cls, **fields: Any) -> Values:
        """First values, for `spawn` and `add`. Fields left out take their defaults."""
        if not fields.keys() <= (settable := cls._settable()):
            raise TownsfolkError(
                *(
                    unknown("field", n, sorted(settable), cls.__name__)
                    for n in fields
                    if n not in settable
                )
            )
        # Built-in code gives times with fractions for columns of whole seconds, on purpose.
        for name, values in () if is_built_in(cls) else fields.items():
            cls._require_exact(name, values)
        return Values(cls, fields)

    @classmethod
    def _settable(cls) -> set[str]:
        return set(cls._fields[1:])

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._fields:
            raise TownsfolkError(unknown("field", name, self._fields, type(self).__name__))
        if value is not (column := getattr(self, name)):
            self._require_exact(name, value)
            column[...] = value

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


class Pool(Component):
    """A list of records for each entity, with a capacity of its own.

    The declared fields are indexed by slot. The entity in row `i` fills the slots from
    `start[i]` to `start[i] + size[i]`.
    """

    start: Int64
    size: Int32
    capacity: Int32

    @classmethod
    def _settable(cls) -> set[str]:
        return {"capacity"}

    @classmethod
    def blank(cls, count: int) -> Self:
        """Room for records that belong to no entity, for a kernel to fill."""
        columns = list(cls.columns.values())[POOL_INDEX:]
        return cls._over(_NOBODY + [np.empty((count, *c.shape), c.dtype) for c in columns])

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
        if isinstance(slots, slice):
            slots = np.arange(slots.start, slots.stop)
        return self._over(_NOBODY + [array[slots] for array in self._lent[POOL_INDEX:]])


#: How many of a pool's fields are indexed by row. The rest are indexed by slot.
POOL_INDEX = len(Pool.columns)
_NOBODY: list[Array] = [np.empty(0, column.dtype) for column in Pool.columns.values()]
