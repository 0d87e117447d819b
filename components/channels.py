"""Channels, their posts, and who follows whom."""

from dataclasses import dataclass

from townsfolk.components.opinions import TOPIC
from townsfolk.components.phrases import Phrases
from townsfolk.components.work import Staff
from townsfolk.ecs import NONE, Bool, Component, Float32, Int16, Int32, Int64, Pool, column
from townsfolk.ecs.ids import OURS

CHANNEL = OURS + "channel"
FEED, DIRECT, BROADCAST = "feed", "direct", "broadcast"


@dataclass(frozen=True)
class Channel:
    number: int
    name: str
    kind: str
    members: Staff
    authors: Staff
    #: Names by follower, or how many each draws at random. With None, each follows those it knows.
    follows: dict[str, list[str]] | int | None
    checks_per_hour: float
    posts_per_day: float
    share_chance: float
    reads: int
    ranking: str
    lifetime: float


class Channels(list[Channel]):
    """By number."""

    @property
    def names(self) -> list[str]:
        return [channel.name for channel in self]


class Timeline(Component):
    """An entity for each channel. Its posts are numbered from 0 in the order that they were made."""

    __stored_as__ = "townsfolk:Timeline"

    channel: Int16 = column(NONE, refers_to=CHANNEL)
    #: The number of the oldest post that is still kept.
    first: Int64


class Posts(Pool):
    """On a timeline: its posts, the oldest first."""

    __stored_as__ = "townsfolk:Posts"

    author: Int32
    #: The receiver of a direct message.
    to: Int32 = column(NONE)
    time: Int32
    #: The post before it by the same author. Of a direct message, that to the same receiver.
    previous: Int64 = column(NONE)
    #: The post that it shares or replies to.
    parent: Int64 = column(NONE)
    is_share: Bool
    #: How often it has been shared or replied to.
    responses: Int32
    text: Int32 = column(refers_to=Phrases)
    own_words: Bool
    #: What it does: it tells or denies some news, and takes a stance on a topic.
    news: Int32 = column(NONE)
    denies: Bool
    topic: Int16 = column(NONE, refers_to=TOPIC)
    stance: Float32


class Accounts(Pool):
    """On agents: a record for each channel, in the order of `Channels`."""

    __stored_as__ = "townsfolk:Accounts"

    channel: Int16 = column(refers_to=CHANNEL)
    #: Its newest post, or the newest direct message to it. `Posts.previous` leads to the rest.
    latest: Int64 = column(NONE)
    #: The number of the first post that was made after it last looked.
    unread: Int64


class Follows(Pool):
    """On agents: whom they follow. Somebody who has left stays here, and has no posts."""

    __stored_as__ = "townsfolk:Follows"

    channel: Int16 = column(refers_to=CHANNEL)
    other: Int32
