"""One call to a model: its retries, its one repair, and its journal entry."""

import hashlib
import json
import threading
from copy import copy
from dataclasses import dataclass
from typing import Any

from townsfolk.minds.journal import Journal
from townsfolk.minds.model.budget import Cost
from townsfolk.minds.model.exchange import NOT_THE_MODELS_FAULT, OVER_BUDGET, Exchange
from townsfolk.minds.model.reply_schema import InvalidReplyError, Record, json_in
from townsfolk.minds.model.service import Service
from townsfolk.minds.model.templates import Words
from townsfolk.minds.providers.backoff import MAX_ADAPTATIONS
from townsfolk.minds.providers.protocol import (
    ADAPTED,
    RATE_LIMITED,
    SEED_RANGE,
    Message,
    ProviderError,
    Reply,
    Request,
)
from townsfolk.minds.providers.thinking import TAGGED

#: A first reply and its repair.
MAX_REPLIES = 2
LONGEST_REPLY_KEPT, LONGEST_REPLY_QUOTED = 50_000, 400
#: For a model that indents its JSON, or writes a few words before it.
SPARE_TOKENS = 40


@dataclass(frozen=True)
class Prompt:
    """What a model is asked.

    `luck` holds the agent's random bits, so the reply is not reused for another agent or seed.
    """

    agent: str | None
    question: str
    system: str
    user: str
    shape: Record
    luck: int
    words: Words
    #: Follows `user`, and only repeats what the schema says. So it is not in the journal's key.
    legend: str = ""
    #: With no usable reply the turn is lost, and the rules do not answer.
    forfeits: bool = False


class Call:
    """The state of one prompt, from the first try to a valid reply or a fallback."""

    def __init__(self, service: Service, journal: Journal, prompt: Prompt, tick: int) -> None:
        self.service, self._journal, self._prompt = service, journal, prompt
        self._schema, model = prompt.shape.schema(), service.provider.model
        identity = [
            model,
            service.temperature,
            [prompt.system, prompt.user],
            self._schema,
            prompt.luck,
        ]
        # Without a level of thinking, the key is the one that 0.1.0 stored.
        identity += [service.thinking] if service.thinking else []
        key = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]
        self._user = f"{prompt.user}\n{prompt.legend}" if prompt.legend else prompt.user
        messages = [prompt.system, self._user]
        #: The validated reply. It stays None if the rules must answer.
        self.reply: dict[str, Any] | None = None
        #: An error that stops the run, such as a wrong key.
        self.fatal: Exception | None = None
        self.failures = 0
        #: Whether the provider learned something from the last try, which is then made again.
        self.adapted = False
        #: The room for hidden reasoning that the budget has covered for the next try.
        self._allowance = 0
        self.cause = self._reply_error = ""
        self._adaptations, self._given_up, self._lock = 0, False, threading.RLock()
        #: The minimum cost of the try in progress.
        self._in_flight = Cost()
        stored = journal.find(key)
        self.known = stored is not None
        self.exchange = (
            Exchange(**json.loads(json.dumps(stored)))
            if stored
            else Exchange(key, tick, prompt.agent, prompt.question, model, messages)
        )
        # Another time, the same question may well get an answer.
        if self.exchange.fallback in NOT_THE_MODELS_FAULT:
            self.exchange.fallback = ""
        if self.exchange.fallback:
            self.give_up(self.exchange.fallback)
        elif self.exchange.replies:
            errors = list(self.exchange.errors)
            self._read(self.exchange.replies[-1], cut_off=False)
            self.exchange.errors = errors

    @property
    def done(self) -> bool:
        return self.reply is not None or self._given_up

    @property
    def replies_used_up(self) -> bool:
        return len(self.exchange.replies) >= MAX_REPLIES

    def plan_try(self) -> Cost:
        """Fix the size of the next try, and return the most that it can cost."""
        self._allowance = self.service.reasoning_tokens
        return self.service.max_cost(self._request())

    @property
    def lacks_room(self) -> bool:
        """Whether the model was found to reason after this try was planned with no room for it."""
        return not self._allowance and self.service.reasoning_tokens > 0

    def attempt(self) -> tuple[Cost, Reply | Exception]:
        """Make the planned try, and journal the result."""
        request, self.adapted = self._request(), False
        self._in_flight = self.service.cost(request, None)
        outcome: Reply | Exception
        try:
            outcome = self.service.provider.complete(request)
        except Exception as raised:
            outcome = raised
        cost = self.service.cost(request, outcome)
        with self._lock:
            exchange, self._in_flight = self.exchange, Cost()
            exchange.calls, exchange.tokens, exchange.money = exchange.cost.plus(cost)
            if isinstance(outcome, Exception):
                self._record_failure(outcome)
            else:
                self._record_reply(outcome)
            self._write_journal()
        return cost, outcome

    def give_up(self, cause: str) -> None:
        with self._lock:
            if not self.done:
                self.cause, self._given_up = cause, True

    def discard_reply(self, cause: str) -> None:
        """Drop a valid reply that can no longer be used."""
        self.reply = None
        self.give_up(cause)

    def conclude(self) -> Exchange:
        """Journal a fallback, if there is one. The cost includes a try that is overdue."""
        with self._lock:
            self.exchange.forfeited = self.reply is None and self._prompt.forfeits
            if self.reply is None:
                self.exchange.fallback = "" if self.exchange.forfeited else self.cause
                self._write_journal()
            exchange = Exchange(**_copied(self.exchange))
            exchange.calls, exchange.tokens, exchange.money = exchange.cost.plus(self._in_flight)
            return exchange

    def reset(self) -> None:
        """Clear a failure that stops the run, so the model is asked again when it continues."""
        with self._lock:
            if self.reply is None and self.cause != OVER_BUDGET:
                self.exchange.errors += [f"refused reply: {text}" for text in self.exchange.replies]
                self.exchange.replies, self.exchange.fallback = [], ""
                self.exchange.forfeited = False
                self._write_journal()

    def _request(self) -> Request:
        prompt, service = self._prompt, self.service
        messages = [Message("system", prompt.system), Message("user", self._user)]
        if self._reply_error:
            messages += [
                Message("assistant", self.exchange.replies[-1][-LONGEST_REPLY_QUOTED:] or "-"),
                Message("user", prompt.words("repair", problem=self._reply_error)),
            ]
        return Request(
            tuple(messages),
            self._schema,
            prompt.shape.most_tokens + SPARE_TOKENS + self._allowance,
            prompt.luck % SEED_RANGE,
            service.temperature,
            service.timeout_seconds,
            service.thinking,
            prompt.agent,
            prompt.question,
        )

    def _record_reply(self, reply: Reply) -> None:
        if reply.cut_off and self.service.reasoning_tokens > self._allowance and self._adapt():
            self.exchange.errors.append("cut_off: its reasoning needs more room")
            return
        # After long reasoning, the answer is at the end.
        text = reply.text[-LONGEST_REPLY_KEPT:] if TAGGED.match(reply.text) else reply.text
        text = text[:LONGEST_REPLY_KEPT].encode(errors="replace").decode()
        self.exchange.replies.append(text)
        if not self._given_up:
            self._read(text, reply.cut_off)

    def _adapt(self) -> bool:
        self._adaptations += 1
        self.adapted = self._adaptations <= MAX_ADAPTATIONS
        return self.adapted

    def _read(self, text: str, cut_off: bool) -> None:
        try:
            reply = self._prompt.shape.read(json_in(text))
        except InvalidReplyError as error:
            self._reply_error = "it was too long" if cut_off else str(error)
            self.exchange.errors.append(f"{error.cause}: {self._reply_error}")
            if self.replies_used_up:
                self.give_up("cut_off" if cut_off else error.cause)
        else:
            self.exchange.reason, self.reply = reply.get("reason", ""), reply

    def _record_failure(self, error: Exception) -> None:
        if not isinstance(error, ProviderError) or error.fatal:
            self.fatal = error
            self.give_up("fatal")
            return
        self.exchange.errors.append(f"{error.cause}: {error}")
        # The dispatcher decides how long to wait out a rate limit.
        waits = error.cause == RATE_LIMITED and self.service.retries > 0
        if not (waits or (error.cause in ADAPTED and self._adapt())):
            self.failures += 1
        if error.retry_after is None or self.failures > self.service.retries:
            self.give_up(error.cause)

    def _write_journal(self) -> None:
        self._journal.keep(self.exchange.key, _copied(self.exchange))


def _copied(exchange: Exchange) -> dict[str, Any]:
    """`dataclasses.asdict` is slow enough to show in a host's loop."""
    return {name: copy(value) for name, value in vars(exchange).items()}
