"""Every number that a scenario can change."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from townsfolk.components.needs import NeedName
from townsfolk.ecs.reprs import short_repr

Positive = Annotated[float, Field(gt=0, le=1e9)]
NotNegative = Annotated[float, Field(ge=0, le=1e9)]
Level = Annotated[float, Field(ge=0, le=100)]
Feeling = Annotated[float, Field(ge=-100, le=100)]
PerNeed = dict[NeedName, Annotated[float, Field(ge=-1000, le=1000)]]


@short_repr
class Strict(BaseModel):
    """A part of a scenario. Unknown keys are mistakes."""

    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, str_strip_whitespace=True, defer_build=True
    )


class Personal(Strict):
    """The settings in which a role or an agent may differ from the world."""

    tiles_per_minute: float = Field(8, gt=0, le=1000)
    radius: int = Field(8, ge=0, le=64)
    bandwidth: int = Field(8, ge=0, le=32)
    retention: int = Field(8, ge=0, le=256)
    memory_capacity: int = Field(2000, ge=1, le=100_000)
    known_places: int = Field(256, ge=0, le=10_000)
    most_ties: int = Field(256, ge=0, le=10_000)
    neighbours: int = Field(0, ge=0, le=256)
    attempt_modifier: int = Field(0, ge=-20, le=20)
    reflection_threshold: Positive = 150
    tendency_window: int = Field(15, ge=1, le=1000)
    tendency_refresh_minutes: float = Field(5, ge=0.01, le=1e6)
    tendency_decay_per_hour: float = Field(1, gt=0, le=1)


class Weights(Strict):
    """How much each built-in term counts in a decision."""

    needs: NotNegative = 2.5
    plan: NotNegative = 1
    tendency: NotNegative = 0.6
    people: NotNegative = 0.4
    memories: NotNegative = 0.5
    distance: NotNegative = 0.8
    mood: NotNegative = 0.3
    taste: NotNegative = 0.3
    variety: NotNegative = 0.2
    curiosity: NotNegative = 1
    feelings: NotNegative = 0.5


class Settings(Personal):
    diagonal: bool = False
    #: Whether one whose activity needs no place is remembered where it stands.
    sightings_in_place: bool = True
    inputs_at_once: int = Field(10_000, ge=1, le=10**9)

    decay_rate: float = Field(1, ge=0, le=1000)
    decay_per_hour: PerNeed = {}
    decay_asleep: PerNeed = {}
    outdoors_per_hour: PerNeed = {"environment": 25}
    indoors_per_hour: PerNeed = {}
    company_per_hour: PerNeed = {"social": 6}
    starting_need: Level = 80
    critical_threshold: Level = 20
    urgent_behaviour: bool = True
    urgency_grace_minutes: Positive = 30
    explore_below: Level = 40
    explore_range: int = Field(40, ge=1, le=8192)

    mood_half_life_minutes: Positive = 90
    content_at: Level = 65
    mood_from_events: NotNegative = 1

    recency_weight: NotNegative = 0.5
    relevance_weight: NotNegative = 3
    importance_weight: NotNegative = 2
    recency_per_hour: float = Field(0.995, gt=0, le=1)
    naming_bonus: NotNegative = 0.5
    feeling_bonus: NotNegative = 1
    recalled_per_decision: int = Field(5, ge=1, le=100)
    recalled_per_subject: int = Field(8, ge=1, le=100)

    temperature: Positive = 0.08
    weights: Weights = Field(default_factory=Weights)
    plan_looseness_minutes: NotNegative = 15
    duration_spread: float = Field(0.25, ge=0, lt=1)
    patience_minutes: Positive = 15
    react_from: Annotated[int, Field(ge=1, le=10)] | None = None
    min_alignment: float = Field(0.05, ge=0, le=1)
    min_persona: float = Field(0.1, ge=0, le=1)

    housemate_feeling: Feeling = 30
    feeling_half_life_days: Positive = 10
    memorable_change: Positive = 15

    approaches_per_hour: NotNegative = 0.7
    talk_range: int = Field(5, ge=0, le=64)
    join_chance: float = Field(0.15, ge=0, le=1)
    max_messages: int = Field(6, ge=1, le=1000)
    seconds_per_turn: float = Field(60, ge=0.1, le=3600)
    cooldown_minutes: NotNegative = 20
    most_met: int = Field(32, ge=1, le=10**9)
    talk_restores: PerNeed = {"social": 2.5}
    talk_temperature: Positive = 0.2
    news_lifetime_hours: Positive = 96
    #: Log-odds against news, before the word of its teller is counted.
    scepticism: float = Field(0.4, ge=-10, le=10)

    weighing_temperature: Positive = 0.2
    helper_bonus: int = Field(2, ge=0, le=20)
    betray_below: Level = 35
    temptations_per_hour: NotNegative = 0.3

    # For minds other than the rules, which are best asked many things at once.
    think_every_minutes: Positive = 15
    rate_every_minutes: Positive = 60
    ventures_per_hour: NotNegative = 0.15
