"""The `why`, `interview` and `trace` commands, which query a recorded run."""

from typing import Annotated

import typer

import townsfolk as tf
from townsfolk.cli import minds
from townsfolk.cli.options import EmbedderName, Json, RunPath, With
from townsfolk.cli.output import console, given_by, print_json, print_table
from townsfolk.cli.recorded import open_run
from townsfolk.ecs.ids import OURS
from townsfolk.systems.asking import MODEL, RULES
from townsfolk.views.explanations import Option
from townsfolk.views.news import Telling

OPTIONS_SHOWN, NEEDS_SHOWN = 8, 3

AgentName = Annotated[str, typer.Argument(help="The agent's name.")]
AtTick = Annotated[int | None, typer.Option(metavar="TICK", help="The end of the run unless told.")]


def why(
    run: RunPath,
    agent: AgentName,
    at: AtTick = None,
    embedder: EmbedderName = None,
    extensions: With = None,
    as_json: Json = False,
) -> None:
    """Explain the latest decision that an agent had made by a tick."""
    explanation = open_run(run, extensions, embedder).why(agent.strip(), at)
    if as_json:
        print_json(explanation)
        return
    out, what = console(), explanation.chosen.text if explanation.chosen else "to answer later"
    out.print(
        f"At tick {explanation.tick:,}, {explanation.time:%A %H:%M}, {explanation.agent} chose {what}.",
        style="bold",
    )
    lowest = sorted(explanation.needs.items(), key=lambda need: need[1])[:NEEDS_SHOWN]
    out.print(f"Chosen by: {given_by(explanation)}. Lowest needs: {_format_values(lowest, '.0f')}.")
    if explanation.plan:
        out.print(f"It had planned: {explanation.plan}")
    if explanation.exchange and explanation.exchange.reason:
        out.print(f"Its reason: {explanation.exchange.reason}")
    shown = [
        option
        for rank, option in enumerate(explanation.options)
        if rank < OPTIONS_SHOWN or option == explanation.chosen
    ]
    print_table(
        out,
        f"The best of {len(explanation.options)} options",
        [row for option in shown for row in _option_rows(option, option == explanation.chosen)],
    )
    print_table(out, "What came to mind", [(text,) for text in explanation.recalled])
    print_table(
        out,
        "Also in its prompts",
        [(name.removeprefix(OURS), text) for name, text in explanation.sections.items()],
    )
    print_table(
        out,
        "Its latest answers",
        [
            (a.question, given_by(a), _format_values(list(a.values.items()), "g"), a.text)
            for a in explanation.answers
        ],
    )
    if explanation.exchange:
        minds.print_exchange(explanation.exchange, stderr=False)


def interview(
    run: RunPath,
    agent: AgentName,
    question: Annotated[str, typer.Argument(help="What to ask.")],
    at: AtTick = None,
    mind: minds.MindName = None,
    model: minds.Model = None,
    embedder: EmbedderName = None,
    extensions: With = None,
    as_json: Json = False,
) -> None:
    """Ask an agent a question. The run does not change."""
    sim = open_run(run, extensions, embedder, tf.ModelMind(model)).at(at)
    reply = sim.interview(agent, question, mind or (MODEL if model else None))
    if as_json:
        print_json(reply)
        return
    out = console()
    out.print(f"{reply.agent}, {sim.now:%A %H:%M}", style="bold")
    out.print(reply.answer or "Nothing comes to mind.")
    print_table(out, "What came to mind", [(text,) for text in reply.memories])
    if reply.answered_by == RULES:
        out.print(
            "\nThe rules answer plain questions only. Give --mind model for any other.", style="dim"
        )


def trace(
    run: RunPath,
    news: Annotated[str, typer.Argument(help="The id of a story event or a claim.")],
    embedder: EmbedderName = None,
    extensions: With = None,
    as_json: Json = False,
) -> None:
    """Show who told whom of a story event, when and where."""
    view = open_run(run, extensions, embedder).trace(news)
    if as_json:
        print_json(view)
        return
    out = console()
    out.print(view.text + " (False.)" * (view.true is False), style="bold")
    doubted = view.true is not True or len(view.believed_by) < len(view.credence)
    rows = [
        (
            f"{each.time:%a %H:%M}",
            _how_heard(each),
            each.place.partition(":")[2],
            f"credence {view.credence[each.agent]:.2f}"
            if doubted and each.agent in view.credence
            else "",
        )
        for each in view.tellings
    ]
    believe = f", {len(view.believed_by):,} believe it" * doubted
    print_table(out, f"{len(rows):,} heard{believe}", rows or [("Nobody has heard of it yet.",)])
    print_table(out, f"{len(view.came):,} came", [(", ".join(view.came),)] if view.came else [])


def _option_rows(option: Option, chosen: bool) -> list[tuple[str, ...]]:
    terms = _format_values(sorted(option.terms.items(), key=lambda term: -abs(term[1])), "+.2f")
    return [
        ("→" if chosen else "", f"{option.score:5.2f}", f"{option.chance:4.0%}", option.text),
        ("", "", "", f"  {terms}"),
    ]


def _format_values(values: list[tuple[str, float]], style: str) -> str:
    return ", ".join(f"{name} {value:{style}}" for name, value in values)


COMMANDS = (why, interview, trace)


def _how_heard(telling: Telling) -> str:
    if telling.teller is None:
        return f"{telling.agent} knew at first hand"
    if telling.channel is None:
        return f"{telling.teller} told {telling.agent}"
    return f"{telling.agent} read it from {telling.teller} on {telling.channel}"
