"""Metrics over time: each arm's mean over its seeds, and its difference from the baseline."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from townsfolk.lab.formats import Record
from townsfolk.lab.sweeps.arms import Arm
from townsfolk.lab.sweeps.effects import Interval, contrast, mean_interval
from townsfolk.lab.sweeps.experiment import Experiment

#: The values of one metric and group in one arm, by time and then by seed.
OverTime = dict[float, dict[int, float]]
CURVE_COLUMNS = {
    **dict.fromkeys(("metric", "group", "arm", "baseline", "condition"), str),
    "hours": float,
    "seeds": int,
    **dict.fromkeys(("mean", "mean_low", "mean_high"), float),
    "pairs": int,
    **dict.fromkeys(("difference", "low", "high"), float),
}


@dataclass(frozen=True)
class Point:
    """A number at one time, with its interval and how many seeds or pairs it comes from."""

    count: int
    value: float | None
    interval: Interval | None


@dataclass(frozen=True)
class Curve:
    """One metric and group in one arm."""

    arm: Arm
    baseline: Arm
    hours: list[float]
    means: list[Point]
    #: Empty for the baseline.
    differences: list[Point]
    #: When its later inputs were given.
    input_hours: list[float]

    def rows(self) -> Iterator[Record]:
        arm = self.arm
        names = {"arm": arm.name, "baseline": self.baseline.name, "condition": arm.condition}
        for index, hours in enumerate(self.hours):
            row = _columns(self.means[index], "seeds", "mean", "mean_low", "mean_high")
            if self.differences:
                row |= _columns(self.differences[index], "pairs", "difference", "low", "high")
            yield names | {"hours": hours} | row


def means_of(values: OverTime, experiment: Experiment) -> list[Point]:
    """The interval of a count stops at 0."""
    at_each_time = (list(by_seed.values()) for by_seed in values.values())
    are_counts = all(v >= 0 and v % 1 == 0 for own in values.values() for v in own.values())
    points = []
    for own in at_each_time:
        interval = mean_interval(own, experiment.confidence)
        if interval and are_counts:
            interval = interval._replace(low=max(interval.low, 0.0))
        points.append(Point(len(own), fmean(own) if own else None, interval))
    return points


def differences_of(values: OverTime, baseline: OverTime, experiment: Experiment) -> list[Point]:
    """A time at which the baseline has no sample has no difference."""
    contrasts = (
        contrast(baseline.get(hours, {}), by_seed, experiment.paired, experiment.confidence)
        for hours, by_seed in values.items()
    )
    return [Point(each.pairs, each.difference, each.interval) for each in contrasts]


def _columns(point: Point, *names: str) -> Record:
    numbers = (point.count, point.value, *(point.interval or (None, None)))
    return dict(zip(names, numbers, strict=True))
