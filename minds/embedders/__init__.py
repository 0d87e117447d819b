"""Embedders that see meaning. Each needs an extra."""
