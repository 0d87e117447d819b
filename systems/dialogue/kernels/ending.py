"""The compiled loops of `dialogue/ending.py`."""

import numpy as np

from townsfolk.components.agents import Position
from townsfolk.components.conversation import (
    Conversation,
    ConversationPhase,
    Cooldowns,
    Seats,
    Talker,
)
from townsfolk.components.memory import MemoryKind
from townsfolk.ecs import NONE, Array, Bool, Float64, Int32, Int64, Rows
from townsfolk.ecs.arrays import position, slots_in
from townsfolk.ecs.native.compiler import inline, kernel
from townsfolk.ecs.native.records import copy_record
from townsfolk.ecs.rng import StreamSeed, uniform_of
from townsfolk.systems.cognition.kernels.memory import DRAFT, draft

#: A talk changes feelings by the first, plus or minus up to the second, which is fixed for a pair.
FAMILIARITY, AFFINITY = 2.0, 4.5
#: A talk whose lines moved feelings this much was a warm one, or a quarrel.
NOTABLE_WARMTH = 5.0
WARMTH_FOR_FULL_VALENCE = 25.0
LEAST_IMPORTANCE = 3
TONE_COUNT = 3


def mark_ended(conversations: Conversation, talks: Rows | int, reason: Array | int) -> None:
    """Takes one row or several, and the value of an `EndReason`."""
    conversations.phase[talks], conversations.ending[talks] = ConversationPhase.ENDED.value, reason


@inline
def set_gist(
    conversations: Conversation, talk: int, gist: int, importance: int, subject: int
) -> None:
    """Replace a conversation's gist if the new one is more important."""
    if gist != NONE and conversations.gist_importance[talk] < importance:
        conversations.gist[talk], conversations.gist_subject[talk] = gist, subject
        conversations.gist_importance[talk] = importance


@kernel
def set_gists(
    conversations: Conversation, talks: Rows, gist: Int32, importance: Int32, subject: Int32
) -> None:
    for index, talk in enumerate(talks):
        set_gist(conversations, talk, gist[index], importance[index], subject[index])


@kernel
def unseat_members(
    talks: Rows, conversations: Conversation, seats: Seats, talker: Talker, now: float
) -> tuple[Int64, Rows, Float64]:
    """Returns where each conversation's members begin, the members' rows, and the end times."""
    first, time = np.zeros(len(talks) + 1, np.int64), np.empty(len(talks))
    for index, talk in enumerate(talks):
        first[index + 1] = first[index] + seats.size[talk]
        time[index] = max(conversations.next_turn[talk], now)
    rows = np.empty(first[-1], np.int64)
    for index, talk in enumerate(talks):
        for seat in range(seats.size[talk]):
            row = position(talker.entities, seats.agent[seats.start[talk] + seat])
            rows[first[index] + seat], talker.conversation[row] = row, NONE
    return first, rows, time


@kernel
def member_pairs(
    talks: Rows,
    first: Int64,
    rows: Rows,
    time: Float64,
    lines_said: Int32,
    keys: Int64,
    cooldowns: Cooldowns,
    affinity: StreamSeed,
    most_met: int,
    now: float,
) -> tuple[Int64, Rows, Rows, Rows, Float64, Float64, Bool]:
    """Pair each member with those in the next seats, where something was said.

    Returns how many cooldowns each member will have. Then, for each pair: the conversation, both
    rows, the change of feeling, the end time, and whether the second has the seat after the first.
    """
    most, count, cooldown_counts = 0, 0, np.empty(len(rows), np.int64)
    for index in range(len(talks)):
        size = first[index + 1] - first[index]
        most += size * min(size, most_met)
    talk, own, others = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    change, ended_at, is_next_seat = np.empty(most), np.empty(most), np.empty(most, np.bool_)
    for index in range(len(talks)):
        start, size = first[index], first[index + 1] - first[index]
        for seat in range(size):
            row = rows[start + seat]
            cooldown_counts[start + seat] = _drop_expired_cooldowns(cooldowns, row, now)
            met = min(size - 1, most_met) if lines_said[talks[index]] else 0
            # The seats are a ring. Those past its end come first, to keep the order of seats.
            wrapped = max(seat + 1 + met - size, 0)
            for rank in range(met):
                other = rank if rank < wrapped else seat + 1 + rank - wrapped
                talk[count], own[count], others[count] = talks[index], row, rows[start + other]
                noise = 2 * uniform_of(affinity, keys[row] ^ keys[others[count]]) - 1
                change[count], ended_at[count] = FAMILIARITY + AFFINITY * noise, time[index]
                is_next_seat[count], count = other == (seat + 1) % size, count + 1
            cooldown_counts[start + seat] += met
    return (
        cooldown_counts,
        talk[:count],
        own[:count],
        others[:count],
        change[:count],
        ended_at[:count],
        is_next_seat[:count],
    )


@inline
def _drop_expired_cooldowns(cooldowns: Cooldowns, row: int, now: float) -> int:
    start, kept = cooldowns.start[row], 0
    for slot in slots_in(cooldowns, row):
        copy_record(cooldowns, slot, cooldowns, start + kept)
        kept += cooldowns.until[slot] > now
    cooldowns.size[row] = kept
    return kept


@kernel
def add_cooldowns(
    cooldowns: Cooldowns, rows: Rows, others: Rows, ended_at: Float64, seconds: float
) -> None:
    for index, row in enumerate(rows):
        slot = cooldowns.start[row] + cooldowns.size[row]
        cooldowns.other[slot] = cooldowns.entities[others[index]]
        cooldowns.until[slot] = ended_at[index] + seconds
        cooldowns.size[row] += 1


@kernel
def draft_summaries(
    talks: Rows,
    rows: Rows,
    partners: Rows,
    conversations: Conversation,
    here: Position,
    nothing_much: int,
) -> Array:
    """Draft the memories. The `phrase` of each holds `gist * TONE_COUNT + tone`, for the caller."""
    drafts = np.empty(len(rows), DRAFT)
    for index, talk in enumerate(talks):
        warmth = conversations.warmth[talk]
        gist = nothing_much if conversations.gist[talk] == NONE else conversations.gist[talk]
        tone = int(warmth > -NOTABLE_WARMTH) + int(warmth >= NOTABLE_WARMTH)
        importance = max(conversations.gist_importance[talk] // 2, LEAST_IMPORTANCE) + (tone != 1)
        new = draft(
            drafts,
            index,
            rows[index],
            MemoryKind.CONVERSATION.value,
            gist * TONE_COUNT + tone,
            importance,
        )
        new.subject, new.object = here.entities[partners[index]], conversations.gist_subject[talk]
        new.place = max(here.room[rows[index]], NONE)
        new.valence = warmth / np.float32(WARMTH_FOR_FULL_VALENCE)
    return drafts
