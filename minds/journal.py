"""What a model was asked and what came back, kept so that nothing is paid for twice."""

import threading
from typing import Any, Protocol

#: In memory. The oldest go first.
MOST_HELD = 10_000


class Store(Protocol):
    """Where a recorded run keeps its entries."""

    def find(self, key: str) -> dict[str, Any] | None: ...

    def keep(self, key: str, entry: dict[str, Any]) -> None:
        """It is on disk when this returns."""


class Journal:
    """Entries of plain JSON, by a key that stands for all that was asked. Any thread may use it."""

    def __init__(self) -> None:
        self._store: Store | None = None
        self._held: dict[str, dict[str, Any]] = {}
        self._lock = threading.RLock()

    def attach(self, store: Store | None) -> None:
        """Use a store from now on. It gets what is held, since a replay may need any of it."""
        with self._lock:
            self._store = store
            for key, entry in self._held.items():
                if store is not None:
                    store.keep(key, entry)

    def share_with(self, fork: "Journal") -> None:
        """Let a fork in memory and its parent each reuse what the other has paid for."""
        fork._held, fork._lock = self._held, self._lock

    def find(self, key: str) -> dict[str, Any] | None:
        with self._lock:
            stored = None if self._store is None else self._store.find(key)
            if stored is not None:
                self._hold(key, stored)
            elif key in self._held:
                self.keep(key, self._held[key])
            return self._held.get(key)

    def keep(self, key: str, entry: dict[str, Any]) -> None:
        with self._lock:
            self._hold(key, entry)
            if self._store is not None:
                self._store.keep(key, entry)

    def _hold(self, key: str, entry: dict[str, Any]) -> None:
        self._held[key] = entry
        if len(self._held) > MOST_HELD:
            del self._held[next(iter(self._held))]
