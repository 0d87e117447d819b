"""Negotiation jobs and their events, stored in SQLite."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from townsfolk.ecs import Problem
from townsfolk.lab.negotiation.stand_ins import LineCount, stand_in_share
from townsfolk.server.errors import ConflictError, NotFoundError

FORMAT = 1
FILE = Path(".townsfolk") / "negotiations.sqlite"
EVENTS_PER_READ = 500
_TABLES = f"""
BEGIN;
CREATE TABLE jobs (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE events (seq INTEGER PRIMARY KEY AUTOINCREMENT, job TEXT, type TEXT, data TEXT);
CREATE INDEX events_of_job ON events (job, seq);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class JobStage(StrEnum):
    """The status of a negotiation job."""

    QUEUED = "queued"
    RUNNING = "running"
    COMPLETE = "complete"
    STOPPED = "stopped"
    FAILED = "failed"
    #: The server ended while a model or a person was playing.
    INTERRUPTED = "interrupted"

    @property
    def has_ended(self) -> bool:
        return self not in (JobStage.QUEUED, JobStage.RUNNING)


class Job(BaseModel):
    """A negotiation that the server was asked to run."""

    id: str
    name: str
    created: datetime
    config: dict[str, Any]
    num_runs: int
    seed: int
    by_model: bool
    seats: list[str]
    seat_seconds: float
    status: JobStage = JobStage.QUEUED
    #: How many episodes are finished.
    played: int = 0
    error: str | None = None
    #: The rest of a negotiation's history, once it is complete.
    outcome: dict[str, Any] = {}
    #: By agent, over the finished episodes. 0.1.0 did not count them.
    line_counts: dict[str, LineCount] | None = None
    #: Who plays each agent, and the name of the model. 0.1.0 did not store them.
    players: dict[str, str] = {}
    model_name: str | None = None

    @property
    def stand_in_share(self) -> float | None:
        if self.line_counts is None and self.by_model and self.played:
            return None
        return stand_in_share(self.line_counts or {})


class Store:
    """The database. Its file is created at the first write. Only one server can open it."""

    def __init__(self, root: Path) -> None:
        self._path, self._lock = root / FILE, threading.RLock()
        self._connection: sqlite3.Connection | None = None

    def jobs(self) -> list[Job]:
        """The oldest first."""
        rows = self._read("SELECT data FROM jobs ORDER BY rowid")
        return [Job.model_validate_json(data) for [data] in rows]

    def job(self, id_: str) -> Job:
        if not (rows := self._read("SELECT data FROM jobs WHERE id = ?", id_)):
            raise NotFoundError(Problem(f"there is no simulation {id_!r}", "id"))
        return Job.model_validate_json(rows[0][0])

    def save(self, job: Job, *events: dict[str, Any], clear_events: bool = False) -> None:
        """Save a job and its new events in one transaction."""
        with self._transaction() as db:
            if clear_events:
                db.execute("DELETE FROM events WHERE job = ?", [job.id])
            db.execute(
                "INSERT INTO jobs VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET data = ?2",
                (job.id, job.model_dump_json()),
            )
            _insert(db, job.id, events)

    def add_event(self, id_: str, event: dict[str, Any]) -> None:
        with self._transaction() as db:
            _insert(db, id_, [event])

    def delete(self, id_: str) -> None:
        with self._transaction() as db:
            db.execute("DELETE FROM events WHERE job = ?", [id_])
            db.execute("DELETE FROM jobs WHERE id = ?", [id_])

    def events_after(self, id_: str, seq: int) -> list[tuple[int, str]]:
        query = "SELECT seq, data FROM events WHERE job = ? AND seq > ? ORDER BY seq LIMIT ?"
        return self._read(query, id_, seq, EVENTS_PER_READ)

    def events_of(self, id_: str, type_: str) -> list[dict[str, Any]]:
        rows = self._read(
            "SELECT data FROM events WHERE job = ? AND type = ? ORDER BY seq", id_, type_
        )
        return [json.loads(data) for [data] in rows]

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _read(self, query: str, *values: object) -> list[Any]:
        if not self._path.exists():
            return []
        with self._transaction() as db:
            return db.execute(query, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                self._connection = self._connection or self._open()
                with self._connection as db:
                    yield db
            except (OSError, sqlite3.DatabaseError) as error:
                mend = "If another server has this workspace, give this one its own."
                cause = error.strerror if isinstance(error, OSError) else error
                problem = Problem(f"it cannot be used: {cause}", file=FILE.name, mend=mend)
                raise ConflictError(problem) from None

    def _open(self) -> sqlite3.Connection:
        self._path.parent.mkdir(exist_ok=True)
        db = sqlite3.connect(self._path, timeout=0, check_same_thread=False)
        try:
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            [[found]] = db.execute("PRAGMA user_version")
            if found not in (0, FORMAT):
                message = f"it has format {found}, and this version reads {FORMAT}"
                raise ConflictError(Problem(message, file=FILE.name, mend="Upgrade Townsfolk."))
            db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            db.executescript("BEGIN EXCLUSIVE; COMMIT" if found else _TABLES)
        except BaseException:
            db.close()
            raise
        return db


def _insert(db: sqlite3.Connection, id_: str, events: Any) -> None:
    rows = [(id_, event["type"], to_json(event, inf_nan_mode="null").decode()) for event in events]
    db.executemany("INSERT INTO events (job, type, data) VALUES (?, ?, ?)", rows)
