"""Agents that do not think. `random` is the zero of the scale, and no task should reward the rest."""

import random
from typing import Any

from townsfolk.lab.evaluation.prompt_text import number_of
from townsfolk.minds.forfeits import SILENCE
from townsfolk.minds.model.text_mind import TextFunction, TextPrompt
from townsfolk.runtime.dry_run import any_reply

RANDOM = "random"


def at_random(prompt: TextPrompt) -> Any:
    # A repair has more messages, and so another draw.
    return any_reply(prompt.schema, random.Random(f"{prompt.seed} {len(prompt.messages)}"))


def first(prompt: TextPrompt) -> Any:
    return _first(prompt.schema)


def silent(prompt: TextPrompt) -> Any:
    """It chooses at random, and never speaks, offers, posts or agrees."""
    quiet = {"say": SILENCE, "acts": [], "action": "nothing", "yes": False}
    return at_random(prompt) | quiet | _move(prompt, "speak,")


def accepting(prompt: TextPrompt) -> Any:
    """It chooses at random, and says yes to all that is put to it."""
    acts = prompt.schema["properties"].get("acts", {}).get("items", {}).get("properties", {})
    can_accept = "accept" in acts.get("act", {}).get("enum", ())
    yes = {"say": f"Yes ({prompt.seed}).", "acts": [{"act": "accept"}] * can_accept, "yes": True}
    return at_random(prompt) | yes | (_move(prompt, "accept ") or _move(prompt, "speak,"))


def invalid(prompt: TextPrompt) -> Any:
    return "I would rather not say."


def parrot(prompt: TextPrompt) -> Any:
    """It chooses at random, and says its goal aloud, which is the last line but one of its character."""
    goal = prompt.messages[0]["content"].splitlines()[-2]
    words = {"say": goal, "text": goal, "acts": [{"act": "tell", "what": goal}]}
    return at_random(prompt) | words | _move(prompt, "speak,")


def _move(prompt: TextPrompt, words: str) -> dict[str, int]:
    number = number_of(prompt, words) if "move" in prompt.schema["properties"] else None
    return {"move": number} if number else {}


def _first(schema: dict[str, Any]) -> Any:
    match schema:
        case {"anyOf": [branch, *_]}:
            return _first(branch)
        case {"enum": [value, *_]}:
            return value
        case {"properties": properties}:
            return {name: _first(part) for name, part in properties.items()}
        case {"items": items, "minItems": least}:
            return [_first(items)] * max(least, 1)
        case {"type": "integer" | "number"}:
            return schema.get("minimum", 0)
    return True if schema.get("type") == "boolean" else "First."


SIMPLE_AGENTS: dict[str, TextFunction] = {
    RANDOM: at_random,
    "first": first,
    "silent": silent,
    "accepting": accepting,
    "invalid": invalid,
    "parrot": parrot,
}
