"""Highlights that are collected during a run, for the summary at its end."""

from collections import deque
from datetime import datetime
from typing import NamedTuple

import numpy as np

from townsfolk import events
from townsfolk.components.activities import Catalogue
from townsfolk.components.agents import Agent
from townsfolk.components.wording import Glossary
from townsfolk.simulation import Simulation
from townsfolk.systems.action.activity import Begun
from townsfolk.systems.action.own_doings import own_words_of
from townsfolk.views.agents import AgentView

DIARY_AGENTS, DIARY_LINES, MAX_KEY_EVENTS = 2, 22, 12
#: In a larger world, making the text of every line would take longer than the run.
MAX_AGENTS_FOR_EVENTS = 200
COMMON_ACTS = {"greet", "leave", "ask"}


class Highlight(NamedTuple):
    """One line of the summary."""

    time: datetime
    emoji: str
    text: str


def sample_agents(sim: Simulation, count: int) -> list[AgentView]:
    """Return up to `count` agents, evenly spaced over the population."""
    return sim.agents[:: max(len(sim.agents) // count, 1)][:count]


class Highlights:
    """The diaries of a few agents, the latest key events, and the most varied conversation."""

    def __init__(self, sim: Simulation) -> None:
        self._sim, self._open_conversations = sim, dict[int, list[events.Speech]]()
        self.diaries = {
            agent.id: deque[Highlight](maxlen=DIARY_LINES)
            for agent in sample_agents(sim, DIARY_AGENTS)
        }
        self.key_events = deque[Highlight](maxlen=MAX_KEY_EVENTS)
        self.best_conversation: list[events.Speech] = []

    def update(self) -> None:
        self._update_diaries()
        if len(self._sim.agents) > MAX_AGENTS_FOR_EVENTS:
            return
        kinds = (
            events.Speech,
            events.ConversationEnded,
            events.StoryFired,
            events.Action,
            events.AllianceChanged,
            events.CommitmentChanged,
        )
        for event in self._sim.events(*kinds):
            match event:
                case events.Speech():
                    self._open_conversations.setdefault(event.conversation, []).append(event)
                case events.ConversationEnded():
                    self.best_conversation = max(
                        self.best_conversation,
                        self._open_conversations.pop(event.conversation, []),
                        key=_variety,
                    )
                case events.StoryFired(kind="claim"):
                    text = f"{', '.join(event.agents)} claimed: {event.text}"
                    self.key_events.append(Highlight(event.time, "💬", text))
                case events.StoryFired():
                    self.key_events.append(Highlight(event.time, "📣", event.text))
                case events.Action() if event.helpers:
                    self.key_events.append(Highlight(event.time, event.emoji, event.text))
                case events.CommitmentChanged(status="broken") if event.creditor:
                    self.key_events.append(Highlight(event.time, "💔", event.text))
                case events.AllianceChanged(what="formed" | "betrayed"):
                    text = f"{event.agent} {event.what} an alliance: {event.cause}."
                    self.key_events.append(
                        Highlight(event.time, "🤝" if event.what == "formed" else "🗡️", text)
                    )

    def _update_diaries(self) -> None:
        world = self._sim.world
        for begun in world.events[Begun]:
            entities = world[Agent].entities[begun.agent]
            for entity, diary in self.diaries.items():
                for index in np.flatnonzero(entities == entity):
                    activity = begun.activity[index]
                    own = own_words_of(world, entity)
                    text = own or world[Glossary].doing(activity, begun.place[index])
                    if not diary or diary[-1].text != text:
                        diary.append(
                            Highlight(
                                world.clock.at(begun.time[index]),
                                world[Catalogue].emoji[activity],
                                text,
                            )
                        )


def _variety(lines: list[events.Speech]) -> tuple[int, int]:
    return len({line.act for line in lines} - COMMON_ACTS), len(lines)
