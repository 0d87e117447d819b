"""Quickest routes and travel times, on maps with speeds, links or gates."""
