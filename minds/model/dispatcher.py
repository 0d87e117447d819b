"""Sending calls concurrently, under one concurrency limit and one budget.

Calls go in batches: first those that the budget covers, in order, then retries, repairs and the
rest. So who gets an answer does not depend on which reply came first.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from contextvars import copy_context
from copy import copy
from functools import partial

from townsfolk.ecs.reprs import short_repr
from townsfolk.minds.model.budget import Budget, Cost
from townsfolk.minds.model.call import Call
from townsfolk.minds.model.exchange import OVER_BUDGET, OVERDUE
from townsfolk.minds.model.throttle import Throttle
from townsfolk.minds.providers.backoff import back_off
from townsfolk.minds.providers.protocol import RATE_LIMITED

Batch = list[tuple[Call, Cost]]
#: Gets some calls, and a function that begins to send them on another thread.
Wait = Callable[[Sequence[Call], Callable[[], Future[None]]], None]


@short_repr
class Dispatcher:
    """Sends calls on worker threads, with back-off between retries."""

    def __init__(self, budget: Budget, concurrency: int) -> None:
        self.budget, self._concurrency = budget, concurrency
        #: Held during each request, to limit concurrency.
        self.lines: AbstractContextManager[object] = threading.BoundedSemaphore(concurrency)
        #: By the name of the model, since each has its own limits.
        self._throttles: dict[str, Throttle] = {}
        #: The models that have had a try from which their provider had nothing more to learn.
        self._known: set[str] = set()
        #: A fatal error of a call that was already overdue, which nobody has seen yet.
        self.late_error: Exception | None = None
        self._wait: Wait | None = None

    def _summary(self) -> str:
        return ""

    def waiting_with(self, wait: Wait) -> "Dispatcher":
        """One with the same budget and limits, whose caller can watch a wait and give it up."""
        twin = copy(self)
        twin._wait = wait
        return twin

    def reserve(self, calls: Sequence[Call]) -> Batch:
        """Reserve budget for the unfinished calls, in order, until it runs out."""
        batch = []
        for call in calls:
            if not call.done:
                if not self.budget.reserve(max_cost := call.plan_try()):
                    break
                batch.append((call, max_cost))
        return batch

    def release(self, batch: Batch) -> None:
        for _, reserved in batch:
            self.budget.settle(reserved, Cost())

    def send_and_wait(self, calls: Sequence[Call]) -> None:
        if self._wait:
            self._wait(calls, partial(self._begin, calls))
        else:
            self._finish(calls)

    def _begin(self, calls: Sequence[Call]) -> Future[None]:
        sent = Future[None]()

        def send() -> None:
            try:
                self._finish(calls)
            except BaseException as error:
                sent.set_exception(error)
            else:
                sent.set_result(None)

        threading.Thread(target=copy_context().run, args=(send,), daemon=True).start()
        return sent

    def _finish(self, calls: Sequence[Call]) -> None:
        """The first call to a model goes alone, so only it pays for what is learned."""
        batch = self.reserve(calls)
        while new := next((each for each in batch if _model(each[0]) not in self._known), None):
            self.release([each for each in batch if each is not new])
            self._send([new], calls)
            if not new[0].adapted:
                self._known.add(_model(new[0]))
            batch = self.reserve(calls)
        self.send_all(calls, batch)

    def send_all(self, calls: Sequence[Call], batch: Batch) -> None:
        """Send the first batch, then more batches until every call is done."""
        while batch:
            self._send(batch, calls)
            batch = self.reserve(calls)
        for call in calls:
            call.give_up(OVER_BUDGET)

    def _send(self, batch: Batch, calls: Sequence[Call]) -> None:
        queue, sent_at = deque(batch), time.monotonic()
        work = partial(self._work, queue, calls, sent_at)
        # Daemon threads, so that an exiting program does not pay for the rest of the queue.
        workers = [
            threading.Thread(target=copy_context().run, args=(work,), daemon=True)
            for _ in range(min(self._concurrency, len(batch)) if self._concurrency > 1 else 0)
        ]
        try:
            if not workers:
                work()
            for worker in workers:
                worker.start()
            for worker in workers:
                worker.join()
        except BaseException:
            _stop_all(calls)
            raise

    def _work(self, queue: deque[tuple[Call, Cost]], calls: Sequence[Call], since: float) -> None:
        while True:
            try:
                call, reserved = queue.popleft()
            except IndexError:
                return
            # Assume the maximum cost until the real one is known.
            cost = reserved
            try:
                cost = self._try(call, since)
            except Exception as error:
                call.fatal = error
            finally:
                self.budget.settle(reserved, cost)
            if call.fatal:
                if call.cause == OVERDUE:
                    self.late_error = call.fatal
                _stop_all(calls)

    def _try(self, call: Call, since: float) -> Cost:
        if call.failures:
            time.sleep(max(since + back_off(call.failures) - time.monotonic(), 0))
        throttle = self._throttles.setdefault(_model(call), Throttle(self._concurrency))
        if (slot := throttle.acquire(lambda: not call.done)) is None:
            call.give_up(RATE_LIMITED)
            return Cost()
        cost, outcome = Cost(), None
        try:
            with self.lines:
                slot = slot._replace(began=time.monotonic())
                if not (call.done or call.lacks_room):
                    cost, outcome = call.attempt()
        finally:
            throttle.release(slot, outcome, call.service.timeout_seconds)
        return cost


def _model(call: Call) -> str:
    return call.exchange.model


def _stop_all(calls: Sequence[Call]) -> None:
    for call in calls:
        call.give_up("stopped")
