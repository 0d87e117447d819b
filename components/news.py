"""News, who has heard it, and the story that some of it comes from."""

from dataclasses import dataclass, field
from typing import Any

from townsfolk.components.name_tables import ACTIVITY, PLACE
from townsfolk.components.phrases import Phrases
from townsfolk.ecs import (
    NONE,
    Bool,
    Component,
    Float32,
    Float64,
    Int32,
    Int64,
    Pool,
    State,
    UInt8,
    column,
)
from townsfolk.ecs.codes import Code
from townsfolk.ecs.resources import Backlog

#: An agent believes what it holds with more credence than this.
EVEN_ODDS = 0.5
#: How many of the latest to speak of some news an agent keeps in mind.
RECENT_SPEAKERS = 4


class News(Component):
    """Something that passes only by being witnessed or told, until it is stale."""

    phrase: Int32 = column(refers_to=Phrases)
    #: How its subject would put it, and a few words to call it by.
    own_words: Int32 = column(NONE, refers_to=Phrases)
    gist: Int32 = column(NONE, refers_to=Phrases)
    subject: Int32 = column(NONE)
    object: Int32 = column(NONE)
    place: Int32 = column(NONE, refers_to=PLACE)
    importance: UInt8
    valence: Float32
    stale_at: Float64
    #: Whether `Spread` keeps its whole history, and the entity stays when it is stale.
    traced: Bool
    #: If it announces a gathering at `place`, hosted by `subject`.
    begins: Float64 = column(float("inf"))
    ends: Float64 = column(float("-inf"))
    activity: Int32 = column(NONE, refers_to=ACTIVITY)
    key: Int64


class Spread(Pool):
    """On news: each who learned it, in order. The teller is NONE for a witness."""

    agent: Int32
    teller: Int32
    time: Int32
    place: Int32 = column(NONE, refers_to=PLACE)
    #: The name of the channel on which it was read.
    channel: Int32 = column(NONE, refers_to=Phrases)


class Guests(Pool):
    """On a gathering: each who came."""

    agent: Int32


class Intent(Code):
    NOT_ASKED = 0
    UNDECIDED = 1
    STAYING_AWAY = 2
    GOING = 3
    CAME = 4


class KnownNews(Pool):
    """On agents: the fresh news that they know. Where news can be doubted, traced news stays."""

    __stored_as__ = "Heard"

    news: Int32
    teller: Int32
    time: Int32
    times_told: Int32
    last_told_to: Int32 = column(NONE)
    #: A secret of its own, which it does not pass on.
    hushed: Bool
    intent: UInt8
    #: From 0 to 1, and whether it is from seeing the thing happen.
    credence: Float32 = column(1.0)
    seen: Bool
    #: The newest first: the entity of one who told it, or `-2 - entity` of one who denied it.
    speakers: Int32 = column(NONE, width=RECENT_SPEAKERS)
    #: The rules have changed the belief, and the agent's own mind has not been asked since.
    unassessed: Bool
    times_posted: UInt8


@dataclass
class StoryEvent:
    """A story event with its names resolved. Times are in the clock's seconds."""

    id: str
    text: str
    time: float
    #: A `type` and its arguments.
    condition: dict[str, Any] | None
    targets: list[int]
    roles: list[int]
    everyone: bool
    #: Whoever is awake in this place sees it happen.
    witnessed_at: int
    kind: str
    #: The fields of its `News`, but for the phrases.
    news: dict[str, float]
    gist: str
    own_words: str


@dataclass
class Story(State):
    waiting: list[StoryEvent] = field(default_factory=list)
    #: The news that each event became, by id.
    fired: dict[str, int] = field(default_factory=dict)
    next_tidying: float = 0.0


@dataclass
class Claim:
    """What a story event says about itself and about others. No system reads `true`."""

    true: bool | None = True
    contradicts: list[str] = field(default_factory=list)
    #: The topic that it bears on, and the stance that it speaks for.
    topic: str | None = None
    stance: float = 0
    #: Those who first know it post it on these channels.
    channels: list[str] = field(default_factory=list)


@dataclass
class Claims(Backlog):
    """A resource of a world in which news can be doubted. An event that is not here has the defaults."""

    __stored_as__ = "townsfolk:Claims"

    #: Those that inputs and minds have added to the scenario's, by id.
    added: dict[str, Claim] = field(default_factory=dict)


class ScenarioClaims(dict[str, Claim]):
    """By the id of the story event."""


class DeclaredNews(dict[str, str]):
    """The text that users' code gave for each id. It is not saved, since code changes after a save."""
