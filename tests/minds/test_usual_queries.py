import numpy as np

from townsfolk.components.phrases import Phrases
from townsfolk.minds.embedding import LexicalEmbedder, PhraseVectors


def test_a_kept_cosine_is_forgotten_when_its_phrase_number_is_used_again():
    phrases = Phrases()
    queries = np.array([phrases.text("eating a meal")], np.int32)
    phrases.pin()
    passing = phrases.text("a good soup")
    vectors = PhraseVectors(phrases, LexicalEmbedder())
    vectors.usual(queries)[1][:] = 0.5
    phrases.keep_only([])
    assert phrases.text("a broken fence") == passing
    cosines = vectors.usual(queries)[1]
    assert cosines[0, queries[0]] == 0.5
    assert np.isnan(cosines[0, passing])
