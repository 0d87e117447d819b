"""The questions about attempts: what to try, and how it went."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from townsfolk.components.attempts import DIE
from townsfolk.ecs import NONE, Bool, Int32, Int64, TownsfolkError
from townsfolk.ecs.reprs import short_repr
from townsfolk.minds.questions import Question, expect, expect_texts, expect_within

#: How much a kind or unkind attempt changes its target's feeling.
FEELING_FROM_A_PROPOSAL = 8.0


@short_repr
class Proposal(NamedTuple):
    """The answer to `Propose`. Only agents who have an entry in `texts` try something."""

    #: What each tries, in words that can follow "tried to", by position in the question.
    texts: dict[int, str]
    emoji: dict[int, str]
    difficulty: Int64
    #: A position in the agent's company, or NONE.
    target: Int64
    #: 1 if the target would like it, -1 if it would dislike it, else 0.
    kindness: Int64


class OwnProposal(NamedTuple):
    """A `Proposal` in which some attempts have the outcomes of one that the world offers."""

    texts: dict[int, str]
    emoji: dict[int, str]
    difficulty: Int64
    target: Int64
    kindness: Int64
    #: By position in the question: a name from `Propose.offered`.
    like: dict[int, str]


@dataclass(frozen=True)
class Propose(Question[Proposal]):
    """Asks each agent whether it wants to try something of its own, here and now."""

    first_company: Int64
    company: Int32
    #: For each agent, the descriptions of the attempts that it may name, by name.
    offered: Sequence[dict[str, str]] = ()

    other_answer = OwnProposal

    def nothing(self) -> Proposal:
        count = len(self.agents)
        return Proposal({}, {}, np.ones(count, int), np.full(count, NONE), np.zeros(count, int))

    def check(self, answer: Proposal | OwnProposal) -> None:
        count = len(self.agents)
        if isinstance(answer, OwnProposal):
            expect_texts(answer.like, len(self.offered))
            if wrong := [name for i, name in answer.like.items() if name not in self.offered[i]]:
                raise TownsfolkError(f"the attempt {wrong[0]!r} is not offered now")
        else:
            expect(Proposal, answer)
        expect_texts(answer.texts, count)
        expect_texts(answer.emoji, count)
        expect_within("difficulty", answer.difficulty, count, 1, DIE)
        expect_within("target", answer.target, count, NONE, np.diff(self.first_company) - 1)
        expect_within("kindness", answer.kindness, count, -1, 1)
        if not all(map(str.strip, answer.texts.values())):
            raise TownsfolkError("an attempt must be described")


@short_repr
class Narration(NamedTuple):
    """The answer to `Narrate`: each agent's description of its attempt."""

    #: By position in the question. An attempt without a text keeps the standard wording.
    texts: dict[int, str]


@dataclass(frozen=True)
class Narrate(Question[Narration]):
    """Asks each agent to describe its attempt, after the die is rolled."""

    outcomes: list[str]
    difficulty: Int64
    #: Includes the modifier.
    roll: Int64
    success: Bool

    def check(self, answer: Narration) -> None:
        expect(Narration, answer)
        expect_texts(answer.texts, len(self.agents))
