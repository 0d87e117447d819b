"""The compiled loops of `routing`."""
