"""The commands that take a world: `run`, `check` and `new`."""

from pathlib import Path
from typing import Annotated

import typer

import townsfolk as tf
from townsfolk.cli import minds
from townsfolk.cli.compiling import compile_at_first_start
from townsfolk.cli.extensions import load_extensions, parts_from
from townsfolk.cli.options import Agents, EmbedderName, Json, With, World, names_in
from townsfolk.cli.output import BAD_INPUT, console, print_json, print_problems, problems_as_json
from townsfolk.cli.progress import carry_on
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import NEEDS_EXTENSION
from townsfolk.ecs.reprs import counted
from townsfolk.runs.recording import RecordingOptions
from townsfolk.runtime.attach_minds import minds_in_use
from townsfolk.systems.asking import MODEL, RULES
from townsfolk.worlds.loading import amend, is_osm, start_city, start_world

MOST_DAYS = 20_000


def run(
    world: World,
    agents: Agents = None,
    ticks: Annotated[int | None, typer.Option(min=0, help="How many ticks to run.")] = None,
    days: Annotated[float | None, typer.Option(help="How many days to run; 1 unless told.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same run.")] = 0,
    minutes_per_tick: Annotated[
        float | None, typer.Option(help="Simulated minutes in a tick.")
    ] = None,
    start: Annotated[
        str | None, typer.Option(metavar="TIME", help='Such as "06:30" or "2026-03-01 06:30".')
    ] = None,
    only: Annotated[
        str | None, typer.Option(metavar="NAME,...", help="Run with only these agents.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="RUN", help="Record the run in this new folder.")
    ] = None,
    follow: Annotated[
        str | None, typer.Option(metavar="NAME,...", help="Record only these agents in detail.")
    ] = None,
    columns: Annotated[
        str, typer.Option(metavar="KIND.FIELD,...", help="Also record these for everyone.")
    ] = "",
    threads: Annotated[int | None, typer.Option(help="The cores, up to 4, unless told.")] = None,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Only say what the models would cost.")
    ] = False,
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
    debug: minds.Debug = False,
    embedder: EmbedderName = None,
    extensions: With = None,
    plugins: Annotated[
        bool, typer.Option("--plugins", help="Tell the installed plugins of the run.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Simulate a world, and give an account of it."""
    if ticks is not None and days is not None:
        raise TownsfolkError("give --ticks or --days, not both")
    if days is not None and not 0 <= days <= MOST_DAYS:
        raise TownsfolkError(Problem(f"it must be from 0 to {MOST_DAYS:,}, not {days:g}", "--days"))
    scenario = amend(tf.load(world, agents=agents), start=start, minutes_per_tick=minutes_per_tick)
    if is_osm(world):
        print_problems(scenario.origin.warnings, stderr=True)
    if only is not None:
        scenario = scenario.only(names_in(only))
    if out is None and (follow is not None or columns):
        raise TownsfolkError("--follow and --columns say what to record: give --out too")
    options = minds.call_options(thinking, timeout, temperature, speech)
    thinker = minds.model_mind(None, budget, prices, then, concurrency, strict, **options)
    minds.say_where_calls_go(scenario, model)
    scenario = minds.with_model_options(scenario, model, options | {"prices": thinker.prices})
    parts = parts_from(extensions, embedder, thinker)
    compile_at_first_start(scenario)
    sim = tf.Simulation(scenario, seed, threads=threads, **parts)
    for change in minds.change_of_mind(
        scenario, mind or (MODEL if model and not _has_models(sim) else None), minded
    ):
        sim.submit(change)
    ticks = sim.ticks_in(days=1 if days is None else days) if ticks is None else ticks
    if estimate:
        minds.print_estimate(tf.estimate(sim, ticks), ticks, as_json)
        return
    minds.preflight(sim)
    detail = RecordingOptions(columns=names_in(columns))
    if follow is not None:
        detail["follow"] = names_in(follow)
    recording = None if out is None else sim.record(out, ticks=ticks, **detail)
    with sim:
        sim.attach(installed_plugins=plugins)
        carry_on(sim, ticks, recording, as_json, debug)


def _has_models(sim: tf.Simulation) -> bool:
    return minds_in_use(sim.world) != [RULES]


def check(
    world: World, agents: Agents = None, extensions: With = None, as_json: Json = False
) -> None:
    """Report every problem of a world. The status is 2 if it cannot run."""
    problems = tf.check(world if agents is None else tf.load(world, agents=agents))
    if extensions:
        # Setting the world up shows whether they do what is needed of them.
        problems = [problem for problem in problems if NEEDS_EXTENSION not in problem.message]
    errors = sum(not problem.warning for problem in problems)
    if extensions and not errors:
        tf.Simulation(tf.load(world, agents=agents), extensions=load_extensions(extensions))
    if as_json:
        print_json({"ok": not errors, "problems": problems_as_json(problems)})
    else:
        print_problems(problems, stderr=False, most=None)
        verdict = "cannot run" if errors else "can run"
        if not errors and any(NEEDS_EXTENSION in problem.message for problem in problems):
            verdict += " only with an extension"
        counts = f"{counted(errors, 'error')}, {counted(len(problems) - errors, 'warning')}"
        console().print(f"{world} {verdict}: {counts}.", soft_wrap=True)
    raise typer.Exit(BAD_INPUT if errors else 0)


def new(
    folder: Annotated[Path, typer.Argument(help="Where to put it.")],
    source: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="An OpenStreetMap file.")
    ] = None,
    agents: Agents = None,
    as_json: Json = False,
) -> None:
    """Start a world of your own from a small, commented scenario, or from a map."""
    if source is not None:
        path, warnings = start_city(folder, source, agents)
        print_problems(warnings, stderr=True)
    elif agents is not None:
        raise TownsfolkError("--agents says how many live on a map: give --from too")
    else:
        path = start_world(folder)
    if as_json:
        print_json({"file": str(path)})
    else:
        console().print(f"Wrote {path}. Run it with: townsfolk run {folder}", soft_wrap=True)


COMMANDS = (run, check, new)
