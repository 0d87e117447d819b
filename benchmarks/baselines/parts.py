"""One agent's state. Mesa holds these parts as attributes, and esper as components."""

from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from benchmarks.baselines.town import Activity
from townsfolk.components.activities import Stage


class Offer(NamedTuple):
    """An activity at a place that the agent knows and may use, and where to stand for it."""

    activity: Activity
    place: int
    x: int
    y: int


class Habit(NamedTuple):
    begins: int
    lasts: int
    activity: int
    place: int
    once: bool
    weight: float
    chance: float
    weekdays: int


@dataclass(slots=True)
class Block:
    begins: float
    ends: float
    activity: int
    place: int
    once: bool
    weight: float


@dataclass(slots=True)
class Memory:
    phrase: int
    subject: int
    place: int
    activity: int
    accessed: float
    importance: int
    #: In hundredths.
    valence: float


@dataclass(slots=True)
class Position:
    x: int
    y: int
    place: int
    room: int


@dataclass(slots=True)
class Body:
    needs: list[float]
    decay_per_hour: list[float]
    mood: float
    baseline: float
    calm_until: float


@dataclass(slots=True)
class Action:
    #: Whose it is, which onlookers remember.
    agent: int
    activity: Activity
    place: int
    stage: Stage
    asleep: bool
    until: float
    length: float
    latest: float
    appearance: int
    recent: deque[int]
    #: The moves still to make, last first.
    route: list[int]
    seconds_per_tile: float
    spare_seconds: float = 0


@dataclass(slots=True)
class Mind:
    memories: list[Memory]
    noticed: deque[tuple[int, int, int]]
    in_company: bool
    seen: list[tuple[Position, Action]] = field(default_factory=list)


@dataclass(slots=True)
class Life:
    offers: list[Offer]
    #: Where to stand in each place of the routine.
    spots: dict[int, tuple[int, int]]
    tastes: list[float]
    routine: list[Habit]
    plan: list[Block]
    day_begins: int
    planned_until: float


@dataclass(slots=True)
class Values:
    goals: list[int]
    persona: list[float]
    weights: list[float]
    tendency: list[float]
    samples: deque[list[float]]
    count: int
    next_sample: float


class Person(NamedTuple):
    position: Position
    body: Body
    action: Action
    mind: Mind
    life: Life
    values: Values
