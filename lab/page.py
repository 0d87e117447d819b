"""The report of a run, as one self-contained HTML page."""

import os
from pathlib import Path

from townsfolk.ecs.clock import HOUR
from townsfolk.ecs.extras import optional
from townsfolk.lab import plots
from townsfolk.lab.divergence import time_at
from townsfolk.lab.figure_files import FIGURES, save_figures
from townsfolk.lab.figures import Figure
from townsfolk.lab.files import RunLike, creating, name_of, opened
from townsfolk.lab.history import History
from townsfolk.lab.markup import grid, note, number, page, table
from townsfolk.lab.network import network
from townsfolk.lab.tables import moment
from townsfolk.runs.run import warn_of_sample
from townsfolk.systems.attribution import stand_in_share

NAMES_LISTED = 3
ALL_BELIEVED = "At every sample, all who had heard believed it, so belief has no figure of its own."
DAY_AND_TIME = "%a %d %b %Y, %H:%M"


def report(run: RunLike, out: str | Path | None = None, *, force: bool = False) -> Path:
    """Write the report. By default it gets the run's name, in the working directory.

    If `out` is a folder, or ends in a slash, it gets the page, and each figure as an SVG file.
    Without the run's extensions, the social graph and the hours per activity are left out.
    """
    run = opened(run)
    optional("plotly", "lab")
    warn_of_sample(run, "But for its totals, the report covers")
    path = Path(f"{name_of(run)}.html" if out is None else out)
    if folder := path if path.is_dir() or str(out).endswith(("/", os.sep)) else None:
        path = folder / "report.html"
    with creating(path, force) as file:
        history, figures = History(run), list[Figure]()
        world, about, sections = run.scenario, _about(history), _sections(history, figures)
        text = page(world.name, name_of(run), world.description, about, _facts(history), sections)
        file.write(text.encode(errors="replace"))
        if folder:
            save_figures(figures, folder / FIGURES, force=force)
    return path


def _sections(history: History, drawn: list[Figure]) -> dict[str, str]:
    """`drawn` gains the figures."""

    def show(figures: list[Figure], if_empty: str) -> str:
        drawn.extend(figures)
        return grid(figures, if_empty)

    run, no_agents = history.run, "There are no agents to show."
    if run.missing:
        hours = {}
        graph = note(f"This is left out. It needs the {', the '.join(run.missing)}.")
    else:
        sim = run.at(history.end)
        hours, graph = sim.summary()["time_use"], show(network(sim, history.people), no_agents)
    curves = plots.tendencies(history)
    legend = "What agents came to value: a line for each, and their mean."
    legend += " Dashed lines are interventions." * bool(history.marks)
    if len(curves) < len(history.tendencies):
        legend += f" These are the commonest {len(curves)} of {len(history.tendencies)} goals."
    sections = {
        "Where people were": show(plots.places(history), no_agents),
        "Time use": show(plots.time_use(history, hours), no_agents),
        "Needs and mood": show(plots.needs_and_mood(history), no_agents),
        "Spread of news": show(plots.news(history), "This run has no story events.")
        + note(ALL_BELIEVED) * plots.all_believed(history)
        + _stories(history),
        "Social graph": graph,
        "Tendencies": note(legend) * bool(curves)
        + show(curves, "No tendency was sampled in this run.")
        + _interventions(history),
    }
    if stances := plots.opinions(history):
        sections["Opinions"] = show(stances, "")
    if stocks := plots.things(history):
        sections["Things and variables"] = show(stocks, "") + _accounts(history)
    if work := plots.processes(history):
        sections["Processes"] = show(work, "") + _processes(history)
    if history.minds:
        legend = "Where a mind gave no usable answer, the rules gave one in its place."
        sections = {"Who answered": note(legend) + _minds(history)} | sections
    return sections


def _accounts(history: History) -> str:
    shown = {"At first": "initial", "Made": "made", "Used": "used", "Held": "held"}
    things = history.totals[-1]["things"].items()
    rows = [(name, *(f"{own[key]:,}" for key in shown.values())) for name, own in things]
    return table(("Thing", *shown), rows)


def _minds(history: History) -> str:
    return table(
        ("Mind", "Lines", "Of them by the rules", "Choices", "Of them by the rules"),
        [(mind, *(f"{n:,}" for n in own.values())) for mind, own in history.minds.items()],
    )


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


def _facts(history: History) -> dict[str, str]:
    run, last = history.run, history.totals[-1]
    span = time_at(run, history.end) - time_at(run, run.manifest.first_tick)
    stood_in = {"rules stood in": f"{stand_in_share(history.minds):.0%}"} if history.minds else {}
    return {
        "agents": f"{last['agents']:,}",
        "hours": f"{round(span.total_seconds() / HOUR, 1):,g}",
        "ticks": f"{history.end - run.manifest.first_tick:,}",
        "conversations": f"{last['counts'].get('conversations', 0):,}",
        "interventions": f"{len(history.marks):,}",
        "last mean mood": number(last["mood"], "+.2f"),
    } | stood_in


def _stories(history: History) -> str:
    reach = history.totals[-1]["news"]
    fired = (row.data for row in history.run.rows("events", until=history.end, name="StoryFired"))
    return table(
        ("Event", "When", "What happened", "Heard by"),
        [
            (e["id"], _format_time(e["time"]), e["text"], number(reach.get(e["id"]), ","))
            for e in fired
        ],
    )


def _interventions(history: History) -> str:
    rows = []
    for id_, mark in history.marks.items():
        others = len(mark.agents) - NAMES_LISTED
        who = ", ".join(mark.agents[:NAMES_LISTED]) + f" and {others:,} more" * (others > 0)
        weights = ", ".join(f"{goal} {weight:.2g}" for goal, weight in mark.new.items()) or "none"
        what = weights if mark.undoes is None else f"as before #{mark.undoes}"
        rows.append((f"#{id_}", _format_time(mark.time), who, what, mark.operator, mark.note))
    return table(("Intervention", "When", "On", "Constraints", "By", "Note"), rows)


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
        (name, *(number(figures[key], style) for key, style in shown.values()))
        for name, figures in history.totals[-1]["processes"].items()
    ]
    return table(("Process", *shown), rows)


def _format_time(time: str) -> str:
    return f"{moment(time):%a %d %b, %H:%M}".replace(" ", "\N{NO-BREAK SPACE}")
