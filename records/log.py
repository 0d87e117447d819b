"""What happened, in SQLite. Rows are written a whole tick at a time, and can be read meanwhile."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Generator
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.records.errors import writing

#: Rows of what happened during a tick.
DURING = ("ticks", "events", "decisions", "interventions", "samples", "exchanges")
#: Rows of the state as a tick began.
BEFORE = ("digests", "agents", "totals", "columns")
#: What came from outside. A fork keeps all of it, so that with no change it has the same future.
OUTSIDE = ("inputs", "journal")
TABLES = (*DURING, *BEFORE, *OUTSIDE)


class Row(NamedTuple):
    """Every table has these columns. `name` is a kind or an agent, and `data` is JSON or bytes."""

    tick: int
    seq: int
    name: str
    data: Any


def _plain(value: object) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    if hasattr(value, "tolist"):
        return value.tolist()
    return vars(value)


class Log:
    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        self._waiting: defaultdict[str, list[Row]] = defaultdict(list)
        self._superseded: list[tuple[str, int]] = []
        try:
            address = f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
            if not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists():
                # Even to read, SQLite would make files beside it. With no -wal, nobody is writing.
                address += "&immutable=1"
            self._db = sqlite3.connect(address, uri=True, check_same_thread=False)
            self._db.execute("PRAGMA trusted_schema = OFF")
            self._db.execute("PRAGMA synchronous = NORMAL")
            if create:
                self._db.execute("PRAGMA journal_mode = WAL")
                for table in TABLES:
                    columns = "tick INTEGER, seq INTEGER, name TEXT, data, PRIMARY KEY (tick, seq)"
                    self._db.execute(f"CREATE TABLE {table} ({columns})")
                self._db.execute("CREATE TABLE calls (key TEXT PRIMARY KEY, data)")
            self.last_tick("ticks")
        except sqlite3.Error as error:
            raise self._unreadable(error) from None

    def add(self, table: str, tick: int, seq: int, name: str, data: Any) -> None:
        """Hold a row until `commit`. It replaces any with its tick and seq."""
        if not isinstance(data, bytes):
            data = json.dumps(data, ensure_ascii=False, separators=(",", ":"), default=_plain)
        self._waiting[table].append(Row(tick, seq, name, data))

    def supersede(self, table: str, tick: int) -> None:
        """At `commit`, the rows that are held for a tick take the place of all that it has."""
        self._superseded.append((table, tick))

    def commit(self) -> None:
        """All the rows that are held, or none. After a failure they are still held."""
        with writing(self.path), self._db:
            for table, tick in self._superseded:
                self._db.execute(f"DELETE FROM {table} WHERE tick = ?", (tick,))
            for table, rows in self._waiting.items():
                self._db.executemany(f"INSERT OR REPLACE INTO {table} VALUES (?, ?, ?, ?)", rows)
        self._waiting.clear()
        self._superseded.clear()

    def rows(
        self,
        table: str,
        since: int = 0,
        until: int | None = None,
        name: str | None = None,
        *,
        newest_first: bool = False,
    ) -> Generator[Row, None, None]:
        """The rows from one tick to another, both included."""
        if table not in TABLES:
            raise TownsfolkError(f"there is no table {table!r}; there are {', '.join(TABLES)}")
        order = "DESC" if newest_first else "ASC"
        query = (
            f"SELECT * FROM {table} WHERE tick BETWEEN ? AND ? AND (?3 IS NULL OR name = ?3) "
            f"ORDER BY tick {order}, seq {order}"
        )
        try:
            with closing(
                self._db.execute(query, (since, 2**62 if until is None else until, name))
            ) as found:
                for tick, seq, row_name, data in found:
                    yield Row(
                        tick, seq, row_name, data if isinstance(data, bytes) else json.loads(data)
                    )
        except (sqlite3.Error, ValueError) as error:
            raise self._unreadable(error) from None

    def call(self, key: str) -> dict[str, Any] | None:
        try:
            found = self._db.execute("SELECT data FROM calls WHERE key = ?", (key,)).fetchone()
            return None if found is None else dict(json.loads(found[0]))
        except (sqlite3.Error, ValueError) as error:
            raise self._unreadable(error) from None

    def keep_call(self, key: str, entry: dict[str, Any]) -> None:
        """Written at once, since it was paid for. A fork keeps them all."""
        with writing(self.path), self._db:
            data = json.dumps(entry, ensure_ascii=False, separators=(",", ":"))
            self._db.execute("INSERT OR REPLACE INTO calls VALUES (?, ?)", (key, data))

    def last_tick(self, table: str) -> int | None:
        last: int | None = self._db.execute(f"SELECT max(tick) FROM {table}").fetchone()[0]
        return last

    def copy_to(self, path: Path) -> None:
        with writing(path), closing(sqlite3.connect(path)) as copy:
            self._db.backup(copy)

    def cut(self, tick: int) -> None:
        """Drop what came about from the start of a tick on."""
        with writing(self.path), self._db:
            for table in (*DURING, *BEFORE):
                self._db.execute(
                    f"DELETE FROM {table} WHERE tick >= ?", (tick + (table in BEFORE),)
                )

    def close(self) -> None:
        self._db.close()

    def _unreadable(self, error: Exception) -> TownsfolkError:
        return TownsfolkError(Problem(f"the log cannot be read: {error}", file=str(self.path)))
