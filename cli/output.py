"""Printing. Results go to stdout, and all else to stderr. Text is never read as markup."""

import json
import sys
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from pydantic_core import to_jsonable_python
from rich.console import Console
from rich.table import Table
from rich.text import Text

from townsfolk.ecs import Problem
from townsfolk.ecs.errors import MOST_PROBLEMS_SHOWN
from townsfolk.events import Answer, Speech
from townsfolk.views.explanations import Explanation

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_json(result: Any) -> None:
    json.dump(to_jsonable_python(result), sys.stdout, indent=2)
    print()


def problems_as_json(problems: Iterable[Problem]) -> list[dict[str, Any]]:
    return [asdict(problem) for problem in problems]


def print_problems(
    problems: list[Problem], *, stderr: bool, most: int | None = MOST_PROBLEMS_SHOWN
) -> None:
    out = console(stderr=stderr)
    for problem in problems[:most]:
        label = ("warning: ", "yellow") if problem.warning else ("error: ", "bold red")
        out.print(Text.assemble(label, str(problem)), soft_wrap=True)
    if hidden := len(problems) - len(problems[:most]):
        out.print(f"... and {hidden:,} more, which `townsfolk check` lists")


def print_table(out: Console, title: str, rows: list[Any]) -> None:
    if rows:
        table = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
        for row in rows:
            table.add_row(*row)
        out.print(f"\n{title}", style="bold")
        out.print(table)


def given_by(answer: Answer | Explanation | Speech) -> str:
    return f"rules, in place of {answer.stood_in_for}" if answer.stood_in_for else answer.mind or ""
