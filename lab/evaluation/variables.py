"""Drawing a task's variables, and putting their values into its document."""

import random
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from townsfolk.components.settings import Strict
from townsfolk.components.validation import validate
from townsfolk.lab.negotiation.variables import Value, Variable, Variables, fill_placeholders

SHUFFLE, MAX_SHUFFLED = "shuffle", 1_000
#: Effects, attempts and visible variables have these in braces of their own.
RESERVED = ("agent", "target", "place", "subject", "object", "amount", "hours", "value")


class _Shuffle(Strict):
    shuffle: Annotated[list[Value | dict[str, Value]], Field(min_length=1, max_length=MAX_SHUFFLED)]


def draw_variables(given: Mapping[str, Any], seed: int, file: str) -> dict[str, Any]:
    """A shuffled list `x` gives `x1`, `x2` and so on or, if its entries are tables, `x1_KEY`."""
    values, others = dict[str, Any](), dict[str, Variable]()
    for name, spec in given.items():
        field = f"variables.{name}"
        if not (isinstance(spec, dict) and isinstance(spec.get(SHUFFLE), list)):
            others[name] = validate(Variable, spec, file, field)
            continue
        entries = validate(_Shuffle, spec, file, field).shuffle
        random.Random(f"{seed} {name}").shuffle(entries)
        for number, entry in enumerate(entries, 1):
            parts = entry if isinstance(entry, dict) else {"": entry}
            values |= {f"{name}{number}_{key}".rstrip("_"): each for key, each in parts.items()}
    return Variables(_constants(values) | others, file, False).draw(random.Random(seed))


def calculate(expression: str, values: Mapping[str, Any], name: str, file: str) -> Any:
    """Arithmetic over some values, as in a variable."""
    variables = _constants(values) | {name: validate(Variable, {"expr": expression}, file, name)}
    return Variables(variables, file, False).draw(random.Random(0))[name]


def filled(document: Any, values: Mapping[str, Any]) -> Any:
    """In keys and texts. A text that is only `{name}` becomes the value, which may be a number."""
    if isinstance(document, dict):
        return {
            fill_placeholders(key, values): filled(each, values) for key, each in document.items()
        }
    if isinstance(document, list):
        return [filled(each, values) for each in document]
    if not isinstance(document, str):
        return document
    if document[:1] + document[-1:] == "{}" and (name := document[1:-1].strip()) in values:
        return values[name]
    return fill_placeholders(document, values)


def _constants(values: Mapping[str, Any]) -> dict[str, Variable]:
    plain = {name: each for name, each in values.items() if isinstance(each, str | int | float)}
    return {name: Variable.model_construct(choice=[each]) for name, each in plain.items()}
