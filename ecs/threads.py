"""Sharing a kernel's range among threads. What a kernel gives never depends on how it was split."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar

from townsfolk.ecs.errors import Problem, TownsfolkError

T = TypeVar("T")
#: The tick waits on memory more than on arithmetic, so more than this seldom helps.
USUAL_MOST, MOST = 4, 256


class Threads:
    """One world's. None is started until there is enough work to share."""

    def __init__(self, count: int | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.count = min(cores or 1, USUAL_MOST) if count is None else count

    @property
    def count(self) -> int:
        return self._count

    @count.setter
    def count(self, count: int) -> None:
        if not (isinstance(count, int) and 1 <= count <= MOST):
            raise TownsfolkError(Problem(f"it must be from 1 to {MOST}, not {count!r}", "threads"))
        self._count = count
        self._pools: dict[int, ThreadPoolExecutor] = {}

    def run(self, kernel: Callable[..., T], size: int, *arguments: Any, grain: int) -> list[T]:
        """Call `kernel(low, high, *arguments)` for parts of `range(size)`, and give the results in order.

        No part is smaller than `grain`, which should be about a tenth of a millisecond's work.
        """
        parts = min(self._count, size // grain)
        if parts < 2:
            return [kernel(0, size, *arguments)]
        # By process, since threads do not survive a fork.
        if (pool := self._pools.get(os.getpid())) is None:
            pool = self._pools[os.getpid()] = ThreadPoolExecutor(self._count - 1, "townsfolk")
        own, *others = pairwise(size * part // parts for part in range(parts + 1))
        futures = [pool.submit(kernel, *part, *arguments) for part in others]
        try:
            first = kernel(*own, *arguments)
        finally:
            # Also after an interrupt, nothing may still be writing.
            rest = [future.result() for future in futures]
        return [first, *rest]
