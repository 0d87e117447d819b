"""Story events, news that spreads, and gatherings. The rules are in `systems/news`."""

from collections.abc import Iterator
from functools import partial

from townsfolk import events
from townsfolk.components.agents import Agent
from townsfolk.components.name_tables import ACTIVITY, PLACE, ROLE
from townsfolk.components.news import DeclaredNews, Guests, KnownNews, News, Spread, Story
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, World
from townsfolk.ecs.renumbering import Restored
from townsfolk.inputs.news import AddStory, Announce
from townsfolk.runtime.setup import Setup
from townsfolk.saves.renumbering import kept_numbers
from townsfolk.systems.expressions.batch import Vocabulary
from townsfolk.systems.news.beliefs import credence_in
from townsfolk.systems.news.gatherings import GATHERING_MOVES, attendance, invitations
from townsfolk.systems.news.known import ids_by_entity, news_in_words, story_ids
from townsfolk.systems.news.spreading import NEWS_MOVES, Learned, drop_stale_news
from townsfolk.systems.news.story import Fired, story
from townsfolk.views.event_readers import EventContext
from townsfolk.views.news import rounded


def with_news(setup: Setup) -> None:
    setup.component(KnownNews)
    for component in (News, Spread, Guests):
        setup.world.register(component)
    setup.input(AddStory)
    setup.input(Announce)
    setup.event(events.StoryFired, batch=Fired, read=_stories)
    setup.event(events.NewsLearned, batch=Learned, read=_learnings)
    if "news" in setup.scenario.without:
        return
    setup.world.provide(DeclaredNews())
    setup.world[Vocabulary].stories = partial(story_ids, setup.world)
    setup.system("story", story)
    setup.system("consequence", invitations)
    setup.system("consequence", attendance)
    setup.system("publish", drop_stale_news, "stale_news")
    for move in (*NEWS_MOVES, *GATHERING_MOVES):
        setup.move(move)
    setup.on_restore(_renumber)


def _renumber(world: World, restored: Restored) -> None:
    # A save that had no story leaves this world's own, which has the right numbers.
    for event in () if "Story" in restored.added else world[Story].waiting:
        event.roles = kept_numbers(restored, ROLE, event.roles)
        event.witnessed_at = int(restored.renumber(PLACE, event.witnessed_at))
        for table in event.news.keys() & {PLACE, ACTIVITY}:
            event.news[table] = float(restored.renumber(table, int(event.news[table])))


def _stories(context: EventContext, batch: Fired) -> Iterator[events.StoryFired]:
    event, agents = batch.event, [context.name(agent) for agent in batch.agent]
    yield events.StoryFired(context.time, event.id, event.kind, event.text, agents)


def _learnings(context: EventContext, batch: Learned) -> Iterator[events.NewsLearned]:
    world, own = context.world, context.involving(batch.agent, batch.teller)
    own, words, stories = (
        own[world.has(News, batch.news[own])],
        world[Glossary],
        ids_by_entity(world),
    )
    channel = None if batch.channel == NONE else words.sentence(words.phrases[batch.channel])
    for i in own:
        rows = world.find(Agent, batch.agent[[i]])
        yield events.NewsLearned(
            context.time,
            context.name(batch.agent[i]),
            context.name_or_none(batch.teller[i]),
            news_in_words(world, batch.news[i]),
            stories.get(int(batch.news[i])),
            rounded(credence_in(world, rows, batch.news[[i]])[0]) if rows[0] != NONE else 1.0,
            channel,
        )
