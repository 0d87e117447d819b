"""Converting networkx and scipy graphs into the tables of a scenario."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.worlds.schema.society import RelationshipSpec


def is_graph(given: Any) -> bool:
    return hasattr(given, "tocoo") or hasattr(given, "to_directed")


def ties_of(graph: Any, names: Sequence[str] | None) -> dict[str, list[Any]]:
    """An edge's feeling is its `feeling`, or else its `weight`."""
    sources, targets = _edges(graph, names)
    if hasattr(graph, "tocoo"):
        feelings = graph.tocoo().data.tolist()
    else:
        default = RelationshipSpec.model_fields["feeling"].default
        feelings = [
            data.get("feeling", data.get("weight", default))
            for *_, data in graph.to_directed(as_view=True).edges(data=True)
        ]
    return {"sources": sources, "targets": targets, "feelings": feelings}


def neighbours_of(graph: Any, names: Sequence[str] | None) -> dict[str, list[str]]:
    """Where the edges of each node lead."""
    neighbours: dict[str, list[str]] = {}
    for source, target in zip(*_edges(graph, names), strict=True):
        neighbours.setdefault(source, []).append(target)
    return neighbours


def _edges(graph: Any, names: Sequence[str] | None) -> tuple[list[str], list[str]]:
    """The names at each end. An undirected edge goes both ways."""
    if not is_graph(graph):
        raise TownsfolkError(Problem("give a networkx graph or a scipy.sparse matrix", "graph"))
    if hasattr(graph, "tocoo"):
        if names is None or graph.shape != (len(names), len(names)):
            raise TownsfolkError(
                Problem(f"give a name for each of the {graph.shape[0]} rows and columns", "names")
            )
        matrix, listed = graph.tocoo(), np.array(names, object)
        return listed[matrix.row].tolist(), listed[matrix.col].tolist()
    edges = list(graph.to_directed(as_view=True).edges())
    try:
        sources, targets = (
            [edge[side] if names is None else names[edge[side]] for edge in edges]
            for side in (0, 1)
        )
    except (IndexError, TypeError):
        raise TownsfolkError(
            Problem("with names, each node must be a position in them", "names")
        ) from None
    return sources, targets
