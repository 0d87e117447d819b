"""Reading whom each agent follows from a column of a population's table."""

import re

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.worlds.schema.attributes import Attribute, spelt_as_in
from townsfolk.worlds.schema.scenario import PopulationSpec

#: An entry in quotes, or else all up to the next comma or semicolon.
_ENTRY = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'(?=\s*(?:[,;，；、]|$))|([^,;，；、]+))""")


def follows_in(groups: list[PopulationSpec], column: str, ids: str | None) -> dict[str, list[str]]:
    """A cell is a list such as "[3, 17]" or "Ada; Bo". A whole number is a row, counted from 0."""
    by_id: dict[str, str] = {}
    for group, values in _columns(groups, ids, "ids") if ids else ():
        by_id |= {_text(value): name for value, name in zip(values, group.names, strict=True)}
    follows = {}
    for group, cells in _columns(groups, column, "follows"):
        known = by_id or {str(row): name for row, name in enumerate(group.names)}
        if not ids and any(name in known and known[name] != name for name in group.names):
            mend = "Keep the column that the lists refer to as an attribute, and name it in `ids`."
            raise TownsfolkError(Problem("a number could be a name or a row", mend=mend))
        for name, cell in zip(group.names, cells, strict=True):
            entries = ("".join(each).strip() for each in _ENTRY.findall(_text(cell).strip("[] ")))
            follows[name] = [known.get(entry, entry) for entry in entries if entry]
    return follows


def _columns(
    groups: list[PopulationSpec], name: str, key: str
) -> list[tuple[PopulationSpec, list[Attribute]]]:
    found = [(group, spelt_as_in(group.attributes, name)) for group in groups]
    if not any(own for _, own in found):
        kept = [each for group in groups for each in group.attributes]
        problem = unknown(f"attribute for `{key}` called", name, kept)
        raise TownsfolkError(problem, "A population must `keep` that column of its table.")
    return [(group, group.attributes[own]) for group, own in found if own]


def _text(value: Attribute) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
