import pytest

import townsfolk as tf
from townsfolk.lab.negotiation import negotiate

pytestmark = pytest.mark.real_model


def test_a_real_model_plays_an_unchanged_config_within_its_limits(ollama, corpus):
    provider = tf.connect(ollama.model, kind="ollama", base_url=ollama.url)
    mind = tf.ModelMind(provider, concurrency=1, timeout_seconds=300, tolerated_fallbacks=1)
    config = corpus / "negotiation/laptop_negotiation-config_no_reflect.json"
    results = negotiate(config, 1, mind=mind)

    [episode] = results.episodes
    assert episode.valid
    answers, fallbacks = results.model["answers"], results.model["fallbacks"]
    assert answers + fallbacks == len(episode.messages) + 1, "each turn, and the outputs"
    assert answers > fallbacks
    floor, budget = episode.variables["floor"], episode.variables["budget"]
    for each in episode.messages:
        if each.price is not None:
            assert each.price <= budget if each.agent == "Buyer" else each.price >= floor
    worth = (budget - episode.price) / budget if episode.deal else 0
    assert episode.utilities["Buyer"] == pytest.approx(worth)
