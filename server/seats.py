"""A seat lets a person play an agent in a negotiation."""

import math
import threading
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, Field, JsonValue

from townsfolk.components.bargains import HIGHEST_PRICE, OFFER_MOVE, Side
from townsfolk.components.issues import POINT, Preferences
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.minds import Question, Speak, Utterance
from townsfolk.minds.packages import PackageTurn
from townsfolk.minds.social import OFFER
from townsfolk.server.bodies import Body
from townsfolk.server.errors import ConflictError
from townsfolk.server.stoppable import StoppedError

MAX_TEXT_LENGTH = 2000


class SeatPackages(BaseModel):
    """The issues, and the agent's own values. Those of the other are never sent."""

    issues: dict[str, dict[str, Any]] = Field(description="As a config writes them.")
    values: dict[str, float | dict[str, float]] = Field(
        description="Points for a unit, for each option, or at the min and max of a range."
    )
    reserve: float
    binding: bool = Field(description="Whether a package below the reserve is refused.")
    standing: dict[str, Any] | None = Field(description="The package that it has been offered.")
    standing_points: float | None


class SeatTurn(BaseModel):
    """What the person's agent knows. About the other agents, it has only what they said."""

    number: int
    agent: str
    prompt: str
    side: Literal["buyer", "seller"] | None
    acts: list[str] = Field(description="Those of offer, accept, leave and tell that are open.")
    standing: float | None = Field(description="The best offer that it has been made.")
    lowest: float = Field(description="What it may offer or accept.")
    highest: float | None
    messages_left: int
    transcript: list[tuple[str, str]]
    deadline: datetime
    packages: SeatPackages | None = Field(None, description="In a negotiation over issues.")


class SeatMove(Body):
    """A person's move."""

    id: str
    act: Literal["offer", "accept", "leave", "tell"]
    price: Annotated[float, Field(ge=0, le=HIGHEST_PRICE)] | None = None
    terms: dict[str, JsonValue] | None = Field(
        None, description="A whole package. A bare number of units is what the agent gets."
    )
    text: str = Field(
        "", max_length=MAX_TEXT_LENGTH, description="Unless given, the rules word it."
    )
    number: int | None = Field(None, description="If given, it is refused for any other turn.")


class Seat:
    """A mind that waits for a person's move."""

    name = "person"

    def __init__(self, seconds: float, announce: Callable[[SeatTurn], None]) -> None:
        self._seconds, self._announce, self._changed = seconds, announce, threading.Condition()
        self._question: Speak | None = None
        self._answer: Utterance | None = None
        self._turns, self._closed = 0, False
        self.turn: SeatTurn | None = None

    def answer(self, question: Question[Any]) -> Utterance | None:
        if not isinstance(question, Speak):
            return None
        with self._changed:
            self._turns += 1
            self._question, self._answer, self.turn = question, None, self._describe_turn(question)
            self._announce(self.turn)
            self._changed.wait_for(lambda: self._answer or self._closed, self._seconds)
            agent, self._question, self.turn = (
                question.glossary.name(question.agents[0]),
                None,
                None,
            )
            if self._answer is None:
                timeout_message = f"{agent} made no move within {self._seconds:g} seconds"
                raise StoppedError("" if self._closed else timeout_message)
            return self._answer

    def play(self, move: SeatMove) -> None:
        with self._changed:
            question, turn = self._question, self.turn
            if not (question and turn) or move.number not in (None, turn.number):
                raise ConflictError(Problem("it is not your turn", "number"))
            if move.act not in turn.acts:
                raise TownsfolkError(unknown("open move", move.act, turn.acts, "act"))
            chosen = np.array([_legal_moves(question)[move.act]])
            price = np.array(
                [_offer(move, question.packages.get(0)) if move.act == OFFER else math.nan]
            )
            texts = {0: move.text} if move.text else None
            if move.act == OFFER:
                _use_true_line(question, int(chosen[0]), float(price[0]))
            answer = Utterance(chosen, question.some_line(chosen), texts, price)
            try:
                question.check(answer)
            except TownsfolkError as error:
                raise TownsfolkError(Problem(str(error), "price")) from None
            self._answer, self.turn = answer, None
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _describe_turn(self, question: Speak) -> SeatTurn:
        glossary, said, haggle = question.glossary, question.transcript, question.haggle
        assert haggle is not None, "every episode is a bargain"
        sides = {Side.BUYER: "buyer", Side.SELLER: "seller"}
        fields = {
            "number": self._turns,
            "agent": glossary.name(question.agents[0]),
            "prompt": question.outlook(0).persona.directive,
            "side": sides.get(Side(haggle.side[0])),
            "acts": list(_legal_moves(question)),
            "standing": None if np.isnan(haggle.standing[0]) else haggle.standing[0],
            "lowest": haggle.lowest[0],
            "highest": None if haggle.highest[0] == HIGHEST_PRICE else haggle.highest[0],
            "messages_left": int(haggle.lines_left[0]),
            "transcript": [
                (glossary.name(said.speaker[slot]), glossary.line(said, slot))
                for slot in range(*question.first_said[:2])
            ],
            "deadline": datetime.now(UTC) + timedelta(seconds=self._seconds),
        }
        if packages := question.packages.get(0):
            fields |= {"standing": None, "packages": _describe_packages(packages)}
        return SeatTurn.model_validate(fields)


def _offer(move: SeatMove, packages: PackageTurn | None) -> float:
    """The price, or the number of the package."""
    if packages is None:
        if move.price is None:
            raise TownsfolkError(Problem("an offer needs one", "price"))
        return move.price
    if move.terms is None:
        raise TownsfolkError(Problem("an offer needs a whole package", "terms"))
    try:
        return float(packages.package(move.terms))
    except ValueError as error:
        raise TownsfolkError(Problem(str(error), "terms")) from None


def _use_true_line(question: Speak, move: int, offer: float) -> None:
    """The lines on offer suit what the rules would ask. Put in one that suits the person's offer."""
    said, glossary, haggle = question.transcript, question.glossary, question.haggle
    assert haggle is not None, "every episode is a bargain"
    earlier = [
        said.price[slot]
        for slot in range(*question.first_said[:2])
        if said.speaker[slot] == question.agents[0] and said.move[slot] == move
    ]
    side = "package" if question.packages else "sell" if haggle.side[0] == Side.SELLER else "buy"
    stage = "firm" if earlier[-1:] == [offer] else "first"
    line = glossary.wording.lines[OFFER_MOVE][f"{side}_{stage}"][0]
    question.first_line[0, move], question.line_count[0, move] = glossary.lines.index(line), 1


def _describe_packages(turn: PackageTurn) -> SeatPackages:
    own, standing = turn.own, turn.standing
    issues, values = _as_written(own)
    return SeatPackages(
        issues=issues,
        values=values,
        reserve=own.points(None),
        binding=turn.binding,
        standing=None if standing is None else turn.domain.terms(standing),
        standing_points=None if standing is None else own.points(standing),
    )


def _as_written(own: Preferences) -> tuple[dict[str, Any], dict[str, Any]]:
    """The issues and the values."""
    issues, values = dict[str, Any](), dict[str, Any]()
    for position, issue in enumerate(own.domain.issues):
        name, points = issue.name, [worth / POINT for worth in own.values[position]]
        if issue.kind == "units":
            issues[name], values[name] = {"units": issue.levels - 1}, own.per_unit(position) / POINT
        elif issue.kind == "options":
            issues[name] = {"options": list(issue.options)}
            values[name] = dict(zip(issue.options, points, strict=True))
        else:
            issues[name] = {"range": {"min": issue.low, "max": issue.high, "step": issue.step}}
            values[name] = {"min": points[0], "max": points[1]}
    return issues, values


def _legal_moves(question: Speak) -> dict[str, int]:
    return {
        question.acts[move]: move for move in np.flatnonzero(question.urge[0] > -np.inf).tolist()
    }
