"""The engine holds no story."""

import re
from pathlib import Path

import pytest

import townsfolk as tf

ROOT = Path(__file__).parents[1]
STORY_WORDS = {"prison", "village", "mayor", "election", "contraband", "solitary", "smallville"}


@pytest.fixture(scope="module")
def words():
    worlds = [tf.load("village"), tf.load("prison"), tf.load("town", agents=10)]
    names = [name for world in worlds[:2] for name in (world.name, *world.agent_names())]
    roles = [role for world in worlds for role in world.roles]
    # "assistant" is also what chat servers call a model's side of a conversation.
    return {word.casefold() for word in (*names, *roles)} - {"assistant"} | STORY_WORDS


@pytest.mark.parametrize("layer", ["ecs", "components", "minds", "systems"])
def test_no_role_or_word_of_a_world_is_in_the_engine(layer, words):
    pattern = re.compile(rf"(?<![a-z])({'|'.join(map(re.escape, sorted(words)))})s?(?![a-z])")
    texts = {path.name: path.read_text("utf-8").casefold() for path in (ROOT / layer).rglob("*.py")}
    assert texts
    assert {name: found for name, text in texts.items() if (found := pattern.findall(text))} == {}
