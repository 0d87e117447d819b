"""The whole state of a world as named arrays, derived from the declarations."""

import dataclasses
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Any, TypeAlias, get_type_hints

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from townsfolk.ecs.arrays import Array
from townsfolk.ecs.ids import OURS
from townsfolk.ecs.resources import Backlog, State
from townsfolk.ecs.storage import Table
from townsfolk.ecs.world import World

FORMAT = 2
#: A name table is stored under this, followed by its key.
NAMES = "townsfolk:names."

#: Arrays named "Kind.field". None holds Python objects, so `numpy.savez` stores it without pickle.
Snapshot: TypeAlias = dict[str, Array]


def snapshot(world: World) -> Snapshot:
    return {name: array.copy() for name, array in arrays_of(world)}


def digest(world: World) -> str:
    """A hash of the whole state. Worlds with one digest have one future."""
    return digest_of(digests(arrays_of(world, names=False)))


def digests(arrays: Iterable[tuple[str, Array]]) -> dict[str, str]:
    """A hash for each component and resource among some named arrays."""
    hashes: defaultdict[str, Any] = defaultdict(hashlib.sha256)
    for name, array in arrays:
        # How the state is stored does not count, so digests can be compared across formats.
        if name.startswith(NAMES):
            continue
        if name == "format":
            array = np.array(1)
        hashed = hashes[name.partition(".")[0]]
        hashed.update(f"{name} {array.dtype} {array.shape}".encode())
        hashed.update(np.ascontiguousarray(array).data)
    return {kind: hashed.hexdigest() for kind, hashed in hashes.items()}


def digest_of(parts: dict[str, str]) -> str:
    return hashlib.sha256("".join(parts[kind] for kind in sorted(parts)).encode()).hexdigest()


def arrays_of(world: World, *, names: bool = True) -> Iterator[tuple[str, Array]]:
    """The state one array at a time, to be used before the world changes."""
    yield "format", np.array(FORMAT)
    for name, kind in by_id(world, world.tables):
        for field in (
            () if is_unused(name, world.tables[kind]) else world.tables[kind].saved_fields()
        ):
            yield f"{name}.{field}", world.tables[kind].live(field)
    for name, state in states_of(world):
        for field, hint in () if is_unused(name, state) else state_fields(state):
            yield f"{name}.{field}", encode(hint, getattr(state, field))
    for name, kind in by_id(world, world.object_kinds):
        if found := world.objects.query(kind):
            yield f"{name}.objects", encode(objects_of(kind), found)
    for key, table in world.name_tables.items() if names else ():
        if isinstance(key, str):
            yield NAMES + key, encode_names(table.names())


def is_unused(name: str, part: Table | State) -> bool:
    """What came after 0.1.0 is left out while it is empty, so it changes no other world's digest."""
    if not name.startswith(OURS):
        return False
    if isinstance(part, Table):
        return not len(part.writable)
    return isinstance(part, Backlog) and not any(vars(part).values())


def by_id(world: World, kinds: Iterable[type]) -> list[tuple[str, type]]:
    return sorted((world.stored_ids[kind], kind) for kind in kinds)


def states_of(world: World) -> list[tuple[str, State]]:
    kinds = [kind for kind, resource in world.resources.items() if isinstance(resource, State)]
    return [(name, world.resources[kind]) for name, kind in by_id(world, kinds)]


def state_fields(state: State) -> list[tuple[str, Any]]:
    kind: type = type(state)
    return _fields_of(kind)


@cache
def _fields_of(kind: type) -> list[tuple[str, Any]]:
    hints = get_type_hints(kind)
    return [(field.name, hints[field.name]) for field in dataclasses.fields(kind)]


def objects_of(kind: type) -> Any:
    """The type in which object components are stored: pairs of an entity and its object."""
    return list[tuple[int, kind]]  # type: ignore[valid-type]


def encode(hint: Any, value: Any) -> Array:
    if isinstance(value, np.ndarray):
        return value
    return np.frombuffer(_adapter(hint).dump_json([value]), np.uint8)


def encode_names(names: Iterable[str]) -> Array:
    """As `encode` gives them, but a few at a time, since there may be millions."""
    rest, content = iter(names), bytearray(b"[[")
    while some := list(islice(rest, 10_000)):
        content += b"," * (len(content) > 2) + _adapter(str).dump_json(some)[1:-1]
    content += b"]]"
    return np.frombuffer(content, np.uint8)


def decode(hint: Any, array: Array) -> Any:
    return _adapter(hint).validate_json(array.tobytes())[0]


@cache
def _adapter(hint: Any) -> TypeAdapter[Any]:
    """Values travel in a list of one, since pydantic takes no settings for a bare dataclass."""
    return TypeAdapter(list[hint], config=ConfigDict(ser_json_inf_nan="constants"))
