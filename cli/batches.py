"""What the commands that run many jobs share: their options, progress and tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.table import Table

from townsfolk.cli.output import INTERRUPTED, console
from townsfolk.ecs.reprs import counted
from townsfolk.lab.sweeps.job_queue import Watch
from townsfolk.lab.sweeps.wording import TextTable
from townsfolk.runtime.progress import PROGRESS_LINES

MAX_ROWS = 24
_TEXT_COLUMNS = (
    "Metric",
    "Group",
    "Condition",
    "Arm",
    "Why",
    "Fallbacks",
    "Task",
    "Agent",
    "Against",
)

Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster instead.")
]


def cost_in_words(calls: int, tokens: int, money: float) -> str:
    return f"{counted(calls, 'call')} and {tokens:,} tokens" + f", for {money:,.2f}" * bool(money)


def print_text_table(out: Console, title: str, text_table: TextTable) -> None:
    if not text_table.rows:
        return
    hidden = len(text_table.rows) - MAX_ROWS
    out.print(
        f"\n{title}" + f" ({hidden:,} more rows are in the report)" * (hidden > 0), style="bold"
    )
    table = Table(box=None, padding=(0, 0, 0, 2), header_style="dim")
    for heading in text_table.headings:
        if heading in _TEXT_COLUMNS:
            table.add_column(heading, overflow="fold")
        else:
            table.add_column(heading, justify="right", no_wrap=heading != "Seeds")
    for row in text_table.rows[:MAX_ROWS]:
        table.add_row(*row)
    out.print(table)


@contextmanager
def progress_of(noun: str, folder: Path) -> Iterator[Watch]:
    out, shown = console(stderr=True), 0
    columns = (f"{noun}s", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=out, transient=True, disable=not out.is_terminal) as progress:
        task = progress.add_task("", total=None)

        def watch(finished: int, total: int) -> None:
            nonlocal shown
            progress.update(task, completed=finished, total=total)
            if not out.is_terminal and finished * PROGRESS_LINES // total > shown:
                shown = finished * PROGRESS_LINES // total
                out.print(f"{finished:,} of {counted(total, noun)}")

        try:
            yield watch
        except KeyboardInterrupt:
            out.print(
                f"Finished {noun}s are in {folder}. Run it again to carry on.", soft_wrap=True
            )
            raise typer.Exit(INTERRUPTED) from None
