"""The report of a sweep, as one HTML page."""

from itertools import product

from townsfolk.lab.figures import Figure
from townsfolk.lab.markup import grid, note, page, table
from townsfolk.lab.sweeps.effects import Effect
from townsfolk.lab.sweeps.jobs import versions
from townsfolk.lab.sweeps.plots import MAX_ARMS_DRAWN
from townsfolk.lab.sweeps.results import Sweep
from townsfolk.lab.sweeps.wording import (
    arms_table,
    describe_method,
    effects_by_metric,
    effects_table,
    failures_table,
    means_table,
)

#: Of one metric's groups in each condition, this many are drawn over time.
MAX_PANELS = 12


def figures_by_metric(sweep: Sweep) -> dict[str, list[Figure]]:
    arms, figures = sweep.plan.arms, dict[str, list[Figure]]()
    compared = ("curve", "difference") if sweep.effects else ("curve",)
    for metric in sweep.plan.metrics:
        own = figures[metric] = [
            sweep.figure(metric, kind, group, condition)
            for group, condition in _panels(sweep, metric)[:MAX_PANELS]
            for kind in compared
        ]
        if sweep.effects:
            own.append(sweep.figure(metric, "effect"))
            groups = [group for name, group in sweep.series if name == metric]
            if len(groups) == 1 and len(arms) <= MAX_ARMS_DRAWN:
                own.append(sweep.figure(metric, "seeds", groups[0]))
    return figures


def render_report(sweep: Sweep, figures: dict[str, list[Figure]]) -> str:
    plan, experiment = sweep.plan, sweep.plan.experiment
    facts = {
        "arms": f"{len(plan.arms):,}",
        "seeds": f"{len(experiment.seeds):,}",
        "cells done": f"{len(plan.cells) - len(sweep.failures):,} of {len(plan.cells):,}",
        "lost pairs": f"{sum(each.lost_pairs for each in sweep.accounts):,}",
    }
    if calls := sum(each.calls for each in sweep.accounts):
        fallbacks = sum(each.fallbacks for each in sweep.accounts)
        facts |= {"model calls": f"{calls:,}", "fallbacks": f"{fallbacks:,}"}
    effects = effects_by_metric(sweep)
    sections = {} if effects else {"Means": table(*means_table(sweep))}
    for metric, own in figures.items():
        if own:
            heading = metric[:1].upper() + metric[1:] if " " in metric else metric
            sections[heading] = _section(sweep, metric, own, effects.get(metric))
    sections["How the arms fared"] = (
        table(*arms_table(sweep))
        + table(*failures_table(sweep))
        + "".join(note(str(warning)) for warning in sweep.warnings)
    )
    about = (
        f"{describe_method(sweep)} Townsfolk {versions()['townsfolk']}, manifest {plan.hash[:16]}."
    )
    if experiment.every and any(arm.whole.later for arm in plan.arms):
        about += " An upright dotted line marks an arm's later inputs."
    return page(experiment.name, plan.subject, experiment.description, about, facts, sections)


def _section(sweep: Sweep, metric: str, figures: list[Figure], effects: list[Effect] | None) -> str:
    hidden = len(_panels(sweep, metric)) - MAX_PANELS
    return (
        grid(figures, "", pairs=True)
        + note(f"curves.csv has {hidden:,} more groups or conditions over time.") * (hidden > 0)
        + (table(*effects_table(effects, sweep.plan.experiment.paired)) if effects else "")
    )


def _panels(sweep: Sweep, metric: str) -> list[tuple[str, str]]:
    """Each group and condition that can be drawn over time."""
    groups = [group for name, group in sweep.series if name == metric]
    conditions = dict.fromkeys(arm.condition for arm in sweep.plan.arms)
    return list(product(groups, conditions)) if sweep.plan.experiment.every else []
