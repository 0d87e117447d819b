"""Time within a cell: spans, and whether one has passed."""

import math
from dataclasses import dataclass
from typing import Self

from pydantic import Field, model_validator

from townsfolk.components.settings import Strict
from townsfolk.ecs import Clock
from townsfolk.ecs.clock import DAY, HOUR, MINUTE

MAX_DAYS = 20_000
#: So that rounding in the clock adds no tick.
_TOLERANCE_SECONDS = 1e-6
#: Times are rounded, so that those of two cells can be matched.
_DECIMALS_OF_HOURS = 8


class Span(Strict):
    """A length of simulated time: either ticks, or days, hours and minutes."""

    days: float = Field(0, ge=0, le=MAX_DAYS)
    hours: float = Field(0, ge=0, le=24 * MAX_DAYS)
    ticks: int = Field(0, ge=0, le=10**9)
    minutes: float = Field(0, ge=0, le=24 * 60 * MAX_DAYS)

    @model_validator(mode="after")
    def _check_one_unit(self) -> Self:
        if self.ticks and self.seconds:
            raise ValueError("give ticks, or days, hours and minutes, not both")
        return self

    @property
    def seconds(self) -> float:
        """0 for a span of ticks."""
        return self.days * DAY + self.hours * HOUR + self.minutes * MINUTE

    @property
    def is_empty(self) -> bool:
        return not (self.ticks or self.seconds)

    def in_ticks(self, clock: Clock) -> int:
        """How many ticks of the clock's present length it takes."""
        return self.ticks + math.ceil(round(self.seconds / clock.seconds_per_tick, 6))


@dataclass(frozen=True)
class Elapsed:
    """The time since a cell began. It has both units, as an input may change a tick's length."""

    ticks: int
    seconds: float

    @classmethod
    def on(cls, clock: Clock) -> Self:
        return cls(clock.tick, clock.seconds)

    def until(self, clock: Clock) -> "Elapsed":
        return Elapsed(clock.tick - self.ticks, clock.seconds - self.seconds)

    @property
    def hours(self) -> float:
        return round(self.seconds / HOUR, _DECIMALS_OF_HOURS)

    def reached(self, span: Span) -> bool:
        return self.ticks >= span.ticks and self.seconds >= span.seconds - _TOLERANCE_SECONDS

    def periods(self, span: Span) -> float:
        """How many whole times the span has passed."""
        if span.ticks:
            return self.ticks // span.ticks
        return (self.seconds + _TOLERANCE_SECONDS) // span.seconds
