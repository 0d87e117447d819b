"""Reading a drawing, and building the tree of its places."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from townsfolk.components.places import SEPARATOR
from townsfolk.ecs import NONE, Bool, Float32, Int32
from townsfolk.ecs.errors import suggest
from townsfolk.worlds import limits
from townsfolk.worlds.report import MOST_PER_COLUMN, Report
from townsfolk.worlds.schema.scenario import Drawing, PlaceRules, PlaceSpec

#: A place at this level or below is an object, unless it holds others.
OBJECT_LEVEL, DEEPEST = 3, 8


@dataclass
class Node:
    """A place, with the rules that were given for it."""

    name: str
    field: str
    number: int
    level: int
    is_object: bool
    rules: dict[str, Any] = dataclasses.field(default_factory=dict)
    children: dict[str, "Node"] = dataclasses.field(default_factory=dict)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children.values():
            yield from child.walk()


def rules_of(spec: PlaceRules) -> dict[str, Any]:
    return {
        name: value
        for name in PlaceRules.model_fields
        if (value := getattr(spec, name)) is not None
    }


class PlaceTree:
    """A tree of places, and the tiles that each covers.

    `at` holds the number of the innermost node on each tile. On a map, the root's number is NONE.
    """

    def __init__(self, blocked: Bool, speeds: Float32 | None, root: Node, report: Report) -> None:
        self.blocked, self.speeds, self.root, self._report = blocked, speeds, root, report
        self.at: Int32 = np.full(blocked.shape, root.number, np.int32)
        self.nodes = {root.number: root}

    def add_places(self, places: list[tuple[str, PlaceSpec]], world: str) -> None:
        placed = []
        for field_, spec in places:
            names = [name.strip() for name in spec.address.split(SEPARATOR)]
            if self.root.number == NONE and len(names) > OBJECT_LEVEL and names[0] == world:
                del names[0]
            if not all(names) or self.root.level + len(names) > DEEPEST:
                mend = (
                    f'Write up to {DEEPEST} names, from the outside in, as in "Inn:kitchen:stove".'
                )
                self._report.error(f"{field_}.address", f"{spec.address!r} is not an address", mend)
                continue
            node = self.root
            for name in names:
                node = self._child(node, name, field_)
            node.field, node.rules = field_, node.rules | rules_of(spec)
            placed.append((node, spec))
        for node in self.nodes.values():
            node.is_object &= not (node.children or node.rules.get("dwelling"))
        for node, spec in placed:
            node.is_object = node.is_object if spec.object is None else spec.object
        for node, spec in sorted(placed, key=lambda pair: (pair[0].is_object, pair[0].level)):
            self._paint(node, spec)

    def add_objects(self, drawn: dict[str, tuple[Int32, Int32]], field_: str) -> None:
        """Add drawn objects. Tiles with the same name in the same place form one object."""
        for name, (ys, xs) in drawn.items():
            around = self.at[ys, xs]
            for number in np.unique(around).tolist():
                here, parent = around == number, self.nodes[number]
                if number == NONE:
                    message = f"the {name} at ({xs[here][0]}, {ys[here][0]}) is in no place"
                    self._report.error(field_, message, "Add a place whose area covers it.")
                elif not parent.is_object:
                    node = self._child(parent, name, field_)
                    node.is_object, self.at[ys[here], xs[here]] = True, node.number

    def report_empty_places(self) -> None:
        painted = set(np.flatnonzero(np.bincount(self.at.ravel() + 1)) - 1)
        for parent in self.root.walk():
            for node in parent.children.values():
                if not node.children and node.number not in painted:
                    others = (other.name for other in parent.children.values() if other is not node)
                    mend = f"Give it an area or tiles of its own. {suggest(node.name, others)}"
                    self._report.error(node.field, f"{node.name!r} has no tiles", mend.strip())

    def _child(self, parent: Node, name: str, field_: str) -> Node:
        if name.casefold() not in parent.children:
            number, level = self.root.number + len(self.nodes), parent.level + 1
            node = Node(name, field_, number, level, level >= OBJECT_LEVEL)
            self.nodes[number] = parent.children[name.casefold()] = node
        return parent.children[name.casefold()]

    def _paint(self, node: Node, spec: PlaceSpec) -> None:
        height, width = self.at.shape
        outside = f"outside the drawing, which is {width} wide and {height} high"
        if spec.area:
            x, y, across, down = spec.area
            if x + across > width or y + down > height:
                self._report.error(
                    f"{node.field}.area",
                    f"it reaches {outside}",
                    "An area is [x, y, width, height].",
                )
            self.at[y : y + down, x : x + across] = node.number
        if spec.tiles:
            xs, ys = np.array(spec.tiles).T
            if not (inside := (xs < width) & (ys < height)).all():
                self._report.error(
                    f"{node.field}.tiles", f"({xs[~inside][0]}, {ys[~inside][0]}) is {outside}"
                )
            self.at[ys[inside], xs[inside]] = node.number


def read_drawing(
    drawing: Drawing, field_: str, report: Report
) -> tuple[Bool, dict[str, tuple[Int32, Int32]]]:
    """The walls, and the (ys, xs) of each named object. Short rows are padded with ground."""
    rows = [row.rstrip() if " " in drawing.ground else row for row in drawing.rows]
    width = max(map(len, rows), default=0) or max(map(len, drawing.rows), default=0)
    if not 0 < width <= limits.MAP_SIDE:
        report.error(
            f"{field_}.rows",
            f"a drawing must be from 1 to {limits.MAP_SIDE:,} tiles wide, not {width:,}",
        )
        return np.zeros((1, 1), bool), {}
    blocked, walls = np.zeros((len(rows), width), bool), [ord(wall) for wall in drawing.walls]
    tiles: dict[str, list[tuple[int, int]]] = {}
    allowed = {*drawing.walls, *drawing.ground, *drawing.legend, *drawing.speeds}
    unknown: dict[str, tuple[int, int]] = {}
    for y, row in enumerate(rows):
        codes, present = np.array([row]).view(np.uint32)[: len(row)], set(row)
        blocked[y, : len(row)] = np.isin(codes, walls)
        for character in sorted(present & drawing.legend.keys()):
            xs = np.flatnonzero(codes == ord(character)).tolist()
            tiles.setdefault(drawing.legend[character], []).extend((y, x) for x in xs)
        for character in sorted(present - allowed - unknown.keys()):
            unknown[character] = (row.index(character), y)
    for character, (x, y) in list(unknown.items())[:MOST_PER_COLUMN]:
        report.error(
            f"{field_}.rows",
            f"{character!r} at ({x}, {y}) means nothing",
            "Add it to walls, ground or legend.",
        )
    return blocked, {name: tuple(np.array(at, np.int32).T) for name, at in tiles.items()}


def speeds_in(drawing: Drawing, shape: tuple[int, ...]) -> Float32 | None:
    """The speed of each tile of a drawing, with 0 where it gives none."""
    if not drawing.speeds or not drawing.rows:
        return None
    speeds = np.zeros(shape, np.float32)
    codes = np.array(drawing.rows, f"U{shape[1]}").view(np.uint32).reshape(-1, shape[1])
    for character, speed in drawing.speeds.items():
        speeds[codes[: shape[0]] == ord(character)] = speed
    return speeds
