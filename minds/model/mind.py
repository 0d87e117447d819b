"""The mind that asks a language model."""

import logging
import threading
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from copy import copy
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import Any, Literal, Self

from pydantic import Field

from townsfolk.components.settings import NotNegative, Positive
from townsfolk.components.validation import validate
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.clock import MINUTE
from townsfolk.ecs.reprs import counted, short_repr
from townsfolk.minds.attribution import sources_of
from townsfolk.minds.fingerprints import fingerprint
from townsfolk.minds.model.budget import Budget, BudgetError, Prices
from townsfolk.minds.model.call import Call, Prompt
from townsfolk.minds.model.deferred import QuestionId, Submit
from townsfolk.minds.model.dispatcher import Dispatcher
from townsfolk.minds.model.exchange import OVERDUE, STALE
from townsfolk.minds.model.forms.form import Form, OptionDisplay
from townsfolk.minds.model.options import CallOptions, SpeechMode
from townsfolk.minds.model.prompt_builder import build_prompt
from townsfolk.minds.model.service import Metered, Service
from townsfolk.minds.model.session import ModelSession, PreparedQuestion, session_of
from townsfolk.minds.model.stopping import as_model_error, reason_to_stop
from townsfolk.minds.providers import Provider, connect, preflight
from townsfolk.minds.providers.protocol import Thinking
from townsfolk.minds.questions import Question

OptionOrder = Literal["shuffled", "listed", "reversed"]


class _Ranges(CallOptions):
    prices: tuple[NotNegative, NotNegative] | None
    concurrency: int = Field(ge=1, le=1024)
    timeout_seconds: Positive
    retries: int = Field(ge=0, le=20)
    tolerated_fallbacks: float = Field(ge=0, le=1)
    deadline_minutes: Positive
    prompt_tokens: int = Field(ge=300)
    memories: int = Field(ge=0, le=100)
    most_options: int = Field(ge=2, le=200)
    option_order: OptionOrder


@short_repr
@dataclass(eq=False)
class ModelMind:
    """A mind that asks a language model.

    `model` is a provider, or the name of a model at the provider set in the environment.
    """

    model: Provider | str | None = None
    _: KW_ONLY
    budget: Budget = field(default_factory=Budget)
    #: The prices of a million prompt tokens and a million reply tokens.
    prices: tuple[float, float] | None = None
    concurrency: int = 8
    timeout_seconds: float = 120
    retries: int = 3
    #: Stop at the first answer that falls back to the rules.
    strict: bool = False
    #: Stop when more than this share of the latest answers fall back.
    tolerated_fallbacks: float = 0.5
    #: Do not wait for replies. Apply each at a later tick, up to a deadline in simulated time.
    deferred: bool = False
    deadline_minutes: float = 10
    #: The token limit for a prompt and its schema.
    prompt_tokens: int = 1200
    memories: int = 5
    most_options: int = 10
    option_order: OptionOrder = "shuffled"
    temperature: float | None = None
    #: How much the model reasons before it answers. None leaves it to the model.
    thinking: Thinking | None = None
    #: With "menu" it picks among the engine's moves and words them, which suits a small model.
    speech: SpeechMode = "free"

    def __post_init__(self) -> None:
        _require_provider(self.model)
        checked = validate(_Ranges, {name: getattr(self, name) for name in _Ranges.model_fields})
        self.thinking, self.speech = checked.thinking, checked.speech or "free"
        self.dispatcher = Dispatcher(self.budget, self.concurrency)

    def _summary(self) -> str:
        model = getattr(self.model, "model", self.model)
        calls = counted(self.budget.spent.calls, "call")
        return f"{repr(model) if model else 'the default model'}, {calls} so far"

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("budget", "concurrency") and "dispatcher" in vars(self):
            mend = "Change a limit, such as mind.budget.calls, or make a new mind."
            raise TownsfolkError(Problem("it is fixed once the mind is made", name, mend=mend))
        super().__setattr__(name, value)

    @property
    def provider(self) -> Provider:
        """The provider. It is connected on first use, so a replay needs none."""
        if self.model is None or isinstance(self.model, str):
            self.model = connect(self.model)
        return self.model

    @property
    def manner(self) -> OptionDisplay:
        return OptionDisplay(self.most_options, self.option_order, self.speech)

    @property
    def reuses_replies(self) -> bool:
        """Whether the mind finds unchanged questions itself, better than a journal of answers can."""
        return not self.deferred

    def using(self, model: Provider | str, prices: tuple[float, float] | None = None) -> Self:
        """A copy of this mind with another model. It shares the concurrency limit and budget."""
        _require_provider(model)
        return self.with_options({"model": model, "prices": prices or self.prices})

    def with_options(self, options: Mapping[str, Any]) -> Self:
        """A copy with some valid options changed. It shares the concurrency limit and budget."""
        other = copy(self)
        vars(other).update(options)
        return other

    def preflight(self) -> None:
        """Make one small call, and raise if the model cannot be used at all."""
        try:
            preflight(Metered(self._service(), self.dispatcher.budget), self.timeout_seconds)
        except BudgetError:
            if self.dispatcher.budget.then == "stop":
                raise

    def prepare(self, question: Question[Any]) -> None:
        """Prepare a question that comes later in this tick. Its calls join the next batch."""
        if not self.deferred and (prepared := self._prepare_calls(question)):
            session_of(question).prepared.append(prepared)

    def answer(self, question: Question[Any]) -> Any:
        session, clock = session_of(question), question.briefing.clock
        was_prepared = session.take_prepared(question)
        if (prepared := was_prepared or self._prepare_calls(question)) is None:
            if type(question) in session.forms:
                session.note_sources(question, sources_of(len(question.agents), [], []))
            return None
        form, asked, prompts, calls, _ = prepared
        calls = calls or self.calls_for(prompts, session, clock.tick)
        if self.deferred:
            if (interim := form.meanwhile(asked)) is not None:
                if form.personal:
                    session.note_sources(question, sources_of(len(question.agents), asked, True))
                deadline = clock.seconds + self.deadline_minutes * MINUTE
                origin = QuestionId(clock.tick, fingerprint(question))
                self.send_off(calls)
                session.pending_replies += [
                    partial(self._collect, session, form, index, call, origin, deadline)
                    for index, call in zip(asked, calls, strict=True)
                ]
            return interim
        try:
            self.see_through(calls, session)
        except Exception:
            if was_prepared:
                session.prepared.append(prepared._replace(calls=[]))
            raise
        for index, call in zip(asked, calls, strict=True):
            if call.reply is not None:
                form.write(index, call.reply)
        if form.personal:
            replied = [call.reply is not None for call in calls]
            session.note_sources(question, sources_of(len(question.agents), asked, replied))
        return form.result()

    def calls_for(self, prompts: Sequence[Prompt], session: ModelSession, tick: int) -> list[Call]:
        """A call for each prompt. A call whose reply is in the journal is already done."""
        service = self._service()
        return [Call(service, session.journal, prompt, tick) for prompt in prompts]

    def see_through(self, calls: Sequence[Call], session: ModelSession) -> None:
        """Send calls, wait for them and record the results. Raise if the run must stop."""
        dispatcher = self.dispatcher
        if not all(call.done for call in calls):
            earlier = [
                call
                for prepared in session.prepared
                if prepared.dispatcher is dispatcher
                for call in prepared.calls
            ]
            dispatcher.send_and_wait([*earlier, *calls])
        try:
            self.conclude(calls, session)
        except Exception:
            # Prepared calls may be stopped, or refused by a budget that the user then raises.
            # Their prompts stay, since the world has moved on since they were written.
            session.prepared = [each._replace(calls=[]) for each in session.prepared]
            raise

    def send_off(self, calls: Sequence[Call]) -> None:
        """Send calls in the background."""
        dispatcher = self.dispatcher
        if error := dispatcher.late_error:
            dispatcher.late_error = None
            raise as_model_error(error)
        batch = dispatcher.reserve(calls)
        if len(batch) < sum(not call.done for call in calls) and dispatcher.budget.then == "stop":
            dispatcher.release(batch)
            raise dispatcher.budget.exhausted()
        threading.Thread(
            target=dispatcher.send_all, name="townsfolk-calls", args=(calls, batch), daemon=True
        ).start()

    def conclude(self, calls: Sequence[Call], session: ModelSession) -> None:
        """Record finished calls in the session. Raise if the run must stop."""
        budget = self.dispatcher.budget
        if error := reason_to_stop(calls, session, budget, self.strict, self.tolerated_fallbacks):
            for call in calls:
                # More budget would not fix a failed call, so it is not paid for again.
                if isinstance(error, BudgetError):
                    call.conclude()
                else:
                    call.reset()
            raise error
        for call in calls:
            session.note(call.conclude())

    def _prepare_calls(self, question: Question[Any]) -> PreparedQuestion | None:
        """The form and calls of a question, or None if it needs no model."""
        session = session_of(question)
        if (form_class := session.forms.get(type(question))) is None:
            return None
        form = form_class(question, session.rules.answer(question), self.manner)
        if not (asked := list(form.asked())):
            return None
        with session.without_waiting() if self.deferred else nullcontext():
            prompts = [build_prompt(form, i, self.prompt_tokens, self.memories)[0] for i in asked]
        calls = self.calls_for(prompts, session, question.briefing.clock.tick)
        return PreparedQuestion(form, asked, prompts, calls, self.dispatcher)

    def _collect(
        self,
        session: ModelSession,
        form: Form[Any, Any],
        index: int,
        call: Call,
        origin: QuestionId,
        deadline: float,
        now: float,
        submit: Submit,
    ) -> bool:
        """Submit a reply as an input, or the rules' answer if the call failed or is overdue."""
        if now >= deadline:
            call.give_up(OVERDUE)
        if not call.done:
            return False
        if call.cause == OVERDUE and not session.warned_of_deadline:
            session.warned_of_deadline = True
            logging.getLogger("townsfolk").warning(
                "A reply of %s missed its deadline, so the rules answered. If that happens often, "
                "step more slowly or raise deadline_minutes.",
                call.exchange.model,
            )
        by_rules = form.late(index)
        if call.reply is not None:
            form.write(index, call.reply)
            if not submit(form.late(index), origin):
                call.discard_reply(STALE)
        if call.reply is None:
            submit(by_rules, origin)
        self.conclude([call], session)
        return True

    def _service(self) -> Service:
        self._require_prices()
        prices = Prices(*self.prices or ())
        return Service(
            self.provider,
            prices,
            self.retries,
            self.timeout_seconds,
            self.temperature,
            self.thinking,
        )

    def _require_prices(self) -> None:
        if self.budget.money is not None and not any(self.prices or ()):
            mend = "Give what a million tokens of prompt, and of reply, cost."
            raise TownsfolkError(Problem("a budget in money needs prices", "prices", mend=mend))


def _require_provider(model: object) -> None:
    # Reading `model.model` could connect, which a replay must not.
    if (
        model is None
        or isinstance(model, str)
        or (hasattr(model, "complete") and ("model" in dir(model) or hasattr(model, "model")))
    ):
        return
    mend = (
        "Give a model's name, or tf.connect(...). To use code of your own, give an object with a "
        "name in `model` and a method `complete(request)` that returns tf.Reply(text)."
    )
    raise TownsfolkError(Problem(f"a {type(model).__name__} is not a provider", "model", mend=mend))
