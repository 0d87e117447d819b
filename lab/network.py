"""The plot of the social graph. In a large world: the followed agents and their closest ties."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice, zip_longest
from statistics import fmean
from typing import Any

from townsfolk.components.relationships import CLOSE, FRIENDLY, feeling_band
from townsfolk.lab.figures import Figure, Trace, escape_text, figure, label
from townsfolk.plotting.style import GREEN, PALETTE, RED
from townsfolk.simulation import Simulation

MAX_NODES, MAX_LABELLED_NODES = 200, 45
#: The name, colour and width of a tie in each band of feeling.
TIE_STYLES = (
    (f"-{CLOSE:g} or less", RED, 2.2),
    (f"-{CLOSE:g} to -{FRIENDLY:g}", "#eba9b1", 1.3),
    (f"-{FRIENDLY:g} to {FRIENDLY:g}", "#d3d8dd", 0.8),
    (f"{FRIENDLY:g} to {CLOSE:g}", "#a3d3bb", 1.3),
    (f"{CLOSE:g} or more", GREEN, 2.2),
)
HIDDEN = {"visible": False}


def network(sim: Simulation, followed: Iterable[str]) -> list[Figure]:
    if not (names := _agents_to_show(sim, followed)):
        return []
    both_ways = defaultdict[tuple[str, str], list[float]](list)
    for name in names:
        for other, feeling in sim.agent(name).relationships.items():
            if other in names:
                both_ways[min(name, other), max(name, other)].append(feeling.value)
    ties = {pair: fmean(feelings) for pair, feelings in both_ways.items()}
    positions = _layout(list(names), ties)
    title = "Ties at the end, by the mean of the two feelings"
    if len(names) < len(sim.agents):
        title += f" ({len(names)} agents: the followed, and those dearest to them)"
    traces = [*_edges(ties, positions), *_nodes(sim, positions)]
    return [
        figure(
            title,
            traces,
            ("", ""),
            name="ties",
            height=620,
            xaxis=HIDDEN,
            yaxis=HIDDEN,
            showlegend=True,
        )
    ]


def _agents_to_show(sim: Simulation, followed: Iterable[str]) -> dict[str, None]:
    everybody = dict.fromkeys(agent.name for agent in sim.agents)
    if len(everybody) <= MAX_NODES:
        return everybody
    core = [name for name in followed if name in everybody][:MAX_NODES]
    by_rank = zip_longest(*(sim.agent(name).relationships for name in core))
    near = [name for rank in by_rank for name in rank if name in everybody]
    return dict.fromkeys(islice(dict.fromkeys(core + near), MAX_NODES))


def _layout(names: list[str], ties: dict[tuple[str, str], float]) -> dict[str, list[float]]:
    import networkx

    graph: networkx.Graph[Any] = networkx.Graph()
    graph.add_nodes_from(names)
    for (one, other), feeling in ties.items():
        graph.add_edge(one, other, weight=0.1 + max(feeling, 0) / CLOSE)
    # A hidden hub node holds agents with no ties, which would drift away and shrink the rest.
    graph.add_edges_from(((0, name) for name in names), weight=0.15)
    positions = networkx.spring_layout(graph, k=2 / len(names) ** 0.5, iterations=150, seed=0)
    return {name: [round(float(value), 4) for value in positions[name]] for name in names}


def _edges(ties: dict[tuple[str, str], float], positions: dict[str, list[float]]) -> list[Trace]:
    traces = []
    # The strongest are drawn last, on top.
    for band in (2, 1, 3, 0, 4):
        name, colour, width = TIE_STYLES[band]
        ends = [
            point
            for (one, other), feeling in ties.items()
            if feeling_band(feeling) == band
            for point in (positions[one], positions[other], (None, None))
        ]
        if ends:
            x, y = zip(*ends, strict=True)
            style = {
                "line": {"color": colour, "width": width},
                "legendrank": len(TIE_STYLES) - band,
            }
            traces.append(
                {"mode": "lines", "name": name, "x": x, "y": y, "hoverinfo": "skip", **style}
            )
    return traces


def _nodes(sim: Simulation, positions: dict[str, list[float]]) -> list[Trace]:
    by_role = defaultdict[str, list[str]](list)
    for name in positions:
        by_role[sim.agent(name).role or "(no role)"].append(name)
    labelled = len(positions) <= MAX_LABELLED_NODES
    return [
        {
            "mode": "markers+text" if labelled else "markers",
            "name": label(role),
            "x": [positions[name][0] for name in names],
            "y": [positions[name][1] for name in names],
            "text": [label(name) for name in names],
            "hovertext": [
                f"{escape_text(name)}<br>knows {len(sim.agent(name).relationships)}"
                for name in names
            ],
            "hoverinfo": "text",
            "textposition": "top center",
            "cliponaxis": False,
            "marker": {
                "size": 14 if labelled else 8,
                "color": PALETTE[index % len(PALETTE)],
                "line": {"color": "white", "width": 1.5},
            },
        }
        for index, (role, names) in enumerate(by_role.items())
    ]
