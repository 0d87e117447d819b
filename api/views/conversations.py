"""The conversations that are under way."""

from dataclasses import dataclass

import numpy as np

from townsfolk.components.conversation import (
    Conversation,
    ConversationPhase,
    Seats,
    Talker,
    Transcript,
)
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Problem, TownsfolkError, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.reprs import short_repr
from townsfolk.inputs.conversations import StartConversation, StopConversations
from townsfolk.systems.inputs import submit


@short_repr
@dataclass(frozen=True)
class ConversationView:
    id: int
    agents: list[str]
    topic: str | None
    #: (speaker, text)
    lines: list[tuple[str, str]]


@short_repr
@dataclass(frozen=True)
class Conversations:
    """Starting and stopping are inputs: they take effect when the next tick begins."""

    world: World

    def _summary(self) -> str:
        if Conversation not in self.world:
            return "none in this world"
        going = np.count_nonzero(self.world[Conversation].phase != ConversationPhase.ENDED)
        return f"{going:,} under way"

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
            self.world[Transcript],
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
            for row in where(talks.phase != ConversationPhase.ENDED)
        ]
