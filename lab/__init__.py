"""Looking at recorded runs: comparisons, exports and reports."""

from townsfolk.lab.comparison import Comparison, compare
from townsfolk.lab.exports import export, frame, rows
from townsfolk.lab.graph import social_graph
from townsfolk.lab.page import report

__all__ = ["Comparison", "compare", "export", "frame", "report", "rows", "social_graph"]
