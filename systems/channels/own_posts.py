"""Posts in a mind's or a host's own words."""

from collections.abc import Callable
from functools import partial

import numpy as np

from townsfolk.components.agents import Agent, Roster, full_name
from townsfolk.components.channels import DIRECT, Channel, Channels, Posts
from townsfolk.components.memory import MemoryKind
from townsfolk.components.opinions import Topics
from townsfolk.components.phrases import Phrases
from townsfolk.components.relationships import Ties
from townsfolk.components.wording import Glossary
from townsfolk.components.work import is_staff
from townsfolk.ecs import NONE, TownsfolkError, World
from townsfolk.minds.acts import Act, OpenPosting
from townsfolk.minds.attribution import Attribution
from townsfolk.minds.public_life import OwnPost
from townsfolk.systems.channels.reading import OWN_POST_IMPORTANCE, on_channel
from townsfolk.systems.channels.timelines import kept_posts, new_posts, publish, shares_of, slots_of
from townsfolk.systems.cognition.memory import remember
from townsfolk.systems.commitments.promises import tell_secret
from townsfolk.systems.news.beliefs import news_is_doubted
from townsfolk.systems.news.known import known_news_slots
from townsfolk.systems.news.spreading import learn_news
from townsfolk.systems.opinions.stances import set_stances, stances_of
from townsfolk.systems.relationships.feelings import current_feelings
from townsfolk.systems.speech.claims import make_claim, require_claims
from townsfolk.systems.speech.open_acts import news_to_speak_of
from townsfolk.systems.speech.turn import SpeakingTurn, news_named, refuse, spelt, topic_named

ACTS_OF_POSTS = ("tell", "deny", "opine")
MOST_CONTACTS = 12


def channel_named(world: World, name: str) -> Channel:
    names = world[Channels].names
    return world[Channels][names.index(spelt("channel", name, names))]


def open_posting(world: World, row: int, channel: Channel) -> OpenPosting:
    contacts = _contacts(world, row, channel)[:MOST_CONTACTS] if channel.kind == DIRECT else []
    names = [*map(world[Glossary].name, contacts)]
    return OpenPosting(
        news_to_speak_of(world, row), world[Topics].texts, names, news_is_doubted(world)
    )


def checked_post(
    world: World, channel: Channel, row: int, post: OwnPost, strict: bool
) -> Callable[[Attribution], None]:
    """A function that makes the post, and may create an entity. Raise if it cannot be made.

    Unless `strict`, an act that could not be done is left out, and the words stand.
    """
    turn, author = SpeakingTurn(world, row, np.empty(0, np.int64)), world[Agent].entities[row]
    if not is_staff(world, channel.authors, np.array([row]))[0]:
        refuse(f"{turn.name(row)} is not among the authors of {channel.name!r}", "agent")
    parent = _parent(turn, channel, post)
    if post.shares is None:
        record = new_posts(1, author=author, parent=parent, own_words=True)
    else:
        record = shares_of(world, channel, np.array([parent]), author)
    record.to[0] = _receiver(turn, channel, post)
    deeds = []
    for act in post.acts:
        try:
            deeds.append(_deed(turn, act, record))
        except TownsfolkError:
            if strict:
                raise

    def make(given_by: Attribution) -> None:
        if post.shares is None:
            record.text[0] = world[Phrases].text(post.text)
            wrote = on_channel(world, channel, world[Glossary].wording.public.wrote, record.text)
            remember(
                world, np.array([row]), MemoryKind.ACTION, wrote, importance=OWN_POST_IMPORTANCE - 1
            )
        elif record.news[0] != NONE and not record.denies[0]:
            # A host may share what the agent has not read, and its readers' chains go through it.
            [source] = world[Posts].author[slots_of(world, channel, np.array([parent]))]
            if known_news_slots(world, np.array([row]), record.news)[0] == NONE:
                name = world[Phrases].text(channel.name)
                learn_news(world, np.array([row]), record.news, source, channel=name)
        for deed in deeds:
            deed()
        _break_promise_of_secrecy(world, record)
        publish(world, channel, record, [given_by])

    return make


def _deed(turn: SpeakingTurn, act: Act, record: Posts) -> Callable[[], None]:
    world, name = turn.world, spelt("act", act.act, list(ACTS_OF_POSTS))
    if turn.spent[kind := "an opinion" if name == "opine" else "news"]:
        refuse(f"the post has {kind} already", "acts")
    if name == "opine":
        deed = partial(_opine, world, record, turn.speaker, topic_named(turn, act), act.stance)
    elif name == "tell" and act.text is not None and act.news is None:
        require_claims(world, act.text)
        deed = partial(_claim, world, record, act.text)
    else:
        record.news[0], record.denies[0] = news_named(turn, act.news), name == "deny"
        deed = partial(lambda: None)
    turn.spent[kind] += 1
    return deed


def _opine(world: World, record: Posts, row: int, topic: int, stance: float | None) -> None:
    if stance is not None:
        set_stances(world, np.array([row]), topic, stance)
    record.topic[0], record.stance[:] = topic, stances_of(world, np.array([row]), topic)


def _claim(world: World, record: Posts, text: str) -> None:
    record.news[0] = make_claim(world, int(record.author[0]), text)


def _break_promise_of_secrecy(world: World, record: Posts) -> None:
    if record.news[0] != NONE and not record.denies[0]:
        readers = (
            np.arange(len(world[Agent])) if record.to[0] == NONE else world.rows(Agent, record.to)
        )
        if breach := tell_secret(world, int(record.author[0]), int(record.news[0]), readers):
            breach()


def _parent(turn: SpeakingTurn, channel: Channel, post: OwnPost) -> int:
    key, parent = (
        ("replies_to", post.replies_to) if post.shares is None else ("shares", post.shares)
    )
    if parent is None:
        return NONE
    if parent not in kept_posts(turn.world, channel):
        refuse(f"{channel.name!r} has no post {parent}, or no longer", key)
    [to] = turn.world[Posts].to[slots_of(turn.world, channel, np.array([parent]))]
    if to not in (NONE, turn.entity(turn.speaker)):
        refuse(f"message {parent} was not to {turn.name(turn.speaker)}", key)
    return parent


def _receiver(turn: SpeakingTurn, channel: Channel, post: OwnPost) -> int:
    world, roster, to = turn.world, turn.world[Roster], post.to
    if channel.kind != DIRECT:
        return NONE if to is None else refuse("only a direct message is to somebody", "to")
    if to is None and post.replies_to is not None:
        [sender] = world[Posts].author[slots_of(world, channel, np.array([post.replies_to]))]
        return int(sender) if world.has(Agent, sender) else refuse("its sender has left", "to")
    if to is None:
        refuse("say whom the message is to", "to")
    entity = roster.entity(full_name(to, roster.entities)) if isinstance(to, str) else to
    if entity not in _contacts(world, turn.speaker, channel):
        refuse(f"{turn.name(turn.speaker)} knows no member of {channel.name!r} called {to!r}", "to")
    return entity


def _contacts(world: World, row: int, channel: Channel) -> list[int]:
    """The members whom an agent knows, the dearest first."""
    own = world[Ties].span(row)
    others = world[Ties].other[own][(-current_feelings(world, own)).argsort(kind="stable")]
    members: list[int] = others[
        is_staff(world, channel.members, world.rows(Agent, others))
    ].tolist()
    return members
