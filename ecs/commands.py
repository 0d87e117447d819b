"""Structural changes that wait for the end of the phase."""

from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from townsfolk.ecs.arrays import Array, Int32
from townsfolk.ecs.reprs import short_repr
from townsfolk.ecs.validator import Validator


class _Structure(Protocol):
    """The part of a world that commands change."""

    validator: Validator

    def checking(self, author: str) -> AbstractContextManager[None]: ...

    def reserve_ids(self, count: int) -> Int32: ...

    def create(self, reserved: Int32, *parts: object) -> Int32: ...

    def add(self, entities: ArrayLike, *parts: object) -> None: ...

    def remove(self, entities: ArrayLike, kind: type) -> None: ...

    def despawn(self, entities: ArrayLike) -> None: ...


@short_repr
class Commands:
    """The world's `spawn`, `add`, `remove` and `despawn`, put off so that rows hold still.

    They are carried out in the order given, with removals of entities last.
    """

    def __init__(self, world: _Structure) -> None:
        self._world = world
        self._changes: deque[Callable[[], object]] = deque()
        self._doomed: list[Array] = []

    def _summary(self) -> str:
        return f"{len(self._changes) + len(self._doomed):,} waiting"

    def spawn(self, *parts: object, count: int = 1) -> Int32:
        """The ids are valid at once; the entities exist when the phase ends."""
        entities = self._world.reserve_ids(count)
        self._queue(partial(self._world.create, entities, *parts))
        return entities

    def add(self, entities: ArrayLike, *parts: object) -> None:
        self._queue(partial(self._world.add, np.array(entities), *parts))

    def remove(self, entities: ArrayLike, kind: type) -> None:
        self._queue(partial(self._world.remove, np.array(entities), kind))

    def despawn(self, entities: ArrayLike) -> None:
        """Two systems may remove the same entity in one phase."""
        self._doomed.append(np.array(entities, ndmin=1))

    def call(self, change: Callable[[], object]) -> None:
        """Run a function that changes the structure directly."""
        self._queue(change)

    def _queue(self, change: Callable[[], object]) -> None:
        author = self._world.validator.author
        self._changes.append(partial(self._checked, change, author) if author else change)

    def _checked(self, change: Callable[[], object], author: str) -> None:
        with self._world.checking(author):
            change()

    def __bool__(self) -> bool:
        return bool(self._changes or self._doomed)

    def flush(self) -> None:
        while self:
            while self._changes:
                self._changes.popleft()()
            if self._doomed:
                doomed, self._doomed = np.concatenate(self._doomed), []
                self._world.despawn(doomed)

    def discard(self) -> None:
        self._changes.clear()
        self._doomed.clear()
