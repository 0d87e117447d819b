"""The compiled loops of `dialogue/turns.py`."""

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.agents import Walk
from townsfolk.components.conversation import (
    Conversation,
    ConversationPhase,
    EndReason,
    Genre,
    Seats,
    Transcript,
)
from townsfolk.components.needs import Drives, Needs
from townsfolk.components.settings import Settings
from townsfolk.ecs import Float32, Float64, Int16, Int32, Rows, UInt8
from townsfolk.ecs.arrays import position, slots_in
from townsfolk.ecs.native.compiler import inline, kernel
from townsfolk.ecs.native.params import SystemParams, via
from townsfolk.ecs.native.records import copy_record
from townsfolk.systems.action.kernels.needs import NeedRates, shift_mood, shift_needs
from townsfolk.systems.dialogue.kernels.ending import mark_ended
from townsfolk.systems.dialogue.kernels.offers import Grammar
from townsfolk.systems.dialogue.kernels.starting import ALL_BUT_SOCIAL
from townsfolk.systems.dialogue.moves import Floor

MOOD_PER_FEELING = 0.015
#: Even an agent with a critical need stays for this many lines.
LINES_BEFORE_LEAVING = 2


_mark_ended = inline(mark_ended)


@kernel
def end_on_critical_need(
    conversations: Conversation, seats: Seats, lines_said: Int32, critical: UInt8, action: Action
) -> Rows:
    """End where a member is asleep or has a critical need. Returns all that were active before."""
    active, count = np.empty(len(lines_said), np.int64), 0
    for talk in range(len(lines_said)):
        if conversations.phase[talk] == ConversationPhase.ENDED:
            continue
        active[count], count = talk, count + 1
        for seat in slots_in(seats, talk):
            row = position(action.entities, seats.agent[seat])
            if action.asleep[row] or (
                critical[row] & ALL_BUT_SOCIAL and lines_said[talk] >= LINES_BEFORE_LEAVING
            ):
                _mark_ended(conversations, talk, EndReason.CALLED_AWAY.value)
    return active[:count]


@kernel
def turns_due(conversations: Conversation, tick_end: float) -> Rows:
    rows, count = np.empty(len(conversations.phase), np.int64), 0
    for talk in range(len(rows)):
        rows[count] = talk
        count += (conversations.next_turn[talk] < tick_end) & (
            conversations.phase[talk] != ConversationPhase.ENDED
        )
    return rows[:count]


@kernel
def append_lines(rows: Rows, lines: Transcript, said: Transcript) -> bool:
    """Add a line to each transcript. If any is full, add none and return False."""
    for talk in rows:
        if said.size[talk] == said.capacity[talk]:
            return False
    for turn, talk in enumerate(rows):
        copy_record(lines, turn, said, said.start[talk] + said.size[talk])
        said.size[talk] += 1
    return True


class ListeningParams(SystemParams):
    needs: Needs
    felt: UInt8 = via(Drives)
    stepped_at: Float64 = via(Walk)
    restores: Float32 = via(NeedRates, "talk")
    seconds: float = via(Settings, "seconds_per_turn")


@kernel
def hear_lines(
    params: ListeningParams, rows: Rows, moves: Int16, conversations: Conversation, seats: Seats
) -> tuple[Rows, Rows, int]:
    """Keep every member in place for the length of a line, and restore its needs.

    Returns the turn and the row of each hearer, and the moves that were made, as bits.
    """
    count, made = 0, 0
    for talk in rows:
        count += seats.size[talk]
    heard_in, hearer, count = np.empty(count, np.int64), np.empty(count, np.int64), 0
    for turn, talk in enumerate(rows):
        conversations.next_turn[talk] += params.seconds
        made |= 1 << int(moves[turn])
        for seat in range(seats.size[talk]):
            row = position(params.needs.entities, seats.agent[seats.start[talk] + seat])
            params.stepped_at[row] = max(params.stepped_at[row], conversations.next_turn[talk])
            shift_needs(params.needs, params.felt, row, params.restores)
            heard_in[count], hearer[count] = turn, row
            count += seat != conversations.speaker[talk]
    return heard_in[:count], hearer[:count], made


@kernel
def apply_feelings(
    floor: Floor, moves: Int16, warmth: Float32, mood: Float32, feeling: Float32
) -> tuple[Rows, Rows, Float32]:
    """Change warmth and the listeners' mood. Returns whose feeling changes, for whom, and how much."""
    listener, speaker = np.empty(len(moves), np.int64), np.empty(len(moves), np.int64)
    change, count = np.empty(len(moves), np.float32), 0
    for turn, move in enumerate(moves):
        if feeling[move]:
            warmth[floor.conversation[turn]] += feeling[move]
            shift_mood(mood, floor.listener[turn], feeling[move] * np.float32(MOOD_PER_FEELING))
            listener[count], speaker[count] = floor.listener[turn], floor.speaker[turn]
            change[count], count = feeling[move], count + 1
    return listener[:count], speaker[:count], change[:count]


@kernel
def next_speaker(
    floor: Floor,
    moves: Int16,
    urge: Float32,
    conversations: Conversation,
    seats: Seats,
    grammar: Grammar,
) -> None:
    """Pass the turn to the listener if a reply is possible, else to the next seat; or end."""
    for turn, talk in enumerate(floor.conversation):
        speaker, listener, size = (
            conversations.speaker[talk],
            conversations.listener[talk],
            seats.size[talk],
        )
        move = 1 << int(moves[turn])
        seats.moves_made[seats.start[talk] + speaker] |= move
        if size == 2 or grammar.replies[moves[turn]]:
            conversations.speaker[talk], conversations.listener[talk] = listener, speaker
        else:
            # After a reply in a chat, the seat that follows both of them speaks, so that all get a turn.
            skips = (speaker + 1) % size == listener and conversations.genre[talk] == Genre.CHAT
            conversations.speaker[talk] = (speaker + 1 + skips) % size
            conversations.listener[talk] = (conversations.speaker[talk] + 1) % size
        if move & grammar.closes:
            nothing_left = True
            for other in range(urge.shape[1]):
                nothing_left &= urge[turn, other] == -np.inf or grammar.closes >> other & 1 == 1
            reason = EndReason.REPEATING if nothing_left else EndReason.DONE
            _mark_ended(conversations, talk, reason.value)
        elif floor.lines_said[turn] + 1 >= conversations.most_lines[talk]:
            _mark_ended(conversations, talk, EndReason.LIMIT.value)
        # A move's effect may have ended it.
        elif conversations.phase[talk] != ConversationPhase.ENDED:
            conversations.phase[talk] = (
                ConversationPhase.ANSWERING.value
                if move & grammar.needs_reply
                else ConversationPhase.FREE.value
            )
