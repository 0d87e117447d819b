"""The output folder of a sweep or an evaluation, which also caches finished cells."""

import json
import re
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from townsfolk.ecs import TownsfolkError
from townsfolk.lab.files import creating
from townsfolk.lab.formats import Table, write_csv
from townsfolk.lab.sweeps.experiment import FORMAT
from townsfolk.lab.sweeps.jobs import JobResult, versions
from townsfolk.records.calls import Entries, open_calls
from townsfolk.records.checkpoints import unpack
from townsfolk.records.errors import writing
from townsfolk.worlds.files import read_document, refuse

PLAN, MANIFEST, REPORT, CELLS = "plan.json", "manifest.json", "report.html", "cells"
SWEEP = "sweep"
_JOB_RESULT = TypeAdapter(JobResult)


class SweepFolder:
    """Reads and writes a sweep's files. It refuses a folder that holds something else."""

    def __init__(self, path: str | Path, kind: str = SWEEP) -> None:
        self.path, self._kind = Path(path), kind
        with writing(self.path):
            if self.path.exists() and not self._is_usable():
                mend = f"Give a new or empty folder, or that of an earlier {kind}."
                raise refuse(self.path, "this holds other things, and was left as it is", mend=mend)
            (self.path / CELLS).mkdir(parents=True, exist_ok=True)

    def planned_hash(self) -> str | None:
        return read_document(self.path / PLAN).get("hash") if (self.path / PLAN).exists() else None

    def keep_results_of_other_version(self) -> Path | None:
        """This version cannot make them again. So copy them to a folder named after theirs."""
        if not (self.path / MANIFEST).exists():
            return None
        earlier = str(read_document(self.path / MANIFEST).get("versions", {}).get("townsfolk"))
        if earlier == versions()["townsfolk"] or not re.fullmatch(r"\d[\w.+]*", earlier):
            return None
        others = shutil.ignore_patterns(CELLS, "[0-9]*.[0-9]*.[0-9]*")
        with writing(self.path):
            shutil.copytree(self.path, self.path / earlier, ignore=others, dirs_exist_ok=True)
        return self.path / earlier

    def find(self, key: str) -> JobResult | None:
        """Return a saved result. A damaged one counts as missing, so the cell runs again."""
        with suppress(OSError, ValueError, LookupError, TypeError, TownsfolkError):
            stored = json.loads(self._cell_path(key, "json").read_bytes())
            if stored["has_snapshot"]:
                unpack(self._cell_path(key, "npz"))
            return (
                _JOB_RESULT.validate_python(stored["outcome"])
                if stored["format"] == FORMAT
                else None
            )
        return None

    def snapshot(self, key: str) -> bytes:
        with writing(self.path):
            return self._cell_path(key, "npz").read_bytes()

    def save(self, key: str, result: JobResult) -> None:
        if result.snapshot:
            self._write(self._cell_path(key, "npz"), result.snapshot)
        fields = _JOB_RESULT.dump_python(replace(result, snapshot=b""), mode="json")
        stored = {"format": FORMAT, "has_snapshot": bool(result.snapshot), "outcome": fields}
        self._write(self._cell_path(key, "json"), json.dumps(stored).encode())
        with writing(self.path):
            self.calls_file(key).unlink(missing_ok=True)

    def calls_file(self, key: str) -> Path:
        """Where the replies of a job are kept until it is done."""
        return self._cell_path(key, "sqlite").absolute()

    def paid_calls(self, key: str) -> Entries:
        with open_calls(self.calls_file(key)) as calls:
            return calls.entries()

    def keep_calls(self, key: str, entries: Entries) -> None:
        with open_calls(self.calls_file(key)) as calls:
            for name, entry in entries.items():
                calls.keep(name, entry)

    def write_json(self, name: str, document: dict[str, Any]) -> None:
        self.write_text(name, json.dumps(document, ensure_ascii=False, indent=1) + "\n")

    def write_text(self, name: str, text: str) -> None:
        self._write(self.path / name, text.encode(errors="replace"))

    def write_table(self, name: str, table: Table) -> None:
        with creating(self.path / f"{name}.csv", force=True) as file:
            write_csv(table, file)

    def _cell_path(self, key: str, suffix: str) -> Path:
        return self.path / CELLS / f"{key}.{suffix}"

    def _write(self, path: Path, data: bytes) -> None:
        with creating(path, force=True) as file:
            file.write(data)

    def _is_usable(self) -> bool:
        if not self.path.is_dir():
            return False
        for name in (MANIFEST, PLAN):
            if (self.path / name).is_file():
                document = read_document(self.path / name)
                if document.get("format", FORMAT) != FORMAT:
                    raise refuse(
                        self.path / name, f"this version of Townsfolk reads format {FORMAT}"
                    )
                is_own_kind: bool = document.get("kind", SWEEP) == self._kind
                return is_own_kind and {"hash", CELLS} <= document.keys()
        return all(
            entry.name == CELLS or entry.name.startswith(".") for entry in self.path.iterdir()
        )
