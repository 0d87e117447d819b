"""Conversations, as entities with a state."""

from townsfolk.components.name_tables import LINE, MOVE, PLACE
from townsfolk.components.phrases import Phrases
from townsfolk.ecs import (
    NONE,
    Component,
    Float32,
    Float64,
    Int16,
    Int32,
    Int64,
    Pool,
    UInt8,
    column,
)
from townsfolk.ecs.codes import Code


class ConversationPhase(Code):
    """OPENING -> FREE <-> ANSWERING, and from any of them to ENDED."""

    #: Only a greeting may be said.
    OPENING = 0
    #: The speaker may respond to the last line or bring up something new.
    FREE = 1
    #: The last line asked for an answer, and nothing else will do.
    ANSWERING = 2
    ENDED = 3


class Genre(Code):
    """Each has its own moves. In a chat each is made once; in a bargain, as often as one likes."""

    CHAT = 0
    BARGAIN = 1


class EndReason(Code):
    DONE = 0
    LIMIT = 1
    REPEATING = 2
    CALLED_AWAY = 3
    STOPPED = 4
    DEPARTED = 5


class Conversation(Component):
    phase: UInt8
    ending: UInt8
    genre: UInt8
    most_lines: Int32
    next_turn: Float64
    #: Seats, counted from the one who began it.
    speaker: Int32
    listener: Int32 = column(1)
    #: What it was called for, if anything, and what it has mostly been about.
    agenda: Int32 = column(NONE, refers_to=Phrases)
    gist: Int32 = column(NONE, refers_to=Phrases)
    gist_subject: Int32 = column(NONE)
    gist_importance: UInt8
    #: The sum of what its lines did to feelings.
    warmth: Float32


class Seats(Pool):
    agent: Int32
    #: One bit for each move that this member has made.
    moves_made: Int64


class Transcript(Pool):
    """The transcript. A line is a template with these arguments, or a mind's own words."""

    __stored_as__ = "Said"

    speaker: Int32
    listener: Int32
    move: Int16 = column(refers_to=MOVE)
    line: Int32 = column(refers_to=LINE)
    own_words: Int32 = column(NONE, refers_to=Phrases)
    topic: Int32 = column(NONE, refers_to=Phrases)
    subject: Int32 = column(NONE)
    object: Int32 = column(NONE)
    place: Int32 = column(NONE, refers_to=PLACE)
    #: What the move is about, in terms of its own: a piece of news, a cause, an attempt.
    matter: Int32 = column(NONE)
    #: What is offered or accepted, in a bargain: a price, or the number of a package.
    price: Float64 = column(float("nan"))


class Talker(Component):
    conversation: Int32 = column(NONE)
    #: Until then it has something that it wants to tell.
    eager_until: Float64 = column(float("-inf"))


class Cooldowns(Pool):
    other: Int32
    until: Float64
