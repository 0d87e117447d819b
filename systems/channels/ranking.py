"""The order in which a reader is shown the posts that are new to it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from townsfolk.components.agents import Agent
from townsfolk.components.channels import Channel, Posts
from townsfolk.components.news import KnownNews
from townsfolk.ecs import NONE, Float64, Int32, Int64, Rows, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.clock import HOUR
from townsfolk.ecs.reprs import short_repr
from townsfolk.systems.channels.timelines import originals, slots_of
from townsfolk.systems.news.known import known_news_slots
from townsfolk.systems.opinions.stances import stances_of


@short_repr
@dataclass(frozen=True, kw_only=True)
class Feed:
    """The posts that some readers could be shown. Each array has an entry for each reader and post."""

    _world: World
    _channel: Channel
    #: The row of the agent, and the number of the post.
    reader: Rows
    post: Int64

    @cached_property
    def author(self) -> Rows:
        """The row of the agent, or NONE if it has left."""
        return self._world.find(Agent, self._world[Posts].author[self._slots])

    @cached_property
    def age_hours(self) -> Float64:
        return (self._world.clock.seconds - self._world[Posts].time[self._slots]) / HOUR

    @cached_property
    def responses(self) -> Int32:
        """How often the post, or the one that it shares, has been shared or replied to."""
        world, channel = self._world, self._channel
        return world[Posts].responses[
            slots_of(world, channel, originals(world, channel, self.post))
        ]

    @cached_property
    def agreement(self) -> Float64:
        """From -1 to 1: how well it fits the reader's stance, or its belief. It is 0 if unknown."""
        world, posts, fit = (
            self._world,
            self._world[Posts].take(self._slots),
            np.zeros(len(self.post)),
        )
        if len(own := where(posts.topic != NONE)):
            held = stances_of(world, self.reader[own], posts.topic[own])
            fit[own] = 1 - abs(posts.stance[own] - held)
        slots = known_news_slots(world, self.reader, posts.news)
        own = where(slots != NONE)
        fit[own] = (2 * world[KnownNews].credence[slots[own]] - 1) * np.where(
            posts.denies[own], -1, 1
        )
        return fit

    @cached_property
    def _slots(self) -> Int64:
        return slots_of(self._world, self._channel, self.post)


#: Gives a score for each entry. The highest come first, and among equals the newest.
Ranking: TypeAlias = Callable[[World, Feed], ArrayLike]

BUILT_IN_RANKINGS: dict[str, Ranking] = {
    "newest": lambda _, feed: 0,
    "popular": lambda _, feed: feed.responses,
    "agreeing": lambda _, feed: feed.agreement,
}


class Rankings(dict[str, Ranking]):
    """Those that users have added. One hides a built-in ranking of its name."""
