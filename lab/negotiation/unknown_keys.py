"""Warnings about the keys of a config that nothing reads."""

from collections.abc import Collection, Iterator
from typing import Any

from townsfolk.ecs import Problem
from townsfolk.ecs.errors import MOST_PROBLEMS_SHOWN, suggest
from townsfolk.lab.negotiation.config import OUTER_KEYS, Negotiation, Output, Party, Spec
from townsfolk.lab.negotiation.variables import Range

#: NegotiationGym's files have these, and they mean nothing here.
_GYM_KEYS = ("simulation_context", "optimization_target")
_VARIABLE_KEYS = ("range", "choice", "shuffle", "expr")


def unknown_keys(config: Negotiation) -> list[Problem]:
    problems = []
    for field, table, known in _tables(config.document):
        for key in sorted(_given(table).keys() - {*known, *_GYM_KEYS}):
            is_misplaced = "config" in known and key in Spec.model_fields
            mend = 'It belongs inside "config".' if is_misplaced else suggest(key, known)
            message = (
                f"the key {key!r:.60} {f'of {field} ' * bool(field)}is unknown, and is ignored."
            )
            path = f"{field}.{key}".lstrip(".")
            problems.append(Problem(f"{message} {mend}".strip(), path, warning=True))
    return problems[:MOST_PROBLEMS_SHOWN]


def _tables(document: dict[str, Any]) -> Iterator[tuple[str, Any, Collection[str]]]:
    """Each table of a valid config: where it is, and the keys that it may have."""
    outer = _given(document)
    inner = _given(outer.get("config", document))
    if "config" in outer:
        yield "", outer, ("config", *OUTER_KEYS)
    yield "", inner, Spec.model_fields
    for field, model in (("agents", Party), ("output_variables", Output)):
        for position, table in enumerate(inner.get(field, ())):
            yield f"{field}[{position}]", table, model.model_fields
    for name, table in _variables(outer, inner):
        yield f"variables.{name}", table, _VARIABLE_KEYS
        yield f"variables.{name}.range", _given(table).get("range"), Range.model_fields


def _variables(*levels: dict[str, Any]) -> list[tuple[str, Any]]:
    tables = [each["variables"] for each in levels if isinstance(each.get("variables"), dict)]
    return sorted({name: spec for table in tables for name, spec in table.items()}.items())


def _given(table: Any) -> dict[str, Any]:
    items = table.items() if isinstance(table, dict) else ()
    return {key.strip().lower(): value for key, value in items if value is not None}
