"""The report's figures for a negotiation over issues."""

from typing import Any

from townsfolk.components.issues import POINT, PackageBargain
from townsfolk.lab.figures import LEGEND_ABOVE, Figure, figure, line
from townsfolk.lab.negotiation.efficiency import exact_frontier
from townsfolk.lab.negotiation.results import Episode, Results
from townsfolk.plotting.style import DARK, GREEN, LIGHT_GREY, PALETTE, RED
from townsfolk.systems.bargaining.frontier import Frontier

MOST_DRAWN = 2000


def package_figures(results: Results, episodes: list[Episode]) -> list[Figure]:
    return [_outcomes(results, episodes), _offers(results, results.episodes[-1])]


def points_of_lines(results: Results, episode: Episode) -> list[list[float]]:
    """For each message, what its package is worth to each agent. Empty if it has none."""
    preferences = _bargain(results, episode).preferences
    return [
        [own.points(own.domain.package(each.terms, 0)) for own in preferences if each.terms]
        for each in episode.messages
    ]


def _bargain(results: Results, episode: Episode) -> PackageBargain:
    bargain = results.config.draw(results.seed, str(episode.run_id)).packages
    assert bargain is not None
    return bargain


def _outcomes(results: Results, episodes: list[Episode]) -> Figure:
    drawn, traces = episodes[-MOST_DRAWN:], []
    for name, optimal, colour in (
        ("Pareto-optimal", True, GREEN),
        ("other deals", False, RED),
        ("no deal", None, DARK),
    ):
        own = [each for each in drawn if each.pareto_optimal is optimal]
        points = [[each.utilities[agent] for agent in results.config.agents] for each in own]
        if points:
            traces.append(_trace(name, points, "markers", color=colour, opacity=0.6, size=8))
    return _on_points(results, f"Points in the last {len(drawn):,} episodes", traces, "points")


def _offers(results: Results, episode: Episode) -> Figure:
    preferences = _bargain(results, episode).preferences
    frontier, lines = exact_frontier(preferences), points_of_lines(results, episode)
    nash = frontier.nash_points([own.reserve for own in preferences])
    traces = [_trace("frontier", _points(frontier), "lines", color=LIGHT_GREY)]
    for agent, colour in zip(results.config.agents, PALETTE, strict=False):
        said = zip(episode.messages, lines, strict=True)
        offers = [points for each, points in said if each.agent == agent and each.act == "offer"]
        traces.append(_trace(agent, offers, "lines+markers", color=colour))
    traces.append(_trace("Nash point", _points(nash), "markers", color=GREEN, size=14))
    if episode.deal:
        traces.append(_trace("deal", lines[-1:], "markers", color=DARK, size=8))
    return _on_points(results, "Offers in the last episode", traces, "offers")


def _points(packages: Frontier) -> list[list[float]]:
    stride = len(packages.first) // MOST_DRAWN + 1
    pairs = zip(packages.first[::stride].tolist(), packages.second[::stride].tolist(), strict=True)
    return [[first / POINT, second / POINT] for first, second in pairs]


def _trace(name: str, points: list[list[float]], mode: str, **marker: Any) -> dict[str, Any]:
    trace = line(name, [x for x, _ in points], [y for _, y in points])
    return trace | {"mode": mode, "marker": marker, "line": {"color": marker["color"], "width": 1}}


def _on_points(results: Results, title: str, traces: list[dict[str, Any]], name: str) -> Figure:
    first, second = (f"Points of {agent}" for agent in results.config.agents)
    return figure(title, traces, (first, second), name=name, wide=False, legend=LEGEND_ABOVE)
