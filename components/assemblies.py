"""Assemblies, the meetings that are under way, and what they have decided."""

import math
from dataclasses import dataclass, field

from townsfolk.components.programs import Formula, Program
from townsfolk.components.work import Staff
from townsfolk.ecs.resources import Backlog

ABSTAIN = "abstain"
#: An option or a number, as people write it.
Choice = str | int | float


def whole_steps(least: float, most: float, step: float) -> int:
    """How many fit between the bounds of a ballot."""
    # A hair, since 0.3 / 0.1 is just under 3.
    return math.floor((most - least) / step + 1e-9)


@dataclass(frozen=True)
class Assembly:
    """A choice is a number. Where there are `options`, it is a position among them."""

    name: str
    question: str
    members: Staff
    place: int
    #: Seconds after midnight, and how long it lasts.
    at: int
    seconds: float
    weekdays: int
    #: The only day on which it meets, counted from 1.
    day: int | None
    attends: Formula
    rounds: int
    speakers: int
    options: tuple[str, ...]
    least: float
    most: float
    step: float
    #: The rules' choice. With None it follows from the stance on `topic`.
    usual: Formula | None
    topic: int
    decide: str
    quorum: int
    effects: Program

    def choice(self, number: float) -> Choice:
        """As people write it."""
        if self.options:
            return self.options[int(number)]
        return int(number) if number == int(number) else round(number, 10)

    def number(self, choice: Choice | None) -> float | None:
        """The other way round. None is for what is no choice here."""
        if self.options:
            return self.options.index(choice) if choice in self.options else None
        return None if isinstance(choice, str) else choice


class Assemblies(dict[str, Assembly]):
    """By name."""


@dataclass
class FloorSpeech:
    speaker: int
    text: str


@dataclass
class Meeting:
    """It exists from when its members are called until its ballot is counted."""

    begins: float
    #: The turns to speak that have passed, in all rounds, and who has had one in this round.
    turns: int = 0
    spoken: list[int] = field(default_factory=list)
    speeches: list[FloorSpeech] = field(default_factory=list)
    #: By entity. None abstains. A choice is kept as people write it, so that it outlasts an edit.
    ballots: dict[int, Choice | None] = field(default_factory=dict)
    #: For the ballots that are not the rules' own: who gave each, and for whom it stood in.
    given_by: dict[int, tuple[str, str | None]] = field(default_factory=dict)
    #: Once the ballot has opened: who was there then, and until when late answers count.
    voters: list[int] | None = None
    deadline: float = 0


@dataclass
class MeetingResult:
    time: float
    #: None if the votes gave no decision.
    decision: Choice | None
    #: The count of each choice that got a vote, in the order of the choices.
    votes: list[tuple[Choice, int]]
    present: int
    #: The id of its news, if there is any.
    news: str | None


@dataclass
class Meetings(Backlog):
    __stored_as__ = "townsfolk:Meetings"

    #: By the name of the assembly.
    open: dict[str, Meeting] = field(default_factory=dict)
    results: dict[str, list[MeetingResult]] = field(default_factory=dict)
