"""Snapshots as `.npz` files, written whole or not at all and thinned as they age."""

import io
import logging
import math
import os
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from townsfolk.ecs import Array, Problem, Snapshot, TownsfolkError
from townsfolk.records.errors import writing

#: Besides the first, so many of the newest are always kept: one to use, and spares if it is damaged.
NEWEST_KEPT = 3
#: An older one goes if the gap that it leaves is at most this share of its age.
GAP_FOR_AGE = 0.5
#: A small array is read at once, and any other when it is asked for. Only a large one is mapped,
#: since each mapped one holds a file open.
SMALL_BYTES, LARGE_BYTES = 1 << 16, 1 << 23
#: Before each member of a zip file: the lengths of its name and of its extra field, which follow.
_ZIP_HEADER = struct.Struct("<26xHH")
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
    with _archive(source) as archive:
        return {_name(member): _read(archive, member) for member in archive.infolist()}


class StoredSnapshot(Mapping[str, Array]):
    """A checkpoint that stays on disk. An array takes memory only while somebody holds it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        #: For one that is read later, the arguments of `numpy.memmap`.
        self._arrays: dict[str, Array | dict[str, Any]] = {}
        with _archive(path) as archive:
            for member in archive.infolist():
                later = member.file_size > SMALL_BYTES and not member.compress_type
                self._arrays[_name(member)] = (_locate if later else _read)(archive, member)

    def __getitem__(self, name: str) -> Array:
        if not isinstance(found := self._arrays[name], dict):
            return found
        mapped = np.memmap(self._path, mode="r", **found)
        return mapped if mapped.nbytes > LARGE_BYTES else np.array(mapped)

    def __contains__(self, name: object) -> bool:
        """`Mapping` would read the array to find out."""
        return name in self._arrays

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)


@contextmanager
def _archive(source: bytes | Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(
            io.BytesIO(source) if isinstance(source, bytes) else source
        ) as archive:
            if archive.comment not in (b"", b"%d" % len(archive.namelist())):
                raise ValueError("some of its arrays are missing")
            yield archive
    except _DAMAGE as error:
        file = "" if isinstance(source, bytes) else str(source)
        raise TownsfolkError(Problem(f"the snapshot is damaged: {error}", file=file)) from None


def _name(member: zipfile.ZipInfo) -> str:
    return member.filename.removesuffix(".npy")


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Array:
    return np.lib.format.read_array(io.BytesIO(archive.read(member)), allow_pickle=False)


def _locate(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> dict[str, Any]:
    """Where an array is in the file. It is read through once, to verify its checksum."""
    with archive.open(member) as content:
        while content.read(1 << 20):
            pass
    with Path(str(archive.filename)).open("rb") as file:
        file.seek(member.header_offset)
        file.seek(sum(_ZIP_HEADER.unpack(file.read(_ZIP_HEADER.size))), os.SEEK_CUR)
        np.lib.format.read_magic(file)
        shape, by_columns, dtype = np.lib.format.read_array_header_1_0(file)
        if dtype.hasobject or dtype.itemsize * math.prod(shape) > member.file_size:
            raise ValueError(f"{_name(member)} is no plain array")
        return {"dtype": dtype, "shape": shape, "offset": file.tell(), "order": "CF"[by_columns]}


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

    def newest_first(self, until: int) -> Iterator[tuple[int, StoredSnapshot]]:
        """Those up to a tick that can be read. Each that cannot is passed over with a warning."""
        for tick in reversed([tick for tick in self.ticks() if tick <= until]):
            try:
                yield tick, StoredSnapshot(self.path(tick))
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
