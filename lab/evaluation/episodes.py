"""One episode's result, and playing it again from what the seat answered."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.lab.evaluation.playing import Played, play
from townsfolk.lab.evaluation.tasks import Task
from townsfolk.minds import Mind, Question
from townsfolk.minds.model.budget import Cost
from townsfolk.minds.model.seat import TurnRecord
from townsfolk.minds.model.text_mind import TextMind, TextPrompt
from townsfolk.records import journal


class _DivergedError(Exception):
    """A question is not the one that was answered."""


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
    turns: list[TurnRecord] = field(repr=False)
    _task: Task = field(repr=False)
    #: For a mind that answers in arrays, each turn's answer as a run's journal keeps it.
    _answers: list[dict[str, Any] | None] = field(repr=False)

    def replay(self) -> bool:
        """Play it again from its replies. Return whether every prompt and the result are the same."""
        return self._replayed(None) is not None

    def record(self, folder: str | Path) -> None:
        """Play it again into a new folder: a recorded run or, for a negotiation, its results."""
        self._play_again(Path(folder))

    def _transcript(self) -> Iterator[tuple[str, list[tuple[str, str]]]]:
        """A title for each turn, and its texts with their kinds. The character is told only once."""
        character = ""
        for number, turn in enumerate(self.turns, 1):
            if turn.prompt and turn.prompt[0] != character:
                character = turn.prompt[0]
                yield "With every question", [("", character)]
            given = turn.replies or [json.dumps(self._answers[number - 1]) if self._answers else ""]
            texts = [("", text) for text in turn.prompt[1:]]
            for reply, error in zip_longest(given, turn.errors):
                texts += [each for each in (("reply", reply), ("error", error)) if each[1]]
            yield f"{number}. {turn.question}" + ": forfeited" * turn.forfeited, texts

    def _play_again(self, record: Path) -> Played:
        if (played := self._replayed(record)) is None:
            mend = "Use the versions that its manifest.json names."
            raise TownsfolkError(Problem("the episode goes another way now", mend=mend))
        return played

    def _replayed(self, record: Path | None) -> Played | None:
        if self.raw is None:
            raise TownsfolkError(f"this episode did not finish: {self.error}")
        try:
            played = play(self._task, self.seed, self._past_mind(), record=record)
        except _DivergedError:
            return None
        return (
            played if (played.raw, len(played.seat.turns)) == (self.raw, len(self.turns)) else None
        )

    def _past_mind(self) -> Mind:
        if self._answers:
            return _PastAnswers(self.agent, zip(self.turns, self._answers, strict=True))
        return TextMind(_PastReplies(iter(self.turns)), name=self.agent)


@dataclass
class _PastReplies:
    turns: Iterator[TurnRecord]
    _turn: TurnRecord | None = None

    def __call__(self, prompt: TextPrompt) -> str | None:
        texts = [message["content"] for message in prompt.messages]
        is_repair = len(texts) > 2
        turn = self._turn = self._turn if is_repair else next(self.turns, None)
        if turn is None or texts[:2] != turn.prompt:
            raise _DivergedError
        return turn.replies[is_repair] if len(turn.replies) > is_repair else None


@dataclass
class _PastAnswers:
    name: str
    turns: Iterator[tuple[TurnRecord, dict[str, Any] | None]]

    def answer(self, question: Question[Any]) -> Any:
        turn, answer = next(self.turns, (None, None))
        asked = question.briefing.clock.tick, type(question).__name__
        if turn is None or (turn.tick, turn.question) != asked:
            raise _DivergedError
        try:
            return answer and journal.decode(question, answer)
        except TownsfolkError:
            raise _DivergedError from None
