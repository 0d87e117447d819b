"""A graph of places as the map, places and links of a scenario."""

import math
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

import numpy as np

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import suggest
from townsfolk.worlds.schema.scenario import PlaceRules

#: Rows of wall under the nodes, for places that are added in mid-run.
SPARE_ROWS = 8


def tables_of(graph: Any, minutes: str | float) -> dict[str, Any]:
    """Each node is one tile with walls round it, so where it is drawn changes no travel time."""
    if not hasattr(graph, "is_directed") or not len(graph):
        raise TownsfolkError(Problem("give a networkx graph with at least one node", "graph"))
    names = {node: _name(node) for node in graph}
    if len({name.casefold() for name in names.values()}) < len(names):
        raise TownsfolkError(Problem("two nodes have one name, if letter case is ignored", "graph"))
    side = math.isqrt(len(names) - 1) + 1
    tiles = np.full((2 * side + 1 + SPARE_ROWS, max(2 * side + 1, SPARE_ROWS)), "#")
    places = []
    for index, node in enumerate(_neighbours_together(graph)):
        y, x = (2 * number + 1 for number in divmod(index, side))
        tiles[y, x] = "."
        keys = _own_keys(graph.nodes[node], names[node])
        places.append({"address": names[node], "tiles": [(x, y)], "object": False, **keys})
    links = []
    for one, other, data in graph.edges(data=True):
        if isinstance(minutes, str) and minutes not in data:
            message = f"the edge from {one!r} to {other!r} has no {minutes!r}"
            mend = suggest(minutes, map(str, data)) or "Name the attribute, or give a number."
            raise TownsfolkError(Problem(message, "minutes", mend=mend))
        link = {
            "between": (names[one], names[other]),
            "minutes": data[minutes] if isinstance(minutes, str) else minutes,
        }
        link |= {"one_way": True} if graph.is_directed() else {}
        links.append(link | {"gate": data["gate"]} if "gate" in data else link)
    rows = tiles.view(f"U{tiles.shape[1]}").ravel().tolist()
    return {"map": {"rows": rows}, "places": places, "links": links}


def _name(node: Any) -> str:
    return ",".join(map(str, node)) if isinstance(node, tuple) else str(node).strip()


def _neighbours_together(graph: Any) -> list[Any]:
    """The nodes, breadth first. Agents explore what is drawn near them."""
    order: dict[Any, None] = {}
    for root in graph:
        queue = [] if root in order else [root]
        order.setdefault(root)
        for node in queue:
            new = [other for other in graph[node] if other not in order]
            order |= dict.fromkeys(new)
            queue += new
    return list(order)


def _own_keys(attributes: dict[Any, Any], name: str) -> dict[str, Any]:
    """Graphs carry other attributes too. One that is nearly a key is taken for a slip."""
    keys = PlaceRules.model_fields
    for given in attributes:
        if given not in keys and (close := _nearly(str(given))):
            message = f"the node {name!r} has the attribute {given!r}"
            raise TownsfolkError(Problem(message, "graph", mend=f"Did you mean {close[0]!r}?"))
    return {key: value for key, value in attributes.items() if key in keys}


@lru_cache
def _nearly(attribute: str) -> list[str]:
    return get_close_matches(attribute, PlaceRules.model_fields, n=1, cutoff=0.8)
