"""Building the columns of a population from a table, arrays or single values."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from townsfolk.components.settings import Strict
from townsfolk.components.validation import validate
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import suggest, unknown
from townsfolk.worlds import limits
from townsfolk.worlds.readers.csv_table import read_csv_table
from townsfolk.worlds.readers.json_table import read_json_table
from townsfolk.worlds.schema.attributes import MISSING, Attribute, spelt_as_in
from townsfolk.worlds.schema.values import Name, Names

_GROUPS = ("places", "goals", "traits", "needs", "attributes")
_COLUMNS = ("home", "at", "mood", "shift")
_PLAIN = ("name", "names", "x", "y", *_COLUMNS)


class _Choice(Strict):
    #: The columns to keep as attributes, dropping the rest; or True for all unknown columns.
    keep: bool | Names = False
    #: Maps a column that the engine reads to the table's name for it.
    use: dict[Name, Name] = {}


def population_of(table: Any, keys: Mapping[str, Any], before: int) -> dict[str, Any]:
    """The fields of a population. Agents without names are numbered from `before` + 1."""
    keys = dict(keys)
    count, choice = (
        keys.pop("count", None),
        {k: keys.pop(k) for k in _Choice.model_fields if k in keys},
    )
    if table is None and choice:
        raise TownsfolkError(
            Problem("it chooses among a table's columns: give a table", min(choice))
        )
    fields = {} if table is None else _from_table(table, validate(_Choice, choice))
    for key, value in keys.items():
        if key in _GROUPS and not hasattr(value, "keys"):
            raise TownsfolkError(Problem("give a table of names and values", key))
        fields[key] = fields.get(key, {}) | dict(value) if key in _GROUPS else value
    columns: list[Any] = [
        fields.get("names"),
        *(fields.get(name) for name in _COLUMNS if name != "at"),
    ]
    columns += [column for group in _GROUPS for column in fields.get(group, {}).values()]
    columns += [fields["at"]] if np.ndim(fields.get("at", ())) > 1 else []
    if count is None:
        count = max(
            (len(c) for c in columns if hasattr(c, "__len__") and not isinstance(c, str)), default=0
        )
    if not (np.issubdtype(type(count), np.integer) and 0 < count <= limits.AGENTS):
        message = f"a population has from 1 to {limits.AGENTS:,} agents, not {count!r}"
        raise TownsfolkError(Problem(message, "count", mend="Give `count`, or a column."))
    if "names" not in fields:
        fields["names"] = [
            f"{fields.get('role') or 'agent'} {before + n + 1}" for n in range(count)
        ]
    for name in ("names", *_COLUMNS):
        if name in fields:
            fields[name] = _column(fields[name], count, int(name == "at"))
    if isinstance(stances := fields.get("opinions"), Mapping):
        fields["opinions"] = {key: _column(values, count) for key, values in stances.items()}
    for group in fields.keys() & _GROUPS:
        fields[group] = {key: _column(values, count) for key, values in fields[group].items()}
    return fields


def read_table(path: Path) -> dict[str, list[Attribute]]:
    return read_json_table(path) if path.suffix.lower() == ".json" else read_csv_table(path)


def _from_table(table: Any, choice: _Choice) -> dict[str, Any]:
    file = str(table) if isinstance(table, str | Path) else ""
    table = read_table(Path(file)) if file else table
    given = {str(key).strip(): table[key] for key in table}

    def find_column(name: str, field: str) -> str:
        if (found := spelt_as_in(given, name)) is None:
            raise TownsfolkError(
                Problem(f"there is no column {name!r}", field, file, suggest(name, given))
            )
        return found

    used = {name: find_column(own, "use") for name, own in choice.use.items()}
    if unknown_names := [name for name in used if not _is_engine_column(name)]:
        raise TownsfolkError(
            unknown("column of a population called", unknown_names[0], _PLAIN, "use")
        )
    others = [name for name in given if not _is_engine_column(name)]
    if isinstance(choice.keep, list):
        kept = {name: find_column(name, "keep") for name in choice.keep}
    else:
        kept = {name: name for name in others if choice.keep}
    if choice.keep is False and (unused := [name for name in others if name not in used.values()]):
        mend = f"{suggest(unused[0], _PLAIN)} To have it as an attribute, give keep."
        raise TownsfolkError(
            Problem("this column means nothing to the engine", unused[0], file, mend)
        )
    taken = {*others, *kept.values(), *used.values()}
    fields = _fields(
        {n: given[n] for n in given if n not in taken} | {n: given[own] for n, own in used.items()}
    )
    for name, own in kept.items():
        values = given[own].tolist() if hasattr(given[own], "tolist") else given[own]
        is_column = isinstance(values, list | tuple | range)
        fields.setdefault("attributes", {})[name] = (
            list(map(_attribute, values)) if is_column else values
        )
    if file and "names" in fields:
        fields["names"] = list(map(str, fields["names"]))
    return fields


def _is_engine_column(column: str) -> bool:
    group, _, key = column.lower().partition(".")
    return group in (_GROUPS if key else _PLAIN)


def _fields(given: dict[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, values in given.items():
        group, _, key = name.partition(".")
        if key:
            fields.setdefault(group.lower(), {})[key] = values
        else:
            fields["names" if name.lower() == "name" else name.lower()] = values
    if {"x", "y"} <= fields.keys():
        fields["at"] = np.column_stack((fields.pop("x"), fields.pop("y")))
    return fields


def _attribute(value: Any) -> Attribute:
    """Convert a cell to an attribute. A data frame has several ways to mark a missing value."""
    value = value.item() if isinstance(value, np.generic) else value
    if value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT")):
        return MISSING
    return value if isinstance(value, Attribute) else str(value)


def _column(values: Any, count: int, dimensions: int = 0) -> list[Any]:
    """A list of `count` values with the given dimensions. A single value is repeated."""
    listed = values.tolist() if hasattr(values, "tolist") else values
    is_column = isinstance(listed, list | tuple | range) and np.ndim(listed[:1]) > dimensions
    return list(listed) if is_column else [listed] * count
