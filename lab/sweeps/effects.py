"""The difference that an arm makes, and how sure it is."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, variance
from typing import NamedTuple

from scipy.special import stdtrit


class Interval(NamedTuple):
    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low

    def covers(self, value: float) -> bool:
        return self.low <= value <= self.high


@dataclass(frozen=True)
class Effect:
    """An arm against the baseline, on one metric. An interval needs two seeds."""

    metric: str
    group: str
    arm: str
    baseline: str
    condition: str
    #: The seeds that have a value on both sides, and those that do not.
    pairs: int
    lost_pairs: int
    baseline_mean: float | None
    arm_mean: float | None
    difference: float | None
    #: Student's, of the differences within pairs; or `unpaired`, where the arms share no seeds.
    interval: Interval | None
    #: Welch's, from the same runs.
    unpaired: Interval | None

    @property
    def is_clear(self) -> bool:
        return self.interval is not None and not self.interval.covers(0)


class Contrast(NamedTuple):
    pairs: int
    baseline_mean: float | None
    arm_mean: float | None
    difference: float | None
    interval: Interval | None
    unpaired: Interval | None


def contrast(
    baseline: Mapping[int, float], arm: Mapping[int, float], paired: bool, confidence: float
) -> Contrast:
    """Of two sets of values by seed. In pairs, a value without its partner is left out."""
    both = [seed for seed in baseline if seed in arm]
    before = [baseline[seed] for seed in (both if paired else baseline)]
    after = [arm[seed] for seed in (both if paired else arm)]
    if not (before and after):
        return Contrast(0, None, None, None, None, None)
    interval = unpaired = _welch(before, after, confidence)
    if paired:
        interval = mean_interval([arm[seed] - baseline[seed] for seed in both], confidence)
    means = fmean(before), fmean(after)
    return Contrast(len(both), *means, means[1] - means[0], interval, unpaired)


def mean_interval(values: Sequence[float], confidence: float) -> Interval | None:
    if (count := len(values)) < 2:
        return None
    return _around(fmean(values), variance(values) / count, count - 1, confidence)


def _welch(before: Sequence[float], after: Sequence[float], confidence: float) -> Interval | None:
    if min(len(before), len(after)) < 2:
        return None
    parts = [(variance(side) / len(side), len(side) - 1) for side in (before, after)]
    total = sum(part for part, _ in parts)
    freedom = 1 / sum((part / total) ** 2 / degrees for part, degrees in parts) if total else 1
    return _around(fmean(after) - fmean(before), total, freedom, confidence)


def _around(centre: float, squared_error: float, freedom: float, confidence: float) -> Interval:
    reach = float(stdtrit(freedom, (1 + confidence) / 2)) * math.sqrt(squared_error)
    return Interval(centre - reach, centre + reach)
