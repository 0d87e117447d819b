"""Putting a snapshot into a world, which may have changed since the snapshot was taken."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from copy import deepcopy
from typing import Any

import numpy as np
from pydantic import ValidationError

from townsfolk.ecs.arrays import Array, is_exact
from townsfolk.ecs.component import Column
from townsfolk.ecs.errors import TownsfolkError
from townsfolk.ecs.ids import OURS, is_built_in
from townsfolk.ecs.migrations import Migrations
from townsfolk.ecs.pools import PoolTable
from townsfolk.ecs.renumbering import Restored, match_tables
from townsfolk.ecs.resources import Backlog
from townsfolk.ecs.snapshots import (
    FORMAT,
    NAMES,
    Snapshot,
    by_id,
    decode,
    encode_names,
    objects_of,
    state_fields,
    states_of,
)
from townsfolk.ecs.storage import Table
from townsfolk.ecs.world import Access, World

_RENAMED = "If you renamed a class, set `__stored_as__` in it to the name that it had."
_MIGRATE = "If the change is meant, pass migrate=True to `restore`, which reports what it does."


class LoadHooks(list[Callable[[World, Restored], None]]):
    """Called before names are matched, to make the name tables that follow from the state."""


class RestoreHooks(list[Callable[[World, Restored], None]]):
    """Called after a snapshot is loaded, to renumber what is in no column and to redo caches."""


def restore(world: World, saved: Snapshot, *, migrate: bool = False) -> Restored:
    """Return a world to a snapshot. Numbers are matched by name, and new fields take defaults.

    Without `migrate` it refuses to lose anything, or to make up a user's component that the
    snapshot lacks. After an error the world is as it was.
    """
    return load_snapshot(world, saved, may_add=migrate, may_lose=migrate, mend=_MIGRATE)


def load_snapshot(
    world: World,
    saved: Mapping[str, Array],
    *,
    may_add: bool,
    may_lose: bool,
    mend: str,
    undo: bool = True,
) -> Restored:
    """`mend` ends a refusal. Without `undo`, the old state is freed early, and an error spoils the world."""
    found = np.asarray(saved.get("format")).tolist()
    migrations = world.resources.get(Migrations, Migrations())
    saved = migrations.upgrade(saved, world, what="snapshot", found=found, latest=FORMAT)
    restored = Restored(world=world)
    reader = _Reader(world, saved, restored)
    mend = f"{_RENAMED} {mend}" if reader.has_unknown_ids else mend
    if reader.absent and not may_add:
        message = f"the snapshot lacks {', '.join(reader.absent)}, which this world has"
        raise TownsfolkError(message, *restored.lost, mend)
    access = world.access
    with ExitStack() as on_failure:
        on_failure.callback(setattr, world, "access", access)
        for hooks in (_settle, _prepare) if undo else ():
            on_failure.callback(hooks, world, Restored(world=world))
        _replace_state(world, reader, on_failure, undo)
        _prepare(world, restored)
        match_tables(restored, reader.name_tables)
        _settle(world, restored)
        if faults := list(world.validator.faults(world.tables)):
            raise TownsfolkError(*(f"the snapshot has {fault}" for fault in faults))
        if restored.lost and not may_lose:
            raise TownsfolkError(*restored.lost, mend)
        on_failure.pop_all()
    world.access = access
    world.validator.suspect.clear()
    world.events.clear()
    return restored


def _replace_state(world: World, reader: "_Reader", on_failure: ExitStack, undo: bool) -> None:
    for table, fields in reader.tables:
        if undo:
            on_failure.callback(table.undo())
        table.load(fields)
    for state, field, value in reader.states:
        on_failure.callback(setattr, state, field, getattr(state, field))
        setattr(state, field, value)
    objects = [pair for kind in world.object_kinds for pair in world.objects.query(kind)]
    on_failure.callback(_put_objects, world, objects)
    _put_objects(world, reader.objects)
    world.commands.discard()


def _put_objects(world: World, pairs: list[tuple[Any, ...]]) -> None:
    world.objects.clear()
    for entity, component in pairs:
        world.objects.put(entity, component)


def _prepare(world: World, restored: Restored) -> None:
    world.access = Access.EDIT
    for hook in world.resources.get(LoadHooks, ()):
        hook(world, restored)


def _settle(world: World, restored: Restored) -> None:
    world.access = Access.EDIT
    world.clear_caches()
    for hook in world.resources.get(RestoreHooks, ()):
        hook(world, restored)
        world.commands.flush()
    world.clear_caches()


class _Reader:
    """A snapshot's values in the form that this world declares. Reading changes nothing."""

    def __init__(self, world: World, saved: Mapping[str, Array], restored: Restored) -> None:
        self._world, self._saved, self._restored = world, saved, restored
        self._unread = saved.keys() - {"format"}
        self._ids = {name.partition(".")[0] for name in saved}
        #: The users' components and states that the snapshot does not have.
        self.absent: list[str] = []
        try:
            self.tables = [
                (world.tables[kind], self._table(name, world.tables[kind]))
                for name, kind in by_id(world, world.tables)
            ]
            self.states = [each for pair in states_of(world) for each in self._state(*pair)]
            self.objects = [
                pair
                for name, kind in by_id(world, world.object_kinds)
                if f"{name}.objects" in saved
                for pair in decode(objects_of(kind), self._take(f"{name}.objects"))
            ]
            self.name_tables = dict(self._name_tables())
        except ValidationError as error:
            raise TownsfolkError(f"the snapshot does not fit this world: {error}") from None
        own = set(world.stored_ids.values())
        unread = {name if (id_ := name.partition(".")[0]) in own else id_ for name in self._unread}
        self.has_unknown_ids = any("." not in name for name in unread)
        restored.lost += [
            f"the snapshot holds {name}, which this world does not have" for name in sorted(unread)
        ]

    def _name_tables(self) -> Iterator[tuple[str, list[str]]]:
        """A fixed table that is the world's own is left out. It may be too long to hold twice."""
        for name in self._saved:
            if name.startswith(NAMES):
                stored, key = self._take(name), name.removeprefix(NAMES)
                own = self._world.name_tables.get(key)
                if not (own and own.size and np.array_equal(stored, encode_names(own.names()))):
                    yield key, decode(list[str], stored)

    def _take(self, name: str) -> Array:
        self._unread.discard(name)
        return self._saved[name]

    def _note_added(self, name: str, kind: type, field: str) -> None:
        if name in self._ids:
            self._restored.added.append(f"{name}.{field}")
        elif name not in self._restored.added:
            self._restored.added.append(name)
            if not is_built_in(kind):
                self.absent.append(name)

    def _state(self, name: str, state: Any) -> Iterator[tuple[Any, str, Any]]:
        for field, hint in state_fields(state):
            if (key := f"{name}.{field}") not in self._saved and isinstance(state, Backlog):
                yield state, field, type(getattr(state, field))()
            elif key not in self._saved:
                self._note_added(name, type(state), field)
                yield state, field, deepcopy(getattr(state, field))
            elif isinstance(getattr(state, field), np.ndarray):
                yield state, field, np.array(self._take(key))
            else:
                yield state, field, decode(hint, self._take(key))

    def _table(self, name: str, table: Table) -> dict[str, Array]:
        """What the snapshot lacks gets the values that a new entity would get."""
        owner, first = self._attachment(table.kind)
        nobody = np.empty(0, np.int32)
        fields: dict[str, Array] = {}
        count = len(entities := self._saved.get(f"{owner}.entities", nobody))
        for field in table.saved_fields():
            column, key = table.kind.columns[field], f"{name}.{field}"
            if isinstance(table, PoolTable) and field in table.record_columns:
                count = int(fields["size"].sum())
            if key in self._saved:
                fields[field] = self._fitted(key, column)
            else:
                if owner or name in self._ids or not name.startswith(OURS):
                    self._note_added(name, table.kind, field)
                value = entities if field == "entities" else first.get(field, column.default)
                fields[field] = np.full((count, *column.shape), value, column.dtype)
            count = len(fields[field]) if field == "entities" else count
            if len(fields[field]) != count:
                raise TownsfolkError(f"the snapshot has {key} of the wrong length")
        if (
            isinstance(table, PoolTable)
            and ((fields["size"] < 0) | (fields["size"] > fields["capacity"])).any()
        ):
            raise TownsfolkError(f"the snapshot has {name}.size beyond {name}.capacity")
        return fields

    def _attachment(self, kind: type) -> tuple[str | None, dict[str, Any]]:
        """The id of the component that one is attached to, and its first values for anybody."""
        for owner, attached in self._world.attached.items():
            for values in attached:
                if values.kind is kind:
                    columns = values.kind.columns
                    shared = {
                        field: value
                        for field, value in values.fields.items()
                        if np.ndim(value) <= len(columns[field].shape)
                    }
                    return self._world.stored_ids[owner], shared
        return None, {}

    def _fitted(self, key: str, column: Column) -> Array:
        """A saved field in the type and width that it has now."""
        saved = self._take(key)
        if saved.dtype == column.dtype and saved.ndim and saved.shape[1:] == column.shape:
            return saved
        if saved.ndim not in (1, 2) or saved.dtype.kind not in "iufb":
            raise TownsfolkError(f"the snapshot has {key} in a form that no field has")
        old = saved if saved.ndim == 2 else saved[:, None]
        new = np.full((len(old), *(column.shape or (1,))), column.default, column.dtype)
        width = min(old.shape[1], new.shape[1])
        with np.errstate(invalid="ignore"):
            new[:, :width] = old[:, :width]
        if width < old.shape[1] or not is_exact(old, column.dtype):
            self._restored.lost.append(f"{key} is now too narrow for all that was saved in it")
        return new.reshape(len(old), *column.shape)
