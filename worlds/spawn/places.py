"""Giving a running world more places, and making them again after a restore."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from townsfolk.components.activities import Catalogue, Occupancy
from townsfolk.components.agents import Agent, Position
from townsfolk.components.name_tables import PLACE as PLACE_NAMES
from townsfolk.components.needs import Drives, need_bits
from townsfolk.components.places import Atlas
from townsfolk.components.programs import PLACE
from townsfolk.components.things import MOST_UNITS, Quantities, SharedValues
from townsfolk.ecs import Problem, TownsfolkError, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.renumbering import Restored
from townsfolk.ecs.resources import Backlog
from townsfolk.systems.action.movement import place_at, set_tiles
from townsfolk.systems.action.place_overrides import PlaceOverrides, apply_place_overrides
from townsfolk.systems.expressions.batch import Vocabulary
from townsfolk.worlds.compile.added_places import compile_place, field_of, joined, tiles_from
from townsfolk.worlds.compile.things import first_values, labels_in, with_declared
from townsfolk.worlds.report import Report
from townsfolk.worlds.schema.origin import Origin
from townsfolk.worlds.schema.scenario import PlaceSpec
from townsfolk.worlds.spawn.agents import WorldSource
from townsfolk.worlds.spawn.create_world import names_in

T = TypeVar("T")


@dataclass
class AddedPlaces(Backlog):
    """The places that inputs brought, in order. Each is its own keys, and then its objects'."""

    __stored_as__ = "townsfolk:AddedPlaces"

    specs: list[list[dict[str, Any]]] = field(default_factory=list)


class Tables(NamedTuple):
    """All that follows from which places there are, and is in no snapshot."""

    atlas: Atlas
    quantities: Quantities
    catalogue: Catalogue
    source: WorldSource


@dataclass
class ScenarioTables:
    """The tables before any place was added. Only a world that has added one keeps them."""

    tables: Tables
    #: What the world's tables hold now, on top of these.
    added: list[list[dict[str, Any]]] = field(default_factory=list)


def check_place(world: World, specs: list[PlaceSpec]) -> None:
    compile_place(specs, world[Atlas], world[Catalogue], world[WorldSource].scenario)
    values = _first_values(world, specs)
    for slot, thing in enumerate(world[Quantities].things):
        shared, brought = world[SharedValues], sum(own.get(thing, 0) for own in values)
        if shared.initial[slot] + shared.made[slot] - shared.used[slot] + brought > MOST_UNITS:
            message = f"a world holds at most {MOST_UNITS:,} of a thing"
            raise TownsfolkError(Problem(message, f"holds.{thing}"))


def add_place(world: World, specs: list[PlaceSpec]) -> int:
    """Add a place and its objects, and return its number."""
    first, felt = len(world[Atlas].names), world[WorldSource].restorable
    _install(world, _with_place(world, _unchanged_tables(world), specs))
    apply_place_overrides(world)
    world[AddedPlaces].specs.append([s.model_dump(mode="json", exclude_unset=True) for s in specs])
    world[ScenarioTables].added = list(world[AddedPlaces].specs)

    places, position = world[Atlas].places, world[Position]
    world[Occupancy].users = np.pad(world[Occupancy].users, (0, len(places.end) - first))
    if world[Quantities]:
        _give_first_values(world, first)
    # A need was held steady while nothing could restore it.
    world[Drives].felt[~world[Agent].always_on] |= world[WorldSource].restorable & ~felt
    # Also where none is a wall, because this is how caches learn that the map has changed.
    set_tiles(world, *tiles_from(places, first), blocked=False)
    there = where(places.at[position.y, position.x] >= first)
    position.place[there], position.room[there] = place_at(
        places, position.x[there], position.y[there]
    )
    return first


def rebuild_places(world: World, restored: Restored) -> None:
    """Make the tables agree with `AddedPlaces`. A place that no longer fits the scenario is lost."""
    added = world[AddedPlaces]
    if added.specs == (world[ScenarioTables].added if ScenarioTables in world else []):
        return
    _unchanged_tables(world)
    tables, kept = world[ScenarioTables].tables, []
    for keys in added.specs:
        try:
            tables = _with_place(world, tables, [PlaceSpec(**each) for each in keys])
            kept.append(keys)
        except TownsfolkError as error:
            restored.lost.append(f"the added place {keys[0]['address']!r} no longer fits: {error}")
    _install(world, tables)
    added.specs, world[ScenarioTables].added = kept, list(kept)


def open_added_tiles(world: World) -> None:
    if world[AddedPlaces].specs:
        first = len(world[ScenarioTables].tables.atlas.names)
        set_tiles(world, *tiles_from(world[Atlas].places, first), blocked=False)


def _unchanged_tables(world: World) -> Tables:
    """The world's tables, with what `SetPlace` changed taken out until it is applied again."""
    originals = world[PlaceOverrides].originals
    while originals:
        name, column = originals.popitem()
        getattr(world[Atlas].places, name)[:] = column
    tables = Tables(
        replace(world[Atlas]), replace(world[Quantities]), world[Catalogue], world[WorldSource]
    )
    if ScenarioTables not in world:
        world.provide(ScenarioTables(tables))
    return tables


def _with_place(world: World, tables: Tables, specs: list[PlaceSpec]) -> Tables:
    atlas, quantities, catalogue, source = tables
    new, corner = compile_place(specs, atlas, catalogue, source.scenario)
    declared = {name: dict(own) for name, own in quantities.declared.items()}
    for spec, values in zip(specs, _first_values(world, specs), strict=True):
        for name, value in values.items():
            declared.setdefault(name, {})[len(atlas.names) + new.find(spec.address)] = value
    atlas, activities, offered = (
        joined(atlas, new, corner),
        catalogue.activities,
        new.places.offer_activity,
    )
    labels = dict.fromkeys([*quantities.labels, *(x for spec in specs for x in labels_in(spec))])
    restores = activities.restores[offered]
    findable = int(np.bitwise_or.reduce(restores[~activities.planned_only[offered]], initial=0))
    restorable = int(np.bitwise_or.reduce(restores, initial=0))
    restorable |= int(need_bits((new.ambiences[new.places.ambience] > 0).any(axis=0)))
    return Tables(
        atlas,
        with_declared(quantities, declared, tuple(labels), atlas.places.end),
        replace(catalogue, findable_needs=catalogue.findable_needs | findable),
        replace(source, restorable=source.restorable | restorable),
    )


def _first_values(world: World, specs: list[PlaceSpec]) -> list[dict[str, float]]:
    names = names_in(world, Report(Origin()))
    found = [first_values(spec, field_of(i)[:-1], PLACE, names) for i, spec in enumerate(specs)]
    names.report.raise_errors()
    return [{name: float(value) for name, value in own.items()} for own in found]


def _install(world: World, tables: Tables) -> None:
    # Minds, expressions and views hold these two, so the objects must stay the same.
    atlas = _overwrite(world[Atlas], tables.atlas)
    quantities = _overwrite(world[Quantities], tables.quantities)
    for resource in (atlas, quantities, tables.catalogue, tables.source):
        world.provide(resource)
    world.name_tables[PLACE_NAMES] = world.name_tables[PLACE_NAMES]._replace(size=len(atlas.names))
    world[Vocabulary].recent.clear()


def _overwrite(frozen: T, source: T) -> T:
    """Cached properties go too."""
    vars(frozen).clear()
    vars(frozen).update(vars(source))
    return frozen


def _give_first_values(world: World, first: int) -> None:
    """What a new place holds counts as made."""
    quantities, shared, count = world[Quantities], world[SharedValues], len(world[Atlas].names)
    new = np.array(quantities.first_values(PLACE), float)[:, None].repeat(count - first, axis=1)
    for name, values in quantities.declared.items():
        for place in values.keys() & range(first, count):
            new[quantities.slots[PLACE][name], place - first] = values[place]
    # The last column stands for no place.
    shared.places = np.hstack([shared.places[:, :-1], new, shared.places[:, -1:]])
    shared.made[: len(quantities.things)] += new[: len(quantities.things)].sum(axis=1)
    shared.labels += [label for label in quantities.labels if label not in shared.labels]
