"""Behaviour: one module a system, each beside its kernels. `tick.py` puts them in order."""
