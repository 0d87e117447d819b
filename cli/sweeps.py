"""The command that runs an experiment."""

import os
from pathlib import Path
from typing import Annotated

import typer

from townsfolk import lab
from townsfolk.cli import minds
from townsfolk.cli.batches import Scheduler, cost_in_words, print_text_table, progress_of
from townsfolk.cli.extensions import load_functions, load_minds
from townsfolk.cli.options import Json
from townsfolk.cli.output import FAILED, console, print_json, print_problems
from townsfolk.ecs.reprs import counted
from townsfolk.lab.sweeps import Plan, Sweep
from townsfolk.lab.sweeps.experiment import read_experiment
from townsfolk.lab.sweeps.folder import PLAN, REPORT, SweepFolder
from townsfolk.lab.sweeps.user_functions import is_metric
from townsfolk.lab.sweeps.wording import (
    arms_table,
    describe_method,
    effects_by_metric,
    effects_table,
    failures_table,
    means_table,
)


def sweep(
    experiment: Annotated[Path, typer.Argument(help="An experiment file, in TOML or JSON.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The file's name with -sweep unless told.")
    ] = None,
    plan: Annotated[
        bool, typer.Option("--plan", help="Only write the manifest, with its hash and cost.")
    ] = False,
    workers: Annotated[
        int | None, typer.Option(min=0, help="Local processes: one a core unless told; 0 for none.")
    ] = None,
    scheduler: Scheduler = None,
    budget: minds.Limits = "",
    prices: minds.PricesPerMillion = None,
    concurrency: minds.Concurrency = 8,
    code: Annotated[
        list[str] | None,
        typer.Option(
            "--with", metavar="MODULE:FUNCTION", help="A metric, extension or utility of your own."
        ),
    ] = None,
    own_minds: Annotated[
        list[str] | None,
        typer.Option(
            "--mind", metavar="NAME=MODULE:OBJECT", help="A mind of your own, for arms to name."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Run an experiment's arms over its seeds, and report their effects."""
    model_mind = minds.model_mind(None, budget, prices, minds.Then.STOP, concurrency, strict=False)
    functions, has_world = load_functions(code), read_experiment(experiment)[0].world is not None
    others = [function for function in functions if not is_metric(function)]
    planned = lab.plan_sweep(
        experiment,
        metrics=filter(is_metric, functions),
        extensions=others if has_world else (),
        utilities=() if has_world else others,
        minds=load_minds(own_minds),
        prices=model_mind.prices,
    )
    print_problems(planned.warnings, stderr=True)
    out = out or Path(f"{experiment.stem}-sweep")
    if plan:
        _write_plan(planned, out, as_json)
        return
    with progress_of("cell", out) as watch:
        result = lab.sweep(
            planned,
            out,
            workers=(0 if scheduler else os.cpu_count() or 1) if workers is None else workers,
            scheduler=scheduler,
            budget=model_mind.budget,
            concurrency=concurrency,
            watch=watch,
        )
    print_problems(result.warnings[len(planned.warnings) :], stderr=True)
    if as_json:
        print_json(
            {
                "ok": not result.failures,
                "folder": str(out),
                "hash": planned.hash,
                "cells": len(planned.cells),
                "reused": result.reused,
                "spent": result.spent._asdict(),
                "effects": result.rows("effects"),
                "arms": result.accounts,
                "failures": result.failures,
            }
        )
    else:
        _print_summary(result, out)
    raise typer.Exit(FAILED if result.failures else 0)


def _title(plan: Plan) -> str:
    arms, seeds = counted(len(plan.arms), "arm"), counted(len(plan.experiment.seeds), "seed")
    return f"{plan.experiment.name}: {arms} by {seeds} of {plan.subject}"


def _write_plan(plan: Plan, path: Path, as_json: bool) -> None:
    folder, out, cost = SweepFolder(path), console(), plan.estimate
    folder.write_json(PLAN, plan.manifest())
    done = sum(folder.find(cell.key) is not None for cell in plan.cells)
    if as_json:
        counts = {"cells": len(plan.cells), "done": done}
        print_json({"file": str(path / PLAN), "hash": plan.hash, **counts, "estimate": cost})
        return
    out.print(_title(plan), style="bold")
    out.print(f"{counted(len(plan.cells), 'cell')}, of which {done:,} are done.")
    out.print(f"Metrics: {'; '.join(plan.metrics)}.")
    spending = f"All of it would take about {cost_in_words(cost.calls, cost.tokens, cost.money)}."
    out.print(spending if cost.calls else "No model would be called.")
    out.print(f"Wrote {path / PLAN}, with the hash {plan.hash}.", soft_wrap=True)


def _print_summary(result: Sweep, path: Path) -> None:
    out, plan = console(), result.plan
    out.print(_title(plan), style="bold")
    out.print(describe_method(result))
    for metric, effects in effects_by_metric(result).items():
        # Only the report shows the unpaired interval, so that a row fits in a terminal.
        text_table = effects_table(effects, plan.experiment.paired, show_unpaired=False)
        print_text_table(out, metric, text_table)
    if not result.effects:
        print_text_table(out, "Means", means_table(result))
    if result.failures or any(account.calls for account in result.accounts):
        print_text_table(out, "How the arms fared", arms_table(result))
    print_text_table(out, "Cells that did not finish", failures_table(result))
    done = len(plan.cells) - len(result.failures)
    reused = f", {result.reused:,} of them from an earlier run" * bool(result.reused)
    again = " Run it again to try the rest." * bool(result.failures)
    out.print(f"\n{done:,} of {counted(len(plan.cells), 'cell')} done{reused}.{again}")
    if result.spent.calls:
        out.print(f"This run took {cost_in_words(*result.spent)}.")
    out.print(f"Wrote {path / REPORT}, and the tables and figures beside it.", soft_wrap=True)


COMMANDS = (sweep,)
