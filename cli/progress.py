"""Running a simulation with a progress bar, until its end or Ctrl-C."""

from collections.abc import Iterator
from contextlib import nullcontext, suppress

import typer
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from townsfolk.cli.highlights import Highlights
from townsfolk.cli.minds import print_exchange
from townsfolk.cli.output import INTERRUPTED, console, print_json
from townsfolk.cli.run_summary import print_summary
from townsfolk.ecs import Problem
from townsfolk.minds.model import ModelError
from townsfolk.runs.recording import Recording
from townsfolk.simulation import Simulation

#: Without a terminal, progress is printed as this many lines.
PROGRESS_LINES = 4


def carry_on(
    sim: Simulation, ticks: int, recording: Recording[Simulation] | None, as_json: bool, debug: bool
) -> None:
    """Run the ticks, save the recording and print the summary."""
    out, highlights = console(stderr=True), Highlights(sim)
    interrupted = True
    with recording or nullcontext(), suppress(KeyboardInterrupt):
        for _ in _progress(sim, ticks):
            try:
                sim.step()
            except ModelError as error:
                hint = (
                    f"Saved at tick {sim.tick:,}: townsfolk resume {recording.path}"
                    if recording
                    else f"Stopped at tick {sim.tick:,}. With --out, a run can be resumed from there."
                )
                raise ModelError(*error.problems, Problem(hint, warning=True)) from None
            for exchange in sim.exchanges if debug else ():
                print_exchange(exchange, stderr=True)
            if not as_json:
                highlights.update()
        interrupted = False
    if not sim.between_ticks:
        raise typer.Exit(INTERRUPTED)
    if as_json:
        print_json(sim.summary())
    else:
        print_summary(sim, highlights)
    if recording:
        hint = f" Carry on with: townsfolk resume {recording.path}" if interrupted else ""
        out.print(f"Saved in {recording.path}, at tick {sim.tick:,}.{hint}", soft_wrap=True)
    if interrupted:
        raise typer.Exit(INTERRUPTED)


def progress_bar() -> Progress:
    """It shows only on a terminal, and goes when it ends."""
    out, text = console(stderr=True), TextColumn("{task.description}")
    columns = (text, BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    return Progress(*columns, console=out, transient=True, disable=not out.is_terminal)


def _progress(sim: Simulation, ticks: int) -> Iterator[None]:
    out = console(stderr=True)
    with progress_bar() as progress:
        task = progress.add_task("starting", total=ticks)
        for done in range(1, ticks + 1):
            yield
            if out.is_terminal:
                progress.update(task, completed=done, description=f"{sim.now:%a %H:%M}")
            elif done * PROGRESS_LINES // ticks > (done - 1) * PROGRESS_LINES // ticks:
                out.print(f"{sim.now:%a %H:%M}  {done:,} of {ticks:,} ticks")
