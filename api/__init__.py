"""Townsfolk: an entity-component-system engine for societies of generative agents.

These are the public names. Each is imported on first use, so `import townsfolk` loads nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from townsfolk.public import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # `from townsfolk import ecs` asks here first, and must not load the layers above.
    if name not in _LAYERS and (name in ("__all__", "__version__") or not name.startswith("_")):
        public = import_module("townsfolk.public")
        if name in ("__all__", "__version__", *public.__all__):
            return getattr(public, name)
    raise AttributeError(f"module 'townsfolk' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(import_module("townsfolk.public").__all__)


_LAYERS = ("ecs", "components", "minds", "systems", "worlds", "cli", "public")
