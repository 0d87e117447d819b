"""Scenarios: their schema, how they are built, read and checked, and the bundled ones."""
