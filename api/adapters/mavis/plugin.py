"""Listeners: plugins, and functions that get each spoken line. None of them can stop a run."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import entry_points
from typing import Any, ClassVar, TypeVar

from townsfolk.ecs import TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.ecs.reprs import short_repr
from townsfolk.runtime.mavis_listeners import ENTRY_POINT_GROUP
from townsfolk.runtime.user_code import name_of

F = TypeVar("F", bound=Callable[..., object])
ChatListener = Callable[[str, str], object]
#: For the whole process, as in MAVIS: they hear every game.
CHAT_LISTENERS: list[ChatListener] = []


def subscribe_chat_line(callback: ChatListener) -> None:
    """Call `callback(speaker, text)` with each line, once its step is over."""
    if callback not in CHAT_LISTENERS:
        CHAT_LISTENERS.append(callback)


def unsubscribe_chat_line(callback: ChatListener) -> None:
    if callback in CHAT_LISTENERS:
        CHAT_LISTENERS.remove(callback)


@contextmanager
def reporting(name: str) -> Iterator[None]:
    try:
        yield
    except Exception:
        logging.getLogger("townsfolk").exception("%s raised; the run goes on", name)


@short_repr
class Plugin:
    """A base for plugins. Any object with some of these methods will do as well."""

    name = "base"

    def setup(self, ctx: dict[str, Any] | None = None) -> None:
        """Called before the first step, with the `game`, the `config` and the `simulator`."""

    def on_event(self, evt: dict[str, Any]) -> None:
        """Called with each message of the types agent, time, chat_line and story."""

    def teardown(self) -> None:
        """Called by `Simulator.plugin_teardown`."""


@short_repr
class PluginManager:
    """Some plugins, and the process's factories of plugins by name."""

    REGISTRY: ClassVar[dict[str, Callable[..., object]]] = {}

    def __init__(self, plugins: Iterable[object] | None = None) -> None:
        self.plugins = list(plugins or ())
        self._set_up = 0

    @classmethod
    def register(cls, name: str) -> Callable[[F], F]:
        def keep(factory: F) -> F:
            cls.REGISTRY[name] = factory
            return factory

        return keep

    @classmethod
    def discover(cls) -> list[str]:
        """Register the installed plugins, and return the names that are new."""
        known = set(cls.REGISTRY)
        for point in entry_points(group=ENTRY_POINT_GROUP):
            with reporting(f"{point.name}.load"):
                cls.REGISTRY.setdefault(point.name, point.load())
        return sorted(cls.REGISTRY.keys() - known)

    def mount(self, plugin: object) -> object:
        self.plugins.append(plugin)
        return plugin

    def mount_by_name(self, name: str, **options: Any) -> object:
        if name not in self.REGISTRY:
            raise TownsfolkError(unknown("plugin", name, self.REGISTRY))
        return self.mount(self.REGISTRY[name](**options))

    def setup(self, ctx: dict[str, Any] | None = None) -> None:
        """Set up those that have been mounted since the last call."""
        new, self._set_up = self.plugins[self._set_up :], len(self.plugins)
        _call_each(new, "setup", ctx)

    def emit(self, evt: dict[str, Any]) -> None:
        _call_each(self.plugins, "on_event", evt)

    def teardown(self) -> None:
        plugins, self.plugins, self._set_up = self.plugins, [], 0
        _call_each(plugins, "teardown")


def _call_each(plugins: list[object], method: str, *arguments: object) -> None:
    for plugin in plugins:
        if hasattr(plugin, method):
            with reporting(f"{name_of(plugin)}.{method}"):
                getattr(plugin, method)(*arguments)
