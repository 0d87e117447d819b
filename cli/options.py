"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

World = Annotated[
    str,
    typer.Argument(
        help="A bundled world (village, town, prison, office, fishery, campus), a file, or a folder."
    ),
]
Agents = Annotated[
    int | None,
    typer.Option(help="How many live in the generated town, or on an OpenStreetMap file."),
]
Json = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]
With = Annotated[
    list[str] | None,
    typer.Option("--with", metavar="MODULE:FUNCTION", help="An extension of your own."),
]
EmbedderName = Annotated[
    str | None,
    typer.Option("--embedder", help="lexical, minilm, minilm:NAME_OR_FOLDER or provider:MODEL."),
]
RunPath = Annotated[Path, typer.Argument(metavar="RUN", help="The folder of a recorded run.")]


def names_in(listed: str) -> list[str]:
    return [name.strip() for name in listed.replace("，", ",").split(",") if name.strip()]
