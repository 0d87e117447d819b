"""Where the files of the kernel cache are. A folder that cannot be written is still read."""

import logging
import os
import uuid
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from numba.core import config


def folders_for(source: str) -> list[Path]:
    """The folder for the kernels of a source file and, if that is read-only, the user's own."""
    first = Path(source).parent / "__pycache__"
    if config.CACHE_DIR:
        first = Path(config.CACHE_DIR, "townsfolk")
    return [first] if is_writable(first) else [first, user_cache() / "kernels"]


def user_cache() -> Path:
    with suppress(RuntimeError):
        return Path(os.environ.get("TOWNSFOLK_CACHE") or Path.home() / ".cache" / "townsfolk")
    # A user who has no home gets a folder that cannot be made.
    return Path(os.devnull)


def is_writable(folder: Path) -> bool:
    """Whether files can be made in a folder, which need not exist yet."""
    nearest = next(filter(os.path.exists, (folder, *folder.absolute().parents)))
    return os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK)  # noqa: PTH112


def stored(source: str, name: str) -> Iterator[bytes]:
    """The content of each file of that name."""
    for folder in folders_for(source):
        with suppress(OSError):
            yield (folder / name).read_bytes()


def store(source: str, name: str, content: bytes) -> None:
    """The file appears whole or not at all, so processes can share the folder."""
    folder = folders_for(source)[-1]
    draft = folder / f"{uuid.uuid4()}.draft"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
        draft.replace(folder / name)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        _warn_once(error.strerror)


@cache
def _warn_once(cause: str) -> None:
    logging.getLogger("townsfolk").warning(
        "Compiled kernels cannot be stored (%s), so every start will compile them again. "
        "Set NUMBA_CACHE_DIR to a folder that can be written.",
        cause,
    )
