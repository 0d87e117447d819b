"""The readable account with which a run ends."""

from collections import deque
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from rich.console import Console
from rich.table import Table

from townsfolk.cli.output import console, counted
from townsfolk.components.activities import Catalogue
from townsfolk.components.agents import Agent
from townsfolk.components.wording import Glossary
from townsfolk.simulation import Simulation
from townsfolk.systems.activity import Begun
from townsfolk.views import AgentView

DIARISTS, DIARY_LINES = 2, 22
AGENTS_LISTED, THOUGHTS_SHOWN = 30, 6
BAR_PER_HOUR = 4


class Entry(NamedTuple):
    time: datetime
    emoji: str
    text: str


class Diaries:
    """What a few agents began, most recently. A repeat of the last entry is left out."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self.entries = {
            agent.id: deque[Entry](maxlen=DIARY_LINES) for agent in _spread(sim, DIARISTS)
        }

    def note(self) -> None:
        world = self._sim.world
        for begun in world.events[Begun]:
            entities = world[Agent].entities[begun.agent]
            for entity, diary in self.entries.items():
                for index in np.flatnonzero(entities == entity):
                    activity = begun.activity[index]
                    text = world[Glossary].doing(activity, begun.place[index])
                    if not diary or diary[-1].text != text:
                        diary.append(
                            Entry(
                                world.clock.at(begun.time[index]),
                                world[Catalogue].emoji[activity],
                                text,
                            )
                        )


def print_account(sim: Simulation, diaries: Diaries) -> None:
    out, summary = console(), sim.summary()
    span = f"{sim.world.clock.start:%A %H:%M} to {sim.now:%A %H:%M}"
    out.print(f"\n{summary['world']}: {counted(summary['agents'], 'agent')}, {span}", style="bold")
    _print_time_use(out, summary)
    for entity, diary in diaries.entries.items():
        if diary:
            rows = [(f"{entry.time:%a %H:%M}", entry.emoji, entry.text) for entry in diary]
            _print_table(out, f"What {sim.world[Glossary].name(entity)} did", rows)
    listed = _spread(sim, AGENTS_LISTED)
    _print_table(out, "What they concluded", _conclusions(listed))
    _print_table(out, f"At {sim.now:%H:%M}", [(a.name, a.mood.emoji, a.doing) for a in listed])

    daily = summary["per_agent_day"]
    out.print(
        f"\nIn a day, each made {daily['decisions']:.0f} decisions and {daily['memories']:.0f} memories, "
        f"had {daily['conversations']:.1f} conversations and walked {daily['tiles_walked']:.0f} tiles. "
        f"A need was critical {summary['critical_share']:.1%} of the time."
    )
    if steady := summary["needs_held_steady"]:
        out.print(f"Held steady, since nothing restores them: {', '.join(steady)}.")
    speed = f"{summary['agent_ticks_per_second']:,.0f} agent-ticks a second"
    out.print(
        f"{counted(summary['ticks'], 'tick')} at {speed}. Digest {summary['digest'][:16]}.",
        style="dim",
    )


def _spread(sim: Simulation, count: int) -> list[AgentView]:
    """Some agents from all over the population."""
    return sim.agents[:: max(len(sim.agents) // count, 1)][:count]


def _print_time_use(out: Console, summary: dict[str, Any]) -> None:
    rows = [
        (name, f"{hours:4.1f} h", "█" * round(hours * BAR_PER_HOUR))
        for name, hours in summary["time_use"].items()
        if round(hours, 1)
    ]
    _print_table(out, "An average day", rows)


def _conclusions(agents: list[AgentView]) -> list[tuple[str, ...]]:
    """The firmest thought of each agent, and of those the firmest that differ."""
    firmest = {}
    for agent in agents:
        if thoughts := [memory for memory in agent.memories if memory.evidence]:
            best = max(thoughts, key=lambda thought: abs(thought.valence))
            firmest[best.text] = (abs(best.valence), agent.name)
    ranked = sorted(firmest.items(), key=lambda item: item[1], reverse=True)
    return [(name, text) for text, (_, name) in ranked[:THOUGHTS_SHOWN]]


def _print_table(out: Console, title: str, rows: list[Any]) -> None:
    if rows:
        table = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
        for row in rows:
            table.add_row(*row)
        out.print(f"\n{title}", style="bold")
        out.print(table)
