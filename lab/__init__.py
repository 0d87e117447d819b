"""Experiments, evaluations, negotiations, and comparisons, exports and reports of runs."""

from townsfolk.lab.comparison import Comparison, compare
from townsfolk.lab.crowd.tracking import Tracker, track
from townsfolk.lab.evaluation import Evaluation, estimate_evaluation, evaluate, load_evaluation
from townsfolk.lab.exports import export, frame, rows
from townsfolk.lab.figures import Figure
from townsfolk.lab.graph import social_graph
from townsfolk.lab.negotiation import load_negotiation, negotiate
from townsfolk.lab.page import report
from townsfolk.lab.sweeps import Effect, Plan, Sweep, metric, plan_sweep, sweep

__all__ = [
    "Comparison",
    "Effect",
    "Evaluation",
    "Figure",
    "Plan",
    "Sweep",
    "Tracker",
    "compare",
    "estimate_evaluation",
    "evaluate",
    "export",
    "frame",
    "load_evaluation",
    "load_negotiation",
    "metric",
    "negotiate",
    "plan_sweep",
    "report",
    "rows",
    "social_graph",
    "sweep",
    "track",
]
