"""Townsfolk beside its peers. Run `python -m benchmarks`."""
