"""Saving figures as files. Matplotlib does it, so no browser is needed."""

import re
import threading
import warnings
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any, Protocol

from townsfolk.ecs.extras import optional
from townsfolk.lab.drawing import draw
from townsfolk.lab.files import creating
from townsfolk.plotting.style import fonts, printable
from townsfolk.worlds.files import refuse

FIGURES = "figures"
NO_MATPLOTLIB = 'The figures need matplotlib: pip install ".[lab]"'
#: The metadata of each format. It has no date, so that the same figure gives the same file.
_FORMATS: dict[str, dict[str, None]] = {
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
    "png": {},
}
#: The width of a page's text and of half of it, in inches, and the inches for a pixel of a report.
_WIDE, _NARROW, _INCHES_PER_PIXEL = 7.0, 4.6, 0.0095
_STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    # A name is never read as a formula, and stays text in the file.
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "townsfolk",
}
_MAX_NAME_BYTES = 120
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")
#: Matplotlib's style is global.
_drawing = threading.Lock()


class Plot(Protocol):
    """A `Figure`, as far as a file needs it."""

    @property
    def title(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def data(self) -> list[dict[str, Any]]: ...
    @property
    def layout(self) -> dict[str, Any]: ...
    @property
    def wide(self) -> bool: ...


def can_draw() -> bool:
    return find_spec("matplotlib") is not None


def save_figure(plot: Plot, path: Path, *, title: bool = True, force: bool = True) -> None:
    if (kind := path.suffix.lower().removeprefix(".")) not in _FORMATS:
        raise refuse(path, "a figure is saved as .svg, .pdf or .png")
    matplotlib, image = optional("matplotlib", "lab"), BytesIO()
    size = (_WIDE if plot.wide else _NARROW, plot.layout["height"] * _INCHES_PER_PIXEL)
    with (
        _drawing,
        matplotlib.rc_context(_STYLE | {"font.family": fonts()}),
        warnings.catch_warnings(),
    ):
        if kind == "svg":
            # The viewer's fonts draw the text.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        canvas = optional("matplotlib.figure", "lab").Figure(figsize=size)
        draw(canvas.add_subplot(), plot.data, plot.layout, printable(plot.title) if title else "")
        canvas.savefig(image, format=kind, dpi=300, bbox_inches="tight", metadata=_FORMATS[kind])
    with creating(path, force) as file:
        file.write(image.getvalue())


def save_figures(plots: Iterable[Plot], folder: Path, *, force: bool = True) -> None:
    plots = list(plots)
    for plot, stem in zip(plots, distinct(file_stem(each.name) for each in plots), strict=True):
        save_figure(plot, folder / f"{stem}.svg", force=force)


def file_stem(name: str) -> str:
    """Keep only letters and digits, so that a name cannot be a path."""
    words = "-".join(re.findall(r"\w+", name.casefold()))
    stem = words.encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
    return stem if stem and not _WINDOWS_DEVICE.fullmatch(stem) else f"{stem}-figure".lstrip("-")


def distinct(stems: Iterable[str]) -> Iterator[str]:
    taken = set[str]()
    for stem in stems:
        free, count = stem, 1
        while free in taken:
            count += 1
            free = f"{stem}-{count}"
        taken.add(free)
        yield free
