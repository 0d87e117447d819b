"""Drawing a figure on matplotlib's axes. It reads the part of plotly's schema that reports use."""

import html
from collections.abc import Sequence
from datetime import datetime
from itertools import cycle
from typing import Any

import numpy as np

from townsfolk.ecs import Array
from townsfolk.ecs.extras import optional
from townsfolk.plotting.style import printable

Trace = dict[str, Any]
Layout = dict[str, Any]

_POINTS_PER_PIXEL = 0.7
_DASHES = {"solid": "-", "dash": "--", "dot": ":", "dashdot": "-."}
#: A legend goes above the plot if its names have no more letters than this.
_LETTERS_IN_A_ROW, _LETTERS_IN_A_KEY = 66, 8
_MOST_BINS = 40
#: The width of a heatmap's only column, in days.
_ONE_COLUMN = 1 / 144


def draw(axes: Any, data: list[Trace], layout: Layout, title: str) -> None:
    shared = layout["template"]["layout"]
    colours, stack, entries = cycle(shared["colorway"]), list[Array](), []
    for trace in data:
        kind, colour = trace.get("type", "scatter"), next(colours)
        if kind == "heatmap":
            _heatmap(axes, trace)
        elif kind in ("bar", "histogram"):
            draw_bars = _bars if kind == "bar" else _histogram
            draw_bars(axes, trace, trace.get("marker", {}).get("color", colour))
        else:
            filled = "fillcolor" in trace
            handle = _area(axes, trace, stack) if filled else _scatter(axes, trace, colour)
            if "name" in trace and trace.get("showlegend", True):
                entries.append((trace.get("legendrank", 1000), handle, _text(trace["name"])))
    if stack:
        axes.set_ylim(bottom=0)
    _marks(axes, layout)
    for letter in "xy":
        options = shared[f"{letter}axis"] | layout.get(f"{letter}axis", {})
        values = [value for trace in data for value in trace.get(letter, ()) if value is not None]
        if letter == "x" and any(_is_time(trace) for trace in data):
            _time_axis(axes, values)
        elif values and all(isinstance(value, int) for value in values):
            _whole_ticks(getattr(axes, f"{letter}axis"))
        _axis(axes, letter, options)
    entries.sort(key=lambda entry: entry[0])
    above = layout.get("showlegend", len(entries) > 1) and entries and _legend(axes, entries)
    axes.set_title(title, loc="left", fontsize="medium", fontweight="bold", pad=22 if above else 12)


def _text(escaped: str) -> str:
    return "\n".join(printable(html.unescape(row)) for row in escaped.split("<br>"))


def _is_time(trace: Trace) -> bool:
    return trace.get("type") != "bar" and isinstance(next(iter(trace.get("x", ())), None), str)


def _x_of(trace: Trace) -> Array:
    if not _is_time(trace):
        return np.array(trace["x"], np.float64)
    times = [datetime.fromisoformat(each).replace(tzinfo=None) for each in trace["x"]]
    return np.array(optional("matplotlib.dates", "lab").date2num(times))


def _scatter(axes: Any, trace: Trace, colour: str) -> Any:
    x, y, mode = _x_of(trace), np.array(trace["y"], np.float64), trace["mode"]
    line, marker, alpha = trace.get("line", {}), trace.get("marker", {}), trace.get("opacity", 1)
    colour, handle = line.get("color", colour), None
    if "markers" in mode:
        edge = marker.get("line", {})
        handle = axes.scatter(
            x,
            y,
            s=(marker.get("size", 6) * _POINTS_PER_PIXEL) ** 2,
            color=marker.get("color", colour),
            marker="s" if marker.get("symbol") == "square" else "o",
            edgecolors=edge.get("color", "none"),
            linewidths=edge.get("width", 0) * _POINTS_PER_PIXEL,
            alpha=marker.get("opacity", alpha),
            zorder=3,
        )
    if "lines" in mode:
        [handle] = axes.plot(
            x,
            y,
            color=colour,
            linewidth=line.get("width", 2) * _POINTS_PER_PIXEL,
            linestyle=_DASHES[line.get("dash", "solid")],
            drawstyle="steps-post" if line.get("shape") == "hv" else "default",
            alpha=alpha,
        )
    if "text" in mode:
        for text, *at in zip(trace["text"], x, y, strict=True):
            axes.annotate(_text(text), at, (0, 6), textcoords="offset points", ha="center", size=7)
    return handle


def _area(axes: Any, trace: Trace, stack: list[Array]) -> Any:
    """A layer on top of the earlier ones, or outlines with None between them."""
    x, y = _x_of(trace), np.array(trace["y"], np.float64)
    style = {"color": trace["fillcolor"], "alpha": trace.get("opacity"), "linewidth": 0}
    if "stackgroup" in trace:
        below = sum(stack, np.zeros(len(y)))
        stack.append(y)
        if len(x) == 1:
            return axes.bar(x, y, _ONE_COLUMN, below, **style)
        axes.set_xmargin(0)
        return axes.fill_between(x, below, below + y, **style)
    for outline in np.split(np.arange(len(x)), np.flatnonzero(np.isnan(x))):
        if len(known := outline[~np.isnan(x[outline])]):
            axes.fill(x[known], y[known], **style)
    return None


def _bars(axes: Any, trace: Trace, colour: Any) -> None:
    if trace.get("orientation") == "h":
        bars = axes.barh(range(len(trace["x"])), trace["x"], color=colour)
        axes.bar_label(bars, fmt="%.2f", padding=3, fontsize="small")
        axes.set_xmargin(0.08)
        return
    names = [_text(name) for name in trace["x"]]
    axes.bar(range(len(names)), trace["y"], color=colour)
    slanted = {"rotation": 30, "ha": "right"} if len("".join(names)) > _LETTERS_IN_A_ROW / 2 else {}
    axes.set_xticks(range(len(names)), names, **slanted)


def _histogram(axes: Any, trace: Trace, colour: str) -> None:
    if not len(values := _x_of(trace)):
        return
    if size := trace.get("xbins", {}).get("size"):
        low, high = np.floor(values.min() / size), np.floor(values.max() / size)
        bins = np.linspace(low * size, (high + 1) * size, min(int(high - low) + 1, _MOST_BINS) + 1)
    else:
        bins = np.histogram_bin_edges(values, "sturges")
    axes.hist(values, bins, color=colour, rwidth=0.95)
    _whole_ticks(axes.yaxis)


def _heatmap(axes: Any, trace: Trace) -> None:
    x, z = _x_of(trace), np.array(trace["z"], np.float64)
    middles = (x[1:] + x[:-1]) / 2
    half = middles[0] - x[0] if len(middles) else _ONE_COLUMN / 2
    scale = optional("matplotlib.colors", "lab").LinearSegmentedColormap.from_list(
        "", [tuple(stop) for stop in trace["colorscale"]]
    )
    # As shapes, its thousands of cells would make the file very large.
    mesh = axes.pcolormesh(
        [x[0] - half, *middles, x[-1] + half],
        np.arange(len(z) + 1) - 0.5,
        z,
        cmap=scale,
        vmin=trace["zmin"],
        vmax=trace.get("zmax", np.nanmax(z, initial=1)),
        rasterized=True,
    )
    axes.hlines(np.arange(1, len(z)) - 0.5, x[0] - half, x[-1] + half, color="white", linewidth=1.5)
    if trace.get("showscale", True):
        title = _text(trace["colorbar"]["title"]["text"])
        bar = axes.figure.colorbar(mesh, label=title, pad=0.02, fraction=0.04)
        bar.outline.set_visible(False)
        _whole_ticks(bar.ax.yaxis)


def _marks(axes: Any, layout: Layout) -> None:
    """Upright lines across the plot, and words above it."""
    for shape in layout.get("shapes", ()):
        [x], line = _x_of({"x": [shape["x0"]]}), shape["line"]
        width = line["width"] * _POINTS_PER_PIXEL
        axes.axvline(x, color=line["color"], linewidth=width, linestyle=_DASHES[line["dash"]])
    for note in layout.get("annotations", ()):
        [x], style = _x_of({"x": [note["x"]]}), {"color": note["font"]["color"], "size": "small"}
        above = axes.get_xaxis_transform()
        axes.text(x, 1, _text(note["text"]), transform=above, ha="center", va="bottom", **style)


def _whole_ticks(axis: Any) -> None:
    ticker = optional("matplotlib.ticker", "lab")
    steps = [1, 2, 5, 10]
    axis.set_major_locator(ticker.MaxNLocator("auto", steps=steps, integer=True, min_n_ticks=1))


def _time_axis(axes: Any, times: Sequence[str]) -> None:
    dates = optional("matplotlib.dates", "lab")
    if len(set(times)) == 1:
        [only] = _x_of({"x": times[:1]})
        axes.set_xticks([only], [f"{datetime.fromisoformat(times[0]):%H:%M}"])
        return
    locator = dates.AutoDateLocator(minticks=3, maxticks=8)
    axes.xaxis.set_major_locator(locator)
    # For ticks a year, a month, a day, an hour, a minute and a second apart. A bare day reads as an hour.
    formats = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%H:%M:%S"]
    at_zero = ["", "%Y", "%d %b", "%d %b", "%H:%M", "%H:%M"]
    formatter = dates.ConciseDateFormatter(locator, formats=formats, zero_formats=at_zero)
    axes.xaxis.set_major_formatter(formatter)


def _axis(axes: Any, letter: str, options: Layout) -> None:
    axis, set_limits = getattr(axes, f"{letter}axis"), getattr(axes, f"set_{letter}lim")
    if not options.get("visible", True):
        axes.set_axis_off()
        return
    axis.set_label_text(_text(options["title"]["text"]))
    axes.set_axisbelow(True)
    if options.get("showgrid", True):
        axis.grid(color=options["gridcolor"])
    if "ticktext" in options:
        axis.set_ticks(options["tickvals"], [_text(name) for name in options["ticktext"]])
        axis.set_tick_params(length=0)
    if options.get("tickformat") == ".0%":
        axis.set_major_formatter("{x:.0%}")
    if options["zeroline"]:
        across = axes.axvline if letter == "x" else axes.axhline
        across(0, color=options["zerolinecolor"], linewidth=0.8, zorder=1.5)
    if "range" in options:
        set_limits(options["range"])
    elif options.get("rangemode") == "tozero":
        axes.update_datalim([(0, 0)], updatex=letter == "x", updatey=letter == "y")
        axes.autoscale_view()


def _legend(axes: Any, entries: list[tuple[int, Any, str]]) -> bool:
    """Put it above the plot if one row has room, or else beside it. Return whether it is above."""
    _, handles, names = zip(*entries, strict=True)
    above = sum(len(name) + _LETTERS_IN_A_KEY for name in names) <= _LETTERS_IN_A_ROW
    if above:
        place = {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": len(names), "borderpad": 0}
    else:
        place = {"loc": "upper left", "bbox_to_anchor": (1.01, 1)}
    axes.legend(handles, names, frameon=False, borderaxespad=0.3, columnspacing=1.2, **place)
    return above
