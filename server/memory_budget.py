"""The memory that all of a server's runs share."""

import gc
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from townsfolk.ecs import Problem, TownsfolkError, World
from townsfolk.ecs.pools import PoolTable
from townsfolk.server.errors import FullError
from townsfolk.server.memory_estimate import COPIES, MemoryEstimate
from townsfolk.simulation import Simulation
from townsfolk.watchers import Watcher

MEBIBYTE = 2**20
#: Below this, a collection takes more time than its memory is worth.
WORTH_COLLECTING = 256 * MEBIBYTE
MENDS = {
    "settings": "Lower memory_capacity, known_places, most_ties or tendency_window, or have "
    "fewer agents, goals or known places.",
    "decisions": "Have fewer agents, fewer activities at places, or lower known_places.",
    "history": "Give the agents fewer goals.",
}


def require_fits(limit: int, parts: Counter[str]) -> None:
    """Refuse what could not run even alone, and name the largest cause."""
    if parts.total() > limit:
        [(cause, size)] = parts.most_common(1)
        message = (
            f"it would take up to {_mebibytes(parts.total())} of memory, {_mebibytes(size)} of it "
            f"for {cause}, and this server's limit is {_mebibytes(limit)}"
        )
        field = "agents" if cause in ("decisions", "history") else cause
        raise TownsfolkError(Problem(message, field, mend=MENDS.get(cause, "")))


class MemoryBudget:
    """Counts the bytes that each run, and each check of a document, may take."""

    def __init__(self, limit: int) -> None:
        self.limit, self._lock = limit, threading.Lock()
        self._taken: dict[object, int] = {}
        self._released = 0

    def take(self, owner: object, size: int, *, force: bool = False) -> None:
        """Set an owner's share. Unless forced, raise if the others leave no room."""
        with self._lock:
            free = self.limit - sum(self._taken.values()) + self._taken.get(owner, 0)
            if size > free and not force:
                message = (
                    f"it needs up to {_mebibytes(size)}, and the other runs leave "
                    f"{_mebibytes(max(free, 0))} of this server's {_mebibytes(self.limit)}"
                )
                raise FullError(Problem(message, "memory", mend="Delete a run."))
            self._taken[owner] = size
            if collect := self._released > WORTH_COLLECTING:
                self._released = 0
        if collect:
            # A world refers to itself, so its arrays stay until the next full collection.
            gc.collect()

    def release(self, owner: object) -> None:
        with self._lock:
            self._released += self._taken.pop(owner, 0)

    @contextmanager
    def holding(self, size: int) -> Iterator[None]:
        self.take(owner := object(), size)
        try:
            yield
        finally:
            self.release(owner)


class RunMemory(Watcher):
    """One run's share of the budget. It grows with inputs, and if the run outgrows its estimate."""

    def __init__(self, budget: MemoryBudget, *, trusted: bool = False) -> None:
        #: The run that the server was started with counts, but is not held to the limit.
        self._trusted = trusted
        self._budget, self._size, self._released = budget, 0, False
        #: The bytes of waiting inputs that are not kept after their tick.
        self._waiting = 0
        self._world: World | None = None
        self.estimate: MemoryEstimate

    def admit(self, estimate: MemoryEstimate, *, force: bool = False) -> None:
        parts = estimate.parts() + Counter(inputs=self._waiting)
        if not force:
            require_fits(self._budget.limit, parts)
        self._resize(max(parts.total(), self._measured()), force)
        self.estimate = estimate

    @contextmanager
    def admitting(self, estimate: MemoryEstimate, waiting: int) -> Iterator[None]:
        """Make room for an input, and give it back if the input is refused."""
        before = self.estimate
        self._waiting += waiting
        try:
            self.admit(estimate, force=self._trusted)
            yield
        except BaseException:
            self._waiting -= waiting
            self.admit(before, force=True)
            raise

    def admit_fork_of(self, parent: "RunMemory") -> None:
        self._resize(parent._size)
        self.estimate = parent.estimate

    def watch(self, sim: Simulation) -> None:
        self._world = sim.world
        sim.watchers.append(self)

    def release(self) -> None:
        self._released = True
        self._budget.release(self)

    def before_tick(self) -> None:
        """Work that piles up has no bound, so measure it. An error here pauses the run."""
        if self._released:
            return
        if self._waiting:
            self._waiting = 0
            self.admit(self.estimate, force=True)
        if (size := self._measured()) > self._size:
            self._resize(size, self._trusted)

    def _resize(self, size: int, force: bool = False) -> None:
        self._budget.take(self, size, force=force)
        self._size = size
        # The run may have been deleted from another thread.
        if self._released:
            self._budget.release(self)

    def _measured(self) -> int:
        tables = [] if self._world is None else list(self._world.tables.values())
        stores = [table.index for table in tables]
        stores += [table.records for table in tables if isinstance(table, PoolTable)]
        return COPIES * sum(array.nbytes for store in stores for array in store.arrays.values())


def _mebibytes(size: int) -> str:
    return f"{size / MEBIBYTE:,.0f} MiB"
