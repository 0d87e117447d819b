"""HTML for reports. A report is one self-contained page. All text is escaped here."""

import json
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from importlib.resources import files
from string import Template
from typing import NamedTuple
from urllib.parse import quote

from townsfolk.ecs.extras import optional
from townsfolk.lab.figure_files import file_stem
from townsfolk.lab.figures import Figure


def page(
    title: str,
    subtitle: str,
    description: str,
    about: str,
    facts: Mapping[str, str],
    sections: Mapping[str, str],
) -> str:
    """Return the whole page. Build `sections` with this module's functions, which escape text."""
    has_figures = any("<figure" in body for body in sections.values())
    template = Template((files("townsfolk.lab") / "data/report.html").read_text(encoding="utf-8"))
    return template.substitute(
        world=escape(title),
        run=escape(subtitle),
        description=escape(description),
        about=escape(about),
        facts="".join(
            f"<div><dt>{escape(name)}</dt><dd>{escape(value)}</dd></div>"
            for name, value in facts.items()
        ),
        links="".join(
            f'<a href="#s{i}">{escape(heading)}</a>' for i, heading in enumerate(sections)
        ),
        sections="\n".join(
            f'<section id="s{i}"><h2>{escape(heading)}</h2>{body}</section>'
            for i, (heading, body) in enumerate(sections.items())
        ),
        plotly=optional("plotly.offline", "lab").get_plotlyjs() if has_figures else "",
    )


def number(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)


def note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


class Link(NamedTuple):
    text: str
    #: Relative to the page.
    path: str


def card(title: str, texts: Iterable[tuple[str, str]]) -> str:
    """Texts that keep their lines. Each has a style: "", "reply" or "error"."""
    body = "".join(f'<pre class="{style}">{escape(text)}</pre>' for style, text in texts)
    return f"<article><h3>{escape(title)}</h3>{body}</article>"


def table(headings: Sequence[str], rows: Sequence[Sequence[str | Link]]) -> str:
    def content(cell: str | Link) -> str:
        if isinstance(cell, Link):
            return f'<a href="{quote(cell.path)}">{escape(cell.text)}</a>'
        return escape(cell)

    def row(tag: str, cells: Iterable[str | Link]) -> str:
        return "<tr>" + "".join(f"<{tag}>{content(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(row("td", cells) for cells in rows)
    return f'<div class="table"><table>{row("th", headings)}{body}</table></div>' if rows else ""


def grid(figures: list[Figure], if_empty: str, *, pairs: bool = False) -> str:
    """With `pairs`, a row holds two figures at most."""
    style, body = "grid pairs" if pairs else "grid", "".join(map(_figure, figures))
    return f'<div class="{style}">{body}</div>' if figures else note(if_empty)


def _figure(figure: Figure) -> str:
    plot = {"data": figure.data, "layout": figure.layout, "name": file_stem(figure.name)}
    # Escape "<", so that no name can close the script element.
    data = json.dumps(plot, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return (
        f'<figure class="{"wide" if figure.wide else "half"}">'
        f"<figcaption>{escape(figure.title)}</figcaption>"
        f'<div style="height:{figure.layout["height"]}px"></div>'
        f'<script type="application/json">{data}</script></figure>'
    )
