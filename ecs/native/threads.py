"""A world's threads. A kernel's result never depends on how its range is split among them."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np

from townsfolk.ecs.errors import Problem, TownsfolkError
from townsfolk.ecs.native.compiler import JIT_DISABLED
from townsfolk.ecs.native.parallel import BOARD_WORDS, Part, run_helper

#: Memory limits the speed of a tick more than arithmetic does, so more threads seldom help.
MAX_DEFAULT_THREADS = 4
MAX_THREADS = 256
#: With this many parts, the threads finish at about the same time.
PARTS_PER_THREAD = 8
#: A range with fewer grains than this is shared only with helpers that are already awake.
MIN_GRAINS_TO_WAKE = 16
#: How many times a helper finds no job before it sleeps. This takes a millisecond or two.
MAX_IDLE_POLLS = 4000


class Threads:
    """The calling thread and its helpers. No helper starts until there is enough work to share."""

    def __init__(self, count: int | None = None) -> None:
        self.count = min(cores(), MAX_DEFAULT_THREADS) if count is None else count

    @property
    def count(self) -> int:
        return self._count

    @count.setter
    def count(self, count: int) -> None:
        if not (isinstance(count, int) and 1 <= count <= MAX_THREADS):
            raise TownsfolkError(
                Problem(f"it must be from 1 to {MAX_THREADS}, not {count!r}", "threads")
            )
        self._count = count
        # The key is the process id, because threads do not survive a fork.
        self._helpers: dict[int, _Helpers] = {}

    def over(self, size: int, grain: int) -> Part:
        """Share `range(size)`. Pass the result to a kernel that begins with `own_part`.

        Only the last part can be smaller than `grain`. A grain should be about 10 µs of work.
        The result points to memory of this object, so keep the object until the kernel returns.
        """
        if size < 2 * grain or self._count == 1 or JIT_DISABLED:
            return whole(size)
        if (helpers := self._helpers.get(process := os.getpid())) is None:
            helpers = self._helpers[process] = _Helpers(self._count - 1)
        if size >= MIN_GRAINS_TO_WAKE * grain:
            helpers.wake()
        elif helpers.all_asleep:
            return whole(size)
        return 0, size, 0, helpers.address, max(grain, -(-size // (PARTS_PER_THREAD * self._count)))


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def whole(size: int) -> Part:
    """Like `Threads.over`, but the calling thread does all the work."""
    return 0, size, 0, 0, 0


def load_helper() -> None:
    """Compile or load the helpers' kernel, so that the first helper does not have to."""
    run_helper(0, 0, 0)


class _Helpers:
    """The helper threads of one process, and the board that they watch for jobs."""

    def __init__(self, count: int) -> None:
        self._board = np.zeros(BOARD_WORDS, np.int64)
        self.address: int = self._board.ctypes.data
        self._pool = ThreadPoolExecutor(count, "townsfolk")
        self._count, self._asleep = count, list(range(1, count + 1))

    @property
    def all_asleep(self) -> bool:
        return len(self._asleep) == self._count

    def wake(self) -> None:
        while self._asleep:
            # Another caller may take the last one first.
            with suppress(IndexError):
                self._pool.submit(self._help, self._asleep.pop())

    def _help(self, thread: int) -> None:
        run_helper(self.address, thread, MAX_IDLE_POLLS)
        self._asleep.append(thread)
