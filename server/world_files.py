"""Scenario files as an editor sees them: which files are worlds, and the bytes to save."""

import codecs
import json
import posixpath
import re
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from townsfolk.ecs import TownsfolkError
from townsfolk.server.toml_editing import edited
from townsfolk.server.toml_values import plain, same
from townsfolk.worlds.files import read_document

SUFFIXES = (".toml", ".json")
_SNIFFED_BYTES = 1 << 20
_WORLD_KEYS = re.compile(
    rb'^\W*(\[map\b|map\s*[.=]|\[\[(agents|places|populations)\b)|"map"\s*:\s*\{', re.MULTILINE
)


def is_scenario(path: Path) -> bool:
    """Whether a file is meant as a world, even one with a typo. Others are left alone."""
    if path.suffix.lower() not in SUFFIXES or not path.is_file():
        return False
    with suppress(TownsfolkError):
        document = read_document(path)
        if isinstance(document.get("map"), dict):
            return True
        lists = (document.get(key) for key in ("agents", "places", "populations"))
        return path.suffix.lower() == ".toml" and any(isinstance(each, list) for each in lists)
    with path.open("rb") as file:
        return bool(_WORLD_KEYS.search(file.read(_SNIFFED_BYTES).replace(b"\0", b"")))


def reading_error(path: Path) -> str | None:
    try:
        read_document(path)
    except TownsfolkError as error:
        return f"{error.problems[0].message}. {error.problems[0].mend}".strip()
    return None


def moved(document: dict[str, Any], source: str, target: str) -> dict[str, Any]:
    """The document, with the files that it names from one folder named from another."""
    document = deepcopy(document)
    groups = document.get("populations")
    tables = [(group, "table") for group in groups] if isinstance(groups, list) else []
    for table, key in [(document.get("map"), "file"), *tables]:
        if isinstance(table, dict) and isinstance(name := table.get(key), str) and name:
            table[key] = posixpath.relpath(posixpath.join(source, name), target)
    return document


def bytes_of(document: dict[str, Any], suffix: str, model: Path | None) -> bytes:
    """The document as TOML or JSON, laid out like the file `model`."""
    data = model.read_bytes() if model else b""
    if model and same(plain(read_document(model)), document):
        return data
    text = data.decode("utf-8-sig")
    if suffix == ".toml":
        # The engine also reads the line ends of old Macs, which TOML does not allow.
        is_mac = "\r" in text and "\n" not in text
        text = edited(re.sub(r"\r(?!\n)", "\n", text), document)
        text = text.replace("\n", "\r") if is_mac else text
    else:
        indent = re.search(r"\n([ \t]+)", text)
        newline, end = "\r\n" if "\r\n" in text else "\n", text[len(text.rstrip()) :]
        written = json.dumps(document, ensure_ascii=False, indent=indent[1] if indent else None)
        text = written.replace("\n", newline) + end
    return codecs.BOM_UTF8 * data.startswith(codecs.BOM_UTF8) + text.encode(errors="replace")
