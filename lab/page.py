"""A run as one HTML page that loads nothing."""

import json
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from townsfolk.ecs.clock import HOUR
from townsfolk.ecs.extras import optional
from townsfolk.lab import plots
from townsfolk.lab.figures import Figure
from townsfolk.lab.files import RunLike, creating, name_of, opened
from townsfolk.lab.history import History
from townsfolk.lab.network import network
from townsfolk.lab.parting import time_at
from townsfolk.lab.tables import moment

NAMES_LISTED = 3
DAY_AND_TIME = "%a %d %b %Y, %H:%M"


def report(run: RunLike, out: str | Path | None = None, *, force: bool = False) -> Path:
    """Write the page, by default under the run's name in the working folder.

    The social graph and the hours of each activity are left out without the run's extensions.
    """
    run, plotly = opened(run), optional("plotly.offline", "lab")
    path = Path(f"{name_of(run)}.html" if out is None else out)
    with creating(path, force) as file:
        history = History(run)
        sections = _sections(history)
        page = Template((files("townsfolk.lab") / "data/report.html").read_text(encoding="utf-8"))
        text = page.substitute(
            world=escape(run.scenario.name),
            run=escape(name_of(run)),
            description=escape(run.scenario.description),
            about=escape(_about(history)),
            facts=_facts(history),
            links="".join(f'<a href="#s{i}">{title}</a>' for i, title in enumerate(sections)),
            sections="\n".join(
                f'<section id="s{i}"><h2>{title}</h2>{body}</section>'
                for i, (title, body) in enumerate(sections.items())
            ),
            plotly=plotly.get_plotlyjs(),
        )
        file.write(text.encode(errors="replace"))
    return path


def _sections(history: History) -> dict[str, str]:
    run, nobody = history.run, "There are no agents to show."
    if run.missing:
        hours = {}
        graph = _note(f"This is left out. It needs the {', the '.join(run.missing)}.")
    else:
        sim = run.at(history.end)
        hours, graph = sim.summary()["time_use"], _grid(network(sim, history.people), nobody)
    curves = plots.tendencies(history)
    legend = "What agents came to value: a line for each, and their mean."
    legend += " Dashed lines are interventions." * bool(history.marks)
    if len(curves) < len(history.tendencies):
        legend += f" These are the commonest {len(curves)} of {len(history.tendencies)} goals."
    sections = {
        "Where people were": _grid(plots.places(history), nobody),
        "Time use": _grid(plots.time_use(history, hours), nobody),
        "Needs and mood": _grid(plots.needs_and_mood(history), nobody),
        "Spread of news": _grid(plots.news(history), "This run has no story events.")
        + _stories(history),
        "Social graph": graph,
        "Tendencies": _note(legend) * bool(curves)
        + _grid(curves, "No tendency was sampled in this run.")
        + _interventions(history),
    }
    if work := plots.processes(history):
        sections["Processes"] = _grid(work, "") + _processes(history)
    return sections


def _about(history: History) -> str:
    run, manifest = history.run, history.run.manifest
    start, end = time_at(run, manifest.first_tick), time_at(run, history.end)
    parts = [f"{start:{DAY_AND_TIME}} to {end:{DAY_AND_TIME}}."]
    if manifest.parent:
        parts.append(f"Forked from {manifest.parent.name} at tick {manifest.parent.tick:,}.")
    parts.append(f"Seed {manifest.seed}, Townsfolk {manifest.engine}.")
    if manifest.detail.follow is not None:
        followed = len(manifest.detail.follow)
        parts.append(f"Totals are of everybody; the rest is of the {followed:,} who were followed.")
    return " ".join(parts)


def _facts(history: History) -> str:
    run, last = history.run, history.totals[-1]
    span = time_at(run, history.end) - time_at(run, run.manifest.first_tick)
    facts = {
        "agents": f"{last['agents']:,}",
        "hours": f"{round(span.total_seconds() / HOUR, 1):,g}",
        "ticks": f"{history.end - run.manifest.first_tick:,}",
        "conversations": f"{last['counts'].get('conversations', 0):,}",
        "interventions": f"{len(history.marks):,}",
        "last mean mood": _number(last["mood"], "+.2f"),
    }
    return "".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in facts.items())


def _stories(history: History) -> str:
    reach = history.totals[-1]["news"]
    fired = (row.data for row in history.run.rows("events", until=history.end, name="StoryFired"))
    return _table(
        ("Event", "When", "What happened", "Heard by"),
        [(e["id"], _when(e["time"]), e["text"], _number(reach.get(e["id"]), ",")) for e in fired],
    )


def _interventions(history: History) -> str:
    rows = []
    for id_, mark in history.marks.items():
        others = len(mark.agents) - NAMES_LISTED
        who = ", ".join(mark.agents[:NAMES_LISTED]) + f" and {others:,} more" * (others > 0)
        weights = ", ".join(f"{goal} {weight:.2g}" for goal, weight in mark.new.items()) or "none"
        what = weights if mark.undoes is None else f"as before #{mark.undoes}"
        rows.append((f"#{id_}", _when(mark.time), who, what, mark.operator, mark.note))
    return _table(("Intervention", "When", "On", "Constraints", "By", "Note"), rows)


def _processes(history: History) -> str:
    shown = {
        "Arrived": ("arrived", ","),
        "Completed": ("completed", ","),
        "Backlog": ("backlog", ","),
        "Hours to complete": ("cycle_hours", ".1f"),
        "Late": ("late_rate", ".0%"),
        "Broke a rule": ("breach_rate", ".0%"),
    }
    rows = [
        (name, *(_number(figures[key], style) for key, style in shown.values()))
        for name, figures in history.totals[-1]["processes"].items()
    ]
    return _table(("Process", *shown), rows)


def _when(time: str) -> str:
    return f"{moment(time):%a %d %b, %H:%M}".replace(" ", "\N{NO-BREAK SPACE}")


def _number(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)


def _note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    def row(tag: str, cells: Iterable[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(row("td", cells) for cells in rows)
    return f'<div class="table"><table>{row("th", headings)}{body}</table></div>' if rows else ""


def _grid(figures: list[Figure], otherwise: str) -> str:
    return (
        f'<div class="grid">{"".join(map(_figure, figures))}</div>' if figures else _note(otherwise)
    )


def _figure(figure: Figure) -> str:
    plot = {"data": figure.data, "layout": figure.layout}
    # With no "<" in it, no name can end the element that holds it.
    data = json.dumps(plot, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return (
        f'<figure class="{"wide" if figure.wide else "half"}">'
        f"<figcaption>{escape(figure.title)}</figcaption>"
        f'<div style="height:{figure.layout["height"]}px"></div>'
        f'<script type="application/json">{data}</script></figure>'
    )
