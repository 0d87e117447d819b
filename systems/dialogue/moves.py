"""Moves: what a speaker can do with a turn. docs/moves.md shows how to add one."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from townsfolk.components.conversation import Genre, Transcript
from townsfolk.components.issues import PackageTerms
from townsfolk.components.relationships import FRIENDLY
from townsfolk.components.wording import LINE_PLACEHOLDERS, Glossary
from townsfolk.ecs import NONE, Array, Bool, Float32, Int32, Int64, Rows, TownsfolkError, World
from townsfolk.ecs.arrays import offsets
from townsfolk.ecs.ids import OURS
from townsfolk.ecs.native.structs import Struct
from townsfolk.minds.packages import PackageTurn
from townsfolk.minds.social import Haggle, Speak
from townsfolk.systems.dialogue.kernels.offers import Grammar, Offers
from townsfolk.systems.dialogue.voices import OPTIONAL_VOICES

#: A set of moves is stored as the bits of a signed 64-bit number.
MOST_MOVES = 63
#: The default voices of a move. `Floor.tone` picks one by the speaker's feeling for the listener.
TONES = ("cold", "plain", "warm")


@dataclass(frozen=True)
class Floor(Struct):
    """The turns that are due: one entry for each conversation in which somebody is to speak."""

    #: Rows: of the conversation, and of the two agents.
    conversation: Rows
    speaker: Rows
    listener: Rows
    #: What the speaker feels for the listener, and whether it knows the listener.
    feeling: Float32
    acquainted: Bool
    lines_said: Int32
    #: Random bits for this speaker and turn.
    luck: Int64
    #: The number of the previous line's move, and fields of its `Offer`. NONE at the first line.
    last_move: Array
    last_topic: Int32
    last_subject: Int32
    last_matter: Int32

    def take(self, index: Array) -> "Floor":
        """Some of the turns, chosen by a mask or by positions."""
        return Floor(*[getattr(self, name)[index] for name in self._fields])

    @property
    def tone(self) -> Array:
        """A position in `TONES` for each turn."""
        tone: Array = tone_of(self.feeling).astype(np.int32)
        return tone


class Offer(NamedTuple):
    """A move as each speaker could make it. Each field is one value, or one for each turn."""

    #: Around 0 for something ordinary and 1 for something urgent. Minus infinity rules it out.
    urge: Array | float
    #: A position in the move's `voices`.
    voice: Array | int = 0
    #: The number of a phrase.
    topic: Array | int = NONE
    #: Entity ids.
    subject: Array | int = NONE
    object: Array | int = NONE
    #: The number of a place.
    place: Array | int = NONE
    #: Any 32-bit number. Only the move's own effect and its replies give it a meaning.
    matter: Array | int = NONE


@dataclass(frozen=True)
class JointOffer:
    """One offer function for several moves that are added in a row, so that a kernel can serve all.

    `write(world, floor, offers, first)` is given the number of the first of those moves.
    """

    write: Callable[[World, Floor, Offers, int], None]
    #: It also revises the offers of earlier moves, so it is called even if its own are not allowed.
    revises: bool = False


class Made(NamedTuple):
    """The turns in which a move was made, with the lines and the agents who heard them."""

    floor: Floor
    said: Transcript
    #: For each agent who heard a line: the position of the turn in `floor`, and the agent's row.
    heard_in: Rows
    hearer: Rows


@dataclass(frozen=True)
class Move:
    """A speech act. In a chat, a speaker makes each move once, except for replies."""

    name: str
    #: The kind of speech act: greet, tell, ask, invite, praise, insult, propose, accept, ...
    act: str
    offer: Callable[[World, Floor], Offer] | JointOffer
    effect: Callable[[World, Made], None] | None = None
    voices: Sequence[str] = TONES
    #: The lines of each voice. The world's wording can replace them.
    lines: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: The moves that it replies to. With none, it brings up something new.
    replies_to: Sequence[str] = ()
    needs_reply: bool = False
    opens: bool = False
    closes: bool = False
    #: The change in the listener's feeling for the speaker.
    feeling: float = 0.0
    genre: Genre = Genre.CHAT


class EngineMove(Move):
    """A move whose `offer` is the engine's own code. To save time, its offers are not checked."""


class BuiltInMove(EngineMove):
    """A move that comes with the engine. Its `replies_to` names other built-in moves."""

    #: Of all built-in moves, also those of features that a world leaves out.
    all_names: ClassVar[set[str]] = set()

    def __init__(self, *fields: Any, **named_fields: Any) -> None:
        super().__init__(*fields, **named_fields)
        self.all_names.add(self.name)


@dataclass(frozen=True)
class Bargaining:
    """A resource of a world that has bargaining."""

    #: Gives the state of each speaker's bargain.
    state: Callable[[World, Floor], tuple[Haggle | None, dict[int, PackageTurn]]]
    #: Words the lines that offer or accept a package, and gives its terms by position.
    word: Callable[[World, Floor, Transcript], dict[int, PackageTerms]]


class StatedLine(NamedTuple):
    """A line that states its own acts, once they have been checked."""

    #: The kind of speech act that it is on the whole, the acts that count, and why others do not.
    act: str
    acts: list[str]
    dropped: list[str]
    #: Does all but what the line's move does, and settles who speaks next.
    finish: Callable[[], None]


@dataclass(frozen=True)
class FreeSpeech:
    """A resource of a world in which a line may state its own acts."""

    #: Takes a turn's position and its acts, and whether an input gave them. Rewrites the line.
    resolve: Callable[[World, Floor, Speak, Transcript, int, list[Any], bool], StatedLine]
    #: Whether the world has attempts.
    attempts: bool


class MoveTable:
    """The moves of a world. A move's number is its position in `moves`, `ids`, `names` and `acts`."""

    def __init__(self) -> None:
        self.moves: list[Move] = []
        #: For each voice of each move: its first line in the glossary, and how many it has.
        self._line_ranges: list[tuple[int, int]] = []
        self._voice_counts: list[int] = []
        self._build_tables()

    def number(self, built_in: str) -> int:
        """Of a built-in move, or NONE if the world lacks it."""
        return self._numbers.get(OURS + built_in, NONE)

    def add(self, move: Move, glossary: Glossary) -> None:
        if move.name.startswith(OURS):
            raise TownsfolkError(f"the name of the move {move.name!r} may not begin {OURS!r}")
        if _id_of(move) in self.ids or len(self.moves) == MOST_MOVES:
            raise TownsfolkError(
                f"the move {move.name!r} is there already, or is one more than {MOST_MOVES}"
            )
        for lines in (voices := _lines_by_voice(move, glossary)):
            self._line_ranges.append((len(glossary.lines), len(lines)))
            glossary.lines.extend(lines)
        self.moves.append(move)
        self._voice_counts.append(len(voices))
        self._build_tables()

    def add_voices(self, voices: Mapping[str, Sequence[str]], glossary: Glossary) -> None:
        """Give built-in moves more voices. Their lines come last, so no other gets a new number."""
        for built_in, names in voices.items():
            number = self.number(built_in)
            for name in names:
                lines = glossary.wording.lines[built_in][name]
                position = sum(self._voice_counts[: number + 1])
                self._line_ranges.insert(position, (len(glossary.lines), len(lines)))
                self._voice_counts[number] += 1
                glossary.lines.extend(lines)
        self._build_tables()

    def _build_tables(self) -> None:
        moves = self.moves
        #: "townsfolk:greet" for a built-in move, and the bare name for any other.
        self.ids: list[str] = [_id_of(move) for move in moves]
        self._numbers = {id_: number for number, id_ in enumerate(self.ids)}
        #: What minds and inputs call them. A built-in move whose name is taken goes by its id.
        self.names = [_id_of(move) if move.name in self.ids else move.name for move in moves]
        self.acts = [move.act for move in moves]
        self.effects = [(number, move.effect) for number, move in enumerate(moves) if move.effect]
        #: Each offer function: its first move, the number of that move, and the bits of all its moves.
        self.offers = _group_by_offer(moves)
        fresh = [_bits(_starts_a_topic(move, genre) for move in moves) for genre in Genre]
        answers = defaultdict[str, int](int)
        for number, move in enumerate(moves):
            for name in move.replies_to:
                answers[OURS + name if isinstance(move, BuiltInMove) else name] |= 1 << number
        replies = [
            answers[id_] | answers[name] for id_, name in zip(self.ids, self.names, strict=True)
        ]
        self.grammar = Grammar(
            _bits(move.opens for move in moves),
            _bits(move.closes for move in moves),
            _bits(move.needs_reply for move in moves),
            np.array(fresh),
            np.array([*replies, 0]),
            np.array([move.feeling for move in moves], np.float32),
            offsets(np.array(self._voice_counts)),
            *np.array(self._line_ranges, np.int32).reshape(-1, 2).T.copy(),
        )


def open_if(allowed: Array, urge: Array | float) -> Array:
    """An urge that rules the move out wherever it is not allowed."""
    return np.where(allowed, urge, -np.inf)


def add_if_room(world: World, feature: str, moves: Sequence[Move]) -> bool:
    """Add a feature's moves after those of users, who had this room before the feature came."""
    table = world[MoveTable]
    if not table.grammar.opens:
        return False
    if len(table.moves) + len(moves) > MOST_MOVES:
        message = "This world has too many moves of its own to have those of %r."
        logging.getLogger("townsfolk").warning(message, feature)
        return False
    for move in moves:
        table.add(move, world[Glossary])
    return True


def tone_of(feeling: Array | float) -> Any:
    """The position in `TONES` for one feeling, or for each in an array."""
    return 1 * (feeling > -FRIENDLY) + (feeling >= FRIENDLY)


def _id_of(move: Move) -> str:
    return OURS + move.name if isinstance(move, BuiltInMove) else move.name


def _bits(flags: Iterable[bool]) -> int:
    return sum(bool(flag) << number for number, flag in enumerate(flags))


def _starts_a_topic(move: Move, genre: Genre) -> bool:
    return move.genre == genre and not (move.opens or move.replies_to)


def _group_by_offer(moves: list[Move]) -> list[tuple[Move, int, int]]:
    groups: list[tuple[Move, int, int]] = []
    for number, move in enumerate(moves):
        if isinstance(move.offer, JointOffer) and groups and groups[-1][0].offer is move.offer:
            first_move, first, bits = groups.pop()
            groups.append((first_move, first, bits | 1 << number))
        else:
            groups.append((move, number, 1 << number))
    return [
        (move, first, -1 if isinstance(move.offer, JointOffer) and move.offer.revises else bits)
        for move, first, bits in groups
    ]


def _lines_by_voice(move: Move, glossary: Glossary) -> list[Sequence[str]]:
    """The lines of each of a move's voices: from the world's wording, or else from the move."""
    if not len(move.voices):
        raise TownsfolkError(f"the move {move.name!r} has no voices")
    for voice, own_lines in move.lines.items():
        _check_lines(move, voice, own_lines)
    lines = dict(move.lines)
    # The wording under the name of a built-in move is for that move only.
    if isinstance(move, BuiltInMove) or move.name not in BuiltInMove.all_names:
        lines |= glossary.wording.lines.get(move.name, {})
    for voice in move.voices:
        if not lines.get(voice):
            raise TownsfolkError(f"the move {move.name!r} has no lines for the voice {voice!r}")
    optional = OPTIONAL_VOICES.get(move.name, ()) if isinstance(move, BuiltInMove) else ()
    return [lines.get(voice, ()) for voice in (*move.voices, *optional)]


def _check_lines(move: Move, voice: str, lines: Sequence[str]) -> None:
    if isinstance(lines, str):
        raise TownsfolkError(
            f"the move {move.name!r} needs a list of lines for the voice {voice!r}"
        )
    for line in lines:
        try:
            line.format(**dict.fromkeys(LINE_PLACEHOLDERS, "x") | {"topic": ""})
        except (AttributeError, LookupError, TypeError, ValueError):
            placeholders = ", ".join(f"{{{name}}}" for name in LINE_PLACEHOLDERS)
            raise TownsfolkError(
                f"the move {move.name!r} has the bad line {line!r}. A line is text, and its "
                f"placeholders are {placeholders}. Write {{{{ or }}}} for a brace."
            ) from None
