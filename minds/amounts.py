"""The question of how much."""

from dataclasses import dataclass
from typing import NamedTuple

from townsfolk.ecs import Int32, Int64
from townsfolk.ecs.reprs import short_repr
from townsfolk.minds.questions import Question, expect, expect_within


@short_repr
class Amounts(NamedTuple):
    """The answer to `HowMuch`."""

    amount: Int64


@dataclass(frozen=True, kw_only=True)
class HowMuch(Question[Amounts]):
    """Asks each agent, as it begins an activity, for a whole number from 0 to `most`."""

    activity: Int32
    place: Int32
    most: Int64
    #: The rules' answer.
    usual: Int64
    #: What the scenario asks, or "".
    text: str = ""

    def describe(self, index: int) -> str:
        """What one agent is about to do, in words."""
        return self.glossary.doing(self.activity[index], self.place[index])

    def check(self, answer: Amounts) -> None:
        expect(Amounts, answer)
        expect_within("amount", answer.amount, len(self.agents), 0, self.most)


def usual_amounts(question: HowMuch) -> Amounts:
    return Amounts(question.usual.copy())
