"""What a speaker can do with a turn. Each feature adds moves of its own."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from townsfolk.components.conversation import Genre, Said
from townsfolk.components.relationships import FRIENDLY
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Array, Bool, Float32, Int32, Int64, Rows, TownsfolkError, World
from townsfolk.ecs.arrays import offsets
from townsfolk.minds.social import Haggle

MOST_MOVES = 63
#: The voices of a move whose lines go by what the speaker feels for the listener.
TONES = ("cold", "plain", "warm")


class Floor(NamedTuple):
    """Turns that are due, one in each of some conversations. All but `luck` and `last_*` are rows."""

    conversation: Rows
    speaker: Rows
    listener: Rows
    #: The speaker's, for the listener.
    feeling: Float32
    acquainted: Bool
    lines_said: Int32
    luck: Int64
    #: Of the line before: its move, and what it was about.
    last_move: Array
    last_topic: Int32
    last_subject: Int32
    last_matter: Int32

    def take(self, index: Array) -> "Floor":
        return Floor._make([column[index] for column in self])

    @property
    def tone(self) -> Array:
        """A position in `TONES`."""
        tone: Array = (self.feeling > -FRIENDLY).astype(np.int32) + (self.feeling >= FRIENDLY)
        return tone


class Offer(NamedTuple):
    """A move as each speaker could make it. Each field is one value, or one for each turn."""

    #: Around 0 for something ordinary, 1 for something pressing; minus infinity if it is not open.
    urge: Array | float
    voice: Array | int = 0
    topic: Array | int = NONE
    subject: Array | int = NONE
    object: Array | int = NONE
    place: Array | int = NONE
    matter: Array | int = NONE


class Made(NamedTuple):
    """A move that some speakers have made, and all who heard each: (position in `floor`, row)."""

    floor: Floor
    said: Said
    heard_in: Rows
    hearer: Rows


@dataclass(frozen=True)
class Move:
    """A speaker makes each move once in a conversation, except for replies."""

    name: str
    #: The speech act that it is: greet, tell, ask, invite, praise, insult, propose, accept, ...
    act: str
    offer: Callable[[World, Floor], Offer]
    effect: Callable[[World, Made], None] | None = None
    voices: Sequence[str] = TONES
    #: For each voice. The world's wording can replace them.
    lines: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: The moves that it replies to. With none, it brings up something new.
    replies_to: Sequence[str] = ()
    needs_reply: bool = False
    opens: bool = False
    closes: bool = False
    #: What it does to the listener's feeling for the speaker.
    feeling: float = 0.0
    genre: Genre = Genre.CHAT


class Repertoire:
    """The moves of a world, and tables of them by number."""

    def __init__(self) -> None:
        self.moves: list[Move] = []
        self._voices: list[tuple[int, int]] = []
        #: Says how a bargain stands for each speaker, in a world that has bargaining.
        self.haggle: Callable[[World, Floor], Haggle | None] | None = None
        self._tabulate()

    def add(self, move: Move, glossary: Glossary) -> None:
        if move.name in self.names or len(self.moves) == MOST_MOVES:
            raise TownsfolkError(
                f"the move {move.name!r} is there already, or is one more than {MOST_MOVES}"
            )
        lines, ranges = {**move.lines, **glossary.wording.lines.get(move.name, {})}, []
        for voice in move.voices:
            if not lines.get(voice):
                raise TownsfolkError(f"the move {move.name!r} has no lines for the voice {voice!r}")
            ranges.append((len(glossary.lines), len(lines[voice])))
            glossary.lines.extend(lines[voice])
        self.moves.append(move)
        self._voices += ranges
        self._tabulate()

    def _tabulate(self) -> None:
        moves = self.moves
        self.names, self.acts = [move.name for move in moves], [move.act for move in moves]
        #: By voice. Those of a move stand together, from its `first_voice` on.
        self.first_line, self.line_count = np.array(self._voices, np.int32).reshape(-1, 2).T.copy()
        self.voice_counts = np.array([len(move.voices) for move in moves])
        self.first_voice = offsets(self.voice_counts)[:-1]
        self.opens, self.closes, self.needs_reply = (
            np.array([getattr(move, flag) for move in moves], bool)
            for flag in ("opens", "closes", "needs_reply")
        )
        self.feeling = np.array([move.feeling for move in moves], np.float32)
        self.genre = np.array([move.genre for move in moves], np.uint8)
        self.is_reply = np.array([bool(move.replies_to) for move in moves], bool)
        #: [last move, move], with a last row for when nothing has been said.
        self.replies = np.array(
            [[last in move.replies_to for move in moves] for last in (*self.names, "")]
        )


def open_if(allowed: Array, urge: Array | float) -> Array:
    return np.where(allowed, urge, -np.inf)
