"""Commands that compare runs, and take data and reports out of them."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.table import Table

from townsfolk import lab
from townsfolk.cli.options import EmbedderName, Json, RunPath, With
from townsfolk.cli.output import console, print_json
from townsfolk.cli.recorded import open_run
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.reprs import counted
from townsfolk.lab.comparison import LARGEST, Difference
from townsfolk.lab.divergence import Divergence
from townsfolk.lab.exports import GRAPH, TABLES, format_for
from townsfolk.lab.files import name_of

Force = Annotated[bool, typer.Option("--force", help="Replace the file if it is there.")]
SIGNS = {
    "state": "their states differ as it begins",
    "inputs": "their inputs differ",
    "events": "their events differ",
}


def compare(
    run: RunPath,
    other: Annotated[Path, typer.Argument(metavar="RUN2", help="The run to set beside it.")],
    embedder: EmbedderName = None,
    extensions: With = None,
    as_json: Json = False,
) -> None:
    """Show where two runs part, and what differs in time use, news, feelings and tendencies."""
    runs = open_run(run, extensions, embedder), open_run(other, extensions, embedder)
    result, out = lab.compare(*runs), console()
    if as_json:
        print_json(result)
        return
    names = [name_of(each) for each in runs]
    names = names if len(set(names)) > 1 else [str(run), str(other)]
    if result.parting:
        _print_parting(out, result.parting, names)
    else:
        out.print(f"The runs are the same up to tick {result.tick:,}.", style="bold")
    if max(result.ticks) > result.tick:
        longer = names[result.ticks.index(max(result.ticks))]
        out.print(f"{longer} goes on to tick {max(result.ticks):,}; that part is left out.")
    if result.parting:
        _print_outcomes(out, result, names)


def export(
    run: RunPath,
    what: Annotated[
        str,
        typer.Argument(
            help=f"{', '.join([*TABLES, GRAPH])}, conversations, or an extension's own."
        ),
    ],
    format: Annotated[
        str | None,
        typer.Option(
            help="csv, jsonl, json, parquet, geojson or graphml. Unless told, as FILE ends."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Standard output unless told.")
    ] = None,
    force: Force = False,
    embedder: EmbedderName = None,
    extensions: With = None,
    as_json: Json = False,
    bom: Annotated[
        bool, typer.Option("--bom", help="Begin CSV with a byte-order mark, for Excel.")
    ] = False,
    near: Annotated[
        float | None,
        typer.Option(metavar="TILES", help="For contacts: how close is near. 1.5 unless told."),
    ] = None,
    most_near: Annotated[
        int | None,
        typer.Option(help="For contacts: how many of its nearest count for each. 8 unless told."),
    ] = None,
    every_minutes: Annotated[
        float | None,
        typer.Option(help="For occupancy: the time between counts. The run's unless told."),
    ] = None,
) -> None:
    """Write a run's decisions, events, agents, trips or social graph for other programs."""
    given = {"near": near, "most_near": most_near, "every_minutes": every_minutes}
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    recorded = open_run(run, extensions, embedder)
    if out is None:
        format = format_for(recorded, what, None, format or ("json" if as_json else None))
        if format == "parquet" or (as_json and format != "json"):
            raise TownsfolkError(
                Problem(f"{format} cannot go to standard output here", mend="Give --out FILE.")
            )
        lab.export(recorded, what, sys.stdout.buffer, format=format, bom=bom, **options)
        return
    format = format_for(recorded, what, out, format)
    count = lab.export(recorded, what, out, format=format, force=force, bom=bom, **options)
    if as_json:
        print_json({"file": str(out), "format": format, "rows": count})
    else:
        written = counted(count, "tie" if what == GRAPH else "row")
        console().print(f"Wrote {written} to {out}.", soft_wrap=True)


def report(
    run: RunPath,
    out: Annotated[
        # A Path would lose the slash that marks a folder.
        str | None,
        typer.Option(
            metavar="FILE|FOLDER/",
            help="The run's name with .html unless told. A folder also gets each figure.",
        ),
    ] = None,
    force: Force = False,
    embedder: EmbedderName = None,
    extensions: With = None,
    as_json: Json = False,
) -> None:
    """Write one HTML page of plots, which needs no network."""
    recorded = open_run(run, extensions, embedder)
    path = lab.report(recorded, out, force=force)
    if as_json:
        print_json({"file": str(path), "missing": recorded.missing})
        return
    console().print(f"Wrote {path}.", soft_wrap=True)
    if recorded.missing:
        console().print(f"The social graph and hours are left out. {_needs(recorded.missing)}")


def _needs(missing: list[str]) -> str:
    how = "an extension is --with module:function, and an embedder --embedder"
    return f"That needs the {', the '.join(missing)}: {how}."


def _print_parting(out: Console, parting: Divergence, names: list[str]) -> None:
    when = f"tick {parting.tick:,}, {parting.time:%A %H:%M}"
    out.print(f"The runs part at {when}: {SIGNS[parting.sign]}.", style="bold")
    for name, inputs in zip(names, parting.inputs, strict=True):
        for each in inputs:
            fields = json.dumps(each["fields"], ensure_ascii=False)
            out.print(f"  Only in {name}: {each['input']} {fields}", soft_wrap=True)
    if parting.sign == "state":
        more = f" and {len(parting.state) - LARGEST} more" * (len(parting.state) > LARGEST)
        out.print(f"  In: {', '.join(parting.state[:LARGEST])}{more}")
    if parting.events_differ_from is None:
        out.print("Their events are the same throughout.")
    elif parting.sign != "events":
        out.print(f"Their events first differ at tick {parting.events_differ_from:,}.")


def _print_outcomes(out: Console, result: lab.Comparison, names: list[str]) -> None:
    def section(title: str, differences: list[Difference], places: int, link: str = "") -> None:
        if not differences:
            out.print(f"\n{title}: no difference", style="bold")
            return
        out.print(f"\n{title}", style="bold")
        table = Table(box=None, padding=(0, 0, 0, 2), header_style="dim")
        table.add_column()
        for heading in (*names, "change"):
            table.add_column(heading, justify="right", min_width=7)
        for each in differences:
            table.add_row(
                f"{each.agent}{link}{each.name}" if each.agent else each.name,
                *("-" if v is None else f"{v:,.{places}f}" for v in (each.first, each.second)),
                f"{each.change:+z,.{places}f}",
            )
        out.print(table)

    if not (result.feelings and result.tendencies):
        out.print(f"What came of it is left out. {_needs(result.missing)}")
        return
    section(f"Counts by tick {result.tick:,}", result.totals or [], 0)
    time_use = result.time_use or []
    cut = f" (the largest {LARGEST} of {len(time_use)} changes)" * (len(time_use) > LARGEST)
    section(f"Hours per agent per day{cut}", time_use[:LARGEST], 2)
    section("How many heard the news", result.news or [], 0)
    for title, shifts, places, link in (
        ("Feelings", result.feelings, 1, " for "),
        ("Tendencies", result.tendencies, 3, ": "),
    ):
        share = f" ({shifts.differing:,} of {shifts.total:,} differ)" * bool(shifts.differing)
        section(title + share, shifts.means[:LARGEST] + shifts.largest, places, link)


COMMANDS = (compare, export, report)
