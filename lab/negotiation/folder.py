"""A negotiation's results on disk.

`UNFINISHED` is the first file to be written and the last to be removed. While it is there, the
same command may write all the others again. So a kill at any moment leaves a folder that can go on.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.lab.figure_files import FIGURES, NO_MATPLOTLIB, can_draw, save_figures
from townsfolk.lab.files import DRAFT_PREFIX, creating
from townsfolk.lab.formats import write_csv
from townsfolk.lab.negotiation.config import InWrittenOrder
from townsfolk.lab.negotiation.report import figures_by_section, render_report
from townsfolk.lab.negotiation.results import Results
from townsfolk.minds.journal import Journal
from townsfolk.records.calls import open_calls
from townsfolk.records.errors import writing

HISTORY, TABLE, REPORT, CALLS = "history.json", "episodes.csv", "report.html", "calls.sqlite"
#: The episodes up to the last stop. A finished negotiation has `HISTORY` instead.
UNFINISHED = "unfinished.json"
#: A key of `UNFINISHED`. That of 0.1.0 lacks it.
WRITTEN_ORDER = "written_order"


class FinishedError(TownsfolkError):
    """The folder holds the whole results of the same request. `history` is its history."""

    history: dict[str, Any]


def uses_written_order(out: str | Path) -> bool:
    """Whether a folder has replies to prompts that depend on the order of the config's keys."""
    folder = Path(out)
    with writing(folder):
        return (folder / CALLS).exists() and _read(folder / UNFINISHED).get(WRITTEN_ORDER, True)


@contextmanager
def saving_to(out: str | Path | None, results: Results, journal: Journal) -> Iterator[None]:
    """Save each reply as it arrives, so that the same command resumes an interrupted run."""
    if out is None:
        yield
        return
    folder = Path(out)
    order = {WRITTEN_ORDER: isinstance(results.config, InWrittenOrder)}
    with writing(folder):
        _require_unfinished(folder, results)
        for draft in [*folder.glob(f"{DRAFT_PREFIX}*"), *folder.glob(f"{FIGURES}/{DRAFT_PREFIX}*")]:
            shutil.rmtree(draft)
        if not (folder / UNFINISHED).exists():
            _write_json(folder / UNFINISHED, results.history() | order)
    with open_calls(folder / CALLS) as calls:
        journal.attach(calls)
        try:
            yield
        except BaseException:
            _write_json(folder / UNFINISHED, results.history() | order)
            raise
        finally:
            journal.attach(None)
        # The rules may finish in a folder where a model began. Its replies were paid for.
        has_replies = results.model["calls"] or calls.entries()
    _save(folder, results)
    with writing(folder):
        if not has_replies:
            (folder / CALLS).unlink()
        (folder / UNFINISHED).unlink()


def _require_unfinished(folder: Path, results: Results) -> None:
    names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    ours = (
        {HISTORY, TABLE, REPORT, FIGURES, _optimized_name(results)}
        if UNFINISHED in names
        else set()
    )
    if all(name.startswith((CALLS, UNFINISHED, ".")) for name in names - ours):
        return
    message = "it is already there, and was left as it is"
    problem = Problem(message, file=str(folder), mend="Give a new folder.")
    history = {} if UNFINISHED in names else _read(folder / HISTORY)
    if results.request is None or history.get("request") != results.request:
        raise TownsfolkError(problem)
    error = FinishedError(problem)
    error.history = history
    raise error


def _save(folder: Path, results: Results) -> None:
    if find_spec("plotly") is None:
        results.warnings.append('The report needs plotly: pip install ".[lab]"')
    elif not can_draw():
        results.warnings.append(NO_MATPLOTLIB)
    _write_json(folder / HISTORY, results.history())
    _write_json(folder / _optimized_name(results), results.optimized)
    with creating(folder / TABLE, force=True) as file:
        write_csv(results.table(), file)
    figures = figures_by_section(results)
    if find_spec("plotly"):
        with creating(folder / REPORT, force=True) as file:
            file.write(render_report(results, figures).encode(errors="replace"))
    if can_draw():
        save_figures(chain(*figures.values()), folder / FIGURES)


def _optimized_name(results: Results) -> str:
    return f"{Path(results.config.file).stem or 'config'}_optimized.json"


def _read(path: Path) -> dict[str, Any]:
    """Empty if the file is missing, or is not a history."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}


def _write_json(path: Path, document: dict[str, Any]) -> None:
    with creating(path, force=True) as file:
        file.write(
            json.dumps(document, ensure_ascii=False, indent=1, default=str).encode(errors="replace")
        )
