"""Components that are Python objects, kept in a private copy of esper."""

import importlib.util
from types import ModuleType
from typing import Any, TypeVar

from townsfolk.ecs.errors import TownsfolkError
from townsfolk.ecs.reprs import short_repr

T = TypeVar("T")


def _private_esper() -> ModuleType:
    """esper keeps its state in module globals, so a world of our own takes a module of our own."""
    spec = importlib.util.find_spec("esper")
    if spec is None or spec.loader is None:
        raise TownsfolkError("object components need esper: pip install 'esper>=3.9'")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@short_repr
class Objects:
    """Dataclasses and pydantic models on entities. An entity with none costs nothing here."""

    def __init__(self) -> None:
        self._esper = _private_esper()
        self._handles: dict[int, int] = {}

    def _summary(self) -> str:
        return f"on {len(self._handles):,} entities"

    def get(self, entity: int, kind: type[T]) -> T | None:
        handle = self._handles.get(entity)
        found: T | None = self._esper.try_component(handle, kind) if handle else None
        return found

    def query(self, *kinds: type) -> list[tuple[Any, ...]]:
        """`(entity, one object of each kind)` for all that have them, in order of entity."""
        found = self._esper.get_components(int, *kinds)
        return sorted((tuple(parts) for _, parts in found), key=lambda parts: parts[0])

    def put(self, entity: int, component: object) -> None:
        if entity not in self._handles:
            # Our id rides along as a component, so that queries can return it.
            self._handles[entity] = self._esper.create_entity(entity)
        self._esper.add_component(self._handles[entity], component)

    def discard(self, entities: list[int], kind: type | None = None) -> None:
        """Take one kind of object, or all of them, from some entities."""
        for entity in self._handles.keys() & entities:
            if kind is None:
                self._esper.delete_entity(self._handles.pop(entity), immediate=True)
            elif self.get(entity, kind) is not None:
                self._esper.remove_component(self._handles[entity], kind)

    def clear(self) -> None:
        self._esper.clear_database()
        self._handles.clear()
