"""The summary that is printed at the end of a run."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from rich.console import Console

from townsfolk.cli.highlights import Highlight, Highlights, sample_agents
from townsfolk.cli.output import console, given_by, print_table
from townsfolk.components.things import Quantities
from townsfolk.components.wording import Glossary
from townsfolk.ecs.reprs import counted
from townsfolk.events import Speech
from townsfolk.simulation import Simulation
from townsfolk.systems.cognition.estimates import HOW_TO_SERVE
from townsfolk.views.agents import AgentView

AGENTS_LISTED, THOUGHTS_SHOWN = 30, 6
BAR_PER_HOUR = 4
NEWS_SHOWN = 12


def print_summary(sim: Simulation, highlights: Highlights) -> None:
    out, summary = console(), sim.summary()
    span = f"{sim.world.clock.start:%A %H:%M} to {sim.now:%A %H:%M}"
    out.print(f"\n{summary['world']}: {counted(summary['agents'], 'agent')}, {span}", style="bold")
    _print_time_use(out, summary)
    for entity, diary in highlights.diaries.items():
        print_table(out, f"What {sim.world[Glossary].name(entity)} did", _highlight_rows(diary))
    if lines := highlights.best_conversation:
        print_table(
            out,
            f"Overheard on {lines[0].time:%A at %H:%M}",
            [(line.speaker, line.text + _mark(line)) for line in lines],
        )
    print_table(out, "Turning points", _highlight_rows(highlights.key_events))
    reach = Counter(summary["news"])
    for id_ in _results_shown(sim, highlights):
        del reach[id_]
    widest = [id_ for id_, _ in reach.most_common(NEWS_SHOWN)]
    print_table(
        out, "How far news got", [_news_row(sim, id_) for id_ in summary["news"] if id_ in widest]
    )
    print_table(
        out, "Opinions", [_opinion_row(*topic) for topic in summary.get("opinions", {}).items()]
    )
    channels = summary.get("channels", {}).items()
    print_table(
        out,
        "Channels",
        [
            (n, f"{counted(own['posts'], 'post')}, read {own['read']:,} times")
            for n, own in channels
        ],
    )
    print_table(out, "Work", [_process_row(*process) for process in summary["processes"].items()])
    things = summary.get("things", {}).items()
    print_table(
        out,
        "Things",
        [_thing_row(sim, name, own) for name, own in things if own["held"] or own["used"]],
    )
    listed = sample_agents(sim, AGENTS_LISTED)
    print_table(out, "What they concluded", _conclusions(listed))
    print_table(out, f"At {sim.now:%H:%M}", [(a.name, a.mood.emoji, a.doing) for a in listed])

    daily = summary["per_agent_day"]
    out.print(
        f"\nIn a day, each made {daily['decisions']:.0f} decisions and {daily['memories']:.0f} memories, "
        f"had {daily['conversations']:.1f} conversations and walked {daily['tiles_walked']:.0f} tiles. "
        f"A need was critical {summary['critical_share']:.1%} of the time."
    )
    if steady := summary["needs_held_steady"]:
        out.print(f"Held steady, since nothing restores them: {', '.join(steady)}.")
    if unserved := summary["goals_unserved"]:
        out.print(
            f"No activity serves these goals, so they got no feedback: {', '.join(unserved)}. "
            f"For each: {HOW_TO_SERVE}"
        )
    if unjudged := summary["goals_unjudged"]:
        out.print(
            f"The mind did not judge these goals, so estimates stood in: {', '.join(unjudged)}."
        )
    print_model_use(out, summary["model"])
    _print_stand_ins(out, summary["minds"])
    speed = f"{summary['agent_ticks_per_second']:,.0f} agent-ticks a second"
    out.print(
        f"{counted(summary['ticks'], 'tick')} at {speed}. Digest {summary['digest'][:16]}.",
        style="dim",
    )


def _print_time_use(out: Console, summary: dict[str, Any]) -> None:
    rows = [
        (name, f"{hours:4.1f} h", "█" * round(hours * BAR_PER_HOUR))
        for name, hours in summary["time_use"].items()
        if round(hours, 1)
    ]
    print_table(out, "An average day", rows)


def print_model_use(out: Console, usage: dict[str, Any]) -> None:
    if usage["calls"] or usage["fallbacks"]:
        money = f", {usage['money']:,.2f} in money" if usage["money"] else ""
        causes = ", ".join(f"{n:,} {cause}" for cause, n in usage["fallbacks_by_cause"].items())
        out.print(
            f"Models gave {counted(usage['answers'], 'answer')} for {counted(usage['calls'], 'call')} and "
            f"{usage['tokens']:,} tokens{money}. Fell back to the rules: {causes or 'none'}."
        )


def _thing_row(sim: Simulation, name: str, own: dict[str, Any]) -> tuple[str, str, str]:
    held = ", ".join(f"{kind} {own[kind]:,}" for kind in ("agents", "places", "world") if own[kind])
    title = f"{sim.world[Quantities].things[name].emoji} {name}".strip()
    return title, held or "none left", f"{own['made']:,} made, {own['used']:,} used"


def _print_stand_ins(out: Console, by_mind: dict[str, dict[str, int]]) -> None:
    for mind, own in by_mind.items():
        if own["lines_by_rules"] or own["choices_by_rules"]:
            out.print(
                f"The rules stood in for {mind} in {own['lines_by_rules']:,} of "
                f"{counted(own['lines'], 'line')} and {own['choices_by_rules']:,} of "
                f"{counted(own['choices'], 'choice')}."
            )


def _mark(line: Speech) -> str:
    return f" ({given_by(line)})" if line.stood_in_for else ""


def _highlight_rows(entries: Iterable[Highlight]) -> list[tuple[str, ...]]:
    return [(f"{entry.time:%a %H:%M}", entry.emoji, entry.text) for entry in entries]


def _results_shown(sim: Simulation, highlights: Highlights) -> list[str]:
    """The ids of the news of meetings that are among the turning points already."""
    shown = {each.text for each in highlights.key_events}
    results = (each for name in sim.scenario.assemblies for each in sim.assembly(name).results)
    return [each.news for each in results if each.news and sim.news(each.news).text in shown]


def _news_row(sim: Simulation, id_: str) -> tuple[str, ...]:
    news = sim.news(id_)
    came = f", {len(news.came):,} came" if news.came else ""
    doubted = len(news.believed_by) < len(news.credence)
    believe = f", {len(news.believed_by):,} believe it" if doubted else ""
    return id_, f"{len(news.tellings):,} heard{believe}{came}", news.text


def _opinion_row(topic: str, own: dict[str, Any]) -> tuple[str, ...]:
    return (
        topic,
        f"{own['for']:.0%} for, mean {own['mean']:+.2f}, {counted(own['clusters'], 'cluster')}",
    )


def _process_row(name: str, figures: dict[str, Any]) -> tuple[str, ...]:
    parts = [
        f"{figures['completed']:,} of {figures['arrived']:,} completed",
        f"{figures['backlog']:,} open",
    ]
    if figures["cycle_hours"] is not None:
        parts += [
            f"{figures['cycle_hours']:.1f} h each",
            f"{figures['breach_rate']:.0%} with a breach",
        ]
    return name, ", ".join(parts)


def _conclusions(agents: list[AgentView]) -> list[tuple[str, ...]]:
    """Take each agent's strongest reflection, and return the strongest distinct ones."""
    strongest = {}
    for agent in agents:
        if thoughts := [memory for memory in agent.memories if memory.evidence]:
            best = max(thoughts, key=lambda thought: abs(thought.valence))
            strongest[best.text] = (abs(best.valence), agent.name)
    ranked = sorted(strongest.items(), key=lambda item: item[1], reverse=True)
    return [(name, text) for text, (_, name) in ranked[:THOUGHTS_SHOWN]]
