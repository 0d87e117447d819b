"""Scores on the scale from random answers to the reference, with their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from townsfolk.ecs import Float64
from townsfolk.lab.sweeps.effects import Interval, mean_interval

CONFIDENCE = 0.95


@dataclass(frozen=True, kw_only=True)
class Score:
    """It has no value unless all its episodes finished, and no interval with one seed."""

    value: float | None
    interval: Interval | None

    @classmethod
    def _of(cls, by_seed: Sequence[float] | Float64) -> "Score":
        if np.isnan(by_seed).any():
            return cls(value=None, interval=None)
        values = [float(each) for each in by_seed]
        # Rounded, so that the reference's score is exactly 1.
        interval = mean_interval(values, CONFIDENCE)
        return cls(
            value=round(float(np.mean(values)), 12) + 0.0,
            interval=interval and Interval(*(round(end, 12) + 0.0 for end in interval)),
        )


def scaled(differences: Float64, gaps: Float64) -> Float64:
    """A value for each seed, whose mean is the mean difference over the mean gap.

    Their spread is that of the ratio by the delta method, so it holds the doubt about the scale.
    Extra seeds at the end of `gaps` only fix the scale.
    """
    gap = gaps.mean()
    ratio = differences.mean() / gap
    own = gaps[: len(differences)]
    values: Float64 = differences / gap - ratio * (own - own.mean()) / gap
    return values
