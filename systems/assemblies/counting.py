"""From votes to a decision."""

import numpy as np

from townsfolk.components.assemblies import Assembly, whole_steps
from townsfolk.ecs import Array, Float64


def nearest_choices(assembly: Assembly, numbers: Array) -> Float64:
    """The nearest that can be voted for, with halves going up. NaN stays, and abstains."""
    least, step = assembly.least, assembly.step
    last = whole_steps(least, assembly.most, step)
    choices: Float64 = least + np.floor((numbers - least) / step + 0.5).clip(0, last) * step
    # 3 * 0.1 is just over 0.3.
    return choices.clip(least, assembly.most)


def decision_of(votes: Float64, way: str, quorum: int) -> float | None:
    """Those who abstain are not among the votes. A tie decides nothing."""
    if len(votes) < quorum:
        return None
    if way == "median":
        # The lower of two in the middle, so that the decision is one that somebody voted for.
        return float(np.sort(votes)[(len(votes) - 1) // 2])
    choices, counts = np.unique(votes, return_counts=True)
    wins = {
        "plurality": np.count_nonzero(counts == counts.max()) == 1,
        "majority": 2 * counts.max() > len(votes),
        "unanimous": len(choices) == 1,
    }[way]
    return float(choices[counts.argmax()]) if wins else None
