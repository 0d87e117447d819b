"""Running negotiations in the background, and resuming them after a restart."""

import logging
import secrets
import threading
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.lab.negotiation import Episode, Message, Negotiation, Results, Version, negotiate
from townsfolk.lab.negotiation.results import count_lines
from townsfolk.lab.negotiation.stand_ins import added
from townsfolk.minds.model import ModelMind
from townsfolk.server.errors import FullError
from townsfolk.server.limits import Limits
from townsfolk.server.negotiation_events import (
    EPISODE,
    MESSAGE,
    OPTIMIZATION,
    TURN,
    WAITING,
    OfferPoints,
    status_event,
)
from townsfolk.server.seats import Seat, SeatTurn
from townsfolk.server.stoppable import StoppedError, stoppable
from townsfolk.server.store import Job, JobStage, Store
from townsfolk.systems.asking import MODEL

MAX_WORKERS, ID_BYTES = 4, 8
#: How long a job that is stopped may take to store the episodes that have ended.
STOP_SECONDS = 20
FindModel = Callable[[str | None], ModelMind | None]


class _Task:
    """An unfinished job. After it is cancelled, it writes nothing more."""

    def __init__(self, job: Job, store: Store) -> None:
        self.job, self._store, self._lock, self._cancelled = job, store, threading.Lock(), False
        self._stopping, self._over = threading.Event(), threading.Event()
        self._points = OfferPoints(job)
        self.seat = Seat(job.seat_seconds, self.note)

    def run(self, find_model: FindModel, slow_seconds: float) -> None:
        job = self.job
        try:
            self._update(clear_events=True, status=JobStage.RUNNING, played=0, line_counts={})
            config = Negotiation(job.config)
            mind = find_model(config.spec.model) if job.by_model else None
            if mind:
                mind = stoppable(mind, self._stopping, slow_seconds, self._note_wait)
                self._update(model_name=mind.provider.model)
            elif job.by_model:
                raise TownsfolkError("it was queued for a model, and none is configured now")
            seats = dict.fromkeys(job.seats, self.seat)
            results = negotiate(
                config, job.num_runs, job.seed, mind=mind, seats=seats, watch=self.note
            )
            self.complete(results)
        except StoppedError as error:
            self.end(JobStage.STOPPED, error=str(error) or None)
        except TownsfolkError as error:
            self.end(JobStage.FAILED, error=str(error))
        except Exception as error:
            logging.getLogger("townsfolk").exception("simulation %s failed", job.id)
            self.end(JobStage.FAILED, error=f"It failed with {type(error).__name__}: see the log.")

    def stop(self) -> None:
        """Let it store the episodes that have ended, and then end it."""
        self._stopping.set()
        self.seat.close()
        if self.job.status is JobStage.RUNNING:
            self._over.wait(STOP_SECONDS)
        self.end(JobStage.STOPPED)

    def complete(self, results: Results) -> None:
        outcome = {k: v for k, v in results.history().items() if k != "runs"}
        self.end(JobStage.COMPLETE, outcome=outcome | {"optimized": results.optimized})

    def end(self, status: JobStage, **changes: Any) -> None:
        with suppress(StoppedError):
            self._update(status=status, **changes)
        self.cancel()

    def cancel(self) -> None:
        with self._lock:
            self._cancelled = True
        self._stopping.set()
        self.seat.close()
        self._over.set()

    def note(self, event: Message | Episode | Version | SeatTurn) -> None:
        if isinstance(event, Episode):
            counts = added([self.job.line_counts or {}, count_lines(event)])
            fields = {"type": EPISODE, **event.as_json()}
            for line, message in zip(fields["messages"], event.messages, strict=True):
                line |= self._points.of(message)
            self._update(fields, played=self.job.played + 1, line_counts=counts)
        elif isinstance(event, Version):
            self._add_event({"type": OPTIMIZATION, **event.as_json()})
        elif isinstance(event, SeatTurn):
            self._add_event({"type": TURN, **event.model_dump()})
        elif self._stopping.is_set():
            raise StoppedError
        else:
            line = asdict(event) | self._points.of(event)
            self._add_event({"type": MESSAGE, **line, "timestamp": datetime.now(UTC)})

    def _note_wait(self, notice: str | None) -> None:
        self._add_event({"type": WAITING, "notice": notice})

    def _add_event(self, event: dict[str, Any]) -> None:
        with self._lock:
            self._require_active()
            self._store.add_event(self.job.id, event)

    def _update(self, *events: dict[str, Any], clear_events: bool = False, **changes: Any) -> None:
        with self._lock:
            self._require_active()
            self.job = self.job.model_copy(update=changes)
            self._store.save(self.job, *events, status_event(self.job), clear_events=clear_events)

    def _require_active(self) -> None:
        if self._cancelled or self.job.status.has_ended:
            raise StoppedError


def store_finished(workspace: Path, results: Results) -> str:
    """Put a negotiation that was played elsewhere into a workspace's catalog. Return its id."""
    job = Job(
        id=new_id(),
        name=results.config.name,
        created=datetime.now(UTC),
        config=results.config.document,
        num_runs=len(results.episodes),
        seed=results.seed,
        by_model=MODEL in results.players.values(),
        players=results.players,
        seats=[],
        seat_seconds=0,
    )
    with closing(Store(workspace)) as store:
        task = _Task(job, store)
        for episode in results.episodes:
            for message in episode.messages:
                task.note(message)
            task.note(episode)
        task.complete(results)
    return job.id


def new_id() -> str:
    return secrets.token_hex(ID_BYTES)


class Jobs:
    """The negotiation jobs, and the threads that run them.

    One that waits for a model or a person has its own thread. The others share a few.
    """

    def __init__(self, root: Path, limits: Limits, find_model: FindModel) -> None:
        self.store, self._limits, self._find_model = Store(root), limits, find_model
        self._tasks: dict[str, _Task] = {}
        self._waiting: deque[_Task] = deque()
        self._lock, self._workers = threading.RLock(), 0

    def resume(self) -> None:
        """Queue unfinished jobs again, except those that a model or a person was playing.

        Only the rules repeat a job with the same result and at no cost.
        """
        try:
            unfinished = [job for job in self.store.jobs() if not job.status.has_ended]
        except TownsfolkError as error:
            logging.getLogger("townsfolk").warning("%s", error)
            return
        for job in unfinished:
            if job.status is JobStage.RUNNING and (job.by_model or job.seats):
                error_ = "The server ended before it did. Its finished episodes are kept."
                _Task(job, self.store).end(JobStage.INTERRUPTED, error=error_)
            else:
                self._queue(job.model_copy(update={"status": JobStage.QUEUED}))

    def add(self, job: Job) -> None:
        with self._lock:
            if len(self._tasks) >= self._limits.jobs:
                message = f"the limit of {self._limits.jobs:,} that run or wait is reached"
                raise FullError(Problem(message, "jobs", mend="Wait for one, or stop one."))
            self._queue(job)

    def seat(self, id_: str) -> Seat | None:
        task = self._tasks.get(id_)
        return task.seat if task else None

    def stop(self, id_: str) -> Job:
        with self._lock:
            if (task := self._tasks.get(id_)) and task in self._waiting:
                self._waiting.remove(task)
        if task:
            task.stop()
            self._forget(task)
        return self.store.job(id_)

    def close(self) -> None:
        """Cancel all tasks. Their stored jobs do not change, so `resume` finds them."""
        with self._lock:
            self._waiting.clear()
            for task in self._tasks.values():
                task.cancel()
        self.store.close()

    def _queue(self, job: Job) -> None:
        with self._lock:
            self.store.save(job)
            self._tasks[job.id] = task = _Task(job, self.store)
            if job.by_model or job.seats:
                _start(partial(self._run, task))
                return
            self._waiting.append(task)
            if self._workers < MAX_WORKERS:
                self._workers += 1
                _start(self._work)

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._workers -= 1
                    return
                task = self._waiting.popleft()
            self._run(task)

    def _run(self, task: _Task) -> None:
        try:
            task.run(self._find_model, self._limits.slow_seconds)
        except TownsfolkError as error:
            logging.getLogger("townsfolk").error("%s", error)
        self._forget(task)

    def _forget(self, task: _Task) -> None:
        with self._lock:
            self._tasks.pop(task.job.id, None)


def _start(work: Callable[[], None]) -> None:
    threading.Thread(target=work, name="townsfolk-job", daemon=True).start()
