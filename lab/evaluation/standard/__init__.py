"""The standard tasks. Each is a TOML file, beside the module of its reference player.

A reference is a class. One is made for each episode, and is called with each prompt.
"""

from importlib import import_module
from typing import Any


def standard_reference(task: str) -> Any:
    return import_module(f"{__name__}.{task}").Reference
