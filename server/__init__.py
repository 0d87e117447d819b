"""Runs, worlds and negotiations over HTTP. It needs the `web` extra."""

from townsfolk.server.app import create_app, serve
from townsfolk.server.limits import Limits

__all__ = ["Limits", "create_app", "serve"]
