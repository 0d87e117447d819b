"""The social questions: what to say, and whether to do something."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from townsfolk.components.conversation import Transcript
from townsfolk.components.settings import Strict
from townsfolk.components.validation import validate
from townsfolk.ecs import NONE, Array, Bool, Float32, Float64, Int32, Int64, TownsfolkError
from townsfolk.ecs.native.compiler import kernel
from townsfolk.ecs.reprs import short_repr
from townsfolk.minds.acts import Acts, OpenActs, dump_acts
from townsfolk.minds.packages import PackageTurn
from townsfolk.minds.questions import (
    LATER,
    LONGEST_TEXT,
    Question,
    expect,
    expect_texts,
    expect_within,
    kept_texts,
)

#: The fields of `Transcript` that differ from move to move.
ARGUMENTS = ("topic", "subject", "object", "place", "matter")


OFFER, ACCEPT = "offer", "accept"


class Haggle(NamedTuple):
    """The state of each speaker's bargain. Of the other side, it shows only the offers.

    In a bargain over issues the side is 0, and `ask` and `standing` are the numbers of packages.
    """

    #: The other fields are valid only where this is true.
    bargaining: Bool
    #: -1 for a buyer, 1 for a seller and 0 for neither.
    side: Array
    #: The worst price that it would take.
    limit: Float64
    #: What it may offer or accept.
    lowest: Float64
    highest: Float64
    #: What the rules would offer.
    ask: Float64
    #: The best offer that it has been made, or NaN.
    standing: Float64
    #: The lines left after this one, for all speakers together.
    lines_left: Int32


@short_repr
class Utterance(NamedTuple):
    """The answer to `Speak`: a move and a line for each agent."""

    #: A position in the question's moves, or LATER.
    move: Int64
    #: Which of the move's lines, counted from 0.
    line: Int64
    #: What some of the agents say in their own words instead, by position in the question.
    texts: dict[int, str] | None = None
    #: For those who make an offer. NaN, or None for all, is what the rules would offer.
    #: In a bargain over issues, it is the number of a package.
    price: Float64 | None = None

    def keep(self, kept: Bool) -> "Utterance":
        price = None if self.price is None else self.price[kept]
        return Utterance(self.move[kept], self.line[kept], kept_texts(self.texts, kept), price)


class _Line(Strict):
    say: Annotated[str, Field(min_length=1, max_length=LONGEST_TEXT)]
    acts: Acts = []


class FreeUtterance(NamedTuple):
    """An `Utterance` in which some lines state their own acts. Their `move` counts only if LATER."""

    move: Int64
    line: Int64
    texts: dict[int, str] | None
    price: Float64 | None
    #: By position in the question: the keys of each `Act`.
    acts: dict[int, list[Any]]

    def keep(self, kept: Bool) -> "FreeUtterance":
        return FreeUtterance(*Utterance(*self[:-1]).keep(kept), kept_texts(self.acts, kept) or {})


@dataclass(frozen=True)
class Speak(Question[Utterance]):
    """Asks each agent what it says on its turn in a conversation."""

    listener: Int32
    feeling: Float32
    #: What has been said so far in each agent's conversation.
    transcript: Transcript
    first_said: Int64
    #: The name of each move, and the speech act that it is.
    moves: list[str]
    acts: list[str]
    #: [agent, move]: the score of each move; minus infinity if the move is not legal.
    urge: Float32
    #: [agent, move]: the lines that fit, as a range of `glossary.lines`.
    first_line: Int32
    line_count: Int32
    #: [argument, agent, move]: what each move would be about, in the order of `ARGUMENTS`.
    arguments: Int32
    temperature: float
    #: None unless some of the agents are in a bargain.
    haggle: Haggle | None
    #: By position, for those who bargain over issues.
    packages: dict[int, PackageTurn] = field(default_factory=dict)

    other_answer = FreeUtterance

    def describe(self, index: int) -> dict[str, str]:
        """One agent's legal moves, each with an example line."""
        moves = np.flatnonzero(self.urge[index] > -np.inf)
        said = self.lines(np.full(len(moves), index), moves, np.zeros(len(moves), np.int64))
        return {self.moves[move]: self.glossary.line(said, slot) for slot, move in enumerate(moves)}

    def open_acts(self, index: int) -> OpenActs:
        """What one agent's own words could do. Call it only while the question is open."""
        return self.briefing.open_acts(int(self.agents[index]), self.describe(index))

    def say(self, lines: Sequence[Mapping[str, Any] | None]) -> FreeUtterance:
        """An answer in which each agent has `{"say": text, "acts": [...]}`, or None for later."""
        if len(lines) != len(self.agents):
            raise TownsfolkError(
                f"give a line for each of {len(self.agents)} agents, not {len(lines)}"
            )
        given = {
            index: validate(_Line, line) for index, line in enumerate(lines) if line is not None
        }
        move = np.where([line is None for line in lines], LATER, self.urge.argmax(axis=1))
        return FreeUtterance(
            move,
            np.zeros_like(move),
            {index: line.say for index, line in given.items()},
            None,
            {index: dump_acts(line.acts) for index, line in given.items()},
        )

    def lines(
        self, index: Int64, move: Int64, line: Int64, price: Float64 | None = None
    ) -> Transcript:
        """The transcript records for the given agents, moves and lines."""
        said = Transcript.blank(len(index))
        _fill_transcript(
            said,
            self.agents,
            self.listener,
            self.first_line,
            np.ascontiguousarray(self.arguments),
            index.astype(np.int64),
            move.astype(np.int64),
            line.astype(np.int64),
        )
        if self.haggle:
            said.price[:] = self._prices(self.haggle, index, move, price)
        return said

    def some_line(self, moves: Int64) -> Int64:
        """Pick a random line for each agent's move."""
        line: Int64 = self.luck % self.line_count[np.arange(len(moves)), moves]
        return line

    def check(self, answer: Utterance | FreeUtterance) -> None:
        count = len(self.agents)
        if isinstance(answer, FreeUtterance):
            if not answer.acts.keys() <= (answer.texts or {}).keys():
                raise TownsfolkError("the answer's acts must each have a text")
        else:
            expect(Utterance, answer)
        expect_within("move", answer.move, count, LATER, len(self.moves) - 1)
        chosen, later = (np.arange(count), answer.move), answer.move == LATER
        if (illegal := (self.urge[chosen] == -np.inf) & ~later).any():
            raise TownsfolkError(
                f"the move {self.moves[answer.move[illegal][0]]!r} is not open now"
            )
        last_line = np.where(later, np.inf, self.line_count[chosen] - 1)
        expect_within("line", answer.line, count, 0, last_line)
        expect_texts(answer.texts, count)
        if self.haggle and answer.price is not None:
            price = answer.price
            if (
                not isinstance(price, np.ndarray)
                or price.shape != (count,)
                or price.dtype.kind not in "iuf"
            ):
                raise TownsfolkError(f"the answer's price must be an array of {count} numbers")
            prices = self._prices(self.haggle, np.arange(count), answer.move, answer.price)
            self._check_packages(np.where(later, np.nan, prices))
            beyond = (prices < self.haggle.lowest) | (prices > self.haggle.highest)
            if (beyond & ~later).any():
                raise TownsfolkError(
                    f"{prices[beyond & ~later][0]:g} is beyond the speaker's limit"
                )

    def _check_packages(self, offers: Float64) -> None:
        for index, turn in self.packages.items():
            try:
                if not np.isnan(offers[index]):
                    turn.check(offers[index])
            except ValueError as error:
                raise TownsfolkError(f"the answer's package: {error}") from None

    def _prices(self, haggle: Haggle, index: Int64, move: Int64, named: Float64 | None) -> Any:
        act, ask = (
            np.where(haggle.bargaining[index], np.array(self.acts)[move], ""),
            haggle.ask[index],
        )
        offered = ask if named is None else np.where(np.isnan(named), ask, named)
        return np.select([act == OFFER, act == ACCEPT], [offered, haggle.standing[index]], np.nan)


@kernel
def _fill_transcript(
    said: Transcript,
    agents: Int32,
    listener: Int32,
    first_line: Int32,
    arguments: Int32,
    index: Int64,
    moves: Int64,
    line: Int64,
) -> None:
    for slot, turn in enumerate(index):
        move, about = moves[slot], arguments[:, turn, moves[slot]]
        said.speaker[slot], said.listener[slot], said.move[slot] = (
            agents[turn],
            listener[turn],
            move,
        )
        said.line[slot] = first_line[turn, move] + line[slot]
        said.topic[slot], said.subject[slot], said.object[slot] = about[0], about[1], about[2]
        said.place[slot], said.matter[slot] = about[3], about[4]
        said.own_words[slot], said.price[slot] = NONE, np.nan


@short_repr
class Verdict(NamedTuple):
    """The answer to `Weigh`."""

    #: True or false for each agent; or 1, 0 or LATER.
    yes: Array


@dataclass(frozen=True)
class Weigh(Question[Verdict]):
    """Asks each agent for yes or no, such as on a gathering, an attempt or a betrayal."""

    matter: str
    #: The proposal for each agent: a phrase and its arguments.
    phrase: Int32
    subject: Int32
    object: Int32
    place: Int32
    #: The terms of the score, by name. Positive terms are in favour.
    terms: dict[str, Array]
    temperature: float

    def describe(self, index: int) -> str:
        template = self.glossary.phrases[self.phrase[index]]
        return self.glossary.sentence(
            template, self.subject[index], self.object[index], self.place[index]
        )

    def check(self, answer: Verdict) -> None:
        expect(Verdict, answer)
        expect_within("yes", answer.yes, len(self.agents), LATER, 1, "biu")
