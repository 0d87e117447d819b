"""Townsfolk: an entity-component-system engine for societies of generative agents.

The public names are listed in `public.py`. They are imported on first use, so `import townsfolk`
loads nothing.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from townsfolk.public import *  # noqa: F403


def __getattr__(name: str) -> Any:
    if name in ("__all__", "__version__") or (name.isidentifier() and not name.startswith("_")):
        # `from townsfolk import ecs` asks here first, and must not load the layers above.
        if find_spec(f"townsfolk.{name}"):
            return import_module(f"townsfolk.{name}")
        public = import_module("townsfolk.public")
        if name in ("__all__", "__version__", *public.__all__):
            return getattr(public, name)
    raise AttributeError(f"module 'townsfolk' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(import_module("townsfolk.public").__all__)
