"""The compiled loops of the channels."""
