"""Colours, axes and traces for all plots. A figure is plain data in plotly's schema."""

import html
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from townsfolk.lab.figure_files import save_figure
from townsfolk.plotting.style import DARK, GRID, PALETTE

Trace = dict[str, Any]

MAX_LABEL_LENGTH, TITLE_WIDTH, SMALL_COUNT = 34, 44, 6
LEGEND_ABOVE = {"orientation": "h", "y": 1.02, "yanchor": "bottom"}


@dataclass(frozen=True, kw_only=True)
class Figure:
    """One plot of a report. `data` and `layout` are what `plotly.graph_objects.Figure` takes."""

    title: str
    data: list[Trace] = field(repr=False)
    layout: dict[str, Any] = field(repr=False)
    #: Whether it takes the full width of the page.
    wide: bool
    #: What its file is named after.
    name: str

    def save(self, path: str | Path, *, title: bool = True) -> None:
        """Write a .svg, .pdf or .png file, in place of any that is there. No browser is needed."""
        save_figure(self, Path(path), title=title)


def figure(
    title: str,
    data: list[Trace],
    axes: tuple[str, str],
    *,
    name: str = "",
    height: int = 320,
    wide: bool = True,
    **layout: Any,
) -> Figure:
    """`axes` are the titles of x and y, with their units."""
    axis = {"gridcolor": GRID, "zeroline": False, "automargin": True}
    shared = {
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": DARK},
        "colorway": PALETTE,
        "margin": {"l": 44, "r": 12, "t": 30, "b": 36},
        "hoverlabel": {"namelength": -1},
        "xaxis": axis,
        "yaxis": axis,
    }
    if data and len(times := data[0].get("x", ())) == 1 and isinstance(times[0], str):
        # With only one point in time, plotly would label the axis in milliseconds.
        layout["xaxis"] = {"tickvals": times, "tickformat": "%H:%M"}
    for key, text in zip(("xaxis", "yaxis"), axes, strict=True):
        rows = textwrap.wrap(text, TITLE_WIDTH, max_lines=2, placeholder="…")
        titled = {"text": "<br>".join(map(escape_text, rows)), "standoff": 8, "font": {"size": 12}}
        layout[key] = layout.get(key, {}) | {"title": titled}
    layout = {"template": {"layout": shared}, "height": height, **layout}
    return Figure(title=title, data=data, layout=layout, wide=wide, name=name or title)


def escape_text(text: str, max_length: int = 200) -> str:
    """Shorten and escape text. Plotly reads tags (also links), and `%{...}` in hover text.

    It would read what is between two dollar signs as a formula.
    """
    short = text if len(text) <= max_length else text[: max_length - 1] + "…"
    return html.escape(short, quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def label(text: str) -> str:
    return escape_text(text, MAX_LABEL_LENGTH)


def line(
    name: str, times: Sequence[str | float | None], values: Sequence[float | None], **more: Any
) -> Trace:
    mode = "lines" if len(times) > 1 else "markers"
    return {"type": "scatter", "mode": mode, "name": label(name), "x": times, "y": values, **more}


def rows_axis(names: Sequence[str], max_length: int = MAX_LABEL_LENGTH) -> dict[str, Any]:
    """Return an axis of names, top down. Rows are numbers, so equal labels are not merged."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [f"{escape_text(name, max_length)} " for name in names],
        "range": [len(names) - 0.5, -0.5],
        "showgrid": False,
        "ticks": "",
    }


def count_axis(traces: list[Trace]) -> dict[str, Any]:
    """Return an axis for counts, with ticks only at whole numbers."""
    highest = max(max(trace["y"]) for trace in traces)
    return {"rangemode": "tozero", "dtick": 1 if highest < SMALL_COUNT else None}


def rows_height(count: int) -> int:
    return 110 + 19 * max(count, 4)
