"""Measurements over many seeds, each with the targets that it must meet."""
