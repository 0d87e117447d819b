"""Systems emit batches of arrays. Events are made from them only when somebody asks."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any, TypeAlias

import numpy as np

from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Array, Bool, Int32, Rows, World
from townsfolk.ecs.arrays import positions, where
from townsfolk.ecs.ids import USERS, is_built_in, stored_id
from townsfolk.ecs.reprs import short_repr
from townsfolk.events import KINDS, Event


@short_repr
class EventContext:
    """What a function given to `setup.event` needs to turn a batch into events."""

    def __init__(self, *, world: World, only: Int32 | None = None) -> None:
        self.world, self._only = world, only
        #: When the tick began.
        self.time: datetime = world.clock.at(world.events.began)
        #: For your own notes. It lasts while one tick's batches are read, so an event can be made once.
        self.seen: set[object] = set()

    def _summary(self) -> str:
        return f"at {self.time}"

    def name(self, entity: int) -> str:
        return self.world[Glossary].name(entity)

    def name_or_none(self, entity: int) -> str | None:
        return None if entity == NONE else self.name(entity)

    def wanted(self, entities: Array) -> Bool:
        """Whether the reader asks for each agent. A recording of a crowd follows only a few."""
        if self._only is None:
            return np.ones(len(entities), bool)
        followed: Bool = positions(self._only, entities) != NONE
        return followed

    def involving(self, *columns: Array) -> Rows:
        """The positions in a batch at which any of some columns of entities has a wanted agent."""
        return where(np.logical_or.reduce([self.wanted(entities) for entities in columns]))


EventReader: TypeAlias = Callable[[EventContext, Any], Iterable[Event]]


class EventKinds:
    """The events of a world, and how each is made."""

    def __init__(self) -> None:
        #: By the class of a batch: each class of event that is made from it, and how.
        self.readers: dict[type, dict[type[Event], EventReader]] = {}
        self.by_id: dict[str, type[Event]] = {}
        #: The ids of those that a recording keeps.
        self.logged: list[str] = []
        #: The id of the event that each export lists.
        self.exports: dict[str, str] = {}


def event_id(kind: type[Event]) -> str:
    """Its name in a run's log. A user's class with one of our names is "user:Name"."""
    name = stored_id(kind)
    return USERS + name if name in KINDS and not is_built_in(kind) else name


def read_events(
    world: World, kinds: tuple[type[Event], ...], only: Int32 | None = None
) -> list[Event]:
    """With `only`, in rising order, just the story and what involves those agents."""
    return read_batches(world, world.events, kinds, only)


def read_batches(
    world: World,
    batches: Iterable[object],
    kinds: tuple[type[Event], ...],
    only: Int32 | None = None,
) -> list[Event]:
    context, readers = EventContext(world=world, only=only), world[EventKinds].readers
    return [
        event
        for batch in batches
        for kind, read in readers.get(type(batch), {}).items()
        if issubclass(kind, kinds or Event)
        for event in read(context, batch)
    ]
