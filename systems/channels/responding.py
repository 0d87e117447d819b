"""The posts that the rules make: they pass on what they believe, and speak against the rest."""

from typing import NamedTuple

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.channels import DIRECT, Channel, Posts
from townsfolk.components.memory import MOST_IMPORTANT
from townsfolk.components.news import EVEN_ODDS, KnownNews, News
from townsfolk.components.opinions import Topics
from townsfolk.components.phrases import Phrases
from townsfolk.components.relationships import STRONGEST, Ties
from townsfolk.components.wording import Glossary
from townsfolk.components.work import is_staff
from townsfolk.ecs import NONE, Array, Bool, Int32, Int64, Rows, World
from townsfolk.ecs.arrays import where
from townsfolk.minds.public_life import ACTIONS, NOTHING, POST, REPLY, SHARE
from townsfolk.systems.channels.reading import Reading
from townsfolk.systems.channels.timelines import new_posts, shares_of
from townsfolk.systems.news.beliefs import DISBELIEF, believed_rival
from townsfolk.systems.news.known import known_news_slots, news_in_words
from townsfolk.systems.opinions.stances import is_near, stances_in_words, stances_of
from townsfolk.systems.relationships.feelings import current_feelings, feelings_of

WAKING_HOURS = 16
#: News that has no id and is less important than this is local gossip, and is not made public.
PUBLIC_IMPORTANCE = 7
#: Against `share_chance`: that of sharing a stance, and of posting the same news once more.
FOR_A_STANCE, AFTER_POSTING = 0.05, 0.3


class Drafts(NamedTuple):
    """What the rules could do for each of some readers."""

    #: [reader, action]: an entry of the reading for a share or a reply, news for a post, or NONE.
    about: Int64
    ready: Bool
    usual: Int64
    #: The receiver of a new direct message.
    to: Int32


def draft_responses(world: World, channel: Channel, rows: Rows, reading: Reading) -> Drafts:
    """A reply comes before a share, and that before a post."""
    about = np.full((len(rows), len(ACTIONS)), NONE)
    wanted, luck = np.zeros(about.shape, bool), world.random(f"posting on {channel.name}")
    readers, posts = rows[reading.which], reading.posts
    sharing, replying, keen = np.zeros((3, len(readers)), bool)
    if len(own := where(posts.topic != NONE)):
        sharing[own] = is_near(world, readers[own], posts.topic[own], posts.stance[own])
        draw = luck.uniform(world[Agent].key[readers[own]] ^ reading.ids[own])
        keen[own] = draw < channel.share_chance * FOR_A_STANCE
    if len(own := where(posts.news != NONE)):
        slots, sharing[own] = known_news_slots(world, readers[own], posts.news[own]), False
        own, slots = own[slots != NONE], slots[slots != NONE]
        tells, denies, keen[own] = _attitudes(world, channel, readers[own], slots)
        sharing[own] = np.where(posts.denies[own], denies, tells)
        replying[own] = denies & ~posts.denies[own]
    for action, able in ((SHARE, sharing), (REPLY, replying)):
        for own in (where(able)[::-1], where(able & keen)[::-1]):
            about[reading.which[own], action] = own
        wanted[reading.which[able & keen], action] = True
    about[:, POST], wanted[:, POST] = _news_to_post(world, channel, rows)

    ready = about != NONE
    if world[Topics]:
        chance = channel.posts_per_day / (WAKING_HOURS * channel.checks_per_hour)
        opines = ~wanted[:, POST] & (luck.uniform(world[Agent].key[rows]) < chance)
        about[opines, POST], ready[:, POST] = NONE, True
        wanted[:, POST] |= opines
    to = contacts_by_lot(world, channel, rows)
    if channel.kind == DIRECT:
        ready[:, POST] &= to != NONE
        # A message goes on as one's own news, to whoever is next drawn.
        ready[:, SHARE] = False
        ready[ready[:, REPLY], REPLY] = world.has(
            Agent, posts.author[about[ready[:, REPLY], REPLY]]
        )
    ready &= is_staff(world, channel.authors, rows)[:, None]
    ready[:, NOTHING] = True
    return Drafts(about, ready, np.where(wanted & ready, ACTIONS, NOTHING).max(axis=1), to)


def rule_posts(
    world: World,
    channel: Channel,
    rows: Rows,
    reading: Reading,
    drafts: Drafts,
    action: int,
    own: Rows,
) -> Posts:
    """The posts of the readers at the positions `own`, who all take one action."""
    rows, about = rows[own], drafts.about[own, action]
    if action == SHARE:
        posts = shares_of(world, channel, reading.ids[about], world[Agent].entities[rows])
    elif action == REPLY:
        told = reading.posts.news[about]
        rival = believed_rival(world, rows, told)
        posts = posts_of_news(world, rows, np.where(rival == NONE, told, rival), rival == NONE)
        _word_as_corrections(world, posts, rival != NONE)
        posts.parent[:] = reading.ids[about]
        posts.to[:] = reading.posts.author[about] if channel.kind == DIRECT else NONE
        count_as_posted(world, rows[rival != NONE], told[rival != NONE])
    else:
        posts = posts_of_news(world, rows, about, np.zeros(len(rows), bool))
        posts.to[:] = drafts.to[own]
        if len(opining := where(about == NONE)):
            _add_stances(world, posts, opining, rows[opining])
    count_as_posted(world, rows, posts.news)
    return posts


def posts_of_news(world: World, rows: Rows, news: Array, denies: Bool) -> Posts:
    """A post by each agent that tells or denies some news. With NONE it has no text yet."""
    posts = new_posts(len(rows), author=world[Agent].entities[rows], news=news, denies=denies)
    table, words = world[News], world[Glossary]
    for entity in np.unique(news[news != NONE]).tolist():
        own, text, item = (
            news == entity,
            news_in_words(world, entity),
            int(world.find(News, entity)),
        )
        posts.text[own & ~denies] = words.phrases.text(text)
        if (own & denies).any():
            posts.text[own & denies] = words.phrases.text(
                words.wording.public.denial.format(topic=text)
            )
        if (phrase := table.own_words[item]) != NONE:
            about = table.subject[item], table.object[item], table.place[item]
            own &= ~denies & (posts.author == about[0])
            posts.text[own] = world[Phrases].text(words.sentence(words.phrases[phrase], *about))
    return posts


def _word_as_corrections(world: World, posts: Posts, corrects: Bool) -> None:
    words, texts = world[Glossary], posts.text.copy()
    for phrase in np.unique(texts[corrects]).tolist():
        text = words.wording.public.correction.format(topic=words.sentence(words.phrases[phrase]))
        posts.text[corrects & (texts == phrase)] = words.phrases.text(text)


def contacts_by_lot(world: World, channel: Channel, rows: Rows) -> Int32:
    """For direct messages: a member whom each agent knows, a liked one more often, or NONE."""
    found, ties = np.full(len(rows), NONE, np.int32), world[Ties]
    if channel.kind == DIRECT:
        which, slots = ties.owners(rows), ties.slots(rows)
        others, keys = world.rows(Agent, ties.other[slots]), world[Agent].key
        lot = world.random("contact").uniform(keys[rows[which]] ^ keys[others] >> 1)
        order = (lot * (STRONGEST + current_feelings(world, slots))).argsort()
        order = order[is_staff(world, channel.members, others[order])]
        found[which[order]] = ties.other[slots[order]]
    return found


def _attitudes(world: World, channel: Channel, rows: Rows, slots: Int64) -> tuple[Bool, Bool, Bool]:
    """For some known news: whether the agent would tell it, would deny it, and cares enough to post."""
    known, news, entity = world[KnownNews], world[News], world[Agent].entities[rows]
    items, times = world.find(News, known.news[slots]), known.times_posted[slots]
    free = ~known.hushed[slots] & (news.stale_at[items] > world.clock.seconds)
    if channel.kind != DIRECT:
        free &= _may_be_public(world, rows, items)
    shameful = (news.object[items] == entity) | (
        (news.subject[items] == entity) & (news.valence[items] < 0)
    )
    tells = free & ~shameful & (known.credence[slots] > EVEN_ODDS)
    # The draw is the same at each look, or else everybody would post everything in the end.
    luck = world.random(f"keen on {channel.name}")._replace(tick=0)
    draw = luck.uniform(luck.bits(world[Agent].key[rows] ^ times) ^ news.key[items])
    chance = channel.share_chance * news.importance[items] / MOST_IMPORTANT * AFTER_POSTING**times
    return tells, free & (known.credence[slots] < DISBELIEF), draw < chance


def _may_be_public(world: World, rows: Rows, items: Rows) -> Bool:
    """Nobody posts gossip about a stranger. Otherwise all in a city would come to know all of it."""
    news = world[News]
    public: Bool = news.traced[items] | (news.importance[items] >= PUBLIC_IMPORTANCE)
    gossip = where(public & ~news.traced[items] & (news.subject[items] != NONE))
    subjects = world.find(Agent, news.subject[items[gossip]])
    public[gossip] = subjects == rows[gossip]
    gossip, subjects = gossip[subjects != NONE], subjects[subjects != NONE]
    public[gossip] |= feelings_of(world, rows[gossip], subjects)[1]
    return public


def _news_to_post(world: World, channel: Channel, rows: Rows) -> tuple[Int32, Bool]:
    """The latest news that each agent would tell, if any, and whether it wants to."""
    known, found = world[KnownNews], np.full(len(rows), NONE, np.int32)
    which, slots, wanted = known.owners(rows), known.slots(rows), np.zeros(len(rows), bool)
    if len(slots):
        tells, _, keen = _attitudes(world, channel, rows[which], slots)
        for own in (tells, tells & keen):
            found[which[own]] = known.news[slots[own]]
        wanted[which[tells & keen]] = True
    return found, wanted


def _add_stances(world: World, posts: Posts, own: Rows, rows: Rows) -> None:
    luck, count = world.random("topic of a post").bits(world[Agent].key[rows]), len(world[Topics])
    posts.topic[own], posts.stance[own] = luck % count, stances_of(world, rows, luck % count)
    posts.text[own] = stances_in_words(world, posts.topic[own], posts.stance[own], luck // count)


def count_as_posted(world: World, rows: Rows, news: Array) -> None:
    slots, times = known_news_slots(world, rows, news), world[KnownNews].times_posted
    slots = slots[slots != NONE]
    times[slots] += times[slots] < np.iinfo(times.dtype).max
