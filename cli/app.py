"""The `townsfolk` command: finding what was asked for, and reporting errors."""

import sys
from importlib import import_module
from typing import Annotated

import typer

import townsfolk as tf
from townsfolk.cli.output import (
    BAD_INPUT,
    FAILED,
    console,
    print_json,
    print_problems,
    problems_as_json,
)
from townsfolk.ecs import TownsfolkError

#: In the order of `--help`. Each module lists its `COMMANDS`.
MODULES = (
    "worlds",
    "recorded",
    "questions",
    "lab",
    "negotiating",
    "sweeps",
    "evaluating",
    "serving",
    "compiling",
)


def app_for(asked: list[str]) -> typer.Typer:
    """Modules are loaded only until the command is found, so that `run` starts quickly."""
    app = typer.Typer(
        help="Societies of generative agents.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(_options)
    for module in MODULES:
        for command in import_module(f"townsfolk.cli.{module}").COMMANDS:
            app.command()(command)
            if [command.__name__] == asked:
                return app
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"townsfolk {tf.__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def run_app(app: typer.Typer) -> None:
    # A terminal that cannot show an emoji or a name must not cost the user the run.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="townsfolk")
    except TownsfolkError as error:
        print_problems(list(error.problems), stderr=True)
        for note in getattr(error, "__notes__", ()):
            console(stderr=True).print(note, soft_wrap=True)
        if "--json" in sys.argv:
            print_json({"ok": False, "problems": problems_as_json(error.problems)})
        sys.exit(FAILED if isinstance(error, tf.StorageError | tf.ModelError) else BAD_INPUT)
