"""Agents who meet talk, one move at a time. The rules are in `systems/dialogue`."""

from collections.abc import Iterator

import numpy as np

from townsfolk import events
from townsfolk.components.agents import Agent
from townsfolk.components.bargains import price_or_none
from townsfolk.components.conversation import (
    Conversation,
    Cooldowns,
    EndReason,
    Seats,
    Talker,
    Transcript,
)
from townsfolk.components.name_tables import MOVE
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, World
from townsfolk.ecs.arrays import count_each, where
from townsfolk.ecs.renumbering import Restored
from townsfolk.inputs.answers import Say
from townsfolk.inputs.conversations import StartConversation, StopConversations
from townsfolk.minds.attribution import BY_RULES
from townsfolk.runtime.setup import Setup
from townsfolk.saves.renumbering import renumber_bits
from townsfolk.systems.dialogue.ending import (
    ConversationsClosed,
    end_conversations,
    end_conversations_of_leavers,
)
from townsfolk.systems.dialogue.gossip import GOSSIP_MOVES
from townsfolk.systems.dialogue.moves import MoveTable
from townsfolk.systems.dialogue.small_talk import SMALL_TALK_MOVES
from townsfolk.systems.dialogue.starting import ConversationsOpened, meeting
from townsfolk.systems.dialogue.turns import Spoke, conversation
from townsfolk.systems.speech.acts import acts_of
from townsfolk.views.event_readers import EventContext

FIRST_COOLDOWN_ROOM = 3


def with_conversation(setup: Setup) -> None:
    setup.component(Talker)
    setup.component(Cooldowns.of(capacity=FIRST_COOLDOWN_ROOM))
    for component in (Conversation, Seats, Transcript):
        setup.world.register(component)
    for kind in (StartConversation, StopConversations, Say):
        setup.input(kind)
    setup.event(events.Speech, batch=Spoke, read=_lines)
    setup.event(events.ConversationStarted, batch=ConversationsOpened, read=_starts)
    setup.event(events.ConversationEnded, batch=ConversationsClosed, read=_ends)
    setup.export("conversations", events.Speech)
    setup.names(MOVE, lambda: setup.world[MoveTable].ids)
    setup.on_restore(_renumber)
    if "conversation" in setup.scenario.without:
        return
    setup.system("meeting", meeting)
    setup.system("talk", conversation)
    for move in (*SMALL_TALK_MOVES, *GOSSIP_MOVES):
        setup.move(move)
    setup.world.on_remove(Agent, end_conversations_of_leavers)


def _renumber(world: World, restored: Restored) -> None:
    seats = world[Seats]
    slots = seats.slots()
    seats.moves_made[slots] = renumber_bits(restored, MOVE, seats.moves_made[slots])
    end_conversations(world, restored.affected(Transcript, "move"), EndReason.STOPPED)


def _lines(context: EventContext, batch: Spoke) -> Iterator[events.Speech]:
    world, said = context.world, batch.said
    for i in context.involving(said.speaker, said.listener):
        move, stated = world[MoveTable].moves[said.move[i]], batch.stated.get(int(i))
        yield events.Speech(
            world.clock.at(batch.time[i]),
            int(batch.conversation[i]),
            context.name(said.speaker[i]),
            context.name(said.listener[i]),
            stated.act if stated else move.act,
            world[Glossary].line(said, i),
            None if i in batch.terms else price_or_none(said.price[i]),
            **(batch.given_by[i] if batch.given_by else BY_RULES)._asdict(),
            acts=list(stated.acts if stated else acts_of(move)),
            dropped=list(stated.dropped) if stated else [],
            terms=batch.terms.get(int(i)),
        )


def _starts(
    context: EventContext, batch: ConversationsOpened
) -> Iterator[events.ConversationStarted]:
    words = context.world[Glossary]
    for i, agents in _members(context, batch):
        topic = None if batch.agenda[i] == NONE else words.sentence(words.phrases[batch.agenda[i]])
        yield events.ConversationStarted(context.time, int(batch.conversation[i]), agents, topic)


def _ends(context: EventContext, batch: ConversationsClosed) -> Iterator[events.ConversationEnded]:
    for i, agents in _members(context, batch):
        time, reason = (
            context.world.clock.at(batch.time[i]),
            EndReason(batch.ending[i]).name.lower(),
        )
        yield events.ConversationEnded(time, int(batch.conversation[i]), agents, reason)


def _members(
    context: EventContext, batch: ConversationsOpened | ConversationsClosed
) -> Iterator[tuple[int, list[str]]]:
    """The position and the members of each conversation that has a wanted agent."""
    first = batch.first
    for i in where(count_each(context.wanted(batch.agent), np.diff(first))):
        yield i, [context.name(agent) for agent in batch.agent[first[i] : first[i + 1]]]
