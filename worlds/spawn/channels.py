"""The timelines of channels, and the accounts and follows that agents begin with."""

from itertools import chain

import numpy as np

from townsfolk.components.agents import Agent, Roster
from townsfolk.components.channels import Accounts, Channel, Channels, Follows, Posts, Timeline
from townsfolk.components.work import is_staff
from townsfolk.ecs import NONE, Int32, Int64, Rows, World
from townsfolk.ecs.arrays import batches, spans, where
from townsfolk.ecs.renumbering import Restored
from townsfolk.systems.channels.timelines import kept_posts

#: Follows are made for this many agents at a time, so that little memory is needed on the way.
BATCH = 4096


def open_timelines(world: World) -> list[Channel]:
    """For the channels that have none, which it returns."""
    new = [channel for channel in world[Channels] if channel.number not in world[Timeline].channel]
    world.spawn(Timeline.of(channel=[each.number for each in new]), Posts, count=len(new))
    return new


def give_accounts(world: World, rows: Rows) -> None:
    """A newcomer does not read what was posted before it came."""
    ends = [kept_posts(world, channel).stop for channel in world[Channels]]
    _store_accounts(
        world, rows, np.full((len(rows), len(ends)), NONE), np.tile(ends, (len(rows), 1))
    )
    _give_follows(world, rows, world[Channels])


def restore_channels(world: World, restored: Restored) -> None:
    """Put the records in the order of this world's channels. One that the save lacks begins anew."""
    if len(gone := restored.affected(Timeline, "channel")):
        world.despawn(gone)
    new, accounts = open_timelines(world), world[Accounts]
    rows, saved = np.arange(len(accounts)), accounts.take(accounts.slots())
    latest = np.full((len(rows), len(world[Channels])), NONE)
    unread, kept = np.zeros_like(latest), (accounts.owners(rows), saved.channel)
    latest[kept], unread[kept] = saved.latest, saved.unread
    _store_accounts(world, rows, latest, unread)
    _give_follows(world, rows, new)


def _store_accounts(world: World, rows: Rows, latest: Int64, unread: Int64) -> None:
    """From tables of [agent, channel]."""
    count = latest.shape[1]
    channel, sizes = np.tile(np.arange(count), len(rows)), np.full(len(rows), count)
    world.pool(Accounts).assign(
        rows, sizes, channel=channel, latest=latest.ravel(), unread=unread.ravel()
    )


def _give_follows(world: World, rows: Rows, channels: list[Channel]) -> None:
    for channel in (channel for channel in channels if channel.follows):
        authors = where(is_staff(world, channel.authors, np.arange(len(world[Agent]))))
        authors = authors[world[Agent].key[authors].argsort()]
        for own in batches(rows[is_staff(world, channel.members, rows)], BATCH):
            if isinstance(channel.follows, dict):
                which, others = _listed(world, own, channel.follows)
            else:
                which, others = _drawn(world, own, authors, channel)
            sizes = np.bincount(which, minlength=len(own))
            world.pool(Follows).append(own, sizes, channel=channel.number, other=others)


def _listed(world: World, rows: Rows, follows: dict[str, list[str]]) -> tuple[Rows, Int32]:
    """Pairs of a position in `rows` and an entity, without repeats, itself, and those not there."""
    roster, entities = world[Roster], world[Agent].entities[rows]
    lists = [follows.get(roster.names[entity], []) for entity in entities.tolist()]
    others = np.fromiter((roster.entity(name.strip()) for name in chain(*lists)), np.int64)
    which = np.arange(len(rows)).repeat([*map(len, lists)])
    pairs = np.unique((which << 32 | others)[(others != NONE) & (others != entities[which])])
    return pairs >> 32, pairs.astype(np.int32)


def _drawn(world: World, rows: Rows, authors: Rows, channel: Channel) -> tuple[Rows, Int32]:
    """The other authors, in order of key, are cut into equal parts, and one is drawn from each."""
    assert isinstance(channel.follows, int)
    keys, luck = world[Agent].key, world.random(f"follows on {channel.name}")
    is_author = is_staff(world, channel.authors, rows)
    others = len(authors) - is_author
    counts = np.minimum(channel.follows, others)
    which = np.arange(len(rows)).repeat(counts)
    part, bits = spans(np.zeros(len(rows)), counts), luck.bits(keys[rows])[which]
    low, high = (edge * others[which] // counts[which] for edge in (part, part + 1))
    # Each begins the cut somewhere else, or else some authors would be drawn more often.
    drawn = (bits % others[which] + low + luck.bits(bits ^ part) % (high - low)) % others[which]
    drawn += is_author[which] & (drawn >= keys[authors].searchsorted(keys[rows])[which])
    return which, world[Agent].entities[authors[drawn]]
