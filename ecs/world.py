"""The world: entities, their components, and the resources they share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache, reduce
from typing import Any, SupportsIndex, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from townsfolk.ecs.arrays import NONE, Array, Bool, Int32, Rows, distinct
from townsfolk.ecs.clock import Clock
from townsfolk.ecs.commands import Commands
from townsfolk.ecs.component import Component, Pool, Values
from townsfolk.ecs.errors import StaleEntityError, TownsfolkError
from townsfolk.ecs.events import Events
from townsfolk.ecs.ids import StoredIds, is_built_in
from townsfolk.ecs.names import NameTable
from townsfolk.ecs.native.params import ParamCache, SystemParams
from townsfolk.ecs.native.threads import Threads
from townsfolk.ecs.objects import Objects
from townsfolk.ecs.pools import GrowingPoolTable, PoolTable, table_for
from townsfolk.ecs.reprs import counted, short_repr
from townsfolk.ecs.resources import Resource, State, warn_of_unsaved_fields
from townsfolk.ecs.rng import RandomStream, StreamSeed, stable_key
from townsfolk.ecs.storage import Table
from townsfolk.ecs.validator import Validator, called_by_user

T = TypeVar("T")
C = TypeVar("C", bound=Component)
LAST_ID = 2**31 - 1


class Access(Enum):
    READ = "between ticks, or while a question is out"
    SYSTEM = "inside a phase: values may change, and structure may not"
    EDIT = "setting up, or at the end of a phase: anything may change"


#: Looking a member up on its enum is slow.
_READ = Access.READ


class Entity(Component):
    """Held by everything that exists."""


@dataclass
class SeedAndIds(State):
    __stored_as__ = "Origin"

    seed: int
    next_id: int = 0


@short_repr
@dataclass(frozen=True)
class Query:
    """The entities that matched. `query[Kind]` gives their rows in that component."""

    entities: Int32
    _rows: dict[type, Rows]

    def __getitem__(self, kind: type[Component]) -> Rows:
        return self._rows[kind]

    def __len__(self) -> int:
        return len(self.entities)


@short_repr
class World:
    """`world[Kind]` gives a component's columns, or a resource. Ids are never used twice."""

    def __init__(self, seed: int = 0, clock: Clock | None = None) -> None:
        if not isinstance(seed, SupportsIndex):
            raise TownsfolkError(f"a seed is a whole number, not {seed!r}")
        self.clock = clock or Clock()
        self.commands = Commands(self)
        self.events = Events()
        self.objects = Objects()
        self.threads = Threads()
        self._cache = ParamCache()
        self.tables: dict[type, Table] = {}
        self.stored_ids = StoredIds()
        #: What the numbers in columns stand for, by their `refers_to`. Snapshots store the tables
        #: that have a text as key. One that has a `State` class as key is stored in that state.
        self.name_tables: dict[object, NameTable] = {}
        self.validator = Validator(self.tables, self.name_tables)
        self.access = Access.READ
        self.resources: dict[type, Any] = {}
        self.object_kinds: list[type] = []
        #: For a component, the first values of those that are attached to it.
        self.attached: dict[type, list[Values]] = {}
        self._on_remove: dict[type, list[Callable[[World, Rows], None]]] = {}
        self.resources[Clock] = self.clock
        self.stored_ids.claim(Clock)
        self.provide(SeedAndIds(int(seed)))
        self.register(Entity)

    def _summary(self) -> str:
        components = counted(len(self.tables), "component")
        return f"tick {self.clock.tick:,}, {len(self.read(Entity)):,} entities, {components}"

    def __getitem__(self, kind: type[T]) -> T:
        try:
            return self._given[kind]  # type: ignore[no-any-return]
        except KeyError:
            pass
        found: T
        if self.validator.touched is not None and kind in self.tables and called_by_user():
            self._touch([kind])
        if kind in self._known:
            found = self._known[kind]
        elif (table := self.tables.get(kind)) is not None:
            if self._access is _READ:
                return table.for_users() if called_by_user() else table.readable  # type: ignore[return-value]
            found = table.writable
        elif isinstance(kind, type) and issubclass(kind, SystemParams):
            found = self._cache.gather(kind, self)  # type: ignore[assignment]
        elif (found := self.resources.get(kind)) is None:  # type: ignore[assignment]
            raise _absent(kind)
        self._known[kind] = found
        return found

    @property
    def access(self) -> Access:
        return self._access

    @access.setter
    def access(self, access: Access) -> None:
        self._access = access
        self._known = self._cache.for_reading if access is _READ else self._cache.for_writing
        # While users' code runs, each lookup takes the slow path, which notes what it touches.
        self._given = self._known if self.validator.touched is None else {}

    def read(self, kind: type[C]) -> C:
        """A component's columns, read-only in a system too. One compiled kernel then serves both."""
        columns: C = self.tables[kind].readable
        return columns

    def __contains__(self, kind: type) -> bool:
        return kind in self.tables or kind in self.resources

    def register(self, kind: type) -> None:
        """Make a component known before any entity has it, as restoring a snapshot requires."""
        if kind in self.tables or kind in self.object_kinds:
            return
        self.stored_ids.claim(kind)
        if issubclass(kind, Component):
            self.tables[kind] = table_for(kind, self._cache.forget)
        else:
            self.object_kinds.append(kind)

    def provide(self, resource: object) -> None:
        """Set the world's one resource of this type."""
        if isinstance(resource, State) and type(resource) not in self.resources:
            self.stored_ids.claim(type(resource))
            warn_of_unsaved_fields(type(resource))
        self.resources[type(resource)] = resource
        self._cache.forget(type(resource))

    def attach(self, part: type[Component] | Values, to: type[Component]) -> None:
        """Give a component to all that have another, now and later, so that their rows match."""
        values = _as_values(part)
        self.register(to)
        self.add(self[to].entities, values)
        self.attached.setdefault(to, []).append(values)

    def on_remove(self, kind: type[Component], tidy: Callable[["World", Rows], None]) -> None:
        """Call a function with the rows that are about to lose a component."""

        def checked(world: World, rows: Rows) -> None:
            with world.checking("a function given to on_remove"):
                tidy(world, rows)

        self._on_remove.setdefault(kind, []).append(tidy if is_built_in(tidy) else checked)

    def spawn(self, *parts: object, count: int = 1) -> Int32:
        """Create entities from component classes, `Kind.of(...)` values, and objects."""
        reserved = self.reserve_ids(count)
        try:
            return self.create(reserved, *parts)
        except TownsfolkError:
            self[SeedAndIds].next_id -= count
            raise

    def reserve_ids(self, count: int) -> Int32:
        origin = self[SeedAndIds]
        if not 0 <= count <= LAST_ID - origin.next_id:
            raise TownsfolkError(f"cannot create {count} entities: ids run from 0 to {LAST_ID}")
        origin.next_id += count
        return np.arange(origin.next_id - count, origin.next_id, dtype=np.int32)

    def create(self, reserved: Int32, *parts: object) -> Int32:
        self._insert(reserved, (Entity, *parts))
        return reserved

    def add(self, entities: ArrayLike, *parts: object) -> None:
        self._insert(self[Entity].entities[self.rows(Entity, np.atleast_1d(entities))], parts)

    def remove(self, entities: ArrayLike, kind: type) -> None:
        """Take a component, and those attached to it, from some entities."""
        ids = np.unique(entities)
        self.rows(kind if kind in self.tables else Entity, ids)
        with self._editing():
            if kind in self.tables:
                self._touch([kind])
                self._delete(ids, [kind, *(v.kind for v in self.attached.get(kind, ()))])
            else:
                self.objects.discard(ids.tolist(), kind)

    def despawn(self, entities: ArrayLike) -> None:
        ids = distinct(np.ravel(entities))
        self.rows(Entity, ids)
        with self._editing():
            self._delete(ids, self.tables)
            self.objects.discard(ids.tolist())

    def has(self, kind: type[Component], entities: ArrayLike) -> Bool:
        found: Bool = self.find(kind, entities) != NONE
        return found

    def find(self, kind: type[Component], entities: ArrayLike) -> Rows:
        """The rows of some entities in a component's columns, with NONE for those that lack it."""
        if kind not in self.tables:
            raise _absent(kind)
        return self.tables[kind].find(np.asarray(entities))

    def rows(self, kind: type[Component], entities: ArrayLike) -> Rows:
        """Like `find`, but an entity that lacks the component is an error."""
        rows = self.find(kind, entities)
        if np.count_nonzero(rows == NONE):
            missing = np.asarray(entities)[rows == NONE].flat[0]
            fault = f"has no {kind.__name__}" if self.has(Entity, missing) else "does not exist"
            raise StaleEntityError(f"entity {missing} {fault}")
        return rows

    def query(self, *kinds: type[Component], without: Sequence[type[Component]] = ()) -> Query:
        """The entities that have all of some components and none of some others."""
        held: list[type[Component]] = [*kinds, Entity]
        entities = min((self[kind].entities for kind in held), key=len)
        tests = [self.has(k, entities) for k in kinds] + [~self.has(k, entities) for k in without]
        entities = entities[reduce(np.logical_and, tests, np.ones(len(entities), bool))]
        return Query(entities, {kind: self.find(kind, entities) for kind in kinds})

    def pool(self, kind: type[Pool]) -> PoolTable:
        """A pool's storage, to assign and append records."""
        if self._access is _READ:
            raise TownsfolkError("pools change only in a system, or under `with world.editing():`")
        if not isinstance(table := self.tables.get(kind), PoolTable):
            raise _absent(kind)
        if self.validator.touched is not None and called_by_user():
            self._touch([kind])
        return table

    def references(self, resource: type) -> Iterator[Array]:
        """The values of every field that is declared to refer to a resource."""
        for table in self.tables.values():
            for name, column in table.kind.columns.items():
                if column.refers_to is resource:
                    yield table.live(name)

    def random(self, stream: str) -> RandomStream:
        """This tick's luck for one purpose. Use another name for each independent draw."""
        return RandomStream(*stream_seed(self, stream))

    def structurally(self, change: Callable[[], object]) -> None:
        """Run a function that changes structure: now if that is allowed, or else when the phase ends."""
        if self.access is Access.EDIT:
            change()
        else:
            self.commands.call(change)

    def clear_caches(self) -> None:
        for resource in self.resources.values():
            if isinstance(resource, Resource):
                resource.clear_cache()

    def editing(self) -> AbstractContextManager[None]:
        """Allow writes outside a system, for setting a world up."""
        return self._editing("the edit" if called_by_user() else "")

    @contextmanager
    def checking(self, author: str, touched: set[type] | None = None) -> Iterator[None]:
        """After some code of a user's, check the components that it got. `author` names it."""
        validator, touched = self.validator, set() if touched is None else touched
        outer, validator.author, validator.touched = (
            (validator.author, validator.touched),
            author,
            touched,
        )
        self.access = self._access
        try:
            yield
        except Exception as error:
            error.add_note(f"This happened in {author}, at tick {self.clock.tick}.")
            raise
        finally:
            validator.suspect |= touched
            validator.author, validator.touched = outer
            self.access = self._access
        if validator.suspect:
            validator.check(author)

    def _touch(self, kinds: Iterable[type]) -> None:
        if self.validator.touched is not None and self._access is not _READ:
            self.validator.touched.update(kinds)

    @contextmanager
    def _editing(self, author: str = "") -> Iterator[None]:
        if self.access is Access.SYSTEM:
            raise TownsfolkError("a system cannot change structure directly: use world.commands")
        before, self.access = self.access, Access.EDIT
        try:
            with self.checking(author) if author else nullcontext():
                yield
        finally:
            self.access = before

    def _insert(self, entities: Int32, parts: Sequence[object]) -> None:
        given, objects = {}, []
        for part in parts:
            if isinstance(part, (type, Values)):
                values = _as_values(part)
                given[values.kind] = values
            else:
                objects.append(part)
        if objects and len(entities) != 1:
            raise TownsfolkError("an object component goes on one entity at a time")
        implied = {v.kind: v for kind in given for v in self.attached.get(kind, ())}
        with self._editing():
            for kind, values in (implied | given).items():
                self.register(kind)
                if Entity not in given and self.has(kind, entities).any():
                    raise TownsfolkError(f"some of these entities already have {kind.__name__}")
                self.tables[kind].prepare(entities, values.fields)
            if Entity not in given and len(np.unique(entities)) < len(entities):
                raise TownsfolkError("an entity is listed twice")
            for component in objects:
                self.register(type(component))
                self.objects.put(int(entities[0]), component)
            for kind in implied | given:
                self.tables[kind].admit(len(entities))
            self._touch(given)

    def _delete(self, entities: Array, kinds: Iterable[type]) -> None:
        # Most tables hold none of a batch; their range of ids shows that without a search.
        if not len(entities):
            return
        doomed, lowest, highest = {}, int(entities[0]), int(entities[-1])
        for kind in kinds:
            if (table := self.tables[kind]).highest >= lowest and table.lowest <= highest:
                rows = table.find(entities)
                if len(rows := rows[rows != NONE]):
                    doomed[kind] = rows
        self.access = Access.SYSTEM
        for kind, rows in doomed.items():
            for tidy in self._on_remove.get(kind, ()):
                tidy(self, rows)
        for kind, rows in doomed.items():
            self.tables[kind].delete(rows)


def growing(world: World, kind: type[Pool]) -> GrowingPoolTable:
    """The storage of a pool that has `__first_room__`."""
    return cast(GrowingPoolTable, world.tables[kind])


def stream_seed(world: World, stream: str) -> StreamSeed:
    """`world.random`, for a kernel."""
    return _stream_key(world.resources[SeedAndIds].seed, stream), world.clock.tick


@lru_cache(maxsize=1024)
def _stream_key(seed: int, stream: str) -> int:
    return stable_key(f"{seed}/{stream}")


def _absent(kind: type) -> TownsfolkError:
    return TownsfolkError(
        f"this world has no {kind.__name__}. Register the component or provide the resource."
    )


def _as_values(part: type | Values) -> Values:
    if isinstance(part, Values):
        return part
    if not issubclass(part, Component):
        raise TownsfolkError(f"{part.__name__} is not a Component: pass an instance of it")
    return Values(part, {})
