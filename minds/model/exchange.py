"""The record of one call to a model, and totals of calls, tokens and cost."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from townsfolk.ecs.reprs import short_repr
from townsfolk.minds.model.budget import Cost

OVER_BUDGET, OVERDUE, STALE = "budget", "deadline", "stale"
#: These causes do not depend on the question or on the quality of the model.
NOT_THE_MODELS_FAULT = (OVER_BUDGET, OVERDUE, STALE)


@short_repr
@dataclass
class Exchange:
    """The record of one question to a model: prompt, replies, errors and cost."""

    key: str
    #: When it was first asked.
    tick: int
    #: None if it was asked for many agents at once.
    agent: str | None
    question: str
    model: str
    #: The system message and the user message.
    prompt: list[str]
    #: The raw replies. A second reply is the repair of the first.
    replies: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    reason: str = ""
    #: Why the rules answered instead, or "".
    fallback: str = ""
    calls: int = 0
    tokens: int = 0
    money: float = 0.0
    #: No reply could be used, and the turn was lost. That happens only in a seat.
    forfeited: bool = False

    @property
    def cost(self) -> Cost:
        return Cost(self.calls, self.tokens, self.money)


@dataclass
class Usage:
    """The total cost of a run's answers, including those reused by a fork or a resumed run."""

    cost: Cost = field(default_factory=Cost)
    answers: int = 0
    fallbacks: Counter[str] = field(default_factory=Counter)

    def add(self, cost: Cost, fallback: str) -> None:
        self.cost = self.cost.plus(cost)
        self.answers += not fallback
        self.fallbacks.update([fallback] if fallback else [])

    def summary(self) -> dict[str, Any]:
        return {
            **self.cost._asdict(),
            "answers": self.answers,
            "fallbacks": self.fallbacks.total(),
            "fallbacks_by_cause": dict(self.fallbacks.most_common()),
        }
