"""Stances, for one agent and over all."""

from typing import Any

import numpy as np

from townsfolk.components.opinions import Opinions, Topics
from townsfolk.ecs import Array, World
from townsfolk.systems.opinions.stances import stances_of
from townsfolk.views.news import rounded

#: A gap wider than this parts two clusters. One with a smaller share of the agents is not counted.
CLUSTER_GAP, LEAST_SHARE = 0.1, 0.05


def opinions_of(world: World, row: int) -> dict[str, float]:
    if not (names := world[Topics].names):
        return {}
    opinions = world[Opinions]
    return dict(zip(names, map(rounded, opinions.stance[opinions.span(row)]), strict=True))


def count_clusters(stances: Array) -> int:
    ordered = np.sort(stances)
    edges = np.flatnonzero(np.diff(ordered, prepend=-np.inf, append=np.inf) > CLUSTER_GAP)
    return int(np.count_nonzero(np.diff(edges) >= LEAST_SHARE * len(stances)))


def figures_of_opinions(world: World) -> dict[str, Any]:
    everybody, figures = np.arange(len(world[Opinions])), {}
    for number, name in enumerate(world[Topics].names if len(everybody) else ()):
        stances = stances_of(world, everybody, number).astype(float)
        figures[name] = {
            "mean": rounded(stances.mean()),
            "spread": rounded(stances.std()),
            "for": rounded((stances > 0).mean()),
            "clusters": count_clusters(stances),
        }
    return figures
