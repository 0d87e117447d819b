"""The figures of a sweep."""

from collections.abc import Iterator
from itertools import cycle, groupby

from townsfolk.lab.figures import LEGEND_ABOVE, Figure, Trace, figure, line, rows_axis
from townsfolk.lab.sweeps.curves import Curve, Point
from townsfolk.lab.sweeps.effects import Effect, Interval
from townsfolk.lab.sweeps.planning import Plan
from townsfolk.plotting.style import BLUE, DARK, LIGHT_GREY, PALETTE

MAX_ROWS_DRAWN, MAX_ARMS_DRAWN, MAX_SEEDS_DRAWN, MAX_MARKS = 40, 12, 200, 12
ROW_HEIGHT, FRAME_HEIGHT, MIN_HEIGHT, CURVE_HEIGHT = 34, 130, 260, 340
#: How far under its effect an unpaired interval is drawn, in rows.
UNPAIRED_OFFSET = 0.25
#: Arms differ in their dashes too, so that they can be told apart in grey print.
DASHES = ("solid", "dash", "dashdot", "dot")
BAND_OPACITY = 0.16
#: A row's name may hold a group, a condition and an arm.
MAX_ROW_NAME = 48
_THROUGH_ZERO = {"rangemode": "tozero", "zeroline": True, "zerolinecolor": DARK}
#: The units of the time axis: each with its hours, and the longest span in hours that uses it.
TIME_UNITS = (("minutes", 1 / 60, 2), ("hours", 1, 96), ("days", 24, float("inf")))


def curve_plot(
    plan: Plan, metric: str, group: str, curves: list[Curve], *, differences: bool
) -> Figure:
    """Draw the means of the arms of one condition, or their differences from the baseline."""
    longest = max((hours for curve in curves for hours in curve.hours), default=0)
    unit, hours_in_unit = next((name, size) for name, size, most in TIME_UNITS if longest <= most)
    bands, lines, marks = list[Trace](), list[Trace](), []
    styles = zip(curves[:MAX_ARMS_DRAWN], (DARK, *PALETTE), cycle(DASHES), strict=False)
    for curve, colour, dash in styles:
        if not (points := curve.differences if differences else curve.means):
            continue
        x, name = [hours / hours_in_unit for hours in curve.hours], _short_label(curve.arm.name)
        bands.append(_band(x, points, colour) | {"legendgroup": curve.arm.name})
        style = {"line": {"color": colour, "dash": dash}, "legendgroup": curve.arm.name}
        lines.append(line(name, x, [point.value for point in points], **style))
        if _has_lone_value(points):
            lines[-1] |= {"mode": "lines+markers", "marker": {"size": 5}}
        marks += [_mark(hours / hours_in_unit, colour) for hours in curve.input_hours[:MAX_MARKS]]
    what = f"Difference from “{_short_label(curves[0].baseline.name)}”" if differences else "Mean"
    subject = ", ".join(filter(None, (group, _short_label(curves[0].arm.condition))))
    shown = f" ({MAX_ARMS_DRAWN} of {len(curves):,} arms)" * (len(curves) > MAX_ARMS_DRAWN)
    since = "warm-up" if plan.experiment.warm_up else "start"
    quantity = _axis_title(plan, metric)
    return figure(
        f"{subject}: " * bool(subject) + what + _with_intervals(plan) + shown,
        [*bands, *lines],
        (f"Time since the {since} ({unit})", f"Δ {quantity}" if differences else quantity),
        name=f"{metric} {subject} {'difference' if differences else 'curve'}",
        height=CURVE_HEIGHT,
        wide=False,
        showlegend=True,
        legend=LEGEND_ABOVE,
        hovermode="x unified",
        shapes=marks,
        xaxis={"range": [0, longest / hours_in_unit or 1]},
        yaxis=_THROUGH_ZERO if differences else {},
    )


def _band(x: list[float], points: list[Point], colour: str) -> Trace:
    """One outline for each stretch of times that have an interval."""
    corners = list(_outlines(x, points))
    return {
        "type": "scatter",
        "mode": "lines",
        "x": [corner[0] for corner in corners],
        "y": [corner[1] for corner in corners],
        "fill": "toself",
        "fillcolor": colour,
        "opacity": BAND_OPACITY,
        "line": {"width": 0},
        "showlegend": False,
        "hoverinfo": "skip",
    }


def _outlines(x: list[float], points: list[Point]) -> Iterator[tuple[float | None, float | None]]:
    for _, stretch in groupby(zip(x, points, strict=True), lambda at: at[1].interval is None):
        if ends := [(time, point.interval) for time, point in stretch if point.interval]:
            yield from ((time, interval.high) for time, interval in ends)
            yield from ((time, interval.low) for time, interval in reversed(ends))
            yield None, None


def _has_lone_value(points: list[Point]) -> bool:
    """A line does not show a value with a gap on each side."""
    stretches = groupby(point.value is not None for point in points)
    return any(known and len(list(stretch)) == 1 for known, stretch in stretches)


def _mark(x: float, colour: str) -> Trace:
    upright = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "x0": x, "x1": x}
    return upright | {"line": {"color": colour, "width": 1, "dash": "dot"}}


def _with_intervals(plan: Plan) -> str:
    several = len(plan.experiment.seeds) > 1
    return f", with {plan.experiment.confidence * 100:g}% intervals" * several


def _axis_title(plan: Plan, metric: str) -> str:
    return next((m.axis_title for m in plan.experiment.metrics if m.title == metric), metric)


def _height(rows: int) -> int:
    return max(FRAME_HEIGHT + ROW_HEIGHT * rows, MIN_HEIGHT)


def effect_plot(plan: Plan, effects: list[Effect]) -> Figure:
    paired, total, effects = plan.experiment.paired, len(effects), effects[:MAX_ROWS_DRAWN]

    def interval_trace(
        name: str, intervals: list[Interval | None], offset: float, colour: str, width: int
    ) -> Trace:
        return {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "x": [end for each in intervals for end in (*(each or (None, None)), None)],
            "y": [y for row in range(len(intervals)) for y in (row + offset, row + offset, None)],
            "line": {"color": colour, "width": width},
            "hovertemplate": "%{x:.3g}<extra></extra>",
        }

    centres = {
        "type": "scatter",
        "mode": "markers",
        "x": [effect.difference for effect in effects],
        "y": list(range(len(effects))),
        "marker": {
            "size": 10,
            "color": [BLUE if effect.is_clear else "white" for effect in effects],
            "line": {"color": BLUE, "width": 2},
        },
        "showlegend": False,
        "hovertemplate": "%{x:.3g}<extra></extra>",
    }
    traces = [
        interval_trace(
            "paired" if paired else "interval", [e.interval for e in effects], 0, BLUE, 3
        )
    ]
    traces += [
        interval_trace("if unpaired", [e.unpaired for e in effects], UNPAIRED_OFFSET, LIGHT_GREY, 2)
    ] * paired
    several_arms = len({effect.arm for effect in effects}) > 1
    names = [
        ", ".join(
            filter(None, (e.group, _short_label(e.condition), _short_label(e.arm) * several_arms))
        )
        or _short_label(e.arm)
        for e in effects
    ]
    parts = {
        "group": any(e.group for e in effects),
        "condition": effects[0].condition,
        "arm": several_arms,
    }
    rows_title = ", ".join(part for part, used in parts.items() if used).capitalize() or "Arm"
    return figure(
        f"Difference from “{_short_label(effects[0].baseline)}” at the end"
        + _with_intervals(plan)
        + f" ({len(effects)} of {total:,})" * (total > len(effects)),
        [*traces, centres],
        (f"Δ {_axis_title(plan, effects[0].metric)}", rows_title),
        name=f"{effects[0].metric} effect",
        height=_height(len(effects)),
        wide=False,
        legend=LEGEND_ABOVE,
        xaxis=_THROUGH_ZERO,
        yaxis=rows_axis(names, MAX_ROW_NAME),
    )


def seed_plot(plan: Plan, metric: str, group: str, values: list[dict[int, float]]) -> Figure:
    """Draw each cell as a dot. A line joins the cells of one seed within a condition."""
    arms, experiment = plan.arms, plan.experiment
    seeds = experiment.seeds[:MAX_SEEDS_DRAWN]
    x, y = list[float | None](), list[int | None]()
    for seed in seeds if experiment.paired else ():
        for row, arm in enumerate(arms):
            if not row or arm.condition != arms[row - 1].condition:
                x.append(None)
                y.append(None)
            x.append(values[row].get(seed))
            y.append(row)
    links: Trace = {"type": "scatter", "mode": "lines", "x": x, "y": y, "hoverinfo": "skip"}
    colours = dict(
        zip(dict.fromkeys(arm.name for arm in arms), cycle((DARK, *PALETTE)), strict=False)
    )
    dots: list[Trace] = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": [values[row].get(seed) for seed in seeds],
            "y": [row] * len(seeds),
            "text": [f"seed {seed}" for seed in seeds],
            "marker": {"color": colours[arm.name], "size": 8, "opacity": 0.75},
            "hovertemplate": "%{text}: %{x:.3g}<extra></extra>",
        }
        for row, arm in enumerate(arms)
    ]
    names = [
        ", ".join(filter(None, (_short_label(arm.condition), _short_label(arm.name))))
        for arm in arms
    ]
    traces = [links | {"line": {"color": LIGHT_GREY, "width": 1}}, *dots]
    return figure(
        f"{group}: " * bool(group) + "Each seed at the end",
        traces,
        (_axis_title(plan, metric), "Condition, arm" if arms[0].condition else "Arm"),
        name=f"{metric} {group} seeds",
        height=_height(len(arms)),
        wide=False,
        showlegend=False,
        yaxis=rows_axis(names, MAX_ROW_NAME),
    )


def _short_label(point: str) -> str:
    """Keep only the last part of each dotted key, because an axis has little space."""
    pairs = (part.partition("=") for part in point.split(", "))
    return ", ".join(
        (key.rpartition(".")[2] if sign else key) + sign + value for key, sign, value in pairs
    )
