"""All ties between agents, as arrays or a graph."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.relationships import Ties
from townsfolk.components.wording import Glossary
from townsfolk.ecs import Float32, Rows, World
from townsfolk.ecs.reprs import counted, short_repr
from townsfolk.systems.relationships.feelings import current_feelings

if TYPE_CHECKING:
    import networkx
    from scipy import sparse


@short_repr
@dataclass(frozen=True)
class Relationships:
    """Who knows whom, and what they feel. Rows and nodes are in the order of `sim.agents`."""

    world: World

    def _summary(self) -> str:
        ties = int(self.world[Ties].size.sum()) if Ties in self.world else 0
        return f"{counted(ties, 'tie')} among {counted(len(self.world[Agent]), 'agent')}"

    def to_sparse(self) -> "sparse.csr_array[np.float32]":
        """`[i, j]` is what `i` feels for `j`. An acquaintance with no feeling is a stored zero."""
        from scipy import sparse

        rows, others, feelings = self._edges()
        return sparse.csr_array((feelings, (rows, others)), shape=(len(self.world[Agent]),) * 2)

    def to_networkx(self) -> "networkx.DiGraph[str]":
        """Nodes are names, and edges have a `feeling` and its `label`."""
        import networkx

        words = self.world[Glossary]
        names = [words.name(entity) for entity in self.world[Agent].entities]
        graph: networkx.DiGraph[str] = networkx.DiGraph()
        graph.add_nodes_from(names)
        for row, other, feeling in zip(*(column.tolist() for column in self._edges()), strict=True):
            graph.add_edge(names[row], names[other], feeling=feeling, label=words.feeling(feeling))
        return graph

    def density(self) -> float:
        """The share of pairs who know each other."""
        (rows, others, _), count = self._edges(), len(self.world[Agent])
        pairs = np.sort(np.minimum(rows, others) << 32 | np.maximum(rows, others))
        return 2 * int(np.count_nonzero(pairs[1:] == pairs[:-1])) / max(count * (count - 1), 1)

    def _edges(self) -> tuple[Rows, Rows, Float32]:
        ties = self.world[Ties]
        slots = ties.slots()
        return (
            ties.owners(np.arange(len(ties))),
            self.world.rows(Agent, ties.other[slots]),
            current_feelings(self.world, slots),
        )
