"""The posts of a channel, and who follows whom."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.channels import FEED, Channel, Channels, Posts
from townsfolk.components.news import Story
from townsfolk.components.opinions import Topics
from townsfolk.components.tally import Tally
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Array, World
from townsfolk.lookup import rows_of
from townsfolk.systems.channels.reading import followed_by
from townsfolk.systems.channels.timelines import kept_posts, slots_of
from townsfolk.systems.news.known import ids_by_entity
from townsfolk.views.news import rounded


@dataclass(frozen=True, kw_only=True)
class PostView:
    """The fields are those of the event `Posted`, and how often it was shared or replied to."""

    time: datetime
    id: int
    parent: int | None
    kind: str
    author: str
    to: str | None
    text: str
    acts: list[str]
    story: str | None
    topic: str | None
    stance: float | None
    responses: int


class ChannelView:
    def __init__(self, world: World, channel: Channel) -> None:
        self._world, self._channel, self.name = world, channel, channel.name

    def __repr__(self) -> str:
        return f"<{self._channel.kind} {self.name!r}>"

    @property
    def posts(self) -> list[PostView]:
        """Those that it still keeps, the oldest first."""
        world, kept = self._world, kept_posts(self._world, self._channel)
        ids = np.arange(kept.start, kept.stop)
        return list(
            posts_in_words(world, world[Posts].take(slots_of(world, self._channel, ids)), ids)
        )

    def follows(self, agent: str | int) -> list[str]:
        """Whom an agent follows. Only a feed has follows."""
        world, rows = self._world, rows_of(self._world, [agent])
        others = followed_by(world, self._channel, rows[: self._channel.kind == FEED])[1]
        return sorted(map(world[Glossary].name, others[world.has(Agent, others)]))


def posts_in_words(world: World, posts: Posts, ids: Array) -> Iterator[PostView]:
    words, stories = world[Glossary], ids_by_entity(world) if Story in world else {}
    for i, id_ in enumerate(ids.tolist()):
        parent, opines = int(posts.parent[i]), posts.topic[i] != NONE
        of_news = ["deny" if posts.denies[i] else "tell"] if posts.news[i] != NONE else []
        yield PostView(
            time=world.clock.at(posts.time[i]),
            id=id_,
            parent=None if parent == NONE else parent,
            kind="post" if parent == NONE else "share" if posts.is_share[i] else "reply",
            author=words.name(posts.author[i]),
            to=None if posts.to[i] == NONE else words.name(posts.to[i]),
            text=words.sentence(words.phrases[posts.text[i]]),
            acts=[*of_news, "opine"] if opines else of_news,
            story=stories.get(int(posts.news[i])),
            topic=world[Topics].names[posts.topic[i]] if opines else None,
            stance=rounded(posts.stance[i]) if opines else None,
            responses=int(posts.responses[i]),
        )


def figures_of_channels(world: World) -> dict[str, dict[str, int]]:
    return {
        channel.name: {
            "posts": kept_posts(world, channel).stop,
            "read": world[Tally].counts.get(f"read on {channel.name}", 0),
        }
        for channel in world[Channels]
    }
