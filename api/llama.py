"""Memory and llama-index: an agent as a retriever, and a vector store as the memory index."""

import hashlib
import logging
import math
import re
import threading
import uuid
from typing import Any

import numpy as np

from townsfolk.ecs import Float32, Problem, TownsfolkError
from townsfolk.ecs.extras import optional
from townsfolk.ecs.reprs import short_repr
from townsfolk.runtime.setup import Extension, Setup
from townsfolk.systems.cognition.retrieval import MemoryIndex
from townsfolk.views.agents import AgentView

__all__ = ["MemoryRetriever", "vector_store_index"]

_retrievers = optional("llama_index.core.retrievers", "llama-index")
_schema = optional("llama_index.core.schema", "llama-index")
_stores = optional("llama_index.core.vector_stores", "llama-index")

#: Holds a node's id again, since some stores narrow a query by id and others by metadata.
ID_KEY = "townsfolk_phrase"
NO_FILTERS = re.compile(r"filter.*(not |un)(implemented|supported)|not support.*filter", re.I)


@short_repr
class MemoryRetriever(_retrievers.BaseRetriever):  # type: ignore[misc, name-defined]
    """What `agent.recall` gives at the time of each query, as nodes. It never changes the run."""

    def __init__(self, agent: AgentView, k: int = 5) -> None:
        if not isinstance(agent, AgentView):
            message = f"give an agent, not a {type(agent).__name__}"
            raise TownsfolkError(Problem(message, mend="Use sim.agent(name)."))
        super().__init__()
        self.agent, self.k = agent, k

    def _summary(self) -> str:
        return f"the best {self.k} of {self.agent}"

    def _retrieve(self, query_bundle: Any) -> list[Any]:
        return [
            _schema.NodeWithScore(
                node=_schema.TextNode(
                    id_=f"agent-{self.agent.id}-memory-{memory.id}",
                    text=memory.text,
                    metadata={
                        "kind": memory.kind,
                        "time": memory.time.isoformat(),
                        "importance": memory.importance,
                        "source": memory.told_by,
                    },
                ),
                score=memory.score,
            )
            for memory in self.agent.recall(query_bundle.query_str, self.k)
        ]


def vector_store_index(store: Any) -> Extension:
    """An extension by which a llama-index vector store says how like a query each memory is."""
    if not (hasattr(store, "add") and hasattr(store, "query")):
        message = f"a {type(store).__name__} is not a llama-index vector store"
        raise TownsfolkError(Problem(message, mend="Give one such as SimpleVectorStore()."))
    phrases = _PhraseStore(store)
    phrases.require_filters()
    index = MemoryIndex(phrases.compare)

    def vector_store(setup: Setup) -> None:
        setup.world.provide(index)

    return vector_store


class _PhraseStore:
    """Nodes go by their content and not by phrase number, so any worlds can share a store."""

    def __init__(self, store: Any) -> None:
        self._store = store
        self._stored: set[str] = set()
        self._lock = threading.Lock()
        self._warned = False

    def require_filters(self) -> None:
        """Try a query. An empty store may fail for other reasons, such as having no table yet."""
        try:
            self._query(np.ones(1, np.float32), [str(uuid.UUID(int=0))])
        except Exception as error:
            if isinstance(error, NotImplementedError) or NO_FILTERS.search(str(error)):
                kind = type(self._store).__name__
                message = f"a {kind} cannot narrow a query to one agent's memories ({error})"
                mend = "Use a store that takes metadata filters, such as SimpleVectorStore."
                raise TownsfolkError(Problem(message, mend=mend)) from None

    def compare(self, query: Float32, texts: list[str], vectors: Float32) -> Float32:
        likeness = np.zeros(len(texts), np.float32)
        # A zero vector has no cosine, and is like nothing.
        asked = np.flatnonzero(vectors.any(axis=1) & query.any())
        if not len(asked):
            return likeness
        ids = [_id_of(texts[row], vectors[row]) for row in asked]
        rows = dict(zip(ids, asked, strict=True))
        with self._lock:
            if new := [id for id in rows if id not in self._stored]:
                self._store.add([_node(id, texts[rows[id]], vectors[rows[id]]) for id in new])
                self._stored.update(new)
            given = self._query(query, list(rows))
        likeness[asked] = [given.get(id, math.nan) for id in ids]
        if np.isfinite(likeness).all():
            return likeness
        # Stores have scales of their own, so cosines cannot fill just the gaps.
        self._warn_once()
        likeness[:] = (vectors * query).sum(axis=1)
        return likeness

    def _query(self, query: Float32, ids: list[str]) -> dict[str, float]:
        among = _stores.MetadataFilter(key=ID_KEY, value=ids, operator=_stores.FilterOperator.IN)
        result = self._store.query(
            _stores.VectorStoreQuery(
                query_embedding=query.tolist(),
                similarity_top_k=len(ids),
                node_ids=ids,
                filters=_stores.MetadataFilters(filters=[among]),
            )
        )
        found = result.ids or [node.node_id for node in result.nodes or ()]
        return dict(zip(found, result.similarities or (), strict=False))

    def _warn_once(self) -> None:
        if not self._warned:
            self._warned = True
            logging.getLogger("townsfolk").warning(
                "The vector store did not score all the memories it was asked about. "
                "Such queries use the built-in index."
            )


def _id_of(text: str, vector: Float32) -> str:
    """A UUID, since some stores take no other id."""
    hashed = hashlib.blake2b(vector.tobytes() + text.encode(errors="replace"), digest_size=16)
    return str(uuid.UUID(bytes=hashed.digest()))


def _node(id: str, text: str, vector: Float32) -> Any:
    return _schema.TextNode(id_=id, text=text, embedding=vector.tolist(), metadata={ID_KEY: id})
