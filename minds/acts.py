"""Speech acts: what a line in a mind's own words does. The engine applies only what is stated."""

import re
from datetime import time
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AliasChoices, BeforeValidator, Field, model_validator

from townsfolk.components.attempts import DIE
from townsfolk.components.settings import Strict
from townsfolk.components.things import MOST_UNITS
from townsfolk.components.time_of_day import parse_time

MOST_ACTS, DAYS_AHEAD = 2, 30
ACTS = (
    *("ask", "tell", "deny", "promise", "request", "accept", "refuse", "give", "attempt"),
    *("praise", "insult", "invite", "propose_alliance", "leave", "opine"),
)
KINDNESS = {"unkind": -1, "neither": 0, "kind": 1}
_LEADING_TO = re.compile(r"\A(?:(?:I )?(?:try|want) )?to ", re.IGNORECASE)
_Words = Annotated[str, Field(min_length=1, max_length=20_000)]


class Act(Strict):
    """One act. Which keys count depends on `act`."""

    act: _Words
    #: A member of the conversation. Unless given, the listener.
    to: str | int | None = None
    #: The id of a story event, or the sentence of any news. In a promise, it is to be kept secret.
    news: _Words | None = None
    #: Of `tell`, in place of `news`: the sentence of a new claim.
    text: _Words | None = None
    #: Of `opine`. A stance that is given becomes the speaker's own.
    topic: _Words | None = None
    stance: Annotated[float, Field(ge=-1, le=1)] | None = None
    place: _Words | None = None
    activity: _Words | None = None
    at: Annotated[time, BeforeValidator(parse_time)] | None = Field(
        None, validation_alias=AliasChoices("at", "by")
    )
    #: Days from today. Unless given, it is when the clock next shows `at`.
    day: Annotated[int, Field(ge=0, le=DAYS_AHEAD)] = 0
    thing: _Words | None = None
    amount: Annotated[int, Field(ge=1, le=MOST_UNITS)] = 1
    #: Of an attempt: words that can follow "tried to", and an offered attempt whose outcomes it has.
    description: _Words | None = None
    difficulty: Annotated[int, Field(ge=1, le=DIE)] = 10
    intent: Literal["kind", "neither", "unkind"] = "neither"
    like: _Words | None = None
    #: Of an alliance: words that can follow "agreed to".
    purpose: _Words | None = None
    secret: bool = False

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """A name alone will do, and a model fills the keys that it does not need with null."""
        if isinstance(given, str):
            return {"act": given}
        if isinstance(given, dict):
            return {key: value for key, value in given.items() if value is not None and value != ""}
        return given


Acts = Annotated[list[Act], Field(max_length=MOST_ACTS)]


def dump_acts(acts: list[Act]) -> list[dict[str, Any]]:
    return [act.model_dump(mode="json", exclude_unset=True) for act in acts]


def as_infinitive(text: str) -> str:
    """A mind's words, to go into the middle of a sentence after "to"."""
    words = _LEADING_TO.sub("", text).rstrip(".。 ") or text
    return words[0].lower() + words[1:]


class KnownItem(NamedTuple):
    """A piece of news that a speaker knows."""

    text: str
    secret: bool
    gathering: bool
    doubted: bool = False


class OpenActs(NamedTuple):
    """What a speaker could do with its turn, and with what."""

    acts: list[str]
    #: The others in the conversation, and what it was called for.
    members: list[str]
    topic: str | None
    #: After this one, for all speakers together.
    lines_left: int
    #: What `accept` and `refuse` would answer.
    asked: str
    news: list[KnownItem]
    places: list[str]
    activities: list[str]
    things: list[str]
    holds: dict[str, int]
    #: The name of a thing, by each way to write it in lower case.
    spellings: dict[str, str]
    #: By name: the attempts that `like` may name, and the world's own moves with an example line.
    attempts: dict[str, str]
    moves: dict[str, str]
    #: The purposes of the world's causes that it could ally for.
    purposes: list[str]
    #: Whether it knows the listener and lives with them, where they live, and its trust in them.
    acquainted: bool
    housemate: bool
    home: str | None
    trust: float
    #: The statement of each topic, by name, and whether it could make a claim of its own.
    topics: dict[str, str]
    claims: bool


class OpenPosting(NamedTuple):
    """What an agent's own post could be about, and to whom it could go."""

    news: list[KnownItem]
    topics: dict[str, str]
    contacts: list[str]
    #: Whether it could make a claim of its own.
    claims: bool
