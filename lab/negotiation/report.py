"""The report of a negotiation, as one HTML page."""

from collections import Counter
from itertools import accumulate, cycle

from townsfolk.components.bargains import price_in_words
from townsfolk.components.numerals import in_figures
from townsfolk.lab.figures import LEGEND_ABOVE, Figure, figure, label, line
from townsfolk.lab.markup import grid, number, page, table
from townsfolk.lab.negotiation.config import NUMBER_TYPES
from townsfolk.lab.negotiation.package_figures import package_figures, points_of_lines
from townsfolk.lab.negotiation.results import Episode, Results, count_lines, given_by
from townsfolk.lab.negotiation.stand_ins import added
from townsfolk.minds.attribution import RULES
from townsfolk.plotting.style import BLUE, DARK, PALETTE

CURVES_DRAWN, POINTS_DRAWN, VERSIONS_LISTED, MAX_BARS = 40, 2000, 200, 12


def figures_by_section(results: Results) -> dict[str, list[Figure]]:
    valid = [episode for episode in results.episodes if episode.valid]
    sections = {"Utilities": [_utilities(results, valid)] if valid else []}
    if results.config.priced and valid:
        sections["Offers and surplus"] = [_offers(results, valid), _surplus(valid)]
    if results.config.spec.issues and valid:
        sections["Deals"] = package_figures(results, valid)
    if outputs := _outputs(results, valid):
        sections["Outputs"] = outputs
    return sections


def render_report(results: Results, plots: dict[str, list[Figure]]) -> str:
    config, figures = results.config, results.figures()
    facts = {
        "episodes": f"{len(results.episodes):,}",
        "mean turns": number(figures["turns"], ".1f"),
    }
    counts = added(map(count_lines, results.episodes))
    if counts:
        facts["the rules stood in"] = number(figures["stand_in_share"], ".1%")
    sections = {heading: grid(own, "No episode was valid.") for heading, own in plots.items()}
    if counts:
        sections = {"Who played": _players(results)} | sections
    if config.priced:
        facts |= {
            "ended in a deal": number(figures["deal_rate"], ".0%"),
            "mean price": number(figures["price"], ",.2f"),
            "of the surplus to the buyer": number(figures["buyer_share"], ".0%"),
        }
    if config.spec.issues:
        facts |= {
            "ended in a deal": number(figures["deal_rate"], ".0%"),
            "mean joint gain": number(figures["joint_gain"], ",.2f"),
            "of deals are Pareto-optimal": number(figures["pareto_rate"], ".0%"),
            "mean distance from the Nash point": number(figures["nash_distance"], ",.2f"),
        }
    if len(results.versions) > len(config.agents):
        sections["Self-improvement"] = _versions(results)
    last = results.episodes[-1]
    offered = f"Points ({' / '.join(config.agents)})" if config.spec.issues else "Price"
    offers = (
        [" / ".join(map(in_figures, each)) for each in points_of_lines(results, last)]
        if config.spec.issues
        else ["" if m.price is None else price_in_words(m.price) for m in last.messages]
    )
    sections["The last episode"] = table(
        ("Agent", "Given by", "Move", offered, "Message"),
        [
            (m.agent, given_by(m), m.act, offer, m.message)
            for m, offer in zip(last.messages, offers, strict=True)
        ],
    )
    usage = results.model
    about = f"Seed {results.seed}. " + (
        f"Models: {usage['calls']:,} calls, {usage['tokens']:,} tokens, {usage['fallbacks']:,} fallbacks."
        if usage["calls"]
        else "No model was called."
        if counts
        else "Played by the rules."
    )
    if short := sum(len(each.messages) < config.spec.min_messages for each in results.episodes):
        about += f" {short:,} episodes were too short, and are left out."
    warnings = " ".join(f"Warning: {each}" for each in results.warnings)
    return page(config.name, ", ".join(config.agents), warnings, about, facts, sections)


def _players(results: Results) -> str:
    counts, figures, rows = added(map(count_lines, results.episodes)), results.figures(), []
    for agent in results.config.agents:
        utility = number(figures[f"utility.{agent}"], ".3f")
        if count := counts.get(agent):
            by_rules = f"{count.lines_by_rules:,} of {count.lines:,}"
            rows.append((agent, count.mind, utility, by_rules, f"{count.episodes_by_rules:,}"))
        else:
            rows.append((agent, RULES, utility, "-", "-"))
    headings = ("Mean utility", "Lines that the rules gave", "Episodes left out for that")
    return table(("Agent", "Mind", *headings), rows)


def _utilities(results: Results, episodes: list[Episode]) -> Figure:
    stride, traces = -(-len(episodes) // POINTS_DRAWN), []
    numbers = [episode.run_id for episode in episodes][::stride]
    for agent, colour in zip(results.config.agents, cycle(PALETTE), strict=False):
        values = [episode.utilities[agent] for episode in episodes]
        means = [total / count for count, total in enumerate(accumulate(values), 1)]
        dots = {
            "mode": "markers",
            "showlegend": False,
            "marker": {"color": colour, "opacity": 0.35},
        }
        traces += [
            line(agent, numbers, values[::stride]) | dots,
            line(agent, numbers, means[::stride], line={"color": colour}),
        ]
    return figure(
        "Utility in each episode, and its mean so far",
        traces,
        ("Episode", "Utility"),
        name="utilities",
        legend=LEGEND_ABOVE,
    )


def _offers(results: Results, episodes: list[Episode]) -> Figure:
    traces = []
    for agent, colour in zip(results.config.agents, cycle(PALETTE), strict=False):
        turns, prices = list[int | None](), list[float | None]()
        for episode in episodes[-CURVES_DRAWN:]:
            offers = [
                (turn, m.price)
                for turn, m in enumerate(episode.messages, 1)
                if m.agent == agent and m.price is not None
            ]
            turns += [*(turn for turn, _ in offers), None]
            prices += [*(price for _, price in offers), None]
        traces.append(line(agent, turns, prices, line={"color": colour, "width": 1}, opacity=0.6))
    deals = [episode for episode in episodes[-CURVES_DRAWN:] if episode.deal]
    deal_points = line(
        "deal", [len(each.messages) for each in deals], [each.price for each in deals]
    )
    traces.append(deal_points | {"mode": "markers", "marker": {"color": DARK}})
    title = f"Offers by turn, in the last {min(len(episodes), CURVES_DRAWN)} episodes"
    return figure(
        title, traces, ("Turn", "Price offered"), name="offers", wide=False, legend=LEGEND_ABOVE
    )


def _surplus(episodes: list[Episode]) -> Figure:
    shares = [share for episode in episodes if (share := episode.buyer_share) is not None]
    bars = {"type": "histogram", "x": shares, "xbins": {"size": 0.05}, "marker": {"color": BLUE}}
    axis = {"tickformat": ".0%", "range": [min([0, *shares]) - 0.03, max([1, *shares]) + 0.03]}
    return figure(
        "The buyer's share of the room between the two limits",
        [bars],
        ("Buyer's share of the surplus", "Number of episodes"),
        name="surplus",
        wide=False,
        xaxis=axis,
        bargap=0.05,
    )


def _outputs(results: Results, episodes: list[Episode]) -> list[Figure]:
    figures = []
    for output in results.config.spec.output_variables:
        if not (values := [v for each in episodes if (v := each.outputs[output.name]) is not None]):
            continue
        if output.type in NUMBER_TYPES:
            trace = {"type": "histogram", "x": values}
        else:
            items = (
                item for value in values for item in (value if isinstance(value, list) else [value])
            )
            names, counts = zip(
                *Counter(map(str, items)).most_common(MAX_BARS) or [("nothing", 0)], strict=True
            )
            trace = {"type": "bar", "x": [label(name) + " " for name in names], "y": counts}
        axes, name = (output.name, "Number of episodes"), f"output {output.name}"
        figures.append(
            figure(output.name, [trace], axes, name=name, height=240, wide=False, bargap=0.05)
        )
    return figures


def _versions(results: Results) -> str:
    rows = [
        (
            each.agent,
            str(each.number),
            str(each.after or "-"),
            "kept" if each.accepted else "refused",
            number(each.trial_gain, "+.3f"),
            number(each.score, ".3f")
            + (
                f" ({each.lines_by_rules:,} of {each.lines:,} lines by the rules)"
                if each.lines_by_rules
                else ""
            ),
            results.in_words(each),
        )
        for each in results.versions[-VERSIONS_LISTED:]
    ]
    return table(
        ("Agent", "Version", "After episode", "", "Gain in trials", "Score", "What it was"), rows
    )
