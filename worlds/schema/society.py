"""The social sections of a scenario: relationships, story, attempts and causes."""

from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, model_validator

from townsfolk.components.alliances import AllianceKind
from townsfolk.components.settings import Feeling, NotNegative, PerNeed, Strict
from townsfolk.components.wording import Line, Template
from townsfolk.systems.conditions import EXPRESSION
from townsfolk.worlds.schema.things import Effects, Expression
from townsfolk.worlds.schema.times import TimeOfDay
from townsfolk.worlds.schema.values import (
    Address,
    Addresses,
    Alignments,
    Day,
    Difficulty,
    Importance,
    Minutes,
    Name,
    Names,
    Signed,
    Text,
)

Hours = Annotated[float, Field(gt=0, le=1e6)]
Appeal = Annotated[float, Field(ge=-100, le=100)]


class AttitudeSpec(Strict):
    """How the holders of one role regard those of another."""

    role: Name
    toward: Name
    feeling: Feeling = 0
    #: How much the other's acts count.
    weight: float = Field(1, ge=0, le=100)


class RelationshipSpec(Strict):
    agents: tuple[Name, Name]
    #: The first agent's feeling for the second, and the second's if it differs.
    feeling: Feeling = 25
    returned: Feeling | None = None
    #: At 1, they approach each other twice as often as from the feeling alone.
    seeking: float = Field(0, ge=0, le=100)
    #: A memory that both begin with.
    memory: Text = ""


class NetworkSpec(Strict):
    """Many directed ties, as columns."""

    sources: list[Name]
    targets: list[Name]
    feelings: list[Feeling]

    @model_validator(mode="after")
    def _same_length(self) -> Self:
        if not len(self.sources) == len(self.targets) == len(self.feelings):
            raise ValueError("sources, targets and feelings must be of one length")
        return self


class ConditionSpec(Strict):
    """An expression, or a `type` with the keys of that type."""

    model_config = ConfigDict(extra="allow")
    type: Name

    @model_validator(mode="before")
    @classmethod
    def _from_expression(cls, given: Any) -> Any:
        return {"type": EXPRESSION, "text": given} if isinstance(given, str) else given


class GatheringSpec(Strict):
    place: Address
    day: Day = 1
    at: TimeOfDay
    until: TimeOfDay
    activity: Name | None = None


class StorySpec(Strict):
    id: Name
    text: Annotated[Text, Field(min_length=1)]
    #: With neither, it happens as the run begins.
    day: Day = 1
    at: TimeOfDay | None = None
    condition: ConditionSpec | None = None
    #: Agents, roles, or "all".
    targets: Names = []
    #: Whoever is awake there sees it happen.
    place: Address | None = None
    #: Who the news is about. For a gathering, the host.
    about: Name | None = None
    own_words: Text = ""
    gist: Text = ""
    kind: Text = ""
    importance: Importance = 10
    valence: Signed = 0
    gathering: GatheringSpec | None = None
    #: It wakes sleepers, and is heard throughout its place for so long.
    urgent: bool = False
    minutes: Minutes = 30
    effects: Effects = []
    #: For whoever studies the run. No mind and no rule sees it.
    true: bool = True
    #: The ids of events that cannot be believed together with this one.
    contradicts: Names = []
    #: Those who share this stance on the topic believe it more readily.
    topic: Name | None = None
    stance: Signed = 1
    #: Those who first know it post it there.
    channels: Names = []


class OutcomeSpec(Strict):
    text: Template = ""
    mood: Signed | None = None
    needs: PerNeed = {}
    target_mood: Signed = 0
    feeling: Feeling = 0
    witness_feeling: Feeling = 0
    importance: Importance = 4
    news: bool = False
    gains: Names = []
    loses: Names = []
    target_loses: Names = []
    sent_to: Address | None = None
    sent_for_hours: Hours = 1
    leaves: bool = False
    effects: Effects = []
    #: What the target says, if the attempt has `lines`.
    replies: list[Line] = []


class AttemptSpec(Strict):
    #: Words that can follow "tried to".
    description: Text = ""
    emoji: Annotated[str, Field(max_length=16)] = "🎲"
    difficulty: Difficulty = 10
    per_hour: Annotated[NotNegative, Field(le=3600)] = 0.1
    appeal: Appeal = 0
    goals: Alignments = {}
    roles: Names = []
    #: Roles, or "all". With none, the attempt has no target.
    target: Names = []
    wary_of: Names = []
    #: Addresses, or names that any place may have.
    places: Addresses = []
    when: Expression | None = None
    requires: Names = []
    target_holds: Names = []
    #: With lines, the attempt is a turn in a conversation, and the listener is its target.
    lines: list[Line] = []
    cause: Name | None = None
    #: Whether a mind's own attempt may name it, to have its outcomes.
    offered: bool = False
    success: OutcomeSpec = Field(default_factory=OutcomeSpec)
    failure: OutcomeSpec = Field(default_factory=OutcomeSpec)

    @model_validator(mode="after")
    def _check_lines_without_cause(self) -> Self:
        if self.lines and self.cause:
            raise ValueError("a group attempt cannot also be a turn in a conversation")
        return self


class CauseSpec(Strict):
    #: Words that can follow "agreed to".
    purpose: Text = ""
    kind: AllianceKind = "permanent"
    roles: Names = []
    hours: Hours | None = None
    condition: ConditionSpec | None = None
    most_members: int = Field(4, ge=2, le=1000)
    least_feeling: Feeling = 10
    appeal: Appeal = -0.3
    betray_to: Names = []
    #: What a traitor gains. With nothing to gain, nobody betrays.
    reward: PerNeed = {}

    @model_validator(mode="after")
    def _check_keys_of_kind(self) -> Self:
        needed: dict[str, Any] = {
            "temporary": ("hours", self.hours),
            "conditional": ("condition", self.condition),
        }
        for kind, (key, value) in needed.items():
            if self.kind == kind and value is None:
                raise ValueError(f"a {kind} alliance needs `{key}`")
            if self.kind == "permanent" and value is not None:
                raise ValueError(f'a permanent alliance has no `{key}`: give it kind = "{kind}"')
        return self
