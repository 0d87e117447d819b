"""Embedders that see meaning. Their libraries are imported when they are first used."""

from townsfolk.minds.embedders.minilm import MiniLM
from townsfolk.minds.embedders.naming import embedder_named
from townsfolk.minds.embedders.remote import LlamaIndexEmbedder, ProviderEmbedder

__all__ = ["LlamaIndexEmbedder", "MiniLM", "ProviderEmbedder", "embedder_named"]
