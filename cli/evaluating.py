"""The commands that score agents at tasks, and show their episodes."""

import logging
import tempfile
from pathlib import Path
from typing import Annotated, Any

import typer

from townsfolk import lab
from townsfolk.cli import minds, serving
from townsfolk.cli.batches import Scheduler, cost_in_words, print_text_table, progress_of
from townsfolk.cli.extensions import load_mind
from townsfolk.cli.options import Json, names_in
from townsfolk.cli.output import FAILED, console, print_json
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.reprs import counted
from townsfolk.lab.evaluation import wording
from townsfolk.lab.evaluation.episodes import TaskEpisode
from townsfolk.lab.evaluation.tasks import STANDARD
from townsfolk.lab.sweeps.folder import REPORT
from townsfolk.lab.sweeps.wording import TextTable
from townsfolk.minds.model.budget import Cost
from townsfolk.minds.model.reply_schema import one_line

_STYLES = {"": "dim", "reply": "", "error": "yellow"}


def _repeatable(name: str, metavar: str, help_: str) -> Any:
    return typer.Option(name, metavar=metavar, help=f"{help_} May be repeated.")


def evaluate(
    agents: Annotated[
        list[str] | None,
        _repeatable("--agent", "[NAME=]MODULE:FUNCTION", "Or a built-in agent, such as random."),
    ] = None,
    models: Annotated[
        list[str] | None,
        _repeatable("--model", "NAME", "At the provider that the environment gives."),
    ] = None,
    tasks: Annotated[
        str,
        typer.Option(metavar="TASK,...", help="Standard tasks, task files, or folders of them."),
    ] = STANDARD,
    seeds: Annotated[int, typer.Option(help="How many episodes of each task.")] = 20,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the report.")] = Path("evaluation"),
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Only say what it would cost.")
    ] = False,
    references: Annotated[
        list[str] | None,
        _repeatable("--reference", "TASK=MODULE:FUNCTION", "Who scores 1 in a task of your own."),
    ] = None,
    workers: Annotated[int, typer.Option(min=0, help="Local processes; 0 for none.")] = 0,
    scheduler: Scheduler = None,
    budget: minds.Limits = "",
    prices: minds.PricesPerMillion = None,
    concurrency: minds.Concurrency = 8,
    thinking: minds.Thinking = None,
    timeout: minds.Timeout = None,
    temperature: minds.Temperature = None,
    as_json: Json = False,
) -> None:
    """Seat agents at seeded tasks, and score them from 0 for random answers to 1 for a reference."""
    options = minds.call_options(thinking, timeout, temperature)
    mind = minds.model_mind(None, budget, prices, minds.Then.STOP, concurrency, False, **options)
    listed = (each for given in agents or () for each in names_in(given))
    named = [
        *(_agent(each, "--agent") for each in listed),
        *((m, mind.using(m)) for m in models or ()),
    ]
    if len(players := dict(named)) < len(named):
        raise TownsfolkError(Problem("two have one name: give NAME=MODULE:FUNCTION", "--agent"))
    own = dict(_agent(each, "--reference") for each in references or ())
    if estimate:
        costs = lab.estimate_evaluation(names_in(tasks), seeds, references=own, prices=mind.prices)
        _print_estimate({t: Cost(**vars(c)) for t, c in costs.items()}, len(players) or 1, as_json)
        return
    if not players:
        raise TownsfolkError(
            "say who plays: give --agent MODULE:FUNCTION, --agent random or --model"
        )
    # The table of failures says it better.
    logging.getLogger("townsfolk.evaluation").disabled = True
    with progress_of("episode", out) as watch:
        result = lab.evaluate(
            players,
            names_in(tasks),
            seeds,
            out,
            references=own,
            workers=workers,
            scheduler=scheduler,
            budget=mind.budget,
            concurrency=concurrency,
            watch=watch,
        )
    if as_json:
        tables = {name: result.rows(name) for name in ("scores", "comparisons", "scales")}
        failures = [row for row in result.rows("episodes") if row["raw"] is None]
        about = {"ok": not failures, "folder": str(out), "spent": result.spent._asdict()}
        print_json(about | tables | {"failures": failures})
    else:
        _print_summary(result, out)
    raise typer.Exit(FAILED if result.failures else 0)


def episode(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of an evaluation.")],
    task: str,
    seed: int,
    agent: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose; the first unless told.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="RUN", help="Record it into this new folder.")
    ] = None,
    serve: Annotated[bool, typer.Option("--serve", help="Open it in the studio.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 is any free one.")] = 8000,
) -> None:
    """Show an episode of an evaluation. No model is called."""
    result = lab.load_evaluation(folder)
    found = result[agent or result.agents[0]].episode(task, seed)
    if out is not None:
        found.record(out)
        console().print(f"Wrote {out}.", soft_wrap=True)
    if serve:
        with tempfile.TemporaryDirectory(prefix="townsfolk-") as workspace:
            run = Path(workspace, "episode")
            serving.serve_finished(found._play_again(run).results or run, Path(workspace), port)
    elif out is None:
        _print_transcript(found)


def replay_evaluation(folder: Path, as_json: bool) -> None:
    finished = [each for each in lab.load_evaluation(folder).episodes if each.raw is not None]
    differing = [f"{e.task} {e.seed} of {e.agent}" for e in finished if not e.replay()]
    if as_json:
        print_json({"matches": not differing, "episodes": len(finished), "differing": differing})
    elif differing:
        console().print(f"The replay differs in {', '.join(differing)}.")
    else:
        console().print(f"The replay matches, in {counted(len(finished), 'episode')}.")
    raise typer.Exit(FAILED if differing else 0)


def _agent(given: str, option: str) -> tuple[str, Any]:
    name, _, where = (part.strip() for part in given.rpartition("="))
    if option == "--reference" and not name:
        raise TownsfolkError(Problem(f"{given!r} is not TASK=MODULE:FUNCTION", option))
    if ":" not in where:
        return name or where.lower(), where
    return name or where.partition(":")[2], load_mind(where, option)


def _print_estimate(costs: dict[str, Cost], agents: int, as_json: bool) -> None:
    total = Cost()
    for cost in costs.values():
        total = total.plus(cost, agents)
    if as_json:
        print_json(total._asdict() | {"tasks": {t: cost._asdict() for t, cost in costs.items()}})
        return
    rows = [[task, f"{cost.calls:,}", f"{cost.tokens:,}"] for task, cost in costs.items()]
    print_text_table(console(), "For each agent", TextTable(["Task", "Calls", "Tokens"], rows))
    console().print(f"\nAll of it would take about {cost_in_words(*total)}.")


def _print_summary(result: lab.Evaluation, folder: Path) -> None:
    out = console()
    out.print(
        f"{counted(len(result.tasks), 'task')} by {counted(len(result.seeds), 'seed')}",
        style="bold",
    )
    out.print(wording.METHOD)
    for agent in result.agents:
        print_text_table(out, agent, wording.scores_table(result, agent))
    print_text_table(out, "Comparison", wording.comparisons_table(result, by_task=False))
    print_text_table(out, "Episodes that did not finish", wording.failures_table(result))
    if failures := result.failures:
        out.print(f"\n{failures[0].error}" * ("\n" in failures[0].error), soft_wrap=True)
        out.print(
            "A task has no score until all its episodes finish. Run it again to try the rest."
        )
    out.print(f"\nThis run took {cost_in_words(*result.spent)}.")
    out.print(
        f"Wrote {folder / REPORT}, with the tables and transcripts beside it.", soft_wrap=True
    )


def _print_transcript(found: TaskEpisode) -> None:
    out = console()
    for title, texts in found._transcript():
        out.print(f"\n{title}", style="bold")
        for kind, text in texts:
            shown = "\n".join(map(one_line, text.splitlines()))
            out.print("→ " * (kind == "reply") + shown, style=_STYLES[kind], soft_wrap=True)
    if found.raw is None:
        out.print(f"It did not finish: {found.error}", soft_wrap=True)
        return
    figures = "".join(f", {name} {value:.4g}" for name, value in found.figures.items())
    out.print(f"\nScore {wording.two_places(found.score)}: raw {found.raw:.4g}{figures}.")


COMMANDS = (evaluate, episode)
