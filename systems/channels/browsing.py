"""Members look at a channel now and then while awake. They read, and may post, share or reply."""

from functools import partial

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.agents import Agent
from townsfolk.components.channels import DIRECT, Channel, Channels
from townsfolk.components.news import Story
from townsfolk.components.tally import Tally
from townsfolk.components.validation import validate
from townsfolk.components.work import is_staff
from townsfolk.ecs import NONE, Asking, Rows, TownsfolkError, World
from townsfolk.ecs.arrays import offsets, spans, where
from townsfolk.ecs.rng import drawn_below
from townsfolk.ecs.world import stream_seed
from townsfolk.minds.attribution import BY_RULES, Attribution
from townsfolk.minds.public_life import NOTHING, POST, REPLY, SHARE, Browse, OwnPost, Responses
from townsfolk.systems.asking import by_mind
from townsfolk.systems.attribution import sourced
from townsfolk.systems.channels.own_posts import channel_named, checked_post
from townsfolk.systems.channels.reading import Reading, read_posts, take_in
from townsfolk.systems.channels.responding import (
    contacts_by_lot,
    count_as_posted,
    draft_responses,
    posts_of_news,
    rule_posts,
)
from townsfolk.systems.channels.timelines import publish
from townsfolk.systems.news.known import claims_by_id
from townsfolk.systems.news.story import Fired


def browsing(world: World) -> Asking:
    for channel in world[Channels]:
        seed = stream_seed(world, f"looking at {channel.name}")
        rows = drawn_below(
            seed, world[Agent].key, channel.checks_per_hour * world.clock.hours_per_tick
        )
        rows = rows[~world[Action].asleep[rows] & is_staff(world, channel.members, rows)]
        if len(rows):
            reading = read_posts(world, channel, rows)
            take_in(world, channel, rows, reading)
            yield from _respond(world, channel, rows, reading)


def post_stories(world: World) -> None:
    """Those who first know of a story event post it on the channels that the event names."""
    for event, agents in world.events[Fired]:
        claim, rows = claims_by_id(world).get(event.id), world.find(Agent, agents)
        for channel in map(partial(channel_named, world), claim.channels if claim else ()):
            own = rows[rows != NONE]
            news = np.full(len(own), world[Story].fired[event.id])
            posts = posts_of_news(world, own, news, np.zeros(len(own), bool))
            posts.to[:] = contacts_by_lot(world, channel, own)
            publish(
                world, channel, posts.take(where((posts.to != NONE) | (channel.kind != DIRECT)))
            )
            count_as_posted(world, own, news)


def _respond(world: World, channel: Channel, rows: Rows, reading: Reading) -> Asking:
    """An author's mind is asked if it has read something, or if the rules would post."""
    drafts, sizes = draft_responses(world, channel, rows, reading), np.diff(reading.first)
    asked = where(
        ((sizes > 0) | (drafts.usual != NOTHING)) & is_staff(world, channel.authors, rows)
    )
    actions, given_by = np.full(len(rows), NOTHING), dict[int, Attribution]()
    for header, own in by_mind(world, rows[asked], f"browsing {channel.name}"):
        own = asked[own]
        read = spans(reading.first[own], sizes[own])
        question = Browse(
            *header,
            channel=channel.name,
            kind=channel.kind,
            first=offsets(sizes[own]),
            posts=reading.posts.take(read),
            post_ids=reading.ids[read],
            ready=drafts.ready[own],
            usual=drafts.usual[own],
        )
        answer: Responses = yield question
        actions[own] = answer.action
        if sources := sourced(world, question):
            given_by |= zip(own.tolist(), sources.attributions(), strict=True)
        for index, post in sorted((answer.own or {}).items()):
            actions[own[index]], by = NOTHING, given_by.get(own[index], BY_RULES)
            written = int(header.agents[index]), validate(OwnPost, post), by
            world.commands.call(partial(_post_if_possible, world, channel, *written))
    for action in (POST, SHARE, REPLY):
        if len(own := where(actions == action)):
            posts = rule_posts(world, channel, rows, reading, drafts, action, own)
            minds = [given_by.get(each, BY_RULES) for each in own.tolist()] if given_by else None
            publish(world, channel, posts, minds)


def _post_if_possible(
    world: World, channel: Channel, agent: int, post: OwnPost, given_by: Attribution
) -> None:
    try:
        make = checked_post(world, channel, int(world.rows(Agent, agent)), post, strict=False)
    except TownsfolkError:
        world[Tally].count("posts_refused", 1)
    else:
        make(given_by)
