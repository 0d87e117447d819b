"""The command that starts the server."""

from pathlib import Path
from typing import Annotated, Any

import typer

import townsfolk as tf
from townsfolk.cli import minds
from townsfolk.cli.compiling import compile_at_first_start
from townsfolk.cli.extensions import parts_from
from townsfolk.cli.options import Agents, EmbedderName, With
from townsfolk.cli.output import console
from townsfolk.ecs import TownsfolkError
from townsfolk.ecs.extras import optional
from townsfolk.lab.negotiation import Results
from townsfolk.records.folder import MANIFEST
from townsfolk.systems.asking import MODEL


def _option(help_: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help_, rich_help_panel="Access", **more)


def serve(
    world: Annotated[
        str | None,
        typer.Argument(metavar="[WORLD | RUN]", help="A world or a recorded run to open."),
    ] = None,
    agents: Agents = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same run.")] = 0,
    play: Annotated[bool, typer.Option(help="Whether it begins to play at once.")] = True,
    workspace: Annotated[
        Path, typer.Option(metavar="DIR", help="The one folder that requests may read and write.")
    ] = Path(),
    port: Annotated[int, _option("0 is any free one.", min=0, max=65535)] = 8000,
    host: Annotated[str, _option("Any but a loopback address needs a token.")] = "127.0.0.1",
    token: Annotated[
        str | None, _option("What clients must show.", envvar="TOWNSFOLK_TOKEN")
    ] = None,
    hosts: Annotated[
        list[str] | None, _option("A name that the server goes by.", "--allow-host", metavar="NAME")
    ] = None,
    origins: Annotated[
        list[str] | None, _option("A site whose pages may use it.", "--allow-origin", metavar="URL")
    ] = None,
    mind: minds.MindName = None,
    minded: minds.Minded = None,
    model: minds.Model = None,
    budget: minds.Limits = "",
    prices: minds.PricesPerMillion = None,
    then: minds.WhenSpent = minds.Then.STOP,
    concurrency: minds.Concurrency = 8,
    strict: minds.Strict = False,
    thinking: minds.Thinking = None,
    timeout: minds.Timeout = None,
    temperature: minds.Temperature = None,
    speech: minds.Speech = None,
    embedder: EmbedderName = None,
    extensions: With = None,
) -> None:
    """Watch and steer worlds in a browser, or from another program."""
    _require_server()
    from townsfolk import server
    from townsfolk.server.access import check_token

    check_token(host, token)
    options = minds.call_options(thinking, timeout, temperature, speech)
    model_mind = minds.model_mind(model, budget, prices, then, concurrency, strict, **options)
    parts, mind = parts_from(extensions, embedder, model_mind), mind or (MODEL if model else None)
    first: tf.Simulation | tf.Run | None = None
    if world is not None and (Path(world) / MANIFEST).is_file():
        first = tf.Run(world, **parts)
    elif world is not None:
        compile_at_first_start(scenario := tf.load(world, agents=agents))
        first = tf.Simulation(scenario, seed, **parts)
        for change in minds.change_of_mind(first.scenario, mind, minded):
            first.submit(change)
        minds.preflight(first)
    elif minded or agents:
        raise TownsfolkError("--minded and --agents are about one world: name it")
    app = server.create_app(
        first,
        workspace=workspace,
        play=play,
        mind=None if minded or mind is None else mind.strip().lower(),
        token=token,
        hosts=[host, *(hosts or ())],
        origins=origins or (),
        **parts,
    )

    def announce(address: str) -> None:
        address += "/?token=YOUR_TOKEN" if token else ""
        console(stderr=True).print(f"Serving at {address} until Ctrl-C.", soft_wrap=True)

    server.serve(app, host, port, announce)


def serve_finished(what: Path | Results, workspace: Path, port: int) -> None:
    """Show a recorded run, or the results of a negotiation."""
    _require_server()
    from townsfolk import server
    from townsfolk.server.jobs import store_finished

    page = "" if isinstance(what, Path) else f"/#/negotiate/{store_finished(workspace, what)}"
    app = server.create_app(tf.Run(what) if isinstance(what, Path) else None, workspace=workspace)

    def announce(address: str) -> None:
        console(stderr=True).print(f"Serving at {address}{page} until Ctrl-C.", soft_wrap=True)

    server.serve(app, port=port, ready=announce)


def _require_server() -> None:
    for module in ("fastapi", "uvicorn", "websockets"):
        optional(module, "web")


COMMANDS = (serve,)
