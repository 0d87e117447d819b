"""Meetings that debate a question and decide it by ballot."""
