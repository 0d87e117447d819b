"""The base question, and the questions on planning, choosing and reflecting. Answers are arrays.

A question is for a batch of agents. Lists of lists are stored flat: agent `i` has the entries
from `first[i]` to `first[i + 1]`.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar, cast

import numpy as np

from townsfolk.components.memory import MOST_CITED, MOST_IMPORTANT, Memories
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Array, Bool, Float32, Float64, Int32, Int64, Rows, TownsfolkError
from townsfolk.ecs.arrays import offsets
from townsfolk.ecs.ids import is_built_in
from townsfolk.ecs.native.structs import Struct
from townsfolk.ecs.reprs import counted, short_repr
from townsfolk.minds.briefing import Briefing, Outlook

A = TypeVar("A")

#: In place of an option, a move or a verdict: the real answer will come as an input.
LATER = -1
LONGEST_TEXT = 20_000
#: In minutes.
LONGEST_DOING = 1440


@dataclass(frozen=True)
class Question(Generic[A]):
    """A question to a batch of agents. It holds all that is needed, and only what they know."""

    mind: str
    agents: Int32
    #: Random bits for each agent, so that an answer depends only on the question.
    luck: Int64
    glossary: Glossary
    briefing: Briefing

    #: A second class of answer that it takes, which has more fields.
    other_answer: ClassVar[type | None] = None

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # Otherwise `dataclass` writes a repr with the whole glossary in it.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        agents = counted(len(self.agents), "agent")
        return f"<{type(self).__name__}: {agents}, for the mind {self.mind!r}>"

    def outlook(self, index: int) -> Outlook:
        """One agent's identity and situation. Call it only while the question is open."""
        return self.briefing.outlook(int(self.agents[index]))

    def check(self, answer: A) -> None:
        """Raise `TownsfolkError` if an answer does not fit."""


class Mind(Protocol):
    """Anything that answers questions for agents."""

    def answer(self, question: Question[Any]) -> Any:
        """An answer for every agent in the question, or None to leave it to the rule mind."""


def accepted(question: Question[A], answer: Any) -> A:
    """Check an answer from outside. In a built-in kind of answer, a list may stand for an array."""
    if isinstance(answer, tuple) and hasattr(answer, "_make") and is_built_in(type(answer)):
        answer = answer._make(map(_as_array, answer))
    question.check(answer)
    return cast(A, answer)


def _as_array(value: object) -> object:
    if not isinstance(value, list | tuple | np.ndarray):
        return value
    try:
        return np.array(value, None if len(value) or hasattr(value, "dtype") else np.int64)
    except (ValueError, TypeError):
        # Its rows differ in length. The check will say what is expected.
        return value


def expect(kind: type, answer: object) -> None:
    if not isinstance(answer, kind):
        raise TownsfolkError(f"the answer must be a {kind.__name__}, not {type(answer).__name__}")


def expect_within(
    name: str, values: Array, count: int, low: Any, high: Any, kinds: str = "iu", *, ndim: int = 1
) -> None:
    """Require an array of `count` numbers from `low` to `high`."""
    if (
        not isinstance(values, np.ndarray)
        or values.shape[:1] != (count,)
        or values.ndim != ndim
        or values.dtype.kind not in kinds
    ):
        whole = "" if "f" in kinds else "whole "
        is_array = isinstance(values, np.ndarray)
        given = f"{values.dtype} of shape {values.shape}" if is_array else type(values).__name__
        raise TownsfolkError(
            f"the answer's {name} must be an array of {count} {whole}numbers, not {given}"
        )
    if not (legal := (values >= low) & (values <= high)).all():
        raise TownsfolkError(
            f"the answer's {name} holds {values[~legal][0]}, which is out of range"
        )


def expect_texts(texts: dict[int, str] | None, count: int) -> None:
    """Require texts whose keys are positions below `count`."""
    if not isinstance(texts, dict | None):
        raise TownsfolkError("the answer's texts must be a dict, from a position to a text")
    for position, text in (texts or {}).items():
        if not (isinstance(position, int | np.integer) and 0 <= position < count):
            raise TownsfolkError(f"the answer's texts holds {position!r}, which is out of range")
        if not isinstance(text, str) or len(text) > LONGEST_TEXT:
            raise TownsfolkError(f"the answer's texts must be text, up to {LONGEST_TEXT:,} long")


def kept_texts(texts: dict[int, A] | None, kept: Bool) -> dict[int, A] | None:
    """Renumber the texts after only some entries are kept."""
    if not texts:
        return None
    position = offsets(kept)
    return {int(position[index]): text for index, text in texts.items() if kept[index]}


@short_repr
class Blocks(NamedTuple):
    """The answer to `PlanDay`: the blocks of day plans. Times are in the clock's seconds."""

    first: Int64
    begins: Float64
    ends: Float64
    activity: Int32
    place: Int32
    once: Bool
    weight: Float32
    #: Some of the blocks in the mind's own words, by position.
    texts: dict[int, str] | None = None

    def keep(self, kept: Bool) -> "Blocks":
        columns = (column[kept] for column in self[1:-1])
        return Blocks._make([offsets(kept)[self.first], *columns, kept_texts(self.texts, kept)])


@dataclass(frozen=True)
class PlanDay(Question[Blocks]):
    """Asks each agent for its plan, from this waking to the next."""

    routine: Blocks
    chance: Float32
    #: When each agent's day is over.
    ends: Float64
    #: How many seconds early or late a routine block may be.
    looseness: float

    def check(self, answer: Blocks) -> None:
        expect(Blocks, answer)
        count = len(answer.begins)
        expect_within("first", answer.first, len(self.agents) + 1, 0, count)
        if answer.first[0] or answer.first[-1] != count or (np.diff(answer.first) < 0).any():
            raise TownsfolkError("the answer's first must rise from 0 to the number of blocks")
        activities, places = len(self.glossary.catalogue.names), len(self.glossary.atlas.names)
        expect_within("begins", answer.begins, count, -np.inf, np.inf, "iuf")
        expect_within("ends", answer.ends, count, answer.begins, np.inf, "iuf")
        expect_within("activity", answer.activity, count, NONE, activities - 1)
        expect_within("place", answer.place, count, NONE, places - 1)
        expect_within("once", answer.once, count, 0, 1, "biu")
        expect_within("weight", answer.weight, count, 0, 100, "iuf")
        expect_texts(answer.texts, count)


@short_repr
@dataclass(frozen=True)
class Options(Struct):
    """What some agents could do next: activities at places they know, can reach and may use."""

    #: For each agent: its row, its first option, and how much it needs a place that it lacks.
    rows: Rows
    first: Int64
    lack: Float32
    #: For each option. `agent` is a row, to index any component of agents with.
    agent: Rows
    activity: Int32
    place: Int32
    x: Int32
    y: Int32
    seconds_away: Float32
    #: The slot of the plan block that it would carry out, or NONE.
    block: Int64

    def keep(self, kept: Bool) -> "Options":
        rows, first, lack, *columns = self._asdict().values()
        return Options(rows, offsets(kept)[first], lack, *[column[kept] for column in columns])


@short_repr
class Choice(NamedTuple):
    """The answer to `Choose`."""

    #: For each agent, the position of an option among its own, or LATER.
    option: Int64


@short_repr
class OwnChoice(NamedTuple):
    """A `Choice` that some agents put in their own words. The option gives place and effects."""

    option: Int64
    #: By position in the question: what the agent does, and for how long if not the usual time.
    texts: dict[int, str]
    minutes: dict[int, float] | None = None


@dataclass(frozen=True)
class Choose(Question[Choice]):
    """Asks each agent what to do next."""

    options: Options
    #: The terms of each option's score, by name.
    terms: dict[str, Array]
    recalled: Memories
    first_recalled: Int64
    temperature: float
    #: Who decides because of a sight or news, which is the first that it recalls. None is nobody.
    reacting: Bool | None = None

    other_answer = OwnChoice

    def scores(self) -> Float32:
        """For each option, the sum of its terms."""
        scores = np.zeros(len(self.options.activity), np.float32)
        for term in self.terms.values():
            scores += term
        return scores

    def describe(self, index: int) -> list[str]:
        """The options of one agent, in words."""
        options, glossary = self.options, self.glossary
        return [
            glossary.doing(options.activity[option], options.place[option])
            for option in range(options.first[index], options.first[index + 1])
        ]

    def check(self, answer: Choice | OwnChoice) -> None:
        if isinstance(answer, OwnChoice):
            expect_texts(answer.texts, len(self.agents))
            minutes = np.array(list((answer.minutes or {}).values()))
            expect_within("minutes", minutes, len(minutes), 1, LONGEST_DOING, "iuf")
        else:
            expect(Choice, answer)
        first = self.options.first
        expect_within("option", answer.option, len(self.agents), LATER, first[1:] - first[:-1] - 1)
        if answer.option.dtype == np.uint64:
            # numpy would add it to a signed position as a float.
            raise TownsfolkError("the answer's option must not be uint64: use `.astype(int)`")


@short_repr
class Thoughts(NamedTuple):
    """The answer to `Reflect`: at most one conclusion per subject. `phrase` is NONE for none."""

    phrase: Int32
    place: Int32
    activity: Int32
    importance: Int32
    valence: Float32
    #: [subject, MOST_CITED]: positions in the question's evidence, or NONE.
    cites: Int64
    #: Conclusions in the mind's own words, by subject. They take the place of `phrase`.
    texts: dict[int, str] | None = None


@dataclass(frozen=True)
class Reflect(Question[Thoughts]):
    """Asks each agent for its conclusions about people and places in its memories."""

    first_subject: Int64
    #: Each subject is a person or a place. The other field is NONE.
    person: Int32
    place: Int32
    first_evidence: Int64
    evidence: Memories

    def check(self, answer: Thoughts) -> None:
        expect(Thoughts, answer)
        count, glossary = len(self.person), self.glossary
        expect_within("phrase", answer.phrase, count, NONE, glossary.phrases.pinned - 1)
        expect_within("place", answer.place, count, NONE, len(glossary.atlas.names) - 1)
        expect_within("activity", answer.activity, count, NONE, len(glossary.catalogue.names) - 1)
        expect_within("importance", answer.importance, count, 1, MOST_IMPORTANT)
        expect_within("valence", answer.valence, count, -1, 1, "iuf")
        if np.shape(answer.cites) != (count, MOST_CITED):
            raise TownsfolkError(f"the answer's cites must have {MOST_CITED} entries a subject")
        lowest = np.where(answer.cites == NONE, NONE, self.first_evidence[:-1, None])
        expect_within(
            "cites", answer.cites, count, lowest, self.first_evidence[1:, None] - 1, ndim=2
        )
        expect_texts(answer.texts, count)


@short_repr
class Ratings(NamedTuple):
    """The answer to `Rate`."""

    #: For each template, from 1 to 10; or 0 to leave its memories as they are.
    importance: Int64


@dataclass(frozen=True)
class Rate(Question[Ratings]):
    """Asks for the importance of memory templates, once for all the agents of a mind."""

    templates: list[str]

    def check(self, answer: Ratings) -> None:
        expect(Ratings, answer)
        expect_within("importance", answer.importance, len(self.templates), 0, MOST_IMPORTANT)
