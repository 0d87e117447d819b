"""News passes only by being witnessed or told."""

from typing import Any, NamedTuple

import numpy as np

from townsfolk.components.agents import Agent, Position
from townsfolk.components.conversation import Talker
from townsfolk.components.memory import MemoryKind
from townsfolk.components.news import EVEN_ODDS, Guests, Intent, KnownNews, News, Spread, Story
from townsfolk.components.phrases import Phrases
from townsfolk.components.settings import Settings
from townsfolk.components.wording import Glossary, quoting
from townsfolk.ecs import NONE, Array, Float64, Int32, Rows, World
from townsfolk.ecs.arrays import firsts, where
from townsfolk.ecs.clock import HOUR
from townsfolk.systems.cognition.appraisal import feel_events
from townsfolk.systems.cognition.memory import remember
from townsfolk.systems.dialogue.ending import note_gist
from townsfolk.systems.dialogue.kernels.offers import Offers
from townsfolk.systems.dialogue.moves import BuiltInMove, Floor, JointOffer, Made
from townsfolk.systems.news.beliefs import Turned, credence_in, news_is_doubted, weigh_words
from townsfolk.systems.news.kernels.spreading import NewsParams, offer_news
from townsfolk.systems.news.known import known_news_slots
from townsfolk.systems.relationships.feelings import move_feelings_if_known
from townsfolk.systems.space.known_places import learn_places

EAGER_SECONDS_PER_IMPORTANCE = 20 * 60
FEELING_FROM_NEWS, DOUBT_IMPORTANCE = 15.0, 5


class Learned(NamedTuple):
    """An event: agents learned news from tellers, or as witnesses where the teller is NONE."""

    agent: Int32
    news: Int32
    teller: Int32
    place: Int32
    #: A phrase: the name of the channel on which they read it.
    channel: int = NONE


class BeliefsChanged(NamedTuple):
    """An event: agents came to believe news that they had doubted, or the other way round."""

    agent: Int32
    news: Int32
    credence: Float64


def news_travels(world: World) -> bool:
    """Whether the world has the news feature."""
    return Story in world


def stale_time(world: World) -> float:
    """When news that starts in this tick becomes stale."""
    return world.clock.seconds + world[Settings].news_lifetime_hours * HOUR


def create_news(world: World, count: int, **fields: Any) -> Int32:
    """Create news, about a `subject` or with a `key` of its own. Changes structure directly.

    In a world without news, nothing is created and every id is NONE.
    """
    if not news_travels(world):
        return np.full(count, NONE, np.int32)
    if "key" not in fields:
        fields["key"] = world.random("news").bits(
            world[Agent].key[world.rows(Agent, fields["subject"])]
        )
    return world.spawn(
        News.of(**{"stale_at": stale_time(world)} | fields), Spread, Guests, count=count
    )


def learn_news(
    world: World,
    rows: Rows,
    news: Array,
    teller: Array | int = NONE,
    hushed: bool = False,
    channel: int = NONE,
) -> None:
    """Let each of some agents see or be told a piece of news. One who knows it weighs it again.

    `hushed` news is a secret that the agent does not tell. `channel` is a phrase: where it is read.
    """
    if not len(rows):
        return
    items, tellers = world.find(News, news), np.full(len(rows), teller, np.int32)
    slots = known_news_slots(world, rows, news)
    world[KnownNews].hushed[slots[slots != NONE]] |= hushed
    # An agent may be given the same news twice in one call.
    is_new = firsts(rows << 32 | items & 0xFFFFFFFF) & (slots == NONE) & (items != NONE)
    new, real = where(is_new), where(items != NONE)
    _record_learning(world, rows[new], items[new], tellers[new], hushed, channel)
    if doubted := news_is_doubted(world):
        # Until its turn to be weighed, new news must count for nothing against its rivals.
        world[KnownNews].credence[known_news_slots(world, rows[new], news[new])] = 0
        turned = weigh_words(world, rows[real], news[real], tellers[real], False, is_new[real])
    if len(new):
        _take_in(world, rows[new], items[new], tellers[new], hushed, channel)
    if doubted:
        change_minds(world, turned)


def deny_news(world: World, rows: Rows, news: Array, speakers: Array) -> None:
    """Agents hear speakers call some news false. That counts with those who know it."""
    if news_is_doubted(world) and len(own := where(known_news_slots(world, rows, news) != NONE)):
        heard = rows[own], news[own], speakers[own]
        change_minds(world, weigh_words(world, *heard, True, np.zeros(len(own), bool)))


def change_minds(world: World, turned: Turned) -> None:
    """Who comes to believe news, or ceases to, remembers that, and thinks again of its subject."""
    rows, news, believes = turned
    if not len(rows):
        return
    words, items = world[Glossary].wording.public, world.rows(News, news)
    for own, template in ((believes, words.convinced), (~believes, words.unconvinced)):
        _remember_doubt(world, rows[own], items[own], template, NONE)
    _judge_subjects(world, rows, items, np.where(believes, 1, -1))
    _make_eager_to_tell(world, rows[believes], items[believes])
    credence = credence_in(world, rows, news)
    world.events.emit(BeliefsChanged(world[Agent].entities[rows], news, credence))


def _record_learning(
    world: World, rows: Rows, items: Rows, tellers: Int32, hushed: bool, channel: int
) -> None:
    if not len(rows):
        return
    news, now = world[News], int(world.clock.seconds)
    invited = news.ends[items] > world.clock.seconds
    intent = np.where(invited, Intent.UNDECIDED, Intent.NOT_ASKED)
    world.pool(KnownNews).push(
        rows, news=news.entities[items], teller=tellers, time=now, hushed=hushed, intent=intent
    )
    if len(traced := where(news.traced[items])):
        world.pool(Spread).push(
            items[traced],
            agent=world[Agent].entities[rows[traced]],
            teller=tellers[traced],
            time=now,
            place=world[Position].place[rows[traced]],
            channel=channel,
        )


def _take_in(
    world: World, rows: Rows, items: Rows, tellers: Int32, hushed: bool, channel: int
) -> None:
    """What follows from hearing news for the first time. One who doubts it only remembers that."""
    news, agents, place = world[News], world[Agent].entities[rows], world[Position].place[rows]
    world.events.emit(Learned(agents, news.entities[items], tellers, place, channel))
    if (doubts := credence_in(world, rows, news.entities[items]) <= EVEN_ODDS).any():
        doubted = world[Glossary].wording.public.doubted
        _remember_doubt(world, rows[doubts], items[doubts], doubted, tellers[doubts])
        rows, items, tellers = rows[~doubts], items[~doubts], tellers[~doubts]
    felt: dict[str, Array] = {"importance": news.importance[items], "valence": news.valence[items]}
    _remember_news(world, rows, items, news.phrase[items], source=tellers, **felt)
    invited = news.ends[items] > world.clock.seconds
    learn_places(world, rows, np.where(invited, news.place[items], NONE))
    _judge_subjects(world, rows, items, tellers != NONE)
    feel_events(world, rows, **felt)
    if not hushed:
        _make_eager_to_tell(world, rows, items)


def _remember_news(world: World, rows: Rows, items: Rows, phrase: Array, **fields: Any) -> None:
    news = world[News]
    about = {
        "subject": news.subject[items],
        "other": news.object[items],
        "place": news.place[items],
    }
    remember(world, rows, MemoryKind.NEWS, phrase, **about, **fields)


def _remember_doubt(
    world: World, rows: Rows, items: Rows, template: str, source: Array | int
) -> None:
    phrases = quoting(world[Phrases], template, world[News].phrase[items])
    _remember_news(world, rows, items, phrases, source=source, importance=DOUBT_IMPORTANCE)


def _judge_subjects(world: World, rows: Rows, items: Rows, weight: Array) -> None:
    """Believing good or bad news of an acquaintance changes the feeling for them."""
    subject = world.find(Agent, world[News].subject[items])
    valence = world[News].valence[items] * weight.astype(np.float32)
    told = where((subject != NONE) & (valence != 0))
    move_feelings_if_known(world, rows[told], subject[told], valence[told] * FEELING_FROM_NEWS)


def _make_eager_to_tell(world: World, rows: Rows, items: Rows) -> None:
    """For a time that grows with importance; for a story event about itself, until that is stale."""
    news = world[News]
    until = world.clock.seconds + news.importance[items] * float(EAGER_SECONDS_PER_IMPORTANCE)
    own_story = (news.subject[items] == world[Agent].entities[rows]) & news.traced[items]
    np.maximum.at(world[Talker].eager_until, rows, np.where(own_story, news.stale_at[items], until))


def drop_stale_news(world: World) -> None:
    """Once an hour, drop what has gone stale. Memories of it remain."""
    story, now = world[Story], world.clock.seconds
    if now < story.next_tidying:
        return
    story.next_tidying, news, known = now + HOUR, world[News], world[KnownNews]
    # A belief that has an id can be asked for at any time, so it stays.
    if len(stale := where((news.stale_at <= now) & ~(news.traced & news_is_doubted(world)))):
        rows = where(known.size)
        world.pool(KnownNews).keep(
            rows, ~np.isin(known.news[known.slots(rows)], news.entities[stale])
        )
        world.commands.despawn(news.entities[stale[~news.traced[stale]]])


@JointOffer
def _offer(world: World, floor: Floor, offers: Offers, first: int) -> None:
    recent_seconds = float(world[Settings].seconds_per_turn + world.clock.seconds_per_tick)
    offer_news(
        world.threads.over(len(floor.speaker), grain=100),
        world[NewsParams],
        offers,
        first,
        floor,
        recent_seconds,
        world.clock.seconds,
    )


def _share_news(world: World, made: Made) -> None:
    ids, news, known = made.said.matter, world[News], world[KnownNews]
    told = known_news_slots(world, made.floor.speaker, ids)
    known.times_told[told] += 1
    known.last_told_to[told] = made.said.listener
    items = world.rows(News, ids)
    note_gist(
        world,
        made.floor.conversation,
        news.gist[items],
        news.importance[items],
        news.subject[items],
    )
    learn_news(world, made.hearer, ids[made.heard_in], made.said.speaker[made.heard_in])


_TELLING_VOICES = ("others", "own")
NEWS_MOVES = (
    BuiltInMove("tell_news", "tell", _offer, _share_news, _TELLING_VOICES),
    BuiltInMove(
        "react_to_news",
        "tell",
        _offer,
        voices=("bad", "plain", "good", "old"),
        replies_to=["tell_news"],
    ),
    BuiltInMove(
        "invite", "invite", _offer, _share_news, _TELLING_VOICES, needs_reply=True, feeling=2
    ),
)
