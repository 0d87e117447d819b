"""Compiling kernels on every core, before they are needed.

numba learns a kernel's types only when it is called, and a program calls one kernel after another.
So the program is first rehearsed. There, a kernel that is not in the cache runs as plain Python,
and its types are noted. Other processes compile what is noted, and store it in the cache.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
from numba.core import registry, serialize

from townsfolk.ecs.native import cache, cache_files
from townsfolk.ecs.native.compiler import (
    JIT_DISABLED,
    Kernel,
    notice,
    on_first_call,
    without_collector,
)
from townsfolk.ecs.native.fingerprint import compiled_with, fingerprint
from townsfolk.ecs.native.structs import Struct
from townsfolk.ecs.native.threads import cores

#: Is told the share that is done, from 0 to 1, and the number of kernels found so far.
OnProgress = Callable[[float, int], None]
#: Each takes up to 600 MB. With more, the largest kernel alone sets the time.
MAX_PROCESSES = 12
#: With a longer array, compiling a kernel is quicker than running it as plain Python.
MAX_ITEMS_IN_PYTHON = 250_000
#: What any function and any kernel cost to compile, in bytes of bytecode.
SIZE_OF_A_FUNCTION, SIZE_OF_A_KERNEL = 150, 2000


class _Job(NamedTuple):
    kernel: Kernel
    signature: tuple[Any, ...]
    functions: frozenset[FunctionType]


def _size(functions: Iterable[FunctionType]) -> int:
    """About how long they take to compile, in bytes of bytecode."""
    return sum(len(function.__code__.co_code) + SIZE_OF_A_FUNCTION for function in functions)


def compile_ahead(rehearse: Callable[[], object], on_progress: OnProgress | None = None) -> int:
    """Compile the kernels that a function calls, and return how many there were.

    Plain Python rounds differently, so nothing that `rehearse` computes may be kept. If it raises,
    the kernels that it did not reach are left for their first use.
    """
    if JIT_DISABLED or not can_store():
        return 0
    with without_collector(), _Jobs(on_progress) as jobs:
        on_first_call.find, finished = jobs.note, True
        try:
            with np.errstate(all="ignore"):
                rehearse()
        except Exception:
            finished = False
            logging.getLogger("townsfolk").debug("A rehearsal stopped early.", exc_info=True)
        finally:
            on_first_call.find = None
        jobs.finish()
    if finished:
        cache_files.store(__file__, _mark_name(), b"")
    return len(jobs.found)


def compile_at_first_use(
    rehearse: Callable[[], object], on_progress: OnProgress | None = None
) -> None:
    """Once a cache has been filled, so few kernels are missing that a rehearsal would not pay."""
    if not was_filled():
        compile_ahead(rehearse, on_progress)


def was_filled() -> bool:
    return bool(list(cache_files.stored(__file__, _mark_name())))


def can_store() -> bool:
    return cache_files.is_writable(cache_files.folders_for(__file__)[-1])


def _mark_name() -> str:
    """The file that says that a cache has been filled, for these versions and settings."""
    target = cache.target(registry.cpu_target.target_context.codegen())
    return f"{fingerprint((version('townsfolk'), cache.VERSIONS, target))[:24]}.mark"


class _Jobs:
    """The kernels to compile, and the processes that compile them."""

    def __init__(self, on_progress: OnProgress | None) -> None:
        self.found: dict[tuple[Kernel, Any], int] = {}
        self._waiting: list[_Job] = []
        self._begun: set[FunctionType] = set()
        self._changed = threading.Condition()
        self._workers: list[tuple[threading.Thread, subprocess.Popen[bytes]]] = []
        self._on_progress, self._size_done = on_progress, 0
        self._all_found = self._in_python = False

    def __enter__(self) -> "_Jobs":
        # A progress bar says it better.
        notice.logged |= self._on_progress is not None
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._all_found, self._waiting = True, []
            self._changed.notify_all()
        for thread, process in self._workers:
            process.kill()
            thread.join()
            with suppress(OSError):
                process.communicate()

    def note(self, kernel: Kernel, arguments: tuple[Any, ...]) -> Callable[..., Any] | None:
        """What a rehearsal calls in place of a kernel. With None, the kernel is compiled now."""
        if self._in_python:
            return kernel.py_func  # type: ignore[no-any-return]
        signature = tuple(map(kernel.typeof_pyval, arguments))
        if _longest(arguments) > MAX_ITEMS_IN_PYTHON:
            return None
        if (kernel, signature) not in self.found:
            if kernel.is_stored(signature):
                return None
            self._add(_Job(kernel, signature, compiled_with(kernel.py_func)))

        def in_python(*given: Any) -> Any:
            self._in_python = True
            try:
                return kernel.py_func(*map(_with_attributes, given))
            finally:
                self._in_python = False

        return in_python

    def finish(self) -> None:
        """Compile in this process too, until all is done."""
        with self._changed:
            self._all_found = True
            self._changed.notify_all()
        for job in self._taken():
            job.kernel.compile(job.signature)
        for thread, _ in self._workers:
            thread.join()

    def _add(self, job: _Job) -> None:
        with self._changed:
            self.found[job.kernel, job.signature] = _size(job.functions) + SIZE_OF_A_KERNEL
            self._waiting.append(job)
            self._changed.notify()
        self._report(0)
        # A process takes a second to start, which a few kernels do not repay.
        if len(self._workers) < min(cores(), MAX_PROCESSES, len(self.found) // 3 + 1) - 1:
            with suppress(OSError):
                self._start_worker()

    def _taken(self) -> Iterator[_Job]:
        """The jobs of one process.

        Large ones go first, so that all processes end at about one time. But a process prefers
        those whose steps it has compiled already, and leaves those whose steps another has.
        """
        own: set[FunctionType] = set()

        def worth(job: _Job) -> int:
            shared = _size(job.functions & own) - _size((job.functions & self._begun) - own)
            return _size(job.functions) + 2 * shared

        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._all_found)
                if not self._waiting:
                    return
                self._waiting.remove(job := max(self._waiting, key=worth))
                own |= job.functions
                self._begun |= job.functions
            yield job
            self._report(self.found[job.kernel, job.signature])

    def _report(self, size_done: int) -> None:
        with self._changed:
            self._size_done += size_done
            share = self._size_done / sum(self.found.values()) if self._all_found else 0.0
            if self._on_progress:
                self._on_progress(share, len(self.found))

    def _start_worker(self) -> None:
        # In a frozen program, or one that embeds Python, this would start the program again.
        if not os.path.basename(sys.executable or "").lower().startswith("python"):  # noqa: PTH119
            return
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        thread = threading.Thread(target=self._feed, args=(process,), daemon=True)
        self._workers.append((thread, process))
        thread.start()

    def _feed(self, process: Any) -> None:
        """If the process fails, its one job is left for the kernel's first use."""
        with suppress(OSError):
            for job in self._taken() if process.stdout.readline() else ():
                function = job.kernel.py_func
                named = (function.__module__, function.__qualname__, job.signature)
                pickle.dump(serialize.dumps(named), process.stdin)
                process.stdin.flush()
                if not process.stdout.readline():
                    return


def _with_attributes(value: Any) -> Any:
    """A compiled kernel returns records whose fields are not attributes in Python."""
    is_records = isinstance(value, np.ndarray) and value.dtype.names
    return value.view((np.record, value.dtype)) if is_records else value


def _longest(value: Any) -> int:
    """The number of items in the largest array among some arguments."""
    if isinstance(value, Struct):
        value = vars(value)["_lent"]
    return max(map(_longest, value), default=0) if isinstance(value, tuple) else np.size(value)


def _work() -> None:
    """Say "ready" and take a job, until the other process closes the pipe."""
    with without_collector(), suppress(EOFError):
        while True:
            print("ready", flush=True)
            module, name, signature = pickle.loads(pickle.load(sys.stdin.buffer))
            getattr(import_module(module), name).compile(signature)


if __name__ == "__main__":
    _work()
