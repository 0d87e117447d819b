"""The answer that loses a turn: to do nothing, say nothing, take nothing and agree to nothing."""

from collections.abc import Callable
from typing import Any

import numpy as np

from townsfolk.components.activities import IDLE
from townsfolk.components.memory import MOST_CITED
from townsfolk.ecs import NONE
from townsfolk.minds.alignment import Align
from townsfolk.minds.amounts import Amounts, HowMuch
from townsfolk.minds.attempts import Narrate, Narration, Propose
from townsfolk.minds.public_life import Assess, Assessment, Ballots, Browse, Responses, Vote
from townsfolk.minds.questions import (
    Choice,
    Choose,
    PlanDay,
    Question,
    Rate,
    Ratings,
    Reflect,
    Thoughts,
)
from townsfolk.minds.social import FreeUtterance, Speak, Utterance, Verdict, Weigh

SILENCE = "…"


def forfeit(question: Question[Any], *, free_speech: bool) -> Any:
    """None for a kind of question that an extension brought."""
    if isinstance(question, Speak):
        return _silence(question, free_speech)
    lose = _FORFEITS.get(type(question))
    return lose and lose(question)


def _zeros(question: Question[Any]) -> Any:
    return np.zeros(len(question.agents), np.int64)


def _idle(question: Choose) -> Choice:
    options = question.options
    idles = np.split(options.activity == IDLE, options.first[1:-1])
    return Choice(np.array([each.argmax() for each in idles]))


def _silence(question: Speak, free_speech: bool) -> Utterance | FreeUtterance:
    """In a bargain it is a remark. Where every line is a move, it is leaving if that is open."""
    count, haggle = len(question.agents), question.haggle
    bargaining = haggle.bargaining if haggle else np.zeros(count, bool)
    wanted = np.where(bargaining, "tell", "leave")[:, None] == np.array(question.acts)
    move = ((question.urge > -np.inf) * (1 + wanted)).argmax(axis=1)
    line = Utterance(move, _zeros(question), dict.fromkeys(range(count), SILENCE))
    if not free_speech or bargaining.all():
        return line
    return FreeUtterance(*line, {int(index): [] for index in np.flatnonzero(~bargaining)})


def _no_thoughts(question: Reflect) -> Thoughts:
    count = len(question.person)
    phrase, place, activity = np.full((3, count), NONE, np.int32)
    importance, valence = np.ones(count, np.int32), np.zeros(count, np.float32)
    return Thoughts(
        phrase, place, activity, importance, valence, np.full((count, MOST_CITED), NONE)
    )


def _abstain(question: Vote) -> Ballots:
    return Ballots(np.full(len(question.agents), float(question.least)), {}, _zeros(question), {})


_FORFEITS: dict[type, Callable[[Any], Any]] = {
    Choose: _idle,
    Weigh: lambda question: Verdict(_zeros(question).astype(bool)),
    HowMuch: lambda question: Amounts(_zeros(question)),
    Vote: _abstain,
    Browse: lambda question: Responses(_zeros(question)),
    Assess: lambda question: Assessment(question.held.copy()),
    # The routine is the scenario's, and no choice of the rules.
    PlanDay: lambda question: question.routine,
    Propose: Propose.nothing,
    Narrate: lambda _: Narration({}),
    Reflect: _no_thoughts,
    Rate: lambda question: Ratings(np.zeros(len(question.templates), np.int64)),
    Align: Align.nothing,
}
