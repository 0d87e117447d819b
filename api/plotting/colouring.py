"""A colour for each agent, and the legend or colour bar that explains it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np

from townsfolk.components.needs import NEEDS
from townsfolk.ecs import Array, Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.ecs.extras import optional
from townsfolk.plotting.style import BLUE, DARK, PALETTE, as_text, printable

#: The ranges of columns, by the first part of their names. So two plots can be compared.
RANGES = {"mood": (-1, 1), "opinions": (-1, 1), "beliefs": (0, 1), "tendency": (0, 1)}
RANGES |= dict.fromkeys(NEEDS, (0, 100))
MISSING, OTHERS, LONGEST_LABEL = "(none)", "(others)", 40
#: For a missing value. It is darker than the walls.
GREY, MISSING_SIZE = "#7d868f", 0.2


def values_for(frame: Any, color: Any) -> Any:
    """A series with one value for each agent, or None."""
    if color is None:
        return None
    if isinstance(color, str):
        if color not in frame:
            problem = unknown("column", color, list(frame), "color")
            if dotted := [name for name in frame if name.endswith(f".{color}")]:
                problem = replace(problem, mend=f"Did you mean {dotted[0]!r}?")
            raise TownsfolkError(problem)
        return frame[color]
    pandas = optional("pandas", "lab")
    if np.ndim(color) != 1 or len(color) != len(frame):
        message = f"give a column's name, or one value for each of the {len(frame):,} agents"
        raise TownsfolkError(Problem(message, "color"))
    values = pandas.Series(color).infer_objects()
    # A series may have been sorted. Its index still says whose each value is.
    by_id = values.index.name == "id"
    for keys in (frame["id"] if by_id else frame.index, frame["name"]):
        if values.index.is_unique and values.index.isin(keys).all():
            return values.reindex(keys)
    message = "the series must be indexed by the rows of `frame()`, by name or by id"
    raise TownsfolkError(Problem(message, "color", mend="For values in order, give `.values`."))


def draw_agents(
    axes: Any, x: Array, y: Array, values: Any, fixed: bool, names: Sequence[str], **style: Any
) -> Any:
    """Return the dots. With `fixed`, the values are a column of the frame as it is.

    `names` is all the values that the column can hold, if they are known.
    """
    if values is None or not len(values):
        return axes.scatter(x, y, color=BLUE, **style)
    title = "" if values.name is None else _label(values.name)
    # Else a crowd with no value would hide the few who have one.
    style["s"] = np.where(values.isna(), MISSING_SIZE, 1) * style["s"]
    if values.dtype.kind not in "iuf":
        colours, keys = _categories(values, names)
        _legend(axes, keys, title)
        return axes.scatter(x, y, c=colours, **style)
    numbers = values.to_numpy(float, na_value=np.nan)
    known = numbers[np.isfinite(numbers)]
    spread = (known.min(), known.max()) if len(known) else (0, 1)
    low, high = RANGES.get(title.partition(".")[0], spread) if fixed else spread
    matplotlib = optional("matplotlib", "lab")
    if low < 0 < high:
        low, high = -max(-low, high), max(-low, high)
        # Its middle is not white, which would not show on the map.
        scale = matplotlib.colors.LinearSegmentedColormap.from_list(
            "signed", ["#a50f2d", "#e8743c", "#e3cf6f", "#4fa3c2", "#1d3f8f"]
        )
    else:
        scale = matplotlib.colormaps["viridis"]
    scale = scale.with_extremes(bad=GREY)
    dots = axes.scatter(
        x, y, c=numbers, cmap=scale, vmin=low, vmax=high, plotnonfinite=True, **style
    )
    bar = axes.figure.colorbar(dots, cax=axes.inset_axes((1.02, 0, 0.03, 1)))
    bar.set_label(title + f", grey: {MISSING}" * (len(known) < len(numbers)), **as_text())
    bar.outline.set_visible(False)
    if values.dtype.kind != "f":
        bar.locator = matplotlib.ticker.MaxNLocator("auto", integer=True, min_n_ticks=1)
    return dots


def _categories(values: Any, all_names: Sequence[str]) -> tuple[Array, list[tuple[str, str]]]:
    """The commonest values get colours, in order of name so that ranks do not change them."""
    codes, names = values.factorize()
    counts = np.bincount(codes[codes >= 0], minlength=len(names))
    commonest = np.argsort(-counts, kind="stable")[: len(PALETTE)].tolist()
    if values.dtype == "category":
        shown = sorted(commonest, key=lambda code: names.codes[code])
    else:
        shown = sorted(commonest, key=lambda code: str(names[code]))
    # A missing value has the code -1, which picks the last.
    colours = [DARK] * len(names) + [GREY]
    lasting = dict(zip(all_names, cycle(_many_colours())))
    for code, colour in zip(shown, PALETTE, strict=False):
        colours[code] = lasting.get(names[code], colour)
    keys = [(f"{_label(names[code])} ({counts[code]:,})", colours[code]) for code in shown]
    if others := counts.sum() - counts[shown].sum():
        keys.append((f"{OTHERS} ({others:,})", DARK))
    if missing := len(codes) - counts.sum():
        keys.append((f"{MISSING} ({missing:,})", GREY))
    used, index = np.unique(colours, return_inverse=True)
    return optional("matplotlib.colors", "lab").to_rgba_array(used)[index[codes]], keys


def _many_colours() -> list[str]:
    matplotlib = optional("matplotlib", "lab")
    darker = matplotlib.colormaps["tab20b"].colors
    return [*PALETTE, *map(matplotlib.colors.to_hex, darker[::4] + darker[2::4] + darker[1::4])]


def _legend(axes: Any, keys: list[tuple[str, str]], title: str) -> None:
    line = optional("matplotlib.lines", "lab").Line2D
    handles = [line([], [], marker="o", linestyle="", color=colour) for _, colour in keys]
    place = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}
    style = {"frameon": False, "fontsize": "small", "alignment": "left", "handletextpad": 0.2}
    legend = axes.legend(handles, [name for name, _ in keys], title=title, **place, **style)
    for text in (legend.get_title(), *legend.get_texts()):
        text.set(**as_text())


def _label(value: object) -> str:
    """The end of an address says more than its start."""
    text = printable(str(value))
    return text if len(text) <= LONGEST_LABEL else f"...{text[3 - LONGEST_LABEL :]}"
