"""The tables of moves and offers that kernels read and write."""

from dataclasses import dataclass

from townsfolk.ecs import NONE, Float32, Int32, Int64
from townsfolk.ecs.native.compiler import inline, subroutine
from townsfolk.ecs.native.structs import Struct
from townsfolk.minds.social import ARGUMENTS

TOPIC, SUBJECT, OBJECT, PLACE, MATTER = range(len(ARGUMENTS))


@dataclass(frozen=True)
class Offers(Struct):
    """An `Offer` for each [turn, move]."""

    #: For each turn, a bit for each move that the state of its conversation allows.
    allowed: Int64
    urge: Float32
    voice: Int32
    #: [turn, move, argument], in the order of `ARGUMENTS`.
    about: Int32


@dataclass(frozen=True)
class Grammar(Struct):
    """Which move may follow which. Sets of moves are bits."""

    opens: int
    closes: int
    needs_reply: int
    #: By genre: those that bring up something new.
    fresh: Int64
    #: By the move before, with a last entry for when nothing has been said.
    replies: Int64
    #: By move. A move's voices run from its `first_voice` to that of the next move.
    feeling: Float32
    first_voice: Int64
    #: By voice.
    first_line: Int32
    line_count: Int32


@inline
def allows(offers: Offers, turn: int, move: int) -> bool:
    return bool(offers.allowed[turn] >> move & 1)


@inline
def write_offer(offers: Offers, turn: int, move: int, urge: float, voice: int) -> None:
    offers.urge[turn, move], offers.voice[turn, move] = urge, voice


@subroutine
def speak_of(
    offers: Offers,
    grammar: Grammar,
    turn: int,
    move: int,
    voice: int,
    topic: int,
    subject: int,
    place: int,
    matter: int,
) -> bool:
    """Give an offer another voice and other arguments, unless the world has no lines for that voice."""
    if not grammar.line_count[grammar.first_voice[move] + voice]:
        return False
    about, offers.voice[turn, move] = offers.about[turn, move], voice
    about[TOPIC], about[SUBJECT], about[PLACE], about[MATTER] = topic, subject, place, matter
    return True


@inline
def voice_of(grammar: Grammar, move: int, line: int) -> int:
    """The voice in which a line of a move was said."""
    for voice in range(grammar.first_voice[move], grammar.first_voice[move + 1]):
        if 0 <= line - grammar.first_line[voice] < grammar.line_count[voice]:
            return voice - int(grammar.first_voice[move])
    return NONE
