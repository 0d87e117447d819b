"""What the plots share. A figure is plain data in plotly's schema, which the page draws."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Trace = dict[str, Any]

INK, FAINT, GRID = "#22303c", "#b9c0c7", "#eceef0"
BLUE, RED, GREEN, AMBER = "#3b75af", "#d1495b", "#3f9b72", "#e8a03c"
PALETTE = (
    *(BLUE, AMBER, GREEN, RED, "#8d6cb8", "#4fb6c2", "#9c6b4e"),
    *("#e58fb8", "#a5b842", "#9dc3e6", "#f2d377", "#96d1b0", "#c7b3e0"),
)
LONGEST_LABEL, FEW = 34, 6


@dataclass(frozen=True)
class Figure:
    title: str
    data: list[Trace]
    layout: dict[str, Any]
    #: Whether it takes the page's whole width, or shares it.
    wide: bool = True


def figure(
    title: str, data: list[Trace], *, height: int = 320, wide: bool = True, **layout: Any
) -> Figure:
    axis = {"gridcolor": GRID, "zeroline": False, "automargin": True}
    shared = {
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": INK},
        "colorway": PALETTE,
        "margin": {"l": 44, "r": 12, "t": 30, "b": 36},
        "hoverlabel": {"namelength": -1},
        "xaxis": axis,
        "yaxis": axis,
    }
    if data and len(times := data[0].get("x", ())) == 1 and isinstance(times[0], str):
        # Round a single moment, plotly would mark off milliseconds.
        layout["xaxis"] = {"tickvals": times, "tickformat": "%H:%M"}
    return Figure(title, data, {"template": {"layout": shared}, "height": height, **layout}, wide)


def plain(text: str, longest: int = 200) -> str:
    """Plotly reads tags in text, links among them, and `%{...}` in what it shows on hover."""
    short = text if len(text) <= longest else text[: longest - 1] + "…"
    return html.escape(short, quote=False).replace("%{", "%&#123;")


def label(text: str) -> str:
    return plain(text, LONGEST_LABEL)


def line(
    name: str, times: Sequence[str | int | None], values: Sequence[float | None], **more: Any
) -> Trace:
    mode = "lines" if len(times) > 1 else "markers"
    return {"type": "scatter", "mode": mode, "name": label(name), "x": times, "y": values, **more}


def rows_axis(names: Sequence[str]) -> dict[str, Any]:
    """Names from the top down. Rows are numbers, so that names which look alike stay apart."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [f"{label(name)} " for name in names],
        "range": [len(names) - 0.5, -0.5],
        "showgrid": False,
        "ticks": "",
    }


def count_axis(traces: list[Trace]) -> dict[str, Any]:
    """There is no half a person."""
    most = max(max(trace["y"]) for trace in traces)
    return {"rangemode": "tozero", "dtick": 1 if most < FEW else None}


def rows_height(count: int) -> int:
    return 90 + 19 * max(count, 4)
