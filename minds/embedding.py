"""Text as vectors, for relevance and alignment."""

import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from townsfolk.components.phrases import Phrases
from townsfolk.ecs import Float32, Resource

# Scripts that are written without spaces: Thai, kana and Han.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_TOKEN = re.compile(f"([{_UNSPACED}]+)|([^\\W{_UNSPACED}]+)")
_GRAM = 4
_SHORT_WORD = 3
#: Those that were asked longest ago go first.
MOST_QUERIES_KEPT = 1024


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> Float32:
        """One row for each text, of length 1 or all zero. A text always gets the same row."""


@dataclass(frozen=True)
class LexicalEmbedder:
    """Hashed words and character n-grams. It needs no download, and sees spelling, not meaning."""

    dimensions: int = 512

    def embed(self, texts: Sequence[str]) -> Float32:
        vectors = np.zeros((len(texts), self.dimensions), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for feature, weight in _features(text):
                bits = zlib.crc32(feature.encode(errors="replace"))
                vector[(bits >> 1) % self.dimensions] += weight if bits & 1 else -weight
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        np.divide(vectors, lengths, out=vectors, where=lengths > 0)
        return vectors


def _features(text: str) -> Iterator[tuple[str, float]]:
    for run, word in _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold()):
        yield from ((character, 0.5) for character in run)
        yield from ((run[i : i + 2], 1.0) for i in range(len(run) - 1))
        if word:
            # Short words are mostly grammar, and beginnings say more than endings.
            yield f"<{word}>", 1.0 if len(word) > _SHORT_WORD else 0.4
            marked = f"<{word}"
            starts = range(len(marked) - _GRAM + 1)
            yield from ((marked[i : i + _GRAM], 0.8 / (i + 1)) for i in starts)


class PhraseVectors(Resource):
    """The embedding of every phrase, made once. An embedder that raises leaves it as it was."""

    def __init__(self, phrases: Phrases, embedder: Embedder) -> None:
        self.embedder = embedder
        #: What was embedded for each row of the table.
        self.texts: dict[int, str] = {}
        self._phrases = phrases
        self._vectors = np.zeros((0, 0), np.float32)
        self._row_of: dict[str, int] = {}
        self._queries: dict[str, Float32] = {}

    def table(self) -> Float32:
        """A row for each phrase, with spare rows after them."""
        if unembedded := self._phrases.unembedded:
            blank = {"subject": "", "object": "", "place": ""}
            texts = {p: self._phrases[p].format(**blank) for p in sorted(unembedded)}
            # After a restore every phrase counts as new, but most are where they were.
            if new := {p: text for p, text in texts.items() if self.texts.get(p) != text}:
                self._put(new, self.embedder.embed(list(new.values())))
            unembedded.clear()
        return self._vectors

    def of(self, text: str) -> Float32:
        """A table of one row for any text, which does not become a phrase."""
        table = self.table()
        if (row := self._row_of.get(text)) is not None:
            return table[[row]]
        if (vector := self._queries.pop(text, None)) is None:
            vector = np.array(self.embedder.embed([text]), np.float32)
        self._queries[text] = vector
        if len(self._queries) > MOST_QUERIES_KEPT:
            del self._queries[next(iter(self._queries))]
        return vector

    def _put(self, texts: dict[int, str], vectors: Float32) -> None:
        if (last := max(texts)) >= len(self._vectors):
            old = self._vectors
            self._vectors = np.zeros((last * 3 // 2 + 1, vectors.shape[1]), np.float32)
            self._vectors[: len(old), : old.shape[1]] = old
        self._vectors[list(texts)] = vectors
        for row, text in texts.items():
            if row in self.texts and self._row_of.get(self.texts[row]) == row:
                del self._row_of[self.texts[row]]
            self.texts[row], self._row_of[text] = text, row
