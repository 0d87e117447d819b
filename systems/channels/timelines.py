"""Storing posts. A post is written once, and each reader finds it from its author's account."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.channels import DIRECT, Accounts, Channel, Channels, Posts, Timeline
from townsfolk.ecs import NONE, Array, Int64, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.clock import HOUR
from townsfolk.ecs.component import POOL_INDEX
from townsfolk.minds.attribution import Attribution


@dataclass(frozen=True)
class Published:
    """An event: some posts were made on a channel."""

    channel: str
    ids: Int64
    posts: Posts
    #: None if they are all by the rules, for their own agents.
    given_by: list[Attribution] | None


def timeline_of(world: World, channel: Channel) -> int:
    """Its row in `Timeline` and `Posts`."""
    return int(where(world[Timeline].channel == channel.number)[0])


def kept_posts(world: World, channel: Channel) -> range:
    """The numbers of the posts that a channel still has."""
    row = timeline_of(world, channel)
    return range(first := int(world[Timeline].first[row]), first + int(world[Posts].size[row]))


def slots_of(world: World, channel: Channel, ids: Array) -> Int64:
    """Where in `Posts` some kept posts are."""
    row = timeline_of(world, channel)
    slots: Int64 = ids + (world[Posts].start[row] - world[Timeline].first[row])
    return slots


def originals(world: World, channel: Channel, ids: Array) -> Int64:
    """For a share, the post that it shares, if that is still kept. For any other post, itself."""
    posts, slots = world[Posts], slots_of(world, channel, ids)
    shares = posts.is_share[slots] & (posts.parent[slots] >= kept_posts(world, channel).start)
    return np.where(shares, posts.parent[slots], ids)


def new_posts(count: int, **fields: Any) -> Posts:
    """Records that belong to no timeline yet. A field that is not given has its default."""
    posts = Posts.blank(count)
    for name, column in list(Posts.columns.items())[POOL_INDEX:]:
        getattr(posts, name)[:] = fields.get(name, column.default)
    return posts


def shares_of(world: World, channel: Channel, ids: Array, author: Array | int) -> Posts:
    """A share says and does what the post did."""
    shares = world[Posts].take(slots_of(world, channel, ids))
    shares.author[:], shares.parent[:] = author, originals(world, channel, ids)
    shares.is_share[:], shares.responses[:], shares.to[:] = True, 0, NONE
    return shares


def publish(
    world: World, channel: Channel, posts: Posts, given_by: list[Attribution] | None = None
) -> None:
    if not (count := len(posts.author)):
        return
    kept = kept_posts(world, channel)
    # By key, so that the numbers of posts do not depend on the order of rows.
    order = world[Agent].key[world.rows(Agent, posts.author)].argsort(kind="stable")
    posts, ids = posts.take(order), kept.stop + np.arange(count)
    posts.time[:] = world.clock.seconds
    _link(world, channel, posts, ids)
    answered = slots_of(world, channel, posts.parent[posts.parent >= kept.start])
    np.add.at(world[Posts].responses, answered, 1)
    fields = {name: getattr(posts, name) for name in Posts._fields[POOL_INDEX:]}
    world.pool(Posts).append(np.array([timeline_of(world, channel)]), np.array([count]), **fields)
    given_by = given_by and [given_by[index] for index in order]
    world.events.emit(Published(channel.name, ids, posts, given_by))


def drop_old_posts(world: World) -> None:
    """Once an hour, so that a channel's memory does not grow with the length of a run."""
    for channel in world[Channels] if world.clock.passes(HOUR) else ():
        row, posts = timeline_of(world, channel), world[Posts]
        fresh = posts.time[posts.span(row)] > world.clock.seconds - channel.lifetime
        world[Timeline].first[row] += np.count_nonzero(~fresh)
        world.pool(Posts).keep(np.array([row]), fresh)


def _link(world: World, channel: Channel, posts: Posts, ids: Int64) -> None:
    """Make each post the newest of its account, and let it point to the one before."""
    accounts, owners = world[Accounts], posts.to if channel.kind == DIRECT else posts.author
    slots = accounts.start[world.rows(Agent, owners)] + channel.number
    order = slots.argsort(kind="stable")
    same = slots[order[1:]] == slots[order[:-1]]
    posts.previous[:] = accounts.latest[slots]
    posts.previous[order[1:][same]] = ids[order[:-1][same]]
    np.maximum.at(accounts.latest, slots, ids)
