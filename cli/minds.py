"""Options that choose minds and models, and limit their cost."""

from enum import StrEnum
from typing import Annotated, Any

import typer

import townsfolk as tf
from townsfolk.cli.options import names_in
from townsfolk.cli.output import console, print_json
from townsfolk.components.validation import validate
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.ecs.reprs import counted
from townsfolk.minds.model.budget import Cost
from townsfolk.minds.model.options import CallOptions
from townsfolk.minds.model.reply_schema import one_line
from townsfolk.records.folder import SCENARIO
from townsfolk.runtime.attach_minds import minds_in_use
from townsfolk.systems.asking import MODEL, RULES, Minds
from townsfolk.worlds.loading import amend, read_scenario


def _option(help_: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=help_, rich_help_panel="Minds", **more)


class Then(StrEnum):
    """What happens when the budget is spent."""

    STOP = "stop"
    RULES = "rules"


MindName = Annotated[
    str | None, _option("rules, model, archetype, or a model of the world's.", "--mind")
]
Minded = Annotated[
    str | None,
    _option("Give --mind to only these agents or roles.", "--minded", metavar="NAME,..."),
]
Model = Annotated[
    str | None, _option("The model, at the provider that the environment gives.", metavar="NAME")
]
Limits = Annotated[
    str,
    _option(
        "A hard limit, such as calls=500 or tokens=2e6,money=1.50.",
        "--budget",
        metavar="KIND=N,...",
    ),
]
PricesPerMillion = Annotated[
    str | None, _option("For a million tokens.", "--prices", metavar="PROMPT,REPLY")
]
WhenSpent = Annotated[Then, _option("What follows when the budget is spent.", "--then")]
Concurrency = Annotated[int, _option("The most calls at once.")]
Thinking = Annotated[
    str | None,
    _option(
        "How much a model reasons first: off, minimal, low, medium or high.",
        "--thinking",
        metavar="LEVEL",
    ),
]
Timeout = Annotated[
    float | None, _option("For each call; 120 unless told.", "--timeout", metavar="SECONDS")
]
Temperature = Annotated[
    float | None, _option("From 0 to 2; the server's unless told.", "--temperature")
]
Speech = Annotated[
    str | None, _option("free, or menu for a small model.", "--speech", metavar="MODE")
]
Strict = Annotated[bool, _option("Stop at the first answer that falls back.", "--strict")]
Debug = Annotated[bool, _option("Show every prompt and reply.", "--debug")]


def call_options(
    thinking: str | None,
    timeout: float | None,
    temperature: float | None,
    speech: str | None = None,
) -> dict[str, Any]:
    """Those that were given, as keywords of `ModelMind`."""
    given = {"thinking": thinking, "timeout_seconds": timeout, "temperature": temperature}
    return validate(CallOptions, given | {"speech": speech}).call_options()


def model_mind(
    model: str | None,
    limits: str,
    prices: str | None,
    then: Then,
    concurrency: int,
    strict: bool,
    **options: Any,
) -> tf.ModelMind:
    amounts: dict[str, Any] = {}
    for kind, _, amount in (limit.partition("=") for limit in names_in(limits.lower())):
        if kind.strip() not in Cost._fields:
            raise TownsfolkError(unknown("kind of limit", kind, Cost._fields, "--budget"))
        amounts[kind.strip()] = _number(amount, "--budget")
    pair = None if prices is None else [_number(price, "--prices") for price in names_in(prices)]
    if pair is not None and len(pair) != 2:
        raise TownsfolkError(Problem("give two, such as 0.15,0.60", "--prices"))
    return tf.ModelMind(
        model,
        budget=tf.Budget(**amounts, then="stop" if then is Then.STOP else "rules"),
        prices=None if pair is None else (pair[0], pair[1]),
        concurrency=concurrency,
        strict=strict,
        **options,
    )


def with_model_options(
    scenario: tf.Scenario, model: str | None, options: dict[str, Any]
) -> tf.Scenario:
    """Put the command's options in the scenario, so that a recorded run goes on with them."""
    given = {key: value for key, value in options.items() if value is not None}
    if model is None and not given:
        return scenario
    models = {name: spec.model_dump(exclude_none=True) for name, spec in scenario.models.items()}
    own = models.get(MODEL, {}) | given | ({} if model is None else {"name": model})
    return amend(
        scenario, models={name: given | spec for name, spec in models.items()} | {MODEL: own}
    )


def store_model_options(
    run: tf.Run, mind: tf.ModelMind, model: str | None, options: dict[str, Any]
) -> None:
    """A model that `resume` or `fork` is given is the environment's, and the run goes on with it."""
    stored = read_scenario(run.path / SCENARIO)
    if (changed := with_model_options(stored, model, options | {"prices": mind.prices})) is stored:
        return
    if model is not None:
        spec = changed.models[MODEL].model_copy(update={"provider": None, "base_url": None})
        changed = changed.model_copy(update={"models": changed.models | {MODEL: spec}})
    changed.save(run.path / SCENARIO)


def say_where_calls_go(scenario: tf.Scenario, model: str | None) -> None:
    if (
        model is not None
        and (spec := scenario.models.get(MODEL))
        and (spec.provider or spec.base_url)
    ):
        where = " at ".join(filter(None, (spec.provider, spec.base_url)))
        console(stderr=True).print(f"Calls go to {where}, as the world says.", soft_wrap=True)


def change_of_mind(scenario: tf.Scenario, mind: str | None, minded: str | None) -> list[tf.Input]:
    if mind is None:
        if minded is not None:
            raise TownsfolkError("--minded says who gets a mind: give --mind too")
        return []
    names, mind = names_in(minded or ""), mind.strip()
    mind = mind if mind in scenario.models else mind.lower()
    if mind not in (known := scenario.known_minds()):
        raise TownsfolkError(unknown("mind", mind, known, "--mind"))
    roles = [name for name in names if name in scenario.roles]
    agents = [name for name in names if name not in roles]
    return [tf.SetMind(mind=mind, roles=roles, agents=agents or None, newcomers=not names)]


def preflight(sim: tf.Simulation) -> None:
    """Test each model that the run will use, before anything is written or spent."""
    for name in minds_in_use(sim.world):
        mind = sim.world[Minds].others.get(name)
        if mind is None and name != RULES:
            console(stderr=True).print(f"There is no mind {name!r} here, so the rules answer.")
        if isinstance(mind, tf.ModelMind | tf.ArchetypeMind):
            (mind.mind if isinstance(mind, tf.ArchetypeMind) else mind).preflight()


def print_estimate(cost: tf.Estimate, ticks: int, as_json: bool) -> None:
    if as_json:
        print_json(cost)
    elif not cost.calls:
        console().print("No model would be called. Give --mind model to have one think.")
    else:
        money = f", for {cost.money:,.2f} at your prices" if cost.money else ""
        console().print(
            f"{ticks:,} ticks would take about {cost.calls:,} calls and {cost.tokens:,} tokens{money}."
        )


def print_exchange(exchange: tf.Exchange, *, stderr: bool) -> None:
    out = console(stderr=stderr)
    who = f" for {exchange.agent}" if exchange.agent else ""
    cost = f"{counted(exchange.calls, 'call')}, {exchange.tokens:,} tokens"
    out.print(
        f"\n{exchange.question}{who} at tick {exchange.tick:,}: {exchange.model}, {cost}",
        style="bold",
    )
    out.print("\n".join(exchange.prompt), style="dim", soft_wrap=True)
    for reply in exchange.replies:
        out.print(f"→ {one_line(reply)}", soft_wrap=True)
    for error in exchange.errors:
        out.print(f"! {one_line(error)}", style="yellow", soft_wrap=True)
    if exchange.forfeited:
        out.print("The turn was forfeited.", style="yellow")
    if exchange.fallback:
        out.print(f"The rules answered instead: {exchange.fallback}.", style="yellow")


def _number(text: str, option: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise TownsfolkError(Problem(f"{text.strip()!r} is not a number", option)) from None
