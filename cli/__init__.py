"""The `townsfolk` command: parse, call, print."""

from townsfolk.cli.app import main

__all__ = ["main"]
