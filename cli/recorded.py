"""The `resume`, `replay` and `fork` commands."""

import tomllib
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import townsfolk as tf
from townsfolk.cli import minds
from townsfolk.cli.evaluating import replay_evaluation
from townsfolk.cli.extensions import parts_from
from townsfolk.cli.options import EmbedderName, Json, RunPath, With
from townsfolk.cli.output import FAILED, console, print_json
from townsfolk.cli.progress import carry_on
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.lab.evaluation.folder import is_evaluation

Ticks = Annotated[
    int | None, typer.Option(min=0, help="How many ticks more; to the planned end unless told.")
]


def open_run(
    path: Path,
    extensions: list[str] | None,
    embedder: str | None = None,
    mind: tf.ModelMind | None = None,
) -> tf.Run:
    return tf.Run(path, **parts_from(extensions, embedder, mind))


def resume(
    run: RunPath,
    ticks: Ticks = None,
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
    as_json: Json = False,
) -> None:
    """Carry a run on from where it stopped."""
    options = minds.call_options(thinking, timeout, temperature, speech)
    model_mind = minds.model_mind(model, budget, prices, then, concurrency, strict, **options)
    store = partial(minds.store_model_options, mind=model_mind, model=model, options=options)
    _resume(open_run(run, extensions, embedder, model_mind), store, ticks, as_json, debug)


def replay(
    run: RunPath, embedder: EmbedderName = None, extensions: With = None, as_json: Json = False
) -> None:
    """Play a run or an evaluation again, and say where it differs. The status is 1 if it does."""
    if is_evaluation(run):
        replay_evaluation(run, as_json)
    result = open_run(run, extensions, embedder).replay()
    sim = result.sim
    if as_json:
        print_json(
            sim.summary()
            | {
                "matches": result.matches,
                "first_difference": result.first_difference,
                "differing": result.differing,
            }
        )
    elif result.matches:
        console().print(f"The replay matches, up to tick {sim.tick:,}. Digest {sim.digest()[:16]}.")
    else:
        parts = f" At tick {sim.tick:,}, the state differs in {', '.join(result.differing)}."
        console().print(
            f"The replay first differs at tick {result.first_difference:,}.{parts * bool(result.differing)}"
        )
    raise typer.Exit(0 if result.matches else FAILED)


def _repeatable_option(help_: str, metavar: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=f"{help_} May be repeated.")


def fork(
    run: RunPath,
    at: Annotated[int, typer.Option(metavar="TICK", help="The tick at whose start the two part.")],
    out: Annotated[Path, typer.Option(metavar="RUN2", help="The new folder.")],
    constrain: Annotated[
        list[str] | None,
        _repeatable_option("New constraints for an agent or a role.", "WHO:GOAL=WEIGHT,..."),
    ] = None,
    story: Annotated[
        list[str] | None,
        _repeatable_option('A story event for an agent, a role or "all".', "WHO:TEXT"),
    ] = None,
    settings: Annotated[
        list[str] | None,
        _repeatable_option("A setting, as in a scenario file.", "KEY=VALUE", "--set"),
    ] = None,
    add: Annotated[
        list[str] | None,
        _repeatable_option("A newcomer, and the address of its home.", "NAME:HOME"),
    ] = None,
    remove: Annotated[list[str] | None, _repeatable_option("An agent who leaves.", "NAME")] = None,
    ticks: Ticks = None,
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
    as_json: Json = False,
) -> None:
    """Branch a run at a tick, with changes, and run the branch as far as its parent."""
    options = minds.call_options(thinking, timeout, temperature, speech)
    model_mind = minds.model_mind(model, budget, prices, then, concurrency, strict, **options)
    parent = open_run(run, extensions, embedder, model_mind)
    changes: list[tf.Input] = [
        tf.AddAgent(name=name, home=home) for name, home in _pairs(add, ":", "--add")
    ]
    changes += [
        tf.SetSettings(settings=_setting(key, value))
        for key, value in _pairs(settings, "=", "--set")
    ]
    for who, weights in _pairs(constrain, ":", "--constrain"):
        target = {"roles" if who in parent.scenario.roles else "agents": who}
        changes.append(
            tf.Intervene(
                **target,
                constraints=dict(_pairs(weights.split(","), "=", "--constrain")),
                note="fork",
            )
        )
    for number, (who, text) in enumerate(_pairs(story, ":", "--story"), 1):
        changes.append(tf.AddStory(id=f"{out.name}-{number}", text=text, targets=who))
    changes += [tf.RemoveAgent(agent=name) for name in remove or ()]
    changes += minds.change_of_mind(parent.scenario, mind, minded)
    if ticks != 0:
        _preflight_fork(parent.at(at), changes)
    store = partial(minds.store_model_options, mind=model_mind, model=model, options=options)
    _resume(parent.fork(out, at, changes), store, ticks, as_json, debug, preflight_done=True)


def _preflight_fork(sim: tf.Simulation, changes: list[tf.Input]) -> None:
    """Test the models that a fork will use, before the fork is written."""
    for change in changes:
        sim.submit(change)
        with sim.world.editing():
            change.apply(sim.world)
    minds.preflight(sim)


def _resume(
    run: tf.Run,
    store: Callable[[tf.Run], None],
    ticks: int | None,
    as_json: bool,
    debug: bool,
    preflight_done: bool = False,
) -> None:
    recording = run.resume(ticks)
    if ticks is None:
        ticks = max((run.manifest.planned_ticks or 0) - recording.sim.tick, 0)
        if not ticks:
            console(stderr=True).print("The run is at its planned end. Give --ticks to go further.")
    if not ticks and any(run.rows("inputs", recording.sim.tick)):
        console(stderr=True).print("Its changes take effect in the next tick, which has not run.")
    with ExitStack() as on_failure:
        on_failure.enter_context(recording)
        if ticks and not preflight_done:
            minds.preflight(recording.sim)
        store(run)
        on_failure.pop_all()
    carry_on(recording.sim, ticks, recording, as_json, debug)


def _pairs(given: list[str] | None, separator: str, option: str) -> list[tuple[str, str]]:
    parts = [each.partition(separator) for each in given or ()]
    if wrong := [left for left, found, _ in parts if not found]:
        raise TownsfolkError(
            Problem(
                f"{wrong[0]!r} lacks a {separator!r}", option, mend="See townsfolk fork --help."
            )
        )
    return [(left.strip(), right.strip()) for left, _, right in parts]


def _setting(key: str, value: str) -> dict[str, Any]:
    try:
        return tomllib.loads(f"{key} = {value.lower()}")
    except tomllib.TOMLDecodeError:
        raise TownsfolkError(
            Problem(f"{key}={value} is not a setting", "--set", mend="Write it like decay_rate=2.")
        ) from None


COMMANDS = (resume, replay, fork)
