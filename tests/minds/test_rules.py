import numpy as np
import pytest

from townsfolk.minds import LexicalEmbedder
from townsfolk.minds.rules.choosing import softmax_draw


@pytest.mark.parametrize("temperature", [0.001, 0.3, 5.0])
def test_options_are_drawn_as_often_as_softmax_says(temperature):
    scores, agents = np.array([100.2, -np.inf, 100.5, 99.9], np.float32), 20_000
    first, luck = np.arange(agents + 1) * len(scores), np.arange(agents)
    drawn = softmax_draw(np.tile(scores, agents), first, luck, temperature)
    odds = np.exp((scores - scores.max()) / temperature)
    assert np.bincount(drawn, minlength=4) / agents == pytest.approx(odds / odds.sum(), abs=0.01)


@pytest.mark.parametrize(
    "texts",
    [("Harvest party", "harvesting for parties", "a broken fence"), ("聚会", "去聚会", "篱笆")],
)
def test_the_lexical_embedder_puts_like_spellings_together(texts):
    query, like, unlike, nothing = LexicalEmbedder().embed([*texts, "?"])
    assert query @ query == pytest.approx(1)
    assert query @ like > query @ unlike + 0.2
    assert not nothing.any()
