"""Showing how far some ticks have got, in a notebook or a terminal."""

import sys
import time
from collections.abc import Generator, Iterable
from contextlib import AbstractContextManager, closing, nullcontext
from datetime import timedelta
from importlib import import_module
from typing import TYPE_CHECKING

from townsfolk.ecs import Clock
from townsfolk.ecs.native.compiler import working_seconds

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

#: Without a terminal, progress is printed as this many lines.
PROGRESS_LINES = 4
#: In seconds: the wait before a notebook shows a bar that nobody asked for, and between updates.
DELAY, INTERVAL = 1.5, 0.25

Ticks = Generator[None, None, None]


def progress_of(
    clock: Clock, ticks: range, progress: bool | None
) -> AbstractContextManager[Iterable[object]]:
    """Something to loop over, once for each tick."""
    # One tick is a host's loop, which must pay nothing.
    if progress or (progress is None and len(ticks) > 1):
        if _in_notebook():
            return closing(_notebook_bar(clock, len(ticks), 0 if progress else DELAY))
        if progress:
            from rich.console import Console

            out = Console(stderr=True, highlight=False)
            return closing(terminal_bar(clock, len(ticks), out, sys.stdout.isatty()))
    return nullcontext(ticks)


def terminal_bar(clock: Clock, ticks: int, out: "Console", takes_stdout: bool = True) -> Ticks:
    with progress_bar(out, takes_stdout) as bar:
        task = bar.add_task("starting", total=ticks)
        for done in range(1, ticks + 1):
            yield
            if out.is_terminal:
                bar.update(task, completed=done, description=f"{clock.now:%a %H:%M}")
            elif done * PROGRESS_LINES // ticks > (done - 1) * PROGRESS_LINES // ticks:
                out.print(_status(clock, done, ticks))


def progress_bar(out: "Console", takes_stdout: bool = True) -> "Progress":
    """With `takes_stdout`, what is printed while the bar shows goes to `out`, above the bar."""
    from rich import progress

    return progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=out,
        transient=True,
        disable=not out.is_terminal,
        redirect_stdout=takes_stdout,
    )


def _in_notebook() -> bool:
    """A kernel has imported IPython already, so nothing is imported here."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _notebook_bar(clock: Clock, ticks: int, delay: float) -> Ticks:
    handle, shown = import_module("IPython.display").DisplayHandle(), False
    first_over = due = time.perf_counter()
    due += delay
    try:
        for done in range(ticks):
            now = time.perf_counter()
            if done == 1:
                # Neither the first tick nor compiling says anything about the other ticks.
                first_over = working_seconds()
            if now >= due:
                text = _status(clock, done, ticks)
                if done > 1:
                    left = (working_seconds() - first_over) / (done - 1) * (ticks - done)
                    text += f", {timedelta(seconds=round(left))} left"
                html = f'<progress value="{done}" max="{ticks}"></progress> {text}'
                show = handle.update if shown else handle.display
                shown, due = True, now + INTERVAL
                show({"text/plain": text, "text/html": html}, raw=True)
            yield
    finally:
        if shown:
            handle.update({"text/plain": "", "text/html": ""}, raw=True)


def _status(clock: Clock, done: int, ticks: int) -> str:
    return f"{clock.now:%a %H:%M}  {done:,} of {ticks:,} ticks"
