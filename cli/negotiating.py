"""The `negotiate` and `draft` commands."""

from io import BytesIO
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic_core import to_json

from townsfolk.cli import minds
from townsfolk.cli.extensions import load_functions
from townsfolk.cli.options import Json
from townsfolk.cli.output import console, print_json, print_table
from townsfolk.cli.run_summary import print_model_use
from townsfolk.components.bargains import price_in_words
from townsfolk.components.numerals import in_figures
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.ecs.reprs import counted
from townsfolk.lab import negotiation
from townsfolk.lab.files import creating
from townsfolk.lab.negotiation import Episode, Message, Results, Version
from townsfolk.lab.negotiation.folder import FinishedError
from townsfolk.lab.negotiation.results import given_by
from townsfolk.minds.model import ModelError, ModelMind
from townsfolk.minds.providers import connect
from townsfolk.systems.asking import MODEL, RULES

#: With the rules, progress is printed for about this many episodes.
PROGRESS_LINES = 10


def negotiate(
    config: Annotated[Path, typer.Argument(help="A config in NegotiationGym's form.")],
    episodes: Annotated[int | None, typer.Option(help="The config's num_runs unless told.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed draws the same variables.")] = 0,
    trials: Annotated[
        int, typer.Option(help="Keep a change only if it does no worse on so many paired episodes.")
    ] = 0,
    learn: Annotated[bool, typer.Option(help="Whether agents with self_improve do.")] = True,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Save the history, a table and a report here."),
    ] = None,
    mind: Annotated[
        str | None, typer.Option(help="rules or model.", rich_help_panel="Minds")
    ] = None,
    model: minds.Model = None,
    budget: minds.Limits = "",
    prices: minds.PricesPerMillion = None,
    concurrency: minds.Concurrency = 8,
    strict: minds.Strict = False,
    thinking: minds.Thinking = None,
    timeout: minds.Timeout = None,
    temperature: minds.Temperature = None,
    utilities: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="MODULE:FUNCTION", help="A utility, named as its class."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Run the episodes of a negotiation."""
    loaded, model_mind = negotiation.load_negotiation(config), None
    mind = (mind or (MODEL if model else RULES)).strip().lower()
    if mind not in (RULES, MODEL):
        raise TownsfolkError(unknown("mind", mind, (RULES, MODEL), "--mind"))
    if mind == MODEL:
        model_name = model or (None if _environment_names_a_model() else loaded.spec.model)
        options = minds.call_options(thinking, timeout, temperature)
        model_mind = minds.model_mind(
            model_name, budget, prices, minds.Then.STOP, concurrency, strict, **options
        )
        model_mind.preflight()
    count = loaded.spec.num_runs if episodes is None else episodes

    def print_progress(event: Message | Episode | Version) -> None:
        if isinstance(event, Episode) and (
            model_mind or event.run_id % max(count // PROGRESS_LINES, 1) == 0
        ):
            console(stderr=True).print(
                f"Episode {event.run_id:,} of {count:,}: {_describe_result(event)}"
            )

    custom_utilities: dict[str, Any] = {
        getattr(each, "__name__", ""): each for each in load_functions(utilities)
    }
    try:
        results = negotiation.negotiate(
            loaded,
            episodes,
            seed,
            mind=model_mind,
            utilities=custom_utilities,
            trials=trials,
            learn=learn,
            watch=print_progress,
            out=out,
        )
    except FinishedError as finished:
        console(stderr=True).print(
            f"{out} already holds the results of this command. Nothing was played or changed.",
            soft_wrap=True,
        )
        _print_warnings(finished.history["warnings"])
        if as_json:
            print_json(finished.history)
        return
    except ModelError as error:
        hint = (
            f"The replies so far are kept in {out}. The same command carries on from them."
            if out
            else "With --out, the replies are kept and the same command carries on from them."
        )
        raise ModelError(*error.problems, Problem(hint, warning=True)) from None
    if as_json:
        print_json(results.history())
    else:
        _print_summary(results)
    _print_warnings(results.warnings)
    if out:
        console(stderr=True).print(f"Saved in {out}.", soft_wrap=True)


def draft(
    description: Annotated[str, typer.Argument(help="What is to be negotiated, and by whom.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Where to write it.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a file that is there.")] = False,
    model: minds.Model = None,
    as_json: Json = False,
) -> None:
    """Have a model write a negotiation config."""
    with creating(out, force) if out else BytesIO() as file:
        document = negotiation.generate_negotiation(description, ModelMind(model)).document
        file.write(to_json(document, indent=2))
    if out:
        console(stderr=True).print(f"Run it with: townsfolk negotiate {out}", soft_wrap=True)
    if as_json or not out:
        print_json(document)


def _environment_names_a_model() -> bool:
    try:
        return bool(connect().model)
    except TownsfolkError:
        return False


def _print_warnings(warnings: list[str]) -> None:
    for warning in warnings:
        console(stderr=True).print(f"warning: {warning}", style="yellow")


def _describe_result(episode: Episode) -> str:
    turns = counted(len(episode.messages), "message")
    if by_rules := sum(bool(message.stood_in_for) for message in episode.messages):
        turns += f" (the rules stood in for {by_rules:,})"
    if episode.price is not None:
        return f"a deal at {price_in_words(episode.price)} after {turns}"
    if episode.terms:
        points = (f"{in_figures(each)} to {name}" for name, each in episode.utilities.items())
        return f"a deal worth {' and '.join(points)} after {turns}"
    return f"no deal after {turns}" if episode.limits or episode.reserves else turns


def _percent(share: float) -> str:
    return "under 1%" if 0 < share < 0.01 else f"{share:.0%}"


def _print_summary(results: Results) -> None:
    out, figures, last = console(), results.figures(), results.episodes[-1]
    out.print(f"\n{results.config.name}: {counted(len(results.episodes), 'episode')}", style="bold")
    print_table(
        out,
        f"The last of them: {_describe_result(last)}",
        [
            (m.agent, m.message + (f" ({given_by(m)})" if m.stood_in_for else ""))
            for m in last.messages
        ],
    )
    shares = ("valid_rate", "deal_rate", "pareto_rate", "buyer_share", "stand_in_share")
    if not figures["stand_in_share"]:
        figures = {k: v for k, v in figures.items() if not k.startswith("stand_in_share")}
    print_table(
        out,
        "On average",
        [
            (
                name,
                _percent(value)
                if name.startswith(shares)
                else f"{value:,.3f}".rstrip("0").rstrip("."),
            )
            for name, value in figures.items()
            if value is not None
        ],
    )
    kept = {each.agent: each for each in results.versions if each.number and each.accepted}
    print_table(
        out,
        "What they learned",
        [(name, f"version {each.number}", results.in_words(each)) for name, each in kept.items()],
    )
    print_model_use(out, results.model)


COMMANDS = (negotiate, draft)
