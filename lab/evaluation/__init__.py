"""A benchmark harness: seat an agent at seeded tasks, and score it from the engine's state."""

from townsfolk.lab.evaluation.folder import load_evaluation
from townsfolk.lab.evaluation.results import Evaluation
from townsfolk.lab.evaluation.running import estimate_evaluation, evaluate

__all__ = ["Evaluation", "estimate_evaluation", "evaluate", "load_evaluation"]
