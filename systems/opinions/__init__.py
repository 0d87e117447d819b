"""Stances on topics, which move by bounded confidence."""
