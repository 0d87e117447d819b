import json
from dataclasses import replace

import pytest

from townsfolk.minds.providers import Message, ProviderError, Request, connect, preflight

pytestmark = pytest.mark.real_model

PLACES = ["bakery", "library", "park"]
SCHEMA = {
    "type": "object",
    "properties": {"place": {"enum": PLACES}, "why": {"type": "string", "maxLength": 60}},
    "required": ["place", "why"],
    "additionalProperties": False,
}
REQUEST = Request((Message("user", "You are hungry. Where do you go, and why?"),), SCHEMA, 100)


def test_a_real_model_answers_within_the_schema_and_the_limit(ollama):
    provider = connect(ollama.model, kind="ollama", base_url=ollama.url)
    preflight(provider)

    reply = provider.complete(REQUEST)
    assert json.loads(reply.text)["place"] in PLACES
    assert reply.prompt_tokens > 0
    assert not reply.cut_off

    short = provider.complete(replace(REQUEST, max_tokens=3))
    assert (short.cut_off, short.reply_tokens) == (True, 3)


def test_an_unknown_model_and_a_stopped_server_are_told_apart(ollama):
    with pytest.raises(ProviderError, match="ollama pull") as unknown:
        preflight(connect("absent", kind="ollama", base_url=ollama.url))
    assert unknown.value.fatal

    provider = connect(ollama.model, kind="ollama", base_url=ollama.url)
    ollama.stop()
    try:
        with pytest.raises(ProviderError, match="cannot be reached"):
            preflight(provider)
    finally:
        ollama.start()
    assert preflight(provider).reply_tokens > 0
