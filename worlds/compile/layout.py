"""Compiling the map and its buildings into one grid and one table of places."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from townsfolk.components.needs import per_need
from townsfolk.components.places import EVERY_ROLE, SEPARATOR, UNLIMITED, Atlas, Places
from townsfolk.components.time_of_day import seconds_of
from townsfolk.ecs import NONE, Array, Bool, Float32, Int32, TownsfolkError
from townsfolk.ecs.arrays import offsets
from townsfolk.ecs.native.compiler import kernel
from townsfolk.ecs.rng import stable_key
from townsfolk.worlds import limits
from townsfolk.worlds.compile.activities import ObjectWords
from townsfolk.worlds.compile.place_tree import Node, PlaceTree, read_drawing, rules_of, speeds_in
from townsfolk.worlds.report import Report
from townsfolk.worlds.schema.scenario import ActivitySpec, BuildingSpec, Scenario
from townsfolk.worlds.schema.terrain import GateSpec, LinkSpec

#: In `capacity` and `household`, until the residents are known.
UNSET = -2

_ROW = np.dtype(
    [
        (name, np.int32)
        for name in (
            "parent",
            "end",
            "area",
            "room",
            "dwelling",
            "household",
            "capacity",
            "opens",
            "closes",
            "offers",
        )
    ]
    + [
        ("owner", np.int64),
        ("roles", np.int64),
        ("appeal", np.float32),
        ("speed", np.float32),
        ("ambience", np.int16),
        ("is_object", np.bool_),
    ]
)
PLACE_REFERENCES = ("parent", "end", "area", "room", "dwelling", "household")


@dataclass
class _Part:
    """The places of one place tree, or of all its copies."""

    rows: Array
    names: list[str]
    fields: list[str]
    offers: Array


@dataclass(frozen=True)
class Layout:
    """The walls and places of a whole map."""

    blocked: Bool
    atlas: Atlas
    #: The field of the scenario that gave each place.
    fields: list[str]
    #: Of each tile, or None if nothing gives a speed.
    speeds: Float32 | None
    #: The scenario's, and those of its map file.
    links: list[LinkSpec]
    gates: dict[str, GateSpec]


def lay_out(scenario: Scenario, activities: dict[str, ActivitySpec], report: Report) -> Layout:
    builder = _PlaceTableBuilder(scenario, activities, report)
    map_tree, links, gates = _map_tree(scenario, report)
    base, at = builder.build(map_tree)
    parts, blocked, taken = [base], map_tree.blocked, set(map_tree.root.children)
    drawn = map_tree.speeds
    for index, building in enumerate(scenario.buildings):
        field = f"buildings[{index}]"
        tree = _building_tree(building, field, report)
        template, template_at = builder.build(tree)
        first = sum(len(part.rows) for part in parts)
        if first + len(building.at) * len(template.rows) > limits.PLACES:
            report.error(
                f"{field}.at", f"this makes more places than the limit of {limits.PLACES:,}"
            )
            break
        with report.catching(f"{field}.at"):
            _reserve_names(building, taken)
            _place_buildings(
                building,
                tree.blocked,
                template_at,
                len(template.rows),
                first,
                len(base.rows),
                blocked,
                at,
            )
            parts.append(_copies(template, list(building.at), first))
            if drawn is not None or tree.speeds is not None:
                drawn = np.zeros(at.shape, np.float32) if drawn is None else drawn
                drawn[_tiles_under(building, tree.at.shape)] = (
                    0 if tree.speeds is None else tree.speeds
                )

    rows = np.concatenate([part.rows for part in parts])
    columns = {name: rows[name].copy() for name in _ROW.names or ()}
    offers, is_object = columns.pop("offers"), columns.pop("is_object")
    speeds = _speeds(drawn, columns.pop("speed"), at)
    first_tile, tiles = _tiles_by_place(at, len(rows))
    places = Places(
        at=at,
        first_tile=first_tile,
        tiles=tiles,
        first_offer=offsets(offers).astype(np.int32),
        offer_place=np.arange(len(rows), dtype=np.int32).repeat(offers),
        offer_activity=np.concatenate([part.offers for part in parts]),
        **columns,
    )
    names = [name for part in parts for name in part.names]
    atlas = Atlas(
        scenario.name, places, names, is_object, np.array(list(builder.ambiences), np.float32)
    )
    return Layout(
        blocked, atlas, [field for part in parts for field in part.fields], speeds, links, gates
    )


def _speeds(drawn: Float32 | None, of_places: Float32, at: Int32) -> Float32 | None:
    """A tile's own speed wins over that of its place. Both are 0 where none is given."""
    if drawn is None and not of_places.any():
        return None
    by_place = np.append(np.where(of_places > 0, of_places, 1), 1).astype(np.float32)[at]
    return by_place if drawn is None else np.where(drawn > 0, drawn, by_place)


def _map_tree(
    scenario: Scenario, report: Report
) -> tuple[PlaceTree, list[LinkSpec], dict[str, GateSpec]]:
    links, gates = scenario.links, scenario.gates
    spec, drawn, speeds = scenario.map, dict[str, tuple[Int32, Int32]](), None
    places = [(f"places[{index}]", place) for index, place in enumerate(scenario.places)]
    if spec.file:
        from townsfolk.worlds.readers.maps import load_map

        tiles = load_map(Path(spec.file), spec.wall_layer, spec.painted)
        for warning in tiles.warnings:
            report.add(warning)
        speeds, (links, gates) = tiles._terrain.speeds, tiles._terrain.added_to(scenario)
        blocked, places = (
            tiles.blocked.copy(),
            [*(("map.file", place) for place in tiles.places), *places],
        )
    elif spec.size:
        blocked = np.zeros(spec.size[::-1], bool)
    else:
        blocked, drawn = read_drawing(spec, "map", report)
        speeds = speeds_in(spec, blocked.shape)
    tree = PlaceTree(blocked, speeds, Node("", "map", NONE, 0, False), report)
    tree.add_places(places, scenario.name)
    tree.add_objects(drawn, "map.rows")
    tree.report_empty_places()
    return tree, links, gates


def _building_tree(building: BuildingSpec, field: str, report: Report) -> PlaceTree:
    blocked, drawn = read_drawing(building, field, report)
    root = Node("", field, 0, 1, False, rules_of(building))
    tree = PlaceTree(blocked, speeds_in(building, blocked.shape), root, report)
    tree.add_places(
        [(f"{field}.places[{i}]", place) for i, place in enumerate(building.places)], ""
    )
    tree.add_objects(drawn, f"{field}.rows")
    tree.report_empty_places()
    return tree


def _reserve_names(building: BuildingSpec, taken: set[str]) -> None:
    for name in building.at:
        if name.casefold() in taken or SEPARATOR in name:
            raise TownsfolkError(f"{name!r} is already a place, or has a {SEPARATOR!r} in it")
        taken.add(name.casefold())


def _place_buildings(
    building: BuildingSpec,
    walls: Bool,
    template: Int32,
    size: int,
    first: int,
    first_built: int,
    blocked: Bool,
    at: Int32,
) -> None:
    corners, (height, width) = np.array(list(building.at.values())), walls.shape

    def raise_for_first(wrong: Bool, fault: str) -> None:
        if wrong.any():
            raise TownsfolkError(f"{list(building.at)[wrong.argmax()]!r} {fault}")

    raise_for_first(
        (corners + np.array([width, height]) > at.shape[::-1]).any(axis=1), "reaches off the map"
    )
    if len(corners) * walls.size > at.size:
        raise TownsfolkError("these buildings cover more ground than the map has")
    tiles = _tiles_under(building, walls.shape)
    places = (
        template
        + np.arange(first, first + size * len(corners), size, dtype=np.int32)[:, None, None]
    )
    built_on: Array = at[tiles].max(axis=(1, 2)) >= first_built
    raise_for_first(built_on, "overlaps another building")
    before, at[tiles] = at[tiles], places
    if (clashes := (at[tiles] != places).any(axis=(1, 2))).any():
        at[tiles] = before
        raise_for_first(clashes, "overlaps another building")
    blocked[tiles] = walls


def _tiles_under(building: BuildingSpec, shape: tuple[int, ...]) -> tuple[Array, Array]:
    """An index into the map, with the shape [copy, y, x]."""
    corners = np.array(list(building.at.values()))
    return (
        corners[:, 1, None, None] + np.arange(shape[0])[:, None],
        corners[:, 0, None, None] + np.arange(shape[1]),
    )


def _copies(template: _Part, names: list[str], first: int) -> _Part:
    size, count = len(template.rows), len(names)
    rows, shift = (
        np.tile(template.rows, count),
        np.arange(first, first + size * count, size).repeat(size),
    )
    for reference in PLACE_REFERENCES:
        rows[reference] += np.where(rows[reference] >= 0, shift, 0).astype(np.int32)
    all_names = template.names * count
    all_names[::size] = names
    return _Part(rows, all_names, template.fields * count, np.tile(template.offers, count))


class _PlaceTableBuilder:
    """Lists a tree's places depth first, each with the rules that it inherits."""

    def __init__(
        self, scenario: Scenario, activities: dict[str, ActivitySpec], report: Report
    ) -> None:
        self._scenario, self._report = scenario, report
        self._activities = {name: index for index, name in enumerate(activities)}
        self._words = ObjectWords(activities)
        self._people: dict[str, None] = {}
        self.ambiences = {tuple(per_need(scenario.settings.outdoors_per_hour)): 0}

    def build(self, tree: PlaceTree) -> tuple[_Part, Int32]:
        """The table, and the tree's tiles renumbered to match it."""
        nodes = [node for node in tree.root.walk() if node.number != NONE]
        renumbered = np.full(len(nodes) + 1, NONE, np.int32)
        renumbered[[node.number for node in nodes]] = np.arange(len(nodes))
        rows, offers = np.zeros(len(nodes), _ROW), list[int]()
        for top in tree.root.children.values() if tree.root.number == NONE else [tree.root]:
            self._fill(top, NONE, {"household": UNSET}, rows, renumbered, offers)
        part = _Part(
            rows,
            [node.name for node in nodes],
            [node.field for node in nodes],
            np.array(offers, np.int32),
        )
        return part, renumbered[tree.at]

    def _fill(
        self,
        node: Node,
        parent: int,
        inherited: dict[str, Any],
        rows: Array,
        renumbered: Int32,
        offers: list[int],
    ) -> int:
        place, own = int(renumbered[node.number]), self._resolve_rules(node)
        rules, row = inherited | own, rows[place]
        if "private" in own:
            rules["household"] = place if own["private"] else NONE
        row["parent"], row["is_object"], row["household"] = (
            parent,
            node.is_object,
            rules["household"],
        )
        row["area"] = rows[parent]["area"] if node.is_object and parent != NONE else place
        row["room"] = NONE if rules.get("outdoors") else row["area"]
        row["dwelling"] = (
            place if parent == NONE or own.get("dwelling") else rows[parent]["dwelling"]
        )
        row["capacity"] = own.get("capacity", UNSET if node.is_object else UNLIMITED)
        row["opens"], row["closes"] = (
            map(seconds_of, rules["hours"]) if "hours" in rules else (0, 0)
        )
        row["owner"] = stable_key(rules["owner"]) if "owner" in rules else NONE
        row["roles"] = (
            sum({1 << role for role in rules["roles"]}) if "roles" in rules else EVERY_ROLE
        )
        row["appeal"], row["ambience"] = rules.get("appeal", 0), self._ambience(rules)
        row["speed"] = rules.get("speed", 0)
        offered = own.get("activities", self._words.offered_by(node.name) if node.is_object else [])
        row["offers"] = len(offered)
        offers += offered
        end = place + 1
        for child in node.children.values():
            end = self._fill(child, place, rules, rows, renumbered, offers)
        row["end"] = end
        return end

    def _resolve_rules(self, node: Node) -> dict[str, Any]:
        """A node's own rules, with names turned into numbers."""
        rules, roles = dict(node.rules), role_numbers(self._scenario)
        for key, what, numbers in (
            ("activities", "activity", self._activities),
            ("roles", "role", roles),
        ):
            for name in rules.get(key, ()):
                if name not in numbers:
                    self._report.unknown(f"{node.field}.{key}", what, name, numbers)
            if key in rules:
                rules[key] = sorted({numbers[name] for name in rules[key] if name in numbers})
        if "owner" in rules:
            self._people = self._people or dict.fromkeys(self._scenario.agent_names())
            if rules["owner"] not in self._people:
                self._report.unknown(f"{node.field}.owner", "agent", rules["owner"], self._people)
        return rules

    def _ambience(self, rules: dict[str, Any]) -> int:
        settings = self._scenario.settings
        usual = settings.outdoors_per_hour if rules.get("outdoors") else settings.indoors_per_hour
        rates = tuple(per_need(usual | rules.get("surroundings", {})))
        return self.ambiences.setdefault(rates, len(self.ambiences))


def role_numbers(scenario: Scenario) -> dict[str, int]:
    """The number of each role. 0 is for agents who have no role."""
    return {name: number for number, name in enumerate(scenario.roles, 1)}


@kernel
def _tiles_by_place(at: Int32, count: int) -> tuple[Int32, Int32]:
    first = np.zeros(count + 2, np.int32)
    for painted in at.flat:
        first[painted + 2] += painted != NONE
    for place in range(2, count + 2):
        first[place] += first[place - 1]
    tiles = np.empty(first[-1], np.int32)
    for y in range(at.shape[0]):
        for x in range(at.shape[1]):
            if at[y, x] != NONE:
                tiles[first[at[y, x] + 1]] = y << 16 | x
                first[at[y, x] + 1] += 1
    return first[:-1], tiles
