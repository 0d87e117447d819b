"""The rule mind: an answer to every question, for any number of agents, with no model."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from townsfolk.ecs import TownsfolkError
from townsfolk.ecs.reprs import short_repr
from townsfolk.minds.alignment import Align
from townsfolk.minds.amounts import HowMuch, usual_amounts
from townsfolk.minds.attempts import Narrate, Narration, Propose
from townsfolk.minds.public_life import (
    Assess,
    Browse,
    Vote,
    usual_assessment,
    usual_ballots,
    usual_responses,
)
from townsfolk.minds.questions import Choose, PlanDay, Question, Rate, Ratings, Reflect
from townsfolk.minds.rules.choosing import choose, weigh
from townsfolk.minds.rules.planning import plan_day
from townsfolk.minds.rules.reflecting import reflect
from townsfolk.minds.rules.speaking import speak
from townsfolk.minds.social import Speak, Weigh

Q = TypeVar("Q", bound=Question[Any])


@short_repr
class RuleMind:
    """A mind that needs no model. It has one function for each kind of question."""

    def __init__(self) -> None:
        self._rules: dict[type, Callable[[Any], Any]] = {}
        self.learn(PlanDay, plan_day)
        self.learn(Choose, choose)
        self.learn(Reflect, reflect)
        self.learn(Speak, speak)
        self.learn(Weigh, weigh)
        self.learn(HowMuch, usual_amounts)
        self.learn(Assess, usual_assessment)
        self.learn(Browse, usual_responses)
        self.learn(Vote, usual_ballots)
        # The rules write no text of their own, and keep the engine's importance values.
        self.learn(Propose, Propose.nothing)
        self.learn(Align, Align.nothing)
        self.learn(Narrate, lambda _: Narration({}))
        self.learn(Rate, lambda question: Ratings(np.zeros(len(question.templates), np.int64)))

    def _summary(self) -> str:
        return f"answers {', '.join(kind.__name__ for kind in self._rules)}"

    def learn(self, kind: type[Q], rule: Callable[[Q], Any]) -> None:
        """Add the rule for a new kind of question, or replace one."""
        self._rules[kind] = rule

    def answer(self, question: Question[Any]) -> Any:
        if (rule := self._rules.get(type(question))) is None:
            raise TownsfolkError(
                f"no rule answers {type(question).__name__}: add one with setup.rule"
            )
        return rule(question)
