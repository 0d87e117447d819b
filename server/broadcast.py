"""Messages from a run's thread to its clients, in bounded memory."""

import asyncio
import threading
from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple

from pydantic_core import to_json


class Batch(NamedTuple):
    """Some messages, serialised once for everybody."""

    texts: list[str]
    size: int


def batch_of(messages: Iterable[Any]) -> Batch:
    encoded = [to_json(message) for message in messages]
    return Batch([each.decode() for each in encoded], sum(map(len, encoded)))


class Client:
    """A backlog, which a run's thread fills and the server's event loop empties."""

    def __init__(self, most_bytes: int) -> None:
        self._most, self._loop = most_bytes, asyncio.get_running_loop()
        self._lock, self._arrived = threading.Lock(), asyncio.Event()
        self._batches: deque[Batch] = deque()
        self._size = 0

    def offer(self, batch: Batch) -> bool:
        """False if it is too far behind, and has lost its backlog."""
        with self._lock:
            fits = not self._batches or self._size + batch.size <= self._most
            if fits:
                self._batches.append(batch)
                self._size += batch.size
            else:
                self._batches.clear()
                self._size = 0
        self.wake()
        return fits

    def wake(self) -> None:
        self._loop.call_soon_threadsafe(self._arrived.set)

    def take(self) -> Batch | None:
        with self._lock:
            self._arrived.clear()
            if not self._batches:
                return None
            self._size -= self._batches[0].size
            return self._batches.popleft()

    async def wait(self) -> None:
        await self._arrived.wait()


class Channel:
    """The clients that are up to date. One that falls behind is left out until it joins again."""

    def __init__(self) -> None:
        self.clients: set[Client] = set()
        self.closed = False

    def publish(self, batch: Batch) -> None:
        for client in list(self.clients):
            if not client.offer(batch):
                self.clients.discard(client)
                client.wake()

    def close(self) -> None:
        self.closed = True
        for client in list(self.clients):
            client.wake()
