"""What can be taken out of a run: as a file, a stream of rows or a data frame."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, Unpack

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.ecs.ids import OURS
from townsfolk.lab import formats, graph, mavis, tables
from townsfolk.lab.crowd.collector import CrowdOptions
from townsfolk.lab.crowd.tracking import COLLECTORS, Tracker, replayed, table_so_far, tracked
from townsfolk.lab.files import RunLike, creating, opened
from townsfolk.lab.formats import Record, Table
from townsfolk.lab.geojson import write_geojson
from townsfolk.lab.mavis import Classifier
from townsfolk.runs.run import Run, warn_of_sample

TABLES: dict[str, Callable[..., Table]] = {
    "decisions": mavis.decisions,
    "interventions": mavis.interventions,
    "agents": tables.agents,
    "events": tables.events,
    "tendencies": tables.tendencies,
    "columns": tables.columns,
    **{name: partial(replayed, what=name) for name in COLLECTORS},
}
GRAPH, GEOJSON = "graph", "geojson"
USUAL_FORMAT = {"decisions": "json", "interventions": "json", GRAPH: "graphml"}
WRITERS = formats.WRITERS | {GEOJSON: write_geojson}
#: Of `TABLES`: those with positions, and those that cover everybody whoever was followed.
WITH_POSITIONS = ("agents", *COLLECTORS)
OF_EVERYBODY = ("columns", "interventions", *COLLECTORS)


def rows(
    run: RunLike | Tracker,
    what: str,
    *,
    classify: Classifier | None = None,
    **options: Unpack[CrowdOptions],
) -> Iterator[Record]:
    """The rows of a table, one at a time."""
    return iter(_table(_opened(run), what, classify, options))


def frame(
    run: RunLike | Tracker,
    what: str,
    *,
    classify: Classifier | None = None,
    **options: Unpack[CrowdOptions],
) -> Any:
    """A table as a pandas data frame."""
    return formats.to_frame(_table(_opened(run), what, classify, options))


def export(
    run: RunLike | Tracker,
    what: str,
    out: str | Path | BinaryIO,
    *,
    format: str | None = None,
    force: bool = False,
    classify: Classifier | None = None,
    bom: bool = False,
    **options: Unpack[CrowdOptions],
) -> int:
    """Write to a new file or to a binary stream. The result is the number of rows, or of ties.

    Unless given, the format is the one that the file's name ends in, or else the usual one.
    `bom` begins a CSV file with a byte-order mark, by which Excel knows that it is UTF-8.
    """
    run, out = _opened(run), Path(out) if isinstance(out, str) else out
    format = format_for(run, what, out if isinstance(out, Path) else None, format)
    if bom and format != "csv":
        message = f"only CSV takes a byte-order mark, not {format}"
        raise TownsfolkError(Problem(message, "bom", mend="Leave it out, or choose csv."))
    with creating(out, force) if isinstance(out, Path) else nullcontext(out) as file:
        if what == GRAPH and isinstance(run, Run):
            _refuse_options(options)
            return graph.WRITERS[format](graph.social_graph(run), file)
        table = _table(run, what, classify, options)
        if bom:
            file.write(BOM_UTF8)
        return WRITERS[format](table, file)


def format_for(run: Run | Tracker, what: str, out: Path | None, asked: str | None) -> str:
    known = tracked(run)[0] if isinstance(run, Tracker) else [*_tables_of(run), GRAPH]
    if what not in known:
        raise TownsfolkError(unknown("export", what, known))
    ending = out.suffix[1:].lower() if out else ""
    named = ending if ending in (*WRITERS, *graph.WRITERS) else None
    chosen = asked or named or USUAL_FORMAT.get(what, "csv")
    of_table = WRITERS if _built_in_name(run, what) in WITH_POSITIONS else formats.WRITERS
    if chosen not in (possible := graph.WRITERS if what == GRAPH else of_table):
        mend = f"Choose from: {', '.join(possible)}."
        raise TownsfolkError(
            Problem(f"{what} cannot be written as {chosen!r}", "format", mend=mend)
        )
    if chosen == GEOJSON and not (
        tracked(run)[1] if isinstance(run, Tracker) else run.scenario.map.geography
    ):
        mend = "Give the scenario a map.geography, or choose csv: it has x and y in tiles."
        message = "GeoJSON needs to know where on the Earth the map lies"
        raise TownsfolkError(Problem(message, "format", mend=mend))
    return chosen


def _opened(run: RunLike | Tracker) -> Run | Tracker:
    return run if isinstance(run, Tracker) else opened(run)


def _table(
    run: Run | Tracker, what: str, classify: Classifier | None, options: CrowdOptions
) -> Table:
    if what not in (known := tracked(run)[0] if isinstance(run, Tracker) else _tables_of(run)):
        raise TownsfolkError(unknown("table", what, known))
    if classify and what != "decisions":
        raise TownsfolkError(Problem(f"only decisions are classified, not {what}", "classify"))
    if isinstance(run, Tracker) or _built_in_name(run, what) not in COLLECTORS:
        _refuse_options(options)
    if isinstance(run, Tracker):
        return table_so_far(run, what)
    if _built_in_name(run, what) not in OF_EVERYBODY:
        warn_of_sample(run, f"The export of {what} covers")
    return mavis.decisions(run, classify) if classify else _tables_of(run)[what](run, **options)


def _refuse_options(options: CrowdOptions) -> None:
    for name in options:
        if name not in CrowdOptions.__annotations__:
            raise TownsfolkError(unknown("keyword", name, CrowdOptions.__annotations__))
        message = f"it is for `track`, and for a run's {', '.join(COLLECTORS)}"
        raise TownsfolkError(Problem(message, name, mend="Leave it out."))


def _built_in_name(run: Run | Tracker, what: str) -> str | None:
    """None for a table of events. An extension's may have the name of one of ours."""
    is_of_events = isinstance(run, Run) and what in run.manifest.exports
    return None if is_of_events else what.removeprefix(OURS)


def _tables_of(run: Run) -> dict[str, Callable[..., Table]]:
    """Those that every run has, and those that its features gave to `setup.export`."""
    own = run.manifest.exports
    ours = {OURS + name if name in own else name: table for name, table in TABLES.items()}
    return ours | {name: partial(tables.one_event, event=event) for name, event in own.items()}
