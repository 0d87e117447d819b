"""Named arrays that a kernel takes as one argument, at the price of one.

At every call numba works out the type of each array in a named tuple, and counts a reference to it.
In a small town that takes longer than the kernel. A bundle knows its type, and lends its arrays.
"""

from functools import cached_property
from typing import Any, ClassVar

import numba
import numpy as np

from townsfolk.ecs.lending import Lent


class Bundle:
    """The base of a frozen dataclass. In a kernel it is a named tuple, whose arrays are only lent:
    the kernel must not return them, or views of them.
    """

    _fields: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls) -> None:
        cls._fields = tuple(vars(cls).get("__annotations__", ()))

    @cached_property
    def _lent(self) -> tuple[Any, ...]:
        return tuple([_as_lent(getattr(self, name)) for name in self._fields])

    @cached_property
    def _numba_type_(self) -> Any:
        values = [getattr(self, name) for name in self._fields]
        key = type(self), *map(_sort_of, values)
        if (known := _TYPES.get(key)) is None:
            known = _TYPES[key] = Lent(type(self), map(numba.typeof, values))
        return known


_TYPES: dict[tuple[Any, ...], Any] = {}


def _sort_of(value: Any) -> Any:
    """All that a value's type in kernels depends on, which is quicker to tell than the type."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.num
    return value._numba_type_._code if isinstance(value, Bundle) else type(value)


def _as_lent(value: Any) -> Any:
    return value._lent if isinstance(value, Bundle) else np.asarray(value)
