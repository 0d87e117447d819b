"""Writing a city as a scenario to edit, with a CSV table for each role."""

import csv
import io
import json
from typing import Any

import tomli_w

from townsfolk.ecs import Array
from townsfolk.worlds.readers.osm.city import City

_ABOUT_THE_MAP = """\
# In `rows`, one can walk on streets (:), bridges (=), steps (;), grass (.) and floors (_),
# and not on buildings (#), water (~) or other ground (,).
"""


def files_of(city: City, scenario_name: str) -> dict[str, str]:
    """The text of each file, by name."""
    tables = {f"{role}s.csv": role for role in city.tables}
    keys = dict(city.document)
    head = {key: keys.pop(key) for key in ("name", "description")}
    places, drawing = keys.pop("places"), dict(keys.pop("map"))
    rows = "\n".join(drawing.pop("rows"))
    parts = [
        tomli_w.dumps(head),
        _one_a_line(
            "populations", [{"role": role, "table": name} for name, role in tables.items()]
        ),
        _one_a_line("places", places),
        *(
            f"[roles.{role}]\n{_one_a_line('routine', spec['routine'])}"
            for role, spec in keys.pop("roles").items()
        ),
        tomli_w.dumps(keys),
        _ABOUT_THE_MAP + "[map]",
        "".join(f"{key} = {_inline(value)}\n" for key, value in drawing.items()),
        f"rows = '''\n{rows}\n'''\n",
    ]
    files = {name: _csv(city.tables[role]) for name, role in tables.items()}
    return {scenario_name: "\n".join(parts)} | files


def _one_a_line(key: str, entries: list[dict[str, Any]]) -> str:
    """tomli_w would give a line to each number of each tile."""
    return f"{key} = [\n" + "".join(f"  {_inline(entry)},\n" for entry in entries) + "]\n"


def _inline(value: Any) -> str:
    if not isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    pairs = (f"{k if k.isidentifier() else _inline(k)} = {_inline(v)}" for k, v in value.items())
    return f"{{ {', '.join(pairs)} }}"


def _csv(table: dict[str, Array]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([table, *zip(*table.values(), strict=True)])
    return text.getvalue()
