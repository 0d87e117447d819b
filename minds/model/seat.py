"""A seat: one agent for whom the rules never answer. An invalid answer forfeits the turn."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from townsfolk.ecs import TownsfolkError
from townsfolk.minds.attribution import Source
from townsfolk.minds.forfeits import forfeit
from townsfolk.minds.journal import Store
from townsfolk.minds.model.budget import ModelError
from townsfolk.minds.model.call import Call, Prompt
from townsfolk.minds.model.forms.form import Form, OptionDisplay
from townsfolk.minds.model.mind import ModelMind
from townsfolk.minds.model.prompt_builder import build_prompt
from townsfolk.minds.model.session import session_of
from townsfolk.minds.model.text_mind import DECLINED
from townsfolk.minds.questions import LATER, Choice, Choose, Mind, OwnChoice, Question, accepted
from townsfolk.minds.social import Weigh

QuestionName = Literal[
    "Choose",
    "Speak",
    "HowMuch",
    "Weigh",
    "Vote",
    "Browse",
    "PlanDay",
    "Propose",
    "Assess",
    "Reflect",
]
#: The questions whose answers act on the world at once.
ACTING: tuple[QuestionName, ...] = ("Choose", "Speak", "HowMuch", "Weigh", "Vote", "Browse")
#: Every mind gets the same prompts, whatever its own options are.
PROMPT_TOKENS, MOST_OPTIONS, MEMORIES = 6000, 50, 20
#: With these, as with a bad reply, the answer is at fault. With any other cause the server is.
_REFUSALS = (DECLINED, "refused", "bad_reply")
_FIELDS_WITH_LATER = ("option", "move", "yes", "cast")


@dataclass(frozen=True, kw_only=True)
class TurnRecord:
    """One question that was put to a seat."""

    tick: int
    #: The name of the question's class.
    question: str
    #: The system message and the user message. Empty for a mind that answers in arrays.
    prompt: list[str] = field(default_factory=list)
    #: A second reply is the repair of the first.
    replies: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    forfeited: bool = False


def forfeit_of(question: Question[Any]) -> Any:
    if (lost := forfeit(question, free_speech=session_of(question).free_speech)) is None:
        raise TownsfolkError(f"a seat cannot be asked {type(question).__name__}")
    return lost


def has_a_choice(question: Question[Any]) -> bool:
    return not isinstance(question, Choose) or len(np.unique(question.options.activity)) > 1


def seat_prompts(
    question: Question[Any], memories: int
) -> tuple[Form[Any, Any], dict[int, Prompt]]:
    """A form that starts from the forfeit, and its prompts by position."""
    # A choice has no length of its own, which would do an hour's work in a minute.
    manner = OptionDisplay(
        MOST_OPTIONS, "shuffled", "menu" if isinstance(question, Choose) else "free"
    )
    start = forfeit(question, free_speech=False)
    form = session_of(question).forms[type(question)](question, start, manner)
    # These two forms would leave the easy cases to the rules.
    asked = range(len(question.agents)) if isinstance(question, Choose | Weigh) else form.asked()
    prompts = {index: build_prompt(form, index, PROMPT_TOKENS, memories)[0] for index in asked}
    return form, {index: replace(prompt, forfeits=True) for index, prompt in prompts.items()}


@dataclass(kw_only=True)
class SeatedMind:
    """Puts the questions of one agent to a mind. It passes those that are not in `asks`."""

    mind: Mind
    asks: Collection[str] = ACTING
    memories: int = MEMORIES
    #: Keeps a model's replies, for when the episode is played again.
    store: Store | None = None
    name: str = "seat"
    turns: list[TurnRecord] = field(default_factory=list)
    #: For a mind that answers in arrays, the answer of each turn.
    answers: list[Any] = field(default_factory=list)

    def answer(self, question: Question[Any]) -> Any:
        if type(question).__name__ not in self.asks or not has_a_choice(question):
            return forfeit_of(question)
        if isinstance(self.mind, ModelMind):
            return self._ask_in_text(self.mind, question)
        answer, error = self._ask_in_arrays(question)
        tick, name = question.briefing.clock.tick, type(question).__name__
        self.turns.append(
            TurnRecord(
                tick=tick, question=name, errors=[error] * bool(error), forfeited=bool(error)
            )
        )
        self.answers.append(answer)
        return forfeit_of(question) if error else answer

    def _ask_in_text(self, mind: ModelMind, question: Question[Any]) -> Any:
        session, tick = session_of(question), question.briefing.clock.tick
        if self.store is not None and session.journal.store is None:
            session.journal.attach(self.store)
        form, prompts = seat_prompts(question, self.memories)
        calls = mind.calls_for(list(prompts.values()), session, tick)
        mind.with_options({"strict": False, "tolerated_fallbacks": 1}).see_through(calls, session)
        for index, call in zip(prompts, calls, strict=True):
            self.turns.append(_turn_of(call, tick))
            if call.reply is not None:
                form.write(index, call.reply)
        return form.result() if any(call.reply for call in calls) else forfeit_of(question)

    def _ask_in_arrays(self, question: Question[Any]) -> tuple[Any, str]:
        """The answer, or else what is wrong with it."""
        answer = self.mind.answer(question)
        sources = session_of(question).take_sources(question)
        if answer is None or (sources is not None and (sources != Source.MIND).any()):
            return None, "it left the question to the rules"
        try:
            answer = accepted(question, answer)
        except TownsfolkError as error:
            return None, str(error)
        if any(np.any(getattr(answer, name, None) == LATER) for name in _FIELDS_WITH_LATER):
            return None, "a seat cannot answer later"
        return Choice(answer.option) if isinstance(answer, OwnChoice) else answer, ""


def _turn_of(call: Call, tick: int) -> TurnRecord:
    """A server's failure is no answer at all, so it stops the run."""
    exchange = call.exchange
    if call.reply is None and not (call.cause in _REFUSALS or call.replies_used_up):
        message = f"{exchange.model!r} gave no reply: {(exchange.errors or [call.cause])[-1]:.300}"
        call.reset()
        raise ModelError(message)
    return TurnRecord(
        tick=tick,
        question=exchange.question,
        prompt=list(exchange.prompt),
        replies=list(exchange.replies),
        errors=list(exchange.errors),
        forfeited=call.reply is None,
    )
