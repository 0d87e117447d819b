"""Compiling speeds, links and gates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from townsfolk.components.places import unpack_tiles
from townsfolk.components.programs import OF_AGENT, Type
from townsfolk.components.space import MOVES
from townsfolk.components.terrain import NO_GATE, Gate, Links, Terrain
from townsfolk.components.time_of_day import seconds_of
from townsfolk.ecs import NONE, Array, Bool, Float32, Int32
from townsfolk.ecs.clock import MINUTE
from townsfolk.worlds import limits
from townsfolk.worlds.compile.names import NameResolver
from townsfolk.worlds.schema.scenario import MapSpec
from townsfolk.worlds.schema.terrain import Extent, GateSpec, LinkSpec

TOO_LARGE = f"a map with speeds, links or gates has at most {limits.ROUTED_TILES:,} tiles"


@dataclass(frozen=True)
class TerrainSpecs:
    """All that a terrain is made from, but for the walls. A world keeps those of its scenario."""

    map: MapSpec
    drawn_speeds: Float32 | None
    links: Sequence[LinkSpec]
    gates: Mapping[str, GateSpec]
    #: Laid over those that are drawn, in order.
    speeds: Sequence[tuple[Extent, float]] = field(default_factory=list)


def terrain_of(specs: TerrainSpecs, blocked: Bool, names: NameResolver) -> Terrain | None:
    """None for a plain map. A link with an end in a wall leads nowhere, and is left out."""
    asked_for = specs.map.geography or specs.map.detour is not None
    if specs.drawn_speeds is None and not (specs.links or specs.gates or specs.speeds or asked_for):
        return None
    if blocked.size > limits.ROUTED_TILES:
        names.report.error("map", TOO_LARGE)
        return None
    speeds = np.ones(blocked.shape, np.float32)
    if specs.drawn_speeds is not None:
        speeds[:] = specs.drawn_speeds
    for extent, speed in specs.speeds:
        x, y = tiles_in(extent, "", names).T
        speeds[y, x] = speed
    gates = tuple(gate_of(name, spec, f"gates.{name}", names) for name, spec in specs.gates.items())
    links = _links(specs.links, list(specs.gates), blocked, names)
    return Terrain(speeds, *_gate_sets(specs.gates, names), links, gates, specs.map.detour or 0.0)


def tiles_in(extent: Extent, prefix: str, names: NameResolver) -> Int32:
    """Rows of (x, y). `prefix` goes before the name of a key in errors."""
    places, parts = names.atlas.places, [np.array(extent.tiles, np.int32).reshape(-1, 2)]
    height, width = places.at.shape
    off_map = f"is off the map, which is {width} wide and {height} high"
    if (outside := (parts[0] >= (width, height)).any(axis=1)).any():
        names.report.error(f"{prefix}tiles", f"{extent.tiles[outside.argmax()]} {off_map}")
        parts = [parts[0][~outside]]
    if extent.area:
        x, y, across, down = extent.area
        if x + across > width or y + down > height:
            names.report.error(f"{prefix}area", f"part of it {off_map}")
        else:
            parts.append(np.mgrid[x : x + across, y : y + down].reshape(2, -1).T)
    if (place := names.place(extent.place, f"{prefix}place")) != NONE:
        parts.append(_tiles_of(names, place, int(places.end[place])))
    return np.concatenate(parts).astype(np.int32)


def gate_of(name: str, spec: GateSpec, field: str, names: NameResolver) -> Gate:
    prefix, conditions = f"{field}." if field else "", []
    if spec.holds is not None and spec.holds not in names.quantities.things:
        names.report.unknown(f"{prefix}holds", "thing", spec.holds, names.quantities.things)
    elif spec.holds is not None:
        has_one = f"agent.{spec.holds} >= 1"
        conditions.append(names.formula(has_one, f"{prefix}holds", OF_AGENT, Type.FLAG))
    if spec.when is not None:
        conditions.append(names.formula(spec.when, f"{prefix}when", OF_AGENT, Type.FLAG))
    return Gate(
        name,
        None if spec.roles is None else names.agents_or_roles(spec.roles, f"{prefix}roles"),
        spec.hours and (seconds_of(spec.hours[0]), seconds_of(spec.hours[1])),
        tuple(conditions),
        names.place(spec.place, f"{prefix}place"),
        spec.open,
    )


def end_of_link(
    end: str | tuple[int, int], field: str, blocked: Bool, names: NameResolver
) -> tuple[int, int] | None:
    """For a place, the open tile nearest to its middle. None if there is no open tile."""
    if not isinstance(end, str):
        if end[0] >= blocked.shape[1] or end[1] >= blocked.shape[0]:
            names.report.error(field, f"{end} is off the map")
            return None
        return None if blocked[end[1], end[0]] else end
    if (place := names.place(end, field)) == NONE:
        return None
    whole = _tiles_of(names, place, int(names.atlas.places.end[place]))
    # Its own floor first, then that of the places in it. An object is used from beside it.
    choices = [_tiles_of(names, place, place + 1), whole]
    if names.atlas.is_object[place]:
        last = np.array(blocked.shape[::-1]) - 1
        choices.append((whole[:, None] + MOVES).reshape(-1, 2).clip(0, last))
    for tiles in choices:
        if len(free := tiles[~blocked[tiles[:, 1], tiles[:, 0]]]):
            x, y = free[((free - whole.mean(axis=0)) ** 2).sum(axis=1).argmin()].tolist()
            return x, y
    return None


def check_terrain(specs: TerrainSpecs, blocked: Bool, names: NameResolver) -> None:
    """Report what is allowed in a running world, but is surely a mistake in a scenario."""
    ends = {end: index for index, link in enumerate(specs.links) for end in link.between}
    for end, index in ends.items():
        errors, field = len(names.report.errors), f"links[{index}].between"
        if end_of_link(end, field, blocked, names) is None and len(names.report.errors) == errors:
            names.report.error(field, f"{end!r} is a wall, with nowhere to stand")
    for index, link in enumerate(specs.links):
        if link.between[0] == link.between[1]:
            names.report.warn(f"links[{index}].between", "its two ends are the same")
    on_links = {link.gate for link in specs.links}
    for name, gate in specs.gates.items():
        if gate.is_empty and name not in on_links:
            mend = "Give it a `place`, an `area` or `tiles`, or name it as the `gate` of a link."
            names.report.warn(f"gates.{name}", "it is nowhere, so it stops nobody", mend)


def _tiles_of(names: NameResolver, first: int, end: int) -> Int32:
    places = names.atlas.places
    packed = places.tiles[places.first_tile[first] : places.first_tile[end]]
    return np.column_stack(unpack_tiles(packed))


def _gate_sets(gates: Mapping[str, GateSpec], names: NameResolver) -> tuple[Int32, Int32]:
    """Gates may overlap, as a locked room does with a locked house. Set 0 is empty."""
    set_at, sets = np.zeros(names.atlas.places.at.shape, np.int32), [tuple[int, ...]()]
    for number, (name, spec) in enumerate(gates.items(), 1):
        x, y = tiles_in(spec, f"gates.{name}.", names).T
        before, which = np.unique(set_at[y, x], return_inverse=True)
        set_at[y, x] = len(sets) + which
        sets += [(*sets[old], number) for old in before.tolist()]
    table = np.full((len(sets), max(map(len, sets))), NO_GATE, np.int32)
    for row, members in zip(table, sets, strict=True):
        row[: len(members)] = members
    return set_at, table


def _links(
    specs: Sequence[LinkSpec], gates: list[str], blocked: Bool, names: NameResolver
) -> Links:
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(gates, 1)}
    tiles: dict[str | tuple[int, int], tuple[int, int] | None] = {}
    rows: list[tuple[float, ...]] = []
    for index, spec in enumerate(specs):
        for end in spec.between:
            if end not in tiles:
                tiles[end] = end_of_link(end, f"links[{index}].between", blocked, names)
        if spec.gate is not None and spec.gate not in numbers:
            names.report.unknown(f"links[{index}].gate", "gate", spec.gate, gates)
        one, other = (tiles[end] for end in spec.between)
        if one and other and one != other:
            rest = spec.minutes * MINUTE, numbers.get(spec.gate, NO_GATE)
            rows += [(*one, *other, *rest), (*other, *one, *rest)][: 1 if spec.one_way else 2]
    table: Array = np.array(rows, float).reshape(-1, 6)
    start, finish, gate = (table[:, part].astype(np.int32) for part in (slice(2), slice(2, 4), 5))
    return Links(start, finish, table[:, 4].copy(), gate)
