"""What the stand-in model says, and how its tokens are counted."""

import json
import math
import random
import re
from typing import Any

WORDS_IN_A_LINE = 25
WORDS = re.findall(
    r"\w+",
    """I you we they the a and but that about with for after before today tomorrow morning evening
    think heard hope wonder should could will have been was is not really perhaps again together
    work home friend neighbour market garden weather dinner news plan help talk meet visit bring
    good quiet busy late early kind strange little long new""",
)
INVENTED = "the Glass Lighthouse"
FEWEST_ITEMS, MOST_ITEMS = 1, 3
#: How far a number ranges if the schema leaves one end open, or both.
OPEN_RANGE = 10
DECIMALS = 2
TOKEN = re.compile(r" ?[A-Za-z]{1,7}| ?[!-/:-@\[-`{-~]{1,2}|.", re.DOTALL)


def count_tokens(text: str) -> int:
    """A token is up to 7 letters or 2 signs, with any space before them, or any other byte."""
    return len(TOKEN.findall(text.encode().decode("latin-1")))


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def prose(chance: random.Random) -> str:
    return " ".join(chance.choices(WORDS, k=WORDS_IN_A_LINE)).capitalize() + "."


def draw(root: dict[str, Any], chance: random.Random, invented: str | None = None) -> Any:
    """A value that fits a schema, with each choice uniform. `invented` replaces every enum's."""

    def value(schema: dict[str, Any]) -> Any:
        match schema:
            case {"$ref": reference}:
                return value(root["$defs"][reference.rpartition("/")[2]])
            case {"const": constant}:
                return constant
            case {"enum": options}:
                return invented or chance.choice(options)
            case {"anyOf": branches}:
                return value(chance.choice(branches))
            case {"type": [*types]}:
                return value(schema | {"type": chance.choice(types)})
            case {"type": "object"}:
                return {name: value(part) for name, part in schema.get("properties", {}).items()}
            case {"type": "array"}:
                fewest = schema.get("minItems", min(FEWEST_ITEMS, schema.get("maxItems", math.inf)))
                length = chance.randint(fewest, schema.get("maxItems", max(MOST_ITEMS, fewest)))
                return [value(schema.get("items", {})) for _ in range(length)]
            case {"type": "integer"}:
                low, high = _range(schema, step=1)
                return chance.randint(math.ceil(low), math.floor(high))
            case {"type": "number"}:
                low, high = _range(schema, step=10**-DECIMALS)
                return min(max(round(chance.uniform(low, high), DECIMALS), low), high)
            case {"type": "boolean"}:
                return chance.choice([False, True])
            case {"type": "null"}:
                return None
        return prose(chance)[: schema.get("maxLength")]

    return value(root)


def _range(schema: dict[str, Any], step: float) -> tuple[float, float]:
    low = schema.get("minimum", schema.get("exclusiveMinimum", -math.inf) + step)
    high = schema.get("maximum", schema.get("exclusiveMaximum", math.inf) - step)
    if math.isinf(low):
        low = 0 if high > 0 else high - OPEN_RANGE
    return low, low + OPEN_RANGE if math.isinf(high) else high
