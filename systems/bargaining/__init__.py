"""Conversations about a price, or about a package of several issues."""
