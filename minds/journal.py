"""What a model was asked and what came back, kept so that nothing is paid for twice."""

import threading
from typing import Any, Protocol

from townsfolk.ecs import Resource

#: Of a simulation that is not recorded. The oldest go first.
MOST_HELD = 20_000


class Store(Protocol):
    """Where a recorded run keeps its entries."""

    def find(self, key: str) -> dict[str, Any] | None: ...

    def keep(self, key: str, entry: dict[str, Any]) -> None:
        """It is on disk when this returns."""


class Journal(Resource):
    """Entries of plain JSON, by a key that stands for all that was asked. Any thread may use it."""

    def __init__(self) -> None:
        self.store: Store | None = None
        self._held: dict[str, dict[str, Any]] = {}
        self._lock = threading.RLock()

    def find(self, key: str) -> dict[str, Any] | None:
        with self._lock:
            return self._held.get(key) or (self.store.find(key) if self.store else None)

    def keep(self, key: str, entry: dict[str, Any]) -> None:
        with self._lock:
            self._held[key] = entry
            if len(self._held) > MOST_HELD:
                del self._held[next(iter(self._held))]
            if self.store:
                self.store.keep(key, entry)
