"""A reader is shown the best of what is new to it, and takes that in as it would talk."""

from typing import NamedTuple

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.channels import (
    BROADCAST,
    DIRECT,
    Accounts,
    Channel,
    Channels,
    Follows,
    Posts,
)
from townsfolk.components.memory import MemoryKind
from townsfolk.components.news import News
from townsfolk.components.phrases import Phrases, as_template
from townsfolk.components.relationships import Ties
from townsfolk.components.tally import Tally
from townsfolk.components.wording import Glossary, nest, quoting
from townsfolk.ecs import NONE, Array, Int32, Int64, Rows, TownsfolkError, World
from townsfolk.ecs.arrays import count_each, offsets, spans, where
from townsfolk.systems.channels.kernels.reading import best_posts, unread_posts
from townsfolk.systems.channels.ranking import BUILT_IN_RANKINGS, Feed, Rankings
from townsfolk.systems.channels.timelines import kept_posts, slots_of, timeline_of
from townsfolk.systems.cognition.memory import remember
from townsfolk.systems.news.spreading import deny_news, learn_news
from townsfolk.systems.opinions.stances import hear_stances

#: Of a post by the rules, and of one in a mind's own words.
POST_IMPORTANCE, OWN_POST_IMPORTANCE = 2, 5
#: A broadcast is ranked among this many times as many posts as are read.
BROADCAST_DEPTH = 5


class Reading(NamedTuple):
    """What some readers were shown. Reader `i` has the entries from `first[i]` to `first[i + 1]`."""

    first: Int64
    #: For each entry: the position of its reader, and the post with its number.
    which: Rows
    ids: Int64
    posts: Posts


def followed_by(world: World, channel: Channel, rows: Rows) -> tuple[Int64, Int32]:
    """The entities that some agents follow. Agent `i` has those from `first[i]` to `first[i + 1]`."""
    if channel.follows is None:
        ties = world[Ties]
        return offsets(ties.size[rows]), ties.other[ties.slots(rows)]
    follows = world[Follows]
    slots, sizes = follows.slots(rows), follows.size[rows]
    if sum(bool(each.follows) for each in world[Channels]) > bool(channel.follows):
        own = follows.channel[slots] == channel.number
        return offsets(count_each(own, sizes)), follows.other[slots[own]]
    return offsets(sizes), follows.other[slots]


def read_posts(world: World, channel: Channel, rows: Rows) -> Reading:
    """What is ranked too low is not kept for later."""
    accounts, kept = world[Accounts], kept_posts(world, channel)
    own = accounts.start[rows] + channel.number
    which, ids = _new_posts(world, channel, rows, np.maximum(accounts.unread[own], kept.start))
    accounts.unread[own] = kept.stop
    posts, slots = world[Posts], slots_of(world, channel, ids)
    shown = posts.time[slots] > world.clock.seconds - channel.lifetime
    shown &= posts.author[slots] != world[Agent].entities[rows[which]]
    which, ids = _best(world, channel, rows, which[shown], ids[shown])
    first = offsets(np.bincount(which, minlength=len(rows)))
    world[Tally].count(f"read on {channel.name}", len(ids))
    return Reading(first, which, ids, posts.take(slots_of(world, channel, ids)))


def take_in(world: World, channel: Channel, rows: Rows, reading: Reading) -> None:
    """Stances are heard, and news is learned or weighed. What is not news is mostly forgotten."""
    readers, posts = rows[reading.which], reading.posts
    if len(own := where(posts.topic != NONE)):
        hear_stances(world, readers[own], posts.topic[own], posts.stance[own])
    if len(own := where(posts.news != NONE)):
        items = world.find(News, posts.news[own])
        own = own[items != NONE][world[News].stale_at[items[items != NONE]] > world.clock.seconds]
        told, denied = own[~posts.denies[own]], own[posts.denies[own]]
        name = world[Phrases].text(channel.name)
        learn_news(world, readers[told], posts.news[told], posts.author[told], channel=name)
        deny_news(world, readers[denied], posts.news[denied], posts.author[denied])
    is_top = np.arange(len(readers)) == reading.first[reading.which]
    kept = posts.own_words | (is_top & ((posts.news == NONE) | posts.denies))
    words = world[Glossary].wording.public
    for template, chosen in ((words.read, ~posts.is_share), (words.read_shared, posts.is_share)):
        if len(own := where(kept & chosen)):
            importance = np.where(posts.own_words[own], OWN_POST_IMPORTANCE, POST_IMPORTANCE)
            author, phrase = (
                posts.author[own],
                on_channel(world, channel, template, posts.text[own]),
            )
            kind = MemoryKind.CONVERSATION
            remember(
                world,
                readers[own],
                kind,
                phrase,
                subject=author,
                source=author,
                importance=importance,
            )


def on_channel(world: World, channel: Channel, template: str, texts: Array) -> Int32:
    """Phrases that quote some posts, and name their channel."""
    named = nest(template, channel=as_template(channel.name), topic="{topic}")
    return quoting(world[Phrases], named, texts)


def _new_posts(world: World, channel: Channel, rows: Rows, since: Int64) -> tuple[Rows, Int64]:
    """Pairs of a position in `rows` and a post. The work goes by the readers, not by any following."""
    kept, which = kept_posts(world, channel), np.arange(len(rows))
    if channel.kind == BROADCAST:
        since = np.maximum(since, kept.stop - BROADCAST_DEPTH * channel.reads)
        return which.repeat(kept.stop - since), spans(since, kept.stop - since)
    if channel.kind == DIRECT:
        first, sources = np.arange(len(rows) + 1), world[Agent].entities[rows]
    else:
        first, sources = followed_by(world, channel, rows)
    previous = world[Posts].previous[world[Posts].span(timeline_of(world, channel))]
    return unread_posts(
        world[Accounts], channel.number, previous, kept.start, first, sources, since, channel.reads
    )


def _best(
    world: World, channel: Channel, rows: Rows, which: Rows, ids: Int64
) -> tuple[Rows, Int64]:
    """The posts that each reader reads, by reader and then by rank."""
    if not len(ids):
        return which, ids
    ranking = world[Rankings].get(channel.ranking) or BUILT_IN_RANKINGS[channel.ranking]
    given = ranking(
        world, Feed(_world=world, _channel=channel, reader=rows[which], post=ids.copy())
    )
    try:
        scores = np.fmax(np.full(len(ids), given, float), -np.inf)
    except (ValueError, TypeError):
        message = f"the ranking {channel.ranking!r} must give a number for each of {len(ids)} posts"
        raise TownsfolkError(message) from None
    best = best_posts(offsets(np.bincount(which)), ids, scores, channel.reads)
    return which[best], ids[best]
