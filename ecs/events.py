"""What happened during one tick, in the order that it happened."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from townsfolk.ecs.errors import TownsfolkError
from townsfolk.ecs.reprs import short_repr

T = TypeVar("T")


@short_repr
class Events:
    """An event is any object, usually a batch of arrays. It lasts until the next tick begins."""

    def __init__(self) -> None:
        self._in_order: list[Any] = []
        self._by_kind: dict[type, list[Any]] = {}
        #: For kinds that are made from other events only when somebody asks: how to make them.
        self.derived: dict[type, Callable[[], Iterable[Any]]] = {}
        #: For some kinds, a function that raises if an event is not fit to be emitted.
        self.checks: dict[type, Callable[[Any], object]] = {}
        #: When their tick began, in the clock's seconds.
        self.began = 0.0

    def _summary(self) -> str:
        return f"{len(self._in_order):,} in this tick"

    def emit(self, event: object) -> None:
        if check := self.checks.get(type(event)):
            check(event)
        self._in_order.append(event)
        self._by_kind.setdefault(type(event), []).append(event)

    def __getitem__(self, kind: type[T]) -> tuple[T, ...]:
        if not isinstance(kind, type):
            raise TownsfolkError(f"events are found by their class, not by {kind!r}")
        emitted = tuple(self._by_kind.get(kind, ()))
        return (*self.derived[kind](), *emitted) if kind in self.derived else emitted

    def __iter__(self) -> Iterator[Any]:
        return iter(self._in_order)

    def latest(self, kind: type[T]) -> T | None:
        found: Sequence[T] | None = self[kind] if kind in self.derived else self._by_kind.get(kind)
        return found[-1] if found else None

    def retract(self, kind: type) -> None:
        """Withdraw this tick's events of one kind."""
        self._by_kind.pop(kind, None)
        self._in_order = [event for event in self._in_order if type(event) is not kind]

    def clear(self) -> None:
        self._in_order = []
        self._by_kind = {}
