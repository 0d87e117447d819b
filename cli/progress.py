"""Running with a progress bar."""

from collections.abc import Callable

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from townsfolk.cli.output import console
from townsfolk.simulation import Simulation

#: Where there is no terminal to redraw, progress is this many lines.
LINES = 4


def run_with_progress(sim: Simulation, ticks: int, after_tick: Callable[[], None]) -> None:
    out = console(stderr=True)
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
    )
    with Progress(*columns, console=out, transient=True, disable=not out.is_terminal) as progress:
        task = progress.add_task("starting", total=ticks)
        for done in range(1, ticks + 1):
            sim.step()
            after_tick()
            if out.is_terminal:
                progress.update(task, completed=done, description=f"{sim.now:%a %H:%M}")
            elif done * LINES // ticks > (done - 1) * LINES // ticks:
                out.print(f"{sim.now:%a %H:%M}  {done:,} of {ticks:,} ticks")
