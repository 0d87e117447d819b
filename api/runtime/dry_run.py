"""A copy of a simulation that costs nothing to run: a stand-in takes the place of each model."""

import json
import random
from dataclasses import dataclass
from typing import Any

from townsfolk.minds.providers import Reply, Request
from townsfolk.runtime.user_code import UserCode

WORDS_IN_A_LINE = 25
_SYLLABLES = ("ba", "de", "fi", "lo", "mu", "na", "re", "so", "ti", "vo")


@dataclass(frozen=True)
class StandIn:
    """Picks among what is legal at random, and writes lines of ordinary length."""

    #: The name of the mind, by which its cost is told from another's.
    model: str

    def complete(self, request: Request) -> Reply:
        return Reply(json.dumps(any_reply(request.schema, random.Random(request.seed))))


def dry_run_parts(parts: UserCode) -> UserCode:
    """The caller's code without a remote embedder, which would cost money."""
    parts = parts.copy()
    if getattr(parts["embedder"], "remote", False):
        parts["embedder"] = None
    return parts


def any_reply(schema: dict[str, Any], dice: random.Random) -> Any:
    """A value that fits a reply's schema."""
    match schema:
        case {"anyOf": branches}:
            return any_reply(dice.choice(branches), dice)
        case {"enum": values}:
            return dice.choice(values)
        case {"properties": properties}:
            return {name: any_reply(part, dice) for name, part in properties.items()}
        case {"items": items, "minItems": least, "maxItems": most}:
            return [any_reply(items, dice) for _ in range(dice.randint(least, most))]
        case {"type": "string", "maxLength": longest}:
            words = ("".join(dice.choices(_SYLLABLES, k=2)) for _ in range(WORDS_IN_A_LINE))
            return " ".join(words)[:longest]
        case {"type": "integer" | "number"}:
            low = int(schema.get("minimum", 0))
            return dice.randint(low, int(schema.get("maximum", low)))
        case {"type": "boolean"}:
            return dice.choice((True, False))
    return None
