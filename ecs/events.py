"""What happened during one tick, in the order that it happened."""

from collections.abc import Iterator
from typing import Any, TypeVar

T = TypeVar("T")


class Events:
    """An event is any object, usually a batch of arrays. It lasts until the next tick begins."""

    def __init__(self) -> None:
        self._in_order: list[Any] = []
        self._by_kind: dict[type, list[Any]] = {}

    def emit(self, event: object) -> None:
        self._in_order.append(event)
        self._by_kind.setdefault(type(event), []).append(event)

    def __getitem__(self, kind: type[T]) -> tuple[T, ...]:
        return tuple(self._by_kind.get(kind, ()))

    def __iter__(self) -> Iterator[Any]:
        return iter(self._in_order)

    def latest(self, kind: type[T]) -> T | None:
        found: list[T] | None = self._by_kind.get(kind)
        return found[-1] if found else None

    def retract(self, kind: type) -> None:
        """Withdraw this tick's events of one kind."""
        self._by_kind.pop(kind, None)
        self._in_order = [event for event in self._in_order if type(event) is not kind]

    def clear(self) -> None:
        self._in_order = []
        self._by_kind = {}
