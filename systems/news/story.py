"""A story event fires once, at its time or when its condition holds, and becomes news."""

from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.agents import Agent, Position
from townsfolk.components.news import KnownNews, Story, StoryEvent
from townsfolk.components.phrases import Phrases
from townsfolk.components.places import Atlas
from townsfolk.ecs import NONE, Array, Int32, Rows, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.rng import stable_key
from townsfolk.systems.conditions import ConditionTypes
from townsfolk.systems.news.known import known_news_slots, story_ids
from townsfolk.systems.news.spreading import create_news, learn_news, stale_time


class Fired(NamedTuple):
    """An event: a story event happened, and these entities learned of it."""

    event: StoryEvent
    agent: Int32


def story(world: World) -> None:
    state, now = world[Story], world.clock.seconds
    for event in [event for event in state.waiting if event.time <= now]:
        if event.condition is None or world[ConditionTypes].holds(world, event.condition):
            state.waiting.remove(event)
            world.commands.call(partial(fire_event, world, event))


def fire_event(world: World, event: StoryEvent) -> None:
    """Make the event news, and teach it to its witnesses. This creates an entity."""
    phrases = world[Phrases]
    words = {
        name: phrases.text(text)
        for name, text in (("gist", event.gist), ("own_words", event.own_words))
        if text
    }
    # News of a gathering is stale when the gathering is over.
    stale_at = event.news.get("ends", stale_time(world))
    [news] = create_news(
        world,
        1,
        phrase=phrases.text(event.text),
        traced=True,
        key=stable_key(event.id),
        **{"stale_at": stale_at} | words | event.news,
    )
    world[Story].fired[event.id] = int(news)
    rows = _first_to_know(world, event)
    learn_news(world, rows, ids := np.full(len(rows), news))
    # Those who learn it together count as told, so each has less interest in telling it.
    world[KnownNews].times_told[known_news_slots(world, rows, ids)] = len(rows) - 1
    world.events.emit(Fired(event, world[Agent].entities[rows]))


def start_news_from(
    world: World, agents: Array, id_: str, text: str, kind: str, **fields: float
) -> int:
    """Fire a story event that no scenario wrote, and return its news. This creates an entity.

    Its id gets the first number that is free, as in "claim 3".
    """
    taken = set(story_ids(world))
    id_ = next(name for number in count(1) if (name := f"{id_} {number}") not in taken)
    news = {"subject": NONE, **fields}
    targets, now = agents.tolist(), world.clock.seconds
    fire_event(
        world, StoryEvent(id_, text, now, None, targets, [], False, NONE, kind, news, "", "")
    )
    return world[Story].fired[id_]


def _first_to_know(world: World, event: StoryEvent) -> Rows:
    agents = world[Agent]
    told = (
        np.isin(agents.entities, event.targets) | np.isin(agents.role, event.roles) | event.everyone
    )
    if (place := event.witnessed_at) != NONE:
        told |= world[Atlas].within(place, world[Position].place) & ~world[Action].asleep
    return where(told)
