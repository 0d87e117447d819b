"""The workspace: the only folder that requests can use, plus the bundled worlds."""

import hashlib
import re
import threading
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.records.folder import MANIFEST
from townsfolk.server.admission import check_document_limits, require_inside, require_within_limits
from townsfolk.server.errors import ConflictError, NotFoundError
from townsfolk.server.limits import Limits, require_at_most
from townsfolk.server.toml_values import plain, same
from townsfolk.server.world_files import SUFFIXES, bytes_of, is_scenario, moved, reading_error
from townsfolk.worlds.files import read_document, write_whole
from townsfolk.worlds.library import DATA
from townsfolk.worlds.loading import (
    BUNDLED,
    FOLDER_FILES,
    GENERATED,
    LANGUAGES,
    PROMPTS,
    bundled_names,
    is_osm,
    load,
    scenario_from,
)
from townsfolk.worlds.readers.mavis import MAZE
from townsfolk.worlds.schema.scenario import FORMAT, Scenario

#: The starter, as the source of a copy. No world of the workspace can have this name.
STARTER = ".starter"
#: The file name in problems about a document that has no file.
UNSAVED = "document"
MAX_NAME_BYTES = 200
_PLAIN_NAME = re.compile(r"[^\x00-\x1f/\\:*?\"<>|.][^\x00-\x1f/\\:*?\"<>|]*")


class Entry(BaseModel):
    """A world or a recorded run that requests can name."""

    name: str
    kind: Literal["bundled", "file", "folder", "recording"]
    #: Why its file cannot be read.
    error: str | None = None


class Draft(BaseModel):
    """A scenario document for editing."""

    name: str
    document: dict[str, Any]
    #: Send this back to overwrite the file. It is null if the file cannot be overwritten.
    revision: str | None
    #: Send this back when saving, so that a copy keeps the comments and layout of its source.
    source: str | None = None


class Workspace:
    """Lists, loads and saves worlds, without leaving its root folder."""

    def __init__(self, root: Path, limits: Limits) -> None:
        if not root.is_dir():
            raise TownsfolkError(Problem("there is no such folder", "workspace", str(root)))
        self.root, self._limits, self._save_lock = root.resolve(), limits, threading.Lock()

    def entries(self) -> list[Entry]:
        entries = [Entry(name=name, kind="bundled") for name in bundled_names()]
        for path in sorted(self.root.iterdir()):
            with suppress(TownsfolkError, OSError):
                if path.name not in bundled_names():
                    entries.append(entry := self._entry(path.name, "name"))
                    if entry.kind != "recording" and (file := self._file_of(path, "name")):
                        entry.error = reading_error(file)
        return entries

    def scenario(self, name: str, agents: int | None = None, field: str = "world") -> Scenario:
        require_at_most(self._limits.agents, agents or 0, "agents", "agents")
        if name in bundled_names():
            scenario = load(name, agents=agents)
        else:
            if source := self._scenario_file(name, field):
                check_document_limits(read_document(source), source.parent, self.root, self._limits)
            scenario = load(self.root / name, agents=agents)
            tiles = len(rows := scenario.map.rows) * max(map(len, rows), default=0)
            require_at_most(self._limits.tiles, tiles, "tiles", "map")
        require_within_limits(scenario, self._limits)
        return scenario

    def scenario_of(self, document: dict[str, Any]) -> Scenario:
        check_document_limits(document, self.root, self.root, self._limits)
        scenario = scenario_from(deepcopy(document), self.root / UNSAVED)
        require_within_limits(scenario, self._limits)
        return scenario

    def recording(self, name: str) -> Path:
        if self._entry(name, "recording").kind != "recording":
            raise TownsfolkError(Problem(f"{name!r} is not a recorded run", "recording"))
        return self._check_links(self.root / name, "recording")

    def draft(self, name: str) -> Draft:
        if file := self._source(name, "name"):
            is_own = name != STARTER and name not in bundled_names()
            revision = _revision(file) if is_own else None
            return Draft(
                name=name, document=self._opened(name, file), revision=revision, source=name
            )
        scenario = self.scenario(name, field="name")
        document = scenario.model_dump(mode="json", exclude_unset=True, exclude_none=True)
        if scenario.map.file:
            document["map"]["file"] = (
                Path(scenario.map.file).resolve().relative_to(self.root).as_posix()
            )
        return Draft(name=name, document=document, revision=None)

    def save(
        self, name: str, document: dict[str, Any], replaces: str | None, source: str | None = None
    ) -> Draft:
        """Save a document as a file, or into a world's folder. The caller must validate it first."""
        path, document = self._path(name, "name"), _without_nulls(document, "document")
        with self._save_lock:
            if path.is_dir() and name not in bundled_names() and self._file_of(path, "name"):
                path = self._scenario_file(name, "name") or path
                document = self._for_folder(name, path, document)
            if (suffix := path.suffix.lower()) not in SUFFIXES:
                raise TownsfolkError(Problem("it must end in .toml or .json", "name"))
            if path.is_symlink() or (path.exists() and not is_scenario(path)):
                raise ConflictError(Problem(f"{name!r} is taken, and not by a scenario", "name"))
            model = self._model(source or name, suffix)
            if "format" not in document and (not model or "format" in read_document(model)):
                document = {"format": FORMAT, **document}
            data = bytes_of(document, suffix, model)
            # A save that is sent again, because its answer was lost, finds its work done.
            if path.exists() and path.read_bytes() == data:
                return self.draft(name)
            if path.exists() and replaces != _revision(path):
                message = f"{name!r} {'has changed' if replaces else 'is already there'}"
                mend = "Give another name, or read it and give its revision."
                raise ConflictError(Problem(message, "replaces", mend=mend))
            write_whole(path, data)
            return self.draft(name)

    def _source(self, name: str, field: str) -> Path | None:
        """The scenario file of any world. One that is generated or converted has none."""
        if name == STARTER:
            return DATA / "starter.toml"
        if name in bundled_names():
            return None if name == GENERATED else BUNDLED / f"{name}.toml"
        return self._scenario_file(name, field)

    def _model(self, source: str, suffix: str) -> Path | None:
        """The file whose layout a save keeps, if it is still there and can be read."""
        with suppress(NotFoundError):
            file = self._source(source, "source")
            if file and file.suffix.lower() == suffix and not reading_error(file):
                return file
        return None

    def _opened(self, name: str, file: Path) -> dict[str, Any]:
        """A file's document. That of a folder is made to work from the workspace's root."""
        document: dict[str, Any] = plain(read_document(file))
        if file.parent != self.root / name:
            return document
        if any((file.parent / folder).is_dir() for folder in (PROMPTS, LANGUAGES)):
            with suppress(TownsfolkError):
                words = self.scenario(name).model_dump(mode="json", include={"prompts", "wording"})
                document |= {key: value for key, value in words.items() if value}
        return moved(document, name, ".")

    def _for_folder(self, name: str, file: Path, document: dict[str, Any]) -> dict[str, Any]:
        """Undo what `_opened` did."""
        written, opened = plain(read_document(file)), self._opened(name, file)
        kept = {key for key, value in document.items() if same(opened.get(key), value)}
        return {
            key: written[key] if key in kept else value
            for key, value in moved(document, ".", name).items()
            if key in written or key not in kept
        }

    def _file_of(self, path: Path, field: str) -> Path | None:
        """The scenario file at a path, or in the folder there."""
        files = [path / file for file in FOLDER_FILES] if path.is_dir() else [path]
        found = next((file for file in files if file.is_file() and not is_osm(file)), None)
        return found and require_inside(self.root, found, field)

    def _path(self, name: str, field: str) -> Path:
        if not _PLAIN_NAME.fullmatch(name) or len(name.encode(errors="replace")) > MAX_NAME_BYTES:
            message = "give a plain name, with no folder and no dot at its start"
            raise TownsfolkError(Problem(message, field))
        return require_inside(self.root, self.root / name, field)

    def _entry(self, name: str, field: str) -> Entry:
        path = self._path(name, field)
        if (path / MANIFEST).is_file():
            return Entry(name=name, kind="recording")
        if any((path / file).is_file() for file in (*FOLDER_FILES, MAZE)):
            return Entry(name=name, kind="folder")
        if is_scenario(path) or is_osm(path):
            return Entry(name=name, kind="file")
        raise NotFoundError(unknown("world or recorded run", name, bundled_names(), field))

    def _scenario_file(self, name: str, field: str) -> Path | None:
        """Return a world's scenario file, or None for a MAVIS folder or an OpenStreetMap file."""
        path = self.root / self._entry(name, field).name
        self._check_links(self.root / PROMPTS if path.is_file() else path, field)
        return self._file_of(path, field)

    def _check_links(self, folder: Path, field: str) -> Path:
        """Return the folder. Raise if it has a link to a folder, or to outside the workspace."""
        for path in require_inside(self.root, folder, field).rglob("*"):
            if path.is_symlink() and require_inside(self.root, path, field).is_dir():
                raise TownsfolkError(Problem(f"{path.name!r} is a link to a folder", field))
        return folder


def _revision(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _without_nulls(value: Any, field: str) -> Any:
    """Drop null values: TOML has no null, and a missing key means the same."""
    if isinstance(value, dict):
        return {k: _without_nulls(v, f"{field}.{k}") for k, v in value.items() if v is not None}
    if value is None:
        raise TownsfolkError(Problem("a list cannot be saved with a null in it", field))
    return [_without_nulls(item, field) for item in value] if isinstance(value, list) else value
