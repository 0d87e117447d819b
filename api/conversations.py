"""Starting, listing and stopping conversations."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from townsfolk.components.activities import Action
from townsfolk.components.agents import Agent
from townsfolk.components.conversation import Conversation, Ending, Phase, Said, Seats, Talker
from townsfolk.components.phrases import Phrases
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Problem, Rows, TownsfolkError, World
from townsfolk.ecs.arrays import where
from townsfolk.naming import Several, rows_of
from townsfolk.systems.inputs import Input, submit
from townsfolk.systems.meeting import open_conversations
from townsfolk.systems.moves import Repertoire
from townsfolk.systems.parting import break_up
from townsfolk.worlds.values import Text


class StartConversation(Input):
    """Among some agents, the first of whom speaks first, or else among `size` drawn at random.

    It begins however far apart they are and whatever their cooldown.
    """

    agents: Several = []
    topic: Text = ""
    size: Annotated[int, Field(ge=2)] = 2

    def check(self, world: World) -> None:
        self._members(world)

    def apply(self, world: World) -> None:
        rows, agenda = self._members(world), world[Phrases].text(self.topic) if self.topic else NONE
        open_conversations(world, np.array([len(rows)]), rows, agenda)

    def _members(self, world: World) -> Rows:
        if not world[Repertoire].grammar.opens:
            raise TownsfolkError("this world is without conversation")
        talking, asleep = world[Talker].conversation != NONE, world[Action].asleep
        if not self.agents:
            if len(free := where(~talking & ~asleep)) < self.size:
                raise TownsfolkError(f"fewer than {self.size} agents are awake and free")
            return free[
                world.random("introductions").bits(world[Agent].key[free]).argsort()[: self.size]
            ]
        if len(rows := rows_of(world, self.agents)) < 2:
            raise TownsfolkError(Problem("a conversation takes two agents or more", "agents"))
        name, entities = world[Glossary].name, world[Agent].entities
        if faults := [
            f"{name(entities[r])} is {'asleep' if asleep[r] else 'in a conversation'}"
            for r in rows
            if talking[r] or asleep[r]
        ]:
            raise TownsfolkError(*faults)
        return rows


class StopConversations(Input):
    """End the conversations that some agents are in or, with none given, all."""

    agents: Several = []

    def check(self, world: World) -> None:
        rows_of(world, self.agents)

    def apply(self, world: World) -> None:
        rows = rows_of(world, self.agents) if self.agents else np.arange(len(world[Agent]))
        break_up(world, rows, Ending.STOPPED)


@dataclass(frozen=True)
class ConversationView:
    id: int
    agents: list[str]
    topic: str | None
    #: (speaker, text)
    lines: list[tuple[str, str]]


@dataclass(frozen=True)
class Conversations:
    """Starting and stopping are inputs: they take effect when the next tick begins."""

    world: World

    def start(self, agents: list[str | int], topic: str = "") -> None:
        if not agents:
            raise TownsfolkError(Problem("a conversation takes two agents or more", "agents"))
        submit(self.world, StartConversation(agents=agents, topic=topic))

    def start_random(self, size: int = 2, topic: str = "") -> None:
        submit(self.world, StartConversation(size=size, topic=topic))

    def stop(self, *agents: str | int) -> None:
        """End the conversations of some agents, or all of them."""
        submit(self.world, StopConversations(agents=agents))

    def busy(self) -> list[str]:
        talker = self.world[Talker]
        return [
            self.world[Glossary].name(entity)
            for entity in talker.entities[talker.conversation != NONE]
        ]

    def active(self) -> list[ConversationView]:
        talks, seats, said, words = (
            self.world[Conversation],
            self.world[Seats],
            self.world[Said],
            self.world[Glossary],
        )
        return [
            ConversationView(
                int(talks.entities[row]),
                [words.name(agent) for agent in seats.agent[seats.span(row)]],
                None
                if talks.agenda[row] == NONE
                else words.sentence(words.phrases[talks.agenda[row]]),
                [
                    (words.name(said.speaker[slot]), words.line(said, slot))
                    for slot in said.slots(np.array([row]))
                ],
            )
            for row in where(talks.phase != Phase.ENDED)
        ]


BUILT_IN: tuple[type[Input], ...] = (StartConversation, StopConversations)
