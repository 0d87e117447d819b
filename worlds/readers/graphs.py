"""Converting networkx graphs and matrices into the tables of a scenario."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.worlds.schema.society import RelationshipSpec


def is_graph(given: Any) -> bool:
    return hasattr(given, "tocoo") or hasattr(given, "to_directed") or _is_dense(given)


def _is_dense(given: Any) -> bool:
    return isinstance(given, np.ndarray) and given.ndim == 2


def ties_of(graph: Any, names: Sequence[str] | None) -> dict[str, list[Any]]:
    """An edge's feeling is its `feeling`, or else its `weight`."""
    sources, targets = _edges(graph, names)
    if _is_dense(graph):
        feelings = np.asarray(graph)[graph.nonzero()].tolist()
    elif hasattr(graph, "tocoo"):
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
        raise TownsfolkError(
            Problem("give a networkx graph or a NumPy or scipy.sparse matrix", "graph")
        )
    if not hasattr(graph, "to_directed"):
        if names is None or graph.shape != (len(names), len(names)):
            raise TownsfolkError(
                Problem(f"give a name for each of the {graph.shape[0]} rows and columns", "names")
            )
        matrix, listed = graph if _is_dense(graph) else graph.tocoo(), np.array(names, object)
        rows, columns = matrix.nonzero() if _is_dense(graph) else (matrix.row, matrix.col)
        return listed[rows].tolist(), listed[columns].tolist()
    if names is None and not all(isinstance(node, str) for node in graph):
        mend = "Give `names`, with the name of node 0 first."
        raise TownsfolkError(Problem("the graph's nodes are not names", "names", mend=mend))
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
