"""Changing speeds, links and gates in the middle of a run."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Annotated, Any

from pydantic import Field

from townsfolk.components.agents import Position, Walk
from townsfolk.components.space import Grid
from townsfolk.components.terrain import Landscape, TerrainEdits
from townsfolk.ecs import NONE, Problem, TownsfolkError, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.clock import MINUTE
from townsfolk.lookup import Several, resolving, rows_of
from townsfolk.systems.action.movement import reroute, teleport
from townsfolk.systems.inputs import Input
from townsfolk.systems.routing.travel import Travel
from townsfolk.worlds import limits
from townsfolk.worlds.compile.names import NameResolver
from townsfolk.worlds.compile.terrain import (
    TOO_LARGE,
    TerrainSpecs,
    end_of_link,
    gate_of,
    terrain_of,
    tiles_in,
)
from townsfolk.worlds.report import Report
from townsfolk.worlds.schema.origin import Origin
from townsfolk.worlds.schema.terrain import Ends, Extent, GateSpec, LinkMinutes, LinkSpec
from townsfolk.worlds.schema.values import Name, Speed
from townsfolk.worlds.spawn.create_world import names_in


class SetPace(Input):
    """Change how fast some agents walk, from their next step on."""

    __stored_as__ = "townsfolk:SetPace"

    agents: Several
    tiles_per_minute: Annotated[float, Field(ge=0.001, le=1000)]

    def check(self, world: World) -> None:
        rows_of(world, self.agents)

    def apply(self, world: World) -> None:
        world[Walk].seconds_per_tile[rows_of(world, self.agents)] = MINUTE / self.tiles_per_minute


class SetSpeed(Input, Extent):
    """Change how fast one walks in a place, in an area or on some tiles."""

    __stored_as__ = "townsfolk:SetSpeed"

    speed: Speed

    def check(self, world: World) -> None:
        _check_size(world)
        if self.is_empty:
            raise TownsfolkError("give a `place`, an `area` or `tiles`")
        with resolving(world) as names:
            tiles_in(self, "", names)

    def apply(self, world: World) -> None:
        edits, new = world[TerrainEdits], self.model_dump(mode="json")
        edits.speeds = [old for old in edits.speeds if old | {"speed": self.speed} != new] + [new]
        apply_terrain_edits(world)
        reroute(world)


class SetLink(Input):
    """Put a link in place of those between two ends or, with no `minutes`, take them away."""

    __stored_as__ = "townsfolk:SetLink"

    between: Ends
    minutes: LinkMinutes | None = None
    #: Only the way from the first to the second is changed.
    one_way: bool = False
    gate: Name | None = None

    def check(self, world: World) -> None:
        _check_size(world)
        with resolving(world) as names:
            ends = [end_of_link(end, "between", world[Grid].blocked, names) for end in self.between]
            if None in ends and not names.report.errors:
                wall = self.between[ends.index(None)]
                names.report.error("between", f"{wall!r} is a wall, with nowhere to stand")
            elif ends[0] == ends[1] and not names.report.errors:
                names.report.error("between", "its two ends are the same")
            if self.gate is not None and self.gate not in (gates := _gates(world)):
                names.report.unknown("gate", "gate", self.gate, gates)

    def apply(self, world: World) -> None:
        edits, new = world[TerrainEdits], self.model_dump(mode="json")
        same = {"minutes": self.minutes, "gate": self.gate}
        edits.links = [old for old in edits.links if old | same != new] + [new]
        apply_terrain_edits(world)
        reroute(world)


class SetGate(Input, GateSpec):
    """Change the keys that are given of a gate, or add one. `open=None` goes back to its rules."""

    __stored_as__ = "townsfolk:SetGate"

    gate: Name

    def check(self, world: World) -> None:
        _check_size(world)
        gates = _gates(world)
        with resolving(world) as names:
            if self.gate not in gates and self.is_empty:
                names.report.unknown("gate", "gate", self.gate, gates)
            elif self.gate not in gates and len(gates) >= limits.GATES:
                names.report.error("gate", f"a world has at most {limits.GATES:,} gates")
            tiles_in(self, "", names)
            gate_of(self.gate, self, "", names)

    def apply(self, world: World) -> None:
        gates, new = world[TerrainEdits].gates, self.model_dump(mode="json", exclude={"gate"})
        # A new extent replaces the whole of the old one.
        given = {
            key: value
            for key, value in new.items()
            if (not self.is_empty if key in Extent.model_fields else value is not None)
        }
        gates[self.gate] = gates.get(self.gate, {}) | given | {"open": self.open}
        apply_terrain_edits(world)


def apply_terrain_edits(world: World) -> list[Problem]:
    """Bring the terrain in line with the walls and `TerrainEdits`. Return what no longer fits."""
    edits, grid, names = world[TerrainEdits], world[Grid], names_in(world, Report(Origin()))
    speeds = [(change, change.speed) for change in map(SetSpeed.model_validate, edits.speeds)]
    specs = replace(
        world[TerrainSpecs], links=_links(world, names), gates=_gates(world), speeds=speeds
    )
    terrain = terrain_of(specs, grid.blocked, names)
    if terrain or world[Landscape].terrain or (world[Position].room < NONE).any():
        world.provide(Landscape(terrain))
        if terrain is None:
            # The last link is gone, and a plain map has nowhere to keep its riders.
            position = world[Position]
            riders = where(position.room < NONE)
            teleport(world, riders, position.x[riders], position.y[riders])
        grid.join(terrain.links if terrain else None, everywhere=world[Travel].host is not None)
    return names.report.errors


def after_walls_changed(world: World) -> None:
    """The end of a link must be an open tile, so it may move, go or come back."""
    if world[Landscape].terrain:
        apply_terrain_edits(world)


def _gates(world: World) -> dict[str, GateSpec]:
    gates = dict(world[TerrainSpecs].gates)
    for name, changes in world[TerrainEdits].gates.items():
        before: dict[str, Any] = gates[name].model_dump() if name in gates else {}
        gates[name] = GateSpec.model_validate(before | changes)
    return gates


def _links(world: World, names: NameResolver) -> Sequence[LinkSpec]:
    """Two ends are the same if they come to the same tile, however they are written."""
    links, changes = world[TerrainSpecs].links, world[TerrainEdits].links
    if not changes:
        return links
    tile_of = cache(partial(end_of_link, field="between", blocked=world[Grid].blocked, names=names))
    ways: dict[tuple[object, ...], list[LinkSpec]] = {}
    every: list[LinkSpec | SetLink] = [*links, *map(SetLink.model_validate, changes)]
    for link in every:
        for between in (link.between, link.between[::-1])[: 1 if link.one_way else 2]:
            same = ways.setdefault(tuple(map(tile_of, between)), [])
            if isinstance(link, SetLink):
                same.clear()
            if link.minutes is not None:
                same.append(
                    LinkSpec(between=between, minutes=link.minutes, one_way=True, gate=link.gate)
                )
    return [link for same in ways.values() for link in same]


def _check_size(world: World) -> None:
    if world[Grid].blocked.size > limits.ROUTED_TILES:
        raise TownsfolkError(TOO_LARGE)
