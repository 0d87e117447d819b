import pytest

import townsfolk as tf
from townsfolk import lab

pytestmark = pytest.mark.real_model


def test_a_real_model_plays_the_standard_tasks_and_gets_a_score(ollama, tmp_path):
    provider = tf.connect(ollama.model, kind="ollama", base_url=ollama.url)
    result = lab.evaluate(tf.ModelMind(provider, timeout_seconds=300), seeds=1, out=tmp_path)
    print(result, result.cost, result.invalid_share)
    assert (result.failures, len(result.scores)) == ([], 8)
    assert result.score is not None
    assert result.invalid_share < 1
    ollama.stop()
    try:
        assert all(episode.replay() for episode in lab.load_evaluation(tmp_path).episodes)
    finally:
        ollama.start()
