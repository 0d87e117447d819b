"""The decorators that compile a function, and a timer that leaves out the time of compiling."""

import gc
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
from numba.core import event, registry
from numba.extending import intrinsic

from townsfolk.ecs.native.cache import KernelCache
from townsfolk.ecs.native.steps import Step

F = TypeVar("F", bound=Callable[..., Any])
_OPTIONS = {"nopython": True, "boundscheck": None, "error_model": "numpy", "no_cfunc_wrapper": True}
#: With `NUMBA_DISABLE_JIT=1`, kernels run as plain Python.
JIT_DISABLED = bool(numba.config.DISABLE_JIT)


class Kernel(registry.CPUDispatcher):  # type: ignore[misc]
    """A function that numba compiles when Python first calls it with some types."""

    def __init__(self, function: FunctionType) -> None:
        super().__init__(function, {}, _OPTIONS | {"nogil": True})
        # A function typed at the prompt has no file to be cached beside.
        if not function.__code__.co_filename.startswith("<"):
            self._cache = KernelCache(function, dict(self.targetoptions))

    def compile(self, signature: Any) -> Any:
        with without_collector():
            return super().compile(signature)

    def typeof_pyval(self, value: Any) -> Any:
        """numba is slow to look up a class that it has not met, and each struct is one."""
        if (kind := getattr(value, "_numba_type_", None)) is None:
            return super().typeof_pyval(value)
        self._types_active_call.add(kind)
        return kind

    def is_stored(self, signature: Any) -> bool:
        return isinstance(self._cache, KernelCache) and self._cache.has(signature, self.targetctx)

    def _compile_for_args(self, *arguments: Any) -> Any:
        """numba calls this when it has no code for the arguments, and then calls the result."""
        stand_in = on_first_call.find and on_first_call.find(self, arguments)
        return stand_in or super()._compile_for_args(*arguments)


class _FirstCall(threading.local):
    #: If set, it may give a function to call in place of a kernel that is not loaded.
    find: Callable[[Kernel, tuple[Any, ...]], Callable[..., Any] | None] | None = None


@contextmanager
def without_collector() -> Iterator[None]:
    """numba makes millions of objects, and frees few. The collector would walk them in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def kernel(function: F) -> F:
    """Compile a function on first use, and cache it on disk. Its arguments can be components."""
    return function if JIT_DISABLED else cast(F, Kernel(cast(FunctionType, function)))


def inline(function: F) -> F:
    """Compile a function into each kernel that calls it.

    It does no reference counting. So it cannot create arrays, and the only arrays that it may
    return are fields of a component or struct. Its signed integers are all 64 bits wide.
    """
    return cast(F, Step(function, _OPTIONS | {"forceinline": True}))


def subroutine(function: F) -> F:
    """Like `inline`, but a kernel holds one copy. For a long step that it calls in many places."""
    return cast(F, Step(function, _OPTIONS))


def intrinsic_or(plain: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Like numba's `intrinsic`, but a call from Python goes to the function `plain`."""

    def decorate(definition: Callable[..., Any]) -> Any:
        made = intrinsic(definition)
        made.__class__ = type("Intrinsic", (type(made),), {"__call__": staticmethod(plain)})
        return made

    return decorate


class _Stopwatch(threading.local):
    seconds = 0.0
    depth = 0
    started = 0.0


class _CompilerTime(event.Listener):  # type: ignore[misc]
    """Measure how long numba holds its lock: while it compiles, and while it loads from disk."""

    def on_start(self, _: Any) -> None:
        if stopwatch.depth == 0:
            stopwatch.started = time.perf_counter()
        stopwatch.depth += 1

    def on_end(self, _: Any) -> None:
        stopwatch.depth -= 1
        if stopwatch.depth == 0:
            stopwatch.seconds += time.perf_counter() - stopwatch.started


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Log a notice when the first built-in kernel is compiled, and count the kernels."""

    logged, kernels = False, 0

    def on_start(self, compiling: Any) -> None:
        self.kernels += isinstance(compiling.data["dispatcher"], Kernel)
        ours = str(compiling.data["dispatcher"].py_func.__module__).startswith("townsfolk.")
        if ours and not self.logged:
            self.logged = True
            logging.getLogger("townsfolk").warning(
                "Townsfolk is compiling its kernels. Each is compiled once, and then cached. "
                "`townsfolk compile` does it beforehand, on every core."
            )

    def on_end(self, _: Any) -> None:
        pass


def working_seconds() -> float:
    """A timer that stops while this thread compiles or loads kernels."""
    return time.perf_counter() - stopwatch.seconds


on_first_call, stopwatch, notice = _FirstCall(), _Stopwatch(), _CompileNotice()
event.register("numba:compiler_lock", _CompilerTime())
event.register("numba:compile", notice)
