"""Failures of the disk, as opposed to bad input."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from townsfolk.ecs import Problem, TownsfolkError


class StorageError(TownsfolkError):
    """A run could not be written. What was stored before is whole."""


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or str(error)
        mend = "What was stored before is whole. Make room or mend the cause, and then resume."
        raise StorageError(
            Problem(f"could not write: {cause}", file=str(path), mend=mend)
        ) from None
