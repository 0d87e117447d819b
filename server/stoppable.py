"""Waiting for a model in a way that can be stopped, and that tells when the model is slow."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from functools import partial

from townsfolk.minds.model import ModelMind
from townsfolk.minds.model.call import Call
from townsfolk.minds.model.dispatcher import Dispatcher
from townsfolk.minds.model.text_mind import TextMind

POLL_SECONDS, LONGEST_ERROR = 0.05, 200


class StoppedError(Exception):
    """Raised to stop a job."""


def stoppable(
    mind: ModelMind,
    stopping: threading.Event,
    slow_seconds: float = 0,
    on_slow: Callable[[str | None], None] | None = None,
) -> ModelMind:
    """A copy that raises `StoppedError` soon after `stopping` is set. It shares the budget.

    It has its own limit on calls at once, so calls that hang keep no other job waiting.
    `on_slow` gets a notice after `slow_seconds` with no answer, and None when that is over.
    """
    dispatcher = Dispatcher(mind.dispatcher.budget, mind.concurrency)
    if isinstance(mind, TextMind):
        # The user's function may not be safe in threads.
        dispatcher.lines = mind.dispatcher.lines
    watched = partial(_wait_for, stopping, slow_seconds, on_slow or (lambda _: None))
    return mind.with_options({"dispatcher": dispatcher.waiting_with(watched)})


def _wait_for(
    stopping: threading.Event,
    slow_seconds: float,
    on_slow: Callable[[str | None], None],
    calls: Sequence[Call],
    send: Callable[[], Future[None]],
) -> None:
    """After a stop, a request in flight ends by itself and is charged. No other is sent."""
    if stopping.is_set():
        raise StoppedError
    sent, left, since, notice = send(), len(calls), time.monotonic(), None
    while not wait([sent], POLL_SECONDS).done:
        if stopping.is_set():
            for call in calls:
                call.give_up("stopped")
            raise StoppedError
        waiting = [call for call in calls if not call.done]
        if len(waiting) < left:
            left, since = len(waiting), time.monotonic()
        is_slow = waiting and time.monotonic() - since >= slow_seconds
        if (latest := _notice(waiting[0]) if is_slow else None) != notice:
            on_slow(notice := latest)
    if notice:
        on_slow(None)
    sent.result()


def _notice(call: Call) -> str:
    notice = f"The model {call.exchange.model} is slow to answer."
    if errors := call.exchange.errors:
        notice += f" Its last try failed: {errors[-1].partition(': ')[2][:LONGEST_ERROR]}"
    return notice
