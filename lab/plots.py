"""The plots of a run over time."""

from collections import Counter, defaultdict
from statistics import fmean
from typing import Any

from townsfolk.components.needs import NEEDS
from townsfolk.components.places import SEPARATOR
from townsfolk.lab.figures import (
    LEGEND_ABOVE,
    Figure,
    count_axis,
    escape_text,
    figure,
    label,
    line,
    rows_axis,
    rows_height,
)
from townsfolk.lab.history import History
from townsfolk.plotting.style import AMBER, BLUE, DARK, GREEN, LIGHT_GREY, PALETTE, RED
from townsfolk.runs.totals import BUSIEST_PLACES

MAX_PLACES, MAX_AGENTS, MAX_NEWS, MAX_GOALS, MAX_MARKS = 24, 40, 12, 12, 40
MAX_ACTIVITIES, ACTIVITIES_COLOURED, MAX_THINGS = 24, 12, 12
ALL_ELSE = "(all else)"
SLEEP_COLOUR, OTHER_COLOUR = "#33415c", "#d9dde1"
UNIFIED, TIME = "x unified", "Simulated time"
#: With this many sectors or fewer, the rooms are plotted too, because they say more.
FEW_SECTORS = 4


def places(history: History) -> list[Figure]:
    names = [name for name, _ in history.places.most_common(MAX_PLACES)]
    # A sample has only the busiest places, so a missing place may not have been empty.
    samples = [each["places"] for each in history.totals]
    counts = [
        [c.get(name, 0 if len(c) < BUSIEST_PLACES else None) for c in samples] for name in names
    ]
    rows = dict(zip(names, counts, strict=True))
    rows["(in the street)"] = [each["in_the_street"] for each in history.totals]
    figures = [_occupancy("People in the busiest places", "Place", history, rows)]
    if len(names) <= FEW_SECTORS and (rooms := _rooms(history)):
        who = "People" if history.run.manifest.detail.follow is None else "Followed agents"
        figures.append(_occupancy(f"{who} in the busiest rooms", "Room", history, rooms))
    return figures


def _rooms(history: History) -> dict[str, list[int]]:
    rooms = defaultdict[str, list[int]](lambda: [0] * len(history.times))
    for series in history.people.values():
        for index, point in enumerate(series):
            if point and len(path := point["place"].split(SEPARATOR)[1:3]) == 2:
                rooms[", ".join(reversed(path))][index] += 1
    return dict(sorted(rooms.items(), key=lambda room: -sum(room[1]))[:MAX_PLACES])


def _occupancy(title: str, kind: str, history: History, rows: dict[str, Any]) -> Figure:
    heat = {
        "type": "heatmap",
        "x": history.times,
        "z": list(rows.values()),
        "zmin": 0,
        "hoverongaps": False,
        "ygap": 2,
        "colorscale": [[0, "#f5f7f9"], [0.08, "#c3daee"], [0.4, "#5b95c8"], [1, "#16365c"]],
        "colorbar": {
            "thickness": 10,
            "outlinewidth": 0,
            "title": {"text": "Agents", "side": "right"},
        },
        "hovertemplate": "%{x|%a %H:%M}: %{z:,}<extra></extra>",
    }
    return figure(
        title, [heat], (TIME, kind), height=rows_height(len(rows)), yaxis=rows_axis(list(rows))
    )


def time_use(history: History, hours: dict[str, float]) -> list[Figure]:
    """`hours` comes from the world's own counters, because samples miss most short walks."""
    if not history.doing:
        return []
    ranked = [name for name, _ in history.doing.most_common(ACTIVITIES_COLOURED)]
    palette = iter(PALETTE)
    colours = [SLEEP_COLOUR if name in history.sleeping else next(palette) for name in ranked] + [
        OTHER_COLOUR
    ]
    names = [*ranked, ALL_ELSE]

    def grouped(doing: dict[str, int]) -> list[int]:
        counts = [doing.get(name, 0) for name in ranked]
        return [*counts, sum(doing.values()) - sum(counts)]

    over_time = zip(*(grouped(each["doing"]) for each in history.totals), strict=True)
    band = {"stackgroup": "all", "line": {"width": 0}}
    bands = [
        line(name, history.times, counts, fillcolor=colour, marker={"color": colour}, **band)
        for name, colour, counts in zip(names, colours, over_time, strict=True)
        if any(counts)
    ]
    return [
        figure(
            "How many were doing what",
            bands,
            (TIME, "Number of agents"),
            height=380,
            hovermode=UNIFIED,
            showlegend=True,
        ),
        *_timelines(history, ranked, colours),
        *_hours(hours, dict(zip(names, colours, strict=True))),
    ]


def _hours(hours: dict[str, float], colours: dict[str, str]) -> list[Figure]:
    names = list(hours)[:MAX_ACTIVITIES]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [hours[name] for name in names],
        "marker": {"color": [colours.get(name, OTHER_COLOUR) for name in names]},
        "texttemplate": "%{x:.2f}",
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    title = "Hours per agent per day" + _shown_of_total(len(names), len(hours))
    axes = ("Time spent (hours per agent per day)", "Activity")
    height, axis = rows_height(len(names)), rows_axis(names)
    return [figure(title, [bars], axes, name="hours", height=height, yaxis=axis)] if names else []


def _timelines(history: History, ranked: list[str], colours: list[str]) -> list[Figure]:
    if not (people := list(history.people)[:MAX_AGENTS]):
        return []
    number, count = {name: index for index, name in enumerate(ranked)}, len(colours)
    doing = [[point and point["activity"] for point in history.people[name]] for name in people]
    heat = {
        "type": "heatmap",
        "x": history.times,
        "z": [[name and number.get(name, count - 1) for name in series] for series in doing],
        "text": [[label(name or "") for name in series] for series in doing],
        "zmin": -0.5,
        "zmax": count - 0.5,
        "ygap": 3,
        "colorscale": [[(i + end) / count, c] for i, c in enumerate(colours) for end in (0, 1)],
        "showscale": False,
        "hovertemplate": "%{x|%a %H:%M}: %{text}<extra></extra>",
    }
    # A heatmap has no legend, so each colour gets a trace with no points.
    shown = {number.get(name, count - 1) for series in doing for name in series if name}
    keys = [
        line(name, [None], [None], marker={"color": colours[index], "symbol": "square", "size": 10})
        for index, name in enumerate([*ranked, ALL_ELSE])
        if index in shown
    ]
    return [
        figure(
            "Each agent's time" + _shown_of_total(len(people), len(history.people)),
            [heat, *keys],
            (TIME, "Agent"),
            name="timelines",
            height=rows_height(max(len(people), len(keys))),
            showlegend=True,
            yaxis=rows_axis(people),
        )
    ]


def needs_and_mood(history: History) -> list[Figure]:
    times, totals = history.times, history.totals
    needs = [line(need, times, [each["needs"][need] for each in totals]) for need in NEEDS]
    moods = {
        name: [point and point["mood"] for point in series]
        for name, series in history.people.items()
    }
    curves = _with_mean(times, moods, [each["mood"] for each in totals], GREEN)
    return [
        figure(
            "Mean needs, from 0 (desperate) to 100 (met)",
            needs,
            (TIME, "Mean level (0 to 100)"),
            name="needs",
            wide=False,
            hovermode=UNIFIED,
            legend=LEGEND_ABOVE,
            yaxis={"range": [0, 102]},
        ),
        figure(
            "Mood, from -1 to 1: the mean, and each agent",
            curves,
            (TIME, "Mood (-1 to 1)"),
            name="mood",
            wide=False,
            showlegend=False,
        ),
    ]


def news(history: History) -> list[Figure]:
    """Belief is drawn only if it differs from having heard."""
    return _reach(history, "news", "had heard") + (
        _reach(history, "believers", "believed") if _doubted(history) else []
    )


def all_believed(history: History) -> bool:
    """Whether there was news that could be doubted, and nobody doubted it."""
    return bool(history.totals[-1].get("believers")) and not _doubted(history)


def _doubted(history: History) -> bool:
    return any(each.get("believers", each["news"]) != each["news"] for each in history.totals)


def _reach(history: History, key: str, verb: str) -> list[Figure]:
    reach = Counter(history.totals[-1]["news"])
    curves = [
        line(
            id_,
            history.times,
            [each.get(key, {}).get(id_, 0) for each in history.totals],
            line={"shape": "hv", "width": 2.5},
        )
        for id_, _ in reach.most_common(MAX_NEWS)
    ]
    layout: dict[str, Any] = {"showlegend": True, "hovermode": UNIFIED}
    title, axes = (
        f"How many {verb}" + _shown_of_total(len(curves), len(reach)),
        (TIME, f"Number of agents who {verb}"),
    )
    return (
        [figure(title, curves, axes, name=key, yaxis=count_axis(curves), **layout)]
        if curves
        else []
    )


def opinions(history: History) -> list[Figure]:
    """For each topic, the stance of each who is followed, and the mean of all."""
    figures = []
    faint: dict[str, Any] = {"line": {"width": 1, "color": LIGHT_GREY}, "showlegend": False}
    for topic in list(history.totals[-1].get("opinions", ()))[:MAX_THINGS]:
        curves = [
            line(
                name,
                history.times,
                [row["opinions"][topic] if row else None for row in rows],
                **faint,
            )
            for name, rows in history.people.items()
        ]
        means = [each["opinions"].get(topic, {}).get("mean") for each in history.totals]
        curves.append(line("mean of all", history.times, means, line={"width": 3, "color": BLUE}))
        axes, scale = (TIME, "Stance, from against (-1) to for (1)"), {"range": [-1, 1]}
        figures.append(figure(f"Opinions on {topic}", curves, axes, yaxis=scale, showlegend=True))
    return figures


def things(history: History) -> list[Figure]:
    """For each thing, who held it. Then the variables that are numbers."""
    totals, last, figures = history.totals, history.totals[-1], []
    steps: dict[str, Any] = {"line": {"shape": "hv", "width": 2}}
    layout: dict[str, Any] = {
        "wide": False,
        "showlegend": True,
        "hovermode": UNIFIED,
        "legend": LEGEND_ABOVE,
    }
    for thing in list(last.get("things", ()))[:MAX_THINGS]:
        held = {
            kind: [each["things"][thing][kind] for each in totals]
            for kind in ("agents", "places", "world")
        }
        if curves := [
            line(kind, history.times, own, **steps) for kind, own in held.items() if any(own)
        ]:
            axes = (TIME, f"Units of {thing}")
            figures.append(
                figure(f"Who held {thing}", curves, axes, yaxis=count_axis(curves), **layout)
            )
    for name, value in list(last.get("variables", {}).items())[:MAX_THINGS]:
        if not isinstance(value, str):
            values = [
                None if (v := each["variables"][name]) is None else float(v) for each in totals
            ]
            per = history.run.scenario.variables[name].per
            title = name if per == "world" else f"{name}, the mean over {per}s"
            curve, axes = line(name, history.times, values, **steps), (TIME, title)
            figures.append(figure(title, [curve], axes, name=f"variable {name}", wide=False))
    return figures


def tendencies(history: History) -> list[Figure]:
    marks = list(history.marks.items())[:MAX_MARKS]
    vertical_line = {"type": "line", "yref": "paper", "y0": 0, "y1": 1}
    dashed = {"color": RED, "width": 1.5, "dash": "dash"}
    annotation = {"yref": "paper", "y": 1, "yanchor": "bottom", "showarrow": False}
    shapes = [
        {**vertical_line, "x0": mark.time, "x1": mark.time, "line": dashed} for _, mark in marks
    ]
    notes = [
        {
            **annotation,
            "x": m.time,
            "text": f"#{id_}",
            "font": {"color": RED},
            "hovertext": escape_text(m.note),
        }
        for id_, m in marks
    ]
    intervened = {agent for _, mark in marks for agent in mark.agents}
    most_common = sorted(history.tendencies.items(), key=lambda pair: -len(pair[1]))
    figures = []
    for goal, curves in most_common[:MAX_GOALS]:
        known = (
            [v for v in point if v is not None] for point in zip(*curves.values(), strict=True)
        )
        mean = [round(fmean(values), 4) if values else None for values in known]
        ordered = dict(sorted(curves.items(), key=lambda pair: pair[0] not in intervened))
        figures.append(
            figure(
                goal,
                _with_mean(history.times, ordered, mean, BLUE),
                (TIME, "Tendency (0 to 1)"),
                name=f"tendency {goal}",
                height=260,
                wide=False,
                showlegend=False,
                shapes=shapes,
                annotations=notes,
                yaxis={"range": [-0.02, 1.02]},
            )
        )
    return figures


def processes(history: History) -> list[Figure]:
    colours = {
        "arrived": DARK,
        "completed": GREEN,
        "backlog": AMBER,
        "refused": RED,
        "lapsed": LIGHT_GREY,
    }
    figures = []
    for name in history.totals[-1]["processes"]:
        series = [each["processes"][name] for each in history.totals]
        curves = [
            line(
                count,
                history.times,
                [point[count] for point in series],
                line={"shape": "hv", "color": colour},
            )
            for count, colour in colours.items()
        ]
        layout: dict[str, Any] = {
            "hovermode": UNIFIED,
            "legend": LEGEND_ABOVE,
            "yaxis": count_axis(curves),
        }
        axes = (TIME, "Number of work items")
        figures.append(
            figure(name, curves, axes, name=f"process {name}", height=280, wide=False, **layout)
        )
    return figures


def _with_mean(
    times: list[str], curves: dict[str, Any], mean: list[float | None], colour: str
) -> list[dict[str, Any]]:
    thin = {"line": {"color": LIGHT_GREY, "width": 1}, "opacity": 0.7}
    each = [line(name, times, curves[name], **thin) for name in list(curves)[:MAX_AGENTS]]
    return [*each, line("mean", times, mean, line={"color": colour, "width": 3})]


def _shown_of_total(shown: int, total: int) -> str:
    return f" ({shown} of {total:,})" * (shown < total)
