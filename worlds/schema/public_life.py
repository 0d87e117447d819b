"""The sections of a scenario for topics, channels and assemblies."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from townsfolk.components.assemblies import ABSTAIN
from townsfolk.components.channels import BROADCAST, FEED
from townsfolk.components.settings import Strict
from townsfolk.worlds import limits
from townsfolk.worlds.schema.things import Effects, Expression
from townsfolk.worlds.schema.times import TimeOfDay, Weekday
from townsfolk.worlds.schema.values import (
    ANY_CASE,
    Address,
    Day,
    Minutes,
    Name,
    Names,
    Text,
    one_or_many,
)

Sentence = Annotated[Text, Field(min_length=1)]
Sentences = Annotated[list[Sentence], BeforeValidator(one_or_many)]
Share = Annotated[float, Field(ge=0, le=1)]
Bound = Annotated[float, Field(ge=-1e12, le=1e12)]
#: Stripping would copy each of millions of names, so it is left until they are looked up.
_Followed = Annotated[str, StringConstraints(strip_whitespace=False)]


class TopicSpec(Strict):
    #: A statement that one can be for or against.
    text: Sentence
    confidence: float = Field(0.5, ge=0, le=2)
    rate: Share = 0.3
    #: The urge to bring it up in talk. Small talk has about 0.
    interest: float = Field(0.5, ge=-10, le=10)
    #: The stance of whoever is given none. Without it, the rules draw one and other minds are asked.
    initial: Expression | None = None
    #: What people say on each side, besides the standard lines.
    pros: Sentences = []
    cons: Sentences = []


class ChannelSpec(Strict):
    kind: Annotated[Literal["feed", "direct", "broadcast"], ANY_CASE] = "feed"
    #: Who reads it, and who may write on it: agents, roles or "all".
    members: Names = ["all"]
    authors: Names | None = None
    #: How many each follows at random; or the attribute that lists them; or the lists, by follower.
    follows: (
        Annotated[int, Field(ge=0, le=limits.FOLLOWS)] | Name | dict[Name, list[_Followed]] | None
    ) = None
    #: The attribute whose values those lists hold, if it is not the name or the row.
    ids: Name | None = None
    checks_per_hour: float = Field(1, ge=0, le=3600)
    posts_per_day: float = Field(1, ge=0, le=10_000)
    share_chance: Share = 0.5
    reads: Annotated[int, Field(ge=1, le=limits.POSTS_READ)] | None = None
    ranking: Name = "newest"
    lifetime_hours: float = Field(24, gt=0, le=1e6)

    @model_validator(mode="after")
    def _keys_fit_kind(self) -> Self:
        if self.kind != FEED and self.follows is not None:
            raise ValueError("only a feed has `follows`")
        if self.ids and not isinstance(self.follows, str):
            raise ValueError("`ids` goes with the name of an attribute in `follows`")
        if self.kind == BROADCAST and self.authors is None:
            raise ValueError("a broadcast needs `authors`")
        return self


class VoteSpec(Strict):
    options: Annotated[list[Name], Field(max_length=limits.OPTIONS)] = []
    least: Bound | None = None
    most: Bound | None = None
    step: float = Field(1, ge=1e-6, le=1e12)
    #: The rules' vote.
    usual: Expression | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_options(cls, given: Any) -> Any:
        return {"options": given} if isinstance(given, list | tuple) else given

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.options and self.model_fields_set & {"least", "most", "step"}:
            raise ValueError("give `options`, or `least` and `most`, and not both")
        distinct = {option.casefold() for option in self.options} - {ABSTAIN}
        if self.options and len(distinct) < max(len(self.options), 2):
            raise ValueError(f"give two or more different options, none of them {ABSTAIN!r}")
        if not self.options and (self.most is None or self.most < (self.least or 0)):
            raise ValueError("give `options`, or a `most` that is not below `least`")
        return self


class AssemblySpec(Strict):
    members: Names = ["all"]
    place: Address
    at: TimeOfDay
    #: It meets daily, unless these say on which days of the week, or on which one day of the run.
    days: list[Weekday] = []
    day: Day | None = None
    minutes: Annotated[Minutes, Field(le=720)] = 30
    question: Sentence
    #: Which members mean to come.
    attends: Expression = True
    rounds: int = Field(1, ge=0, le=100)
    #: The most who speak in a round.
    speakers: int = Field(12, ge=1, le=1000)
    #: Speakers state their stance on it, and tell the news that bears on it.
    topic: Name | None = None
    vote: VoteSpec
    decide: Annotated[Literal["plurality", "majority", "median", "unanimous"], ANY_CASE] = (
        "plurality"
    )
    quorum: int = Field(1, ge=1, le=limits.AGENTS)
    effects: Effects = []

    @model_validator(mode="after")
    def _rules_can_vote(self) -> Self:
        if self.vote.usual is None and self.topic is None:
            raise ValueError(
                "say how the rules vote: give a topic, or what they vote for (`vote.usual`)"
            )
        return self
