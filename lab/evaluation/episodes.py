"""One episode's result, and playing it again from what the seat answered."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from townsfolk.ecs import TownsfolkError
from townsfolk.lab.evaluation.playing import Played, play
from townsfolk.lab.evaluation.tasks import Task
from townsfolk.minds import Mind, Question
from townsfolk.minds.model.budget import Cost
from townsfolk.minds.model.seat import SeatTurn
from townsfolk.minds.model.text_mind import TextMind, TextPrompt
from townsfolk.records import journal


class _DivergedError(TownsfolkError):
    def __init__(self) -> None:
        super().__init__("the episode went another way than when it was played")


@dataclass(frozen=True, kw_only=True)
class TaskEpisode:
    """One agent's play of one task with one seed."""

    agent: str
    task: str
    seed: int
    #: "done", "failed", or "stopped" by the budget
    status: str
    error: str
    #: The value of the task's score expression, and that on the task's scale. None unless done.
    raw: float | None
    score: float | None
    figures: dict[str, float]
    variables: dict[str, Any]
    cost: Cost
    turns: list[SeatTurn] = field(repr=False)
    _task: Task = field(repr=False)
    #: For a mind that answers in arrays, each turn's answer as a run's journal keeps it.
    _answers: list[dict[str, Any] | None] = field(repr=False)

    def replay(self) -> bool:
        """Play it again from its replies. Return whether every prompt and the result are the same."""
        try:
            played = self._play_again()
        except _DivergedError:
            return False
        return (played.raw, len(played.seat.turns)) == (self.raw, len(self.turns))

    def _play_again(self, record: Path | None = None) -> Played:
        if self.raw is None:
            raise TownsfolkError(f"this episode did not finish: {self.error}")
        return play(self._task, self.seed, self._past_mind(), record=record)

    def _past_mind(self) -> Mind:
        if self._answers:
            return _PastAnswers(zip(self.turns, self._answers, strict=True))
        return TextMind(_PastReplies(iter(self.turns)), name=self.agent)


@dataclass
class _PastReplies:
    turns: Iterator[SeatTurn]
    _turn: SeatTurn | None = None

    def __call__(self, prompt: TextPrompt) -> str | None:
        texts = [message["content"] for message in prompt.messages]
        is_repair = len(texts) > 2
        turn = self._turn = self._turn if is_repair else next(self.turns, None)
        if turn is None or texts[:2] != turn.prompt:
            raise _DivergedError
        return turn.replies[is_repair] if len(turn.replies) > is_repair else None


@dataclass
class _PastAnswers:
    turns: Iterator[tuple[SeatTurn, dict[str, Any] | None]]

    def answer(self, question: Question[Any]) -> Any:
        turn, answer = next(self.turns, (None, None))
        asked = question.briefing.clock.tick, type(question).__name__
        if turn is None or (turn.tick, turn.question) != asked:
            raise _DivergedError
        try:
            return answer and journal.decode(question, answer)
        except TownsfolkError:
            raise _DivergedError from None
