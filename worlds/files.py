"""Reading and writing users' text files, with limits and clear errors."""

import json
import tomllib
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import tomli_w

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.worlds import limits


def refuse(path: Path, message: str, field: str = "", mend: str = "") -> TownsfolkError:
    """An error about a file, for the caller to raise."""
    return TownsfolkError(Problem(message, field, str(path), mend))


def read_text(path: Path) -> str:
    try:
        if not path.is_file():
            raise refuse(path, "there is no such file")
        if (size := path.stat().st_size) > limits.FILE_BYTES:
            raise refuse(path, f"{size:,} bytes are more than the limit of {limits.FILE_BYTES:,}")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise refuse(path, f"byte {error.start} is not UTF-8", mend="Save it as UTF-8.") from None
    except OSError as error:
        raise refuse(path, error.strerror or str(error)) from None


def read_xml(path: Path) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(read_text(path).lstrip())
    except (ElementTree.ParseError, ValueError) as error:
        raise refuse(path, f"not valid XML: {error}") from None


def read_document(path: Path) -> dict[str, Any]:
    """The table at the top of a TOML file or, with any other suffix, a JSON file."""
    if not isinstance(document := read_data(path), dict):
        raise refuse(path, "it must hold a table of keys and values at the top")
    return document


def read_data(path: Path) -> Any:
    """All that a TOML file or, with any other suffix, a JSON file holds."""
    text, is_toml = read_text(path), path.suffix.lower() == ".toml"
    too_deep = refuse(path, f"it is nested deeper than the limit of {limits.NESTING} levels")
    try:
        # A crowd's columns repeat a few numbers. With the cache, they share one object for each.
        document = (
            tomllib.loads(text)
            if is_toml
            else json.loads(
                text, object_pairs_hook=_dict_without_duplicates, parse_float=lru_cache(4096)(float)
            )
        )
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise refuse(path, f"not valid {'TOML' if is_toml else 'JSON'}: {error}") from None
    level: list[Any] = [document] if isinstance(document, dict | list) else []
    for _ in range(limits.NESTING):
        inside = (part.values() if isinstance(part, dict) else part for part in level)
        level = [item for items in inside for item in items if isinstance(item, dict | list)]
    if level:
        raise too_deep
    return document


def _dict_without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} is given twice")
    return table


def write_document(path: Path, document: dict[str, Any]) -> None:
    """Write TOML or JSON, by the suffix."""
    if path.suffix.lower() not in (".toml", ".json"):
        raise refuse(path, "the name must end in .toml or .json")
    is_toml = path.suffix.lower() == ".toml"
    text = tomli_w.dumps(document) if is_toml else json.dumps(document, ensure_ascii=False)
    write_whole(path, text.encode())


def write_whole(path: Path, content: bytes) -> None:
    """An existing file is replaced only when the new one is complete."""
    temporary = path.with_name(f".{path.name}.part")
    try:
        temporary.write_bytes(content)
        temporary.replace(path)
    except OSError as error:
        raise refuse(path, error.strerror or str(error)) from None
