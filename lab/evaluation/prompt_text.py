"""Reading the engine's English prompts, for scripted players."""

import re

from townsfolk.minds.model.text_mind import TextPrompt

_NUMBERED = re.compile(r"^(\d+)\. (.*)$", re.MULTILINE)


def asked(prompt: TextPrompt) -> str:
    """The user's message: the situation, the memories and the question."""
    return prompt.messages[1]["content"]


def numbered(prompt: TextPrompt) -> dict[int, str]:
    """The options, moves or news that are listed."""
    return {int(number): text for number, text in _NUMBERED.findall(asked(prompt))}


def number_of(prompt: TextPrompt, words: str) -> int | None:
    """The number of the first that has some words in it."""
    return next((number for number, text in numbered(prompt).items() if words in text), None)
