"""Experiments: the arms of a world or a negotiation, over shared seeds."""
