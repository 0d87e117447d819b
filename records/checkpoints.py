"""Snapshots as `.npz` files, written whole or not at all and thinned as they age."""

import io
import logging
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

import numpy as np

from townsfolk.ecs import Array, Problem, Snapshot, TownsfolkError
from townsfolk.records.errors import writing

#: Besides the first, so many of the newest are always kept: one to use, and spares if it is damaged.
NEWEST_KEPT = 3
#: An older one goes if the gap that it leaves is at most this share of its age.
GAP_FOR_AGE = 0.5
_DAMAGE = (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


def write_arrays(file: IO[bytes], arrays: Iterable[tuple[str, Array]]) -> None:
    """Like `numpy.savez`, one array at a time, so that a crowd's state is never held twice."""
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
        # A zip file's own index has no checksum, and damage there can hide members.
        archive.comment = b"%d" % len(archive.namelist())


def pack(saved: Snapshot) -> bytes:
    write_arrays(file := io.BytesIO(), saved.items())
    return file.getvalue()


def unpack(source: bytes | Path) -> Snapshot:
    """Each array's checksum is verified as it is read."""
    try:
        with zipfile.ZipFile(
            io.BytesIO(source) if isinstance(source, bytes) else source
        ) as archive:
            if archive.comment not in (b"", b"%d" % len(archive.namelist())):
                raise ValueError("some of its arrays are missing")
            return {
                name.removesuffix(".npy"): np.lib.format.read_array(
                    io.BytesIO(archive.read(name)), allow_pickle=False
                )
                for name in archive.namelist()
            }
    except _DAMAGE as error:
        file = "" if isinstance(source, bytes) else str(source)
        raise TownsfolkError(Problem(f"the snapshot is damaged: {error}", file=file)) from None


class Checkpoints:
    """A checkpoint holds the state as a tick begins."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, tick: int) -> Path:
        return self.folder / f"{tick:012}.npz"

    def ticks(self) -> list[int]:
        return sorted(int(path.stem) for path in self.folder.glob("*.npz") if path.stem.isdecimal())

    def write(self, tick: int, arrays: Iterable[tuple[str, Array]]) -> None:
        draft = self.folder / "unfinished"
        with writing(self.path(tick)):
            try:
                with draft.open("wb") as file:
                    write_arrays(file, arrays)
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(self.path(tick))
            finally:
                draft.unlink(missing_ok=True)

    def newest_first(self, until: int) -> Iterator[tuple[int, Snapshot]]:
        """Those up to a tick that can be read. Each that cannot is passed over with a warning."""
        for tick in reversed([tick for tick in self.ticks() if tick <= until]):
            try:
                yield tick, unpack(self.path(tick))
            except TownsfolkError as error:
                logging.getLogger("townsfolk").warning("%s. An older checkpoint is used.", error)

    def drop_after(self, tick: int) -> None:
        with writing(self.folder):
            for later in self.ticks():
                if later > tick:
                    self.path(later).unlink()

    def thin(self) -> None:
        ticks = self.ticks()
        kept = ticks[0]
        for index in range(1, len(ticks) - NEWEST_KEPT):
            tick, following = ticks[index : index + 2]
            if following - kept <= GAP_FOR_AGE * (ticks[-1] - tick):
                self.path(tick).unlink(missing_ok=True)
            else:
                kept = tick
