"""Building a scenario in code."""

from collections.abc import Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import Any, Self

import numpy as np

from townsfolk.components.validation import validate
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.reprs import short_repr
from townsfolk.worlds.readers.graphs import is_graph, neighbours_of, ties_of
from townsfolk.worlds.readers.place_graph import tables_of
from townsfolk.worlds.readers.populations import population_of
from townsfolk.worlds.schema.scenario import Scenario


@short_repr
class WorldBuilder:
    """Each method takes the keys of a table in a scenario file, and returns the builder."""

    def __init__(
        self, name: str = "World", *, size: tuple[int, int] | None = None, **scenario: Any
    ) -> None:
        self._document: dict[str, Any] = {"name": name} | {
            key: copy(value) for key, value in scenario.items()
        }
        self._rooms: list[tuple[Sequence[int], Sequence[Sequence[int]]]] = []
        if size is not None:
            self._document["map"] = {"size": size}

    def _summary(self) -> str:
        tables = (
            f"{key}: {len(rows):,}"
            for key, rows in self._document.items()
            if isinstance(rows, list)
        )
        return ", ".join([repr(self._document["name"]), *tables])

    @classmethod
    def from_graph(
        cls, graph: Any, name: str = "World", *, minutes: str | float = "weight", **scenario: Any
    ) -> Self:
        """A place for each node of a networkx graph, with its attributes as keys, and a link for
        each edge. `minutes` is the edges' attribute that holds their time, or one time for all.
        """
        return cls(name, **scenario | tables_of(graph, minutes))

    def map(self, rows: str | Sequence[str] = (), **keys: Any) -> Self:
        """Draw the map as text, or name a `file`."""
        self._document["map"] = {"rows": rows, **keys} if rows else keys
        return self

    def settings(self, **settings: Any) -> Self:
        self._document["settings"] = self._document.get("settings", {}) | settings
        return self

    def place(self, address: str, **keys: Any) -> Self:
        """A place with no walls of its own, or more rules for one that exists."""
        return self._append("places", {"address": address, **keys})

    def room(
        self, address: str, area: Sequence[int], *, doors: Sequence[Sequence[int]] = (), **keys: Any
    ) -> Self:
        """A place with a wall round the inside edge of its area, but for the tiles in `doors`."""
        self._rooms.append((area, doors))
        return self.place(address, area=area, **keys)

    def object(self, address: str, *tiles: Sequence[int], **keys: Any) -> Self:
        return self.place(address, tiles=tiles, object=True, **keys)

    def building(
        self, rows: str | Sequence[str], at: Mapping[str, Sequence[int]], **keys: Any
    ) -> Self:
        return self._append("buildings", {"rows": rows, "at": at, **keys})

    def link(self, one: str | Sequence[int], other: str | Sequence[int], **keys: Any) -> Self:
        """Each end is an address or an (x, y) tile."""
        return self._append("links", {"between": (one, other), **keys})

    def gate(self, name: str, **keys: Any) -> Self:
        return self._name("gates", name, keys)

    def activity(self, name: str, **keys: Any) -> Self:
        return self._name("activities", name, keys)

    def role(self, name: str, **keys: Any) -> Self:
        return self._name("roles", name, keys)

    def agent(self, name: str, **keys: Any) -> Self:
        return self._append("agents", {"name": name, **keys})

    def relationship(self, one: str, other: str, **keys: Any) -> Self:
        return self._append("relationships", {"agents": (one, other), **keys})

    def network(self, graph: Any, names: Sequence[str] | None = None) -> Self:
        """Ties from a networkx graph of names, or a scipy.sparse matrix over `names`."""
        return self._append("networks", ties_of(graph, names))

    def attitude(self, role: str, toward: str, **keys: Any) -> Self:
        return self._append("attitudes", {"role": role, "toward": toward, **keys})

    def story(self, id: str, text: str, **keys: Any) -> Self:
        return self._append("story", {"id": id, "text": text, **keys})

    def intervention(self, **keys: Any) -> Self:
        return self._append("interventions", keys)

    def attempt(self, name: str, **keys: Any) -> Self:
        return self._name("attempts", name, keys)

    def cause(self, name: str, **keys: Any) -> Self:
        return self._name("causes", name, keys)

    def stall(self, place: str, **keys: Any) -> Self:
        return self._append("stalls", {"place": place, **keys})

    def process(self, name: str, **keys: Any) -> Self:
        return self._name("processes", name, keys)

    def thing(self, name: str, **keys: Any) -> Self:
        return self._name("things", name, keys)

    def variable(self, name: str, **keys: Any) -> Self:
        return self._name("variables", name, keys)

    def trigger(self, **keys: Any) -> Self:
        return self._append("triggers", keys)

    def topic(self, name: str, text: str, **keys: Any) -> Self:
        return self._name("topics", name, {"text": text, **keys})

    def channel(self, name: str, *, names: Sequence[str] | None = None, **keys: Any) -> Self:
        """`follows` may be a networkx graph, or a NumPy or scipy.sparse matrix over `names`.

        An edge goes from a follower to whom it follows.
        """
        if is_graph(graph := keys.get("follows")):
            keys["follows"] = neighbours_of(graph, names)
        return self._name("channels", name, keys)

    def assembly(self, name: str, **keys: Any) -> Self:
        return self._name("assemblies", name, keys)

    def population(self, table: Any = None, **keys: Any) -> Self:
        """Many agents at once, from arrays, a CSV or JSON file, a data frame or a dict of columns.

        A table's columns are `name`, `home`, `x`, `y`, `mood`, `shift`, and dotted ones such as
        `goals.thrift` and `places.work`; `use` says which of its own stand for those. `keep` lists
        the columns that become attributes, or is True for all the rest. One value stands for a
        whole column, and `count` says how many there are if nothing else does.
        """
        before = sum(len(group["names"]) for group in self._document.get("populations", ()))
        return self._append("populations", population_of(table, keys, before))

    def build(self) -> Scenario:
        scenario = validate(Scenario, self._document)
        return self._with_walls(scenario) if self._rooms else scenario

    def save(self, path: str | Path) -> None:
        self.build().save(path)

    def _append(self, table: str, entry: dict[str, Any]) -> Self:
        self._document.setdefault(table, []).append(entry)
        return self

    def _name(self, table: str, name: str, entry: dict[str, Any]) -> Self:
        self._document.setdefault(table, {})[name] = entry
        return self

    def _with_walls(self, scenario: Scenario) -> Scenario:
        spec = scenario.map
        if spec.file or not (spec.walls and spec.ground):
            raise TownsfolkError("rooms need a drawn map or a size; on a map file, use place()")
        width, height = spec.size or (max(map(len, spec.rows)), len(spec.rows))
        tiles = np.full((height, width), spec.ground[0])
        for y, row in enumerate(spec.rows):
            tiles[y, : len(row)] = list(row)
        for (x, y, across, down), _ in self._rooms:
            room = tiles[y : y + down, x : x + across]
            room[:1], room[-1:], room[:, :1], room[:, -1:] = [spec.walls[0]] * 4
        for x, y in (door for _, doors in self._rooms for door in doors):
            if not (0 <= x < width and 0 <= y < height):
                raise TownsfolkError(Problem(f"({x}, {y}) is off the map", "doors"))
            tiles[y, x] = spec.ground[0]
        drawn = spec.model_copy(
            update={"rows": tiles.view(f"U{width}").ravel().tolist(), "size": None}
        )
        return scenario.model_copy(update={"map": drawn})
