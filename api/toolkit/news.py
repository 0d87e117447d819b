"""Starting news, and asking who knows it. Each piece is a story event that the caller fires."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from townsfolk.components.agents import Agent
from townsfolk.components.memory import MOST_IMPORTANT
from townsfolk.components.news import DeclaredNews, Spread, Story, StoryEvent
from townsfolk.ecs import NONE, Bool, Int32, TownsfolkError, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.errors import unknown
from townsfolk.systems.news.known import story_ids
from townsfolk.systems.news.spreading import learn_news, news_travels
from townsfolk.systems.news.story import fire_event
from townsfolk.toolkit.arguments import (
    checked_entities,
    checked_numbers,
    checked_places,
    checked_rows,
    checked_text,
    flat,
    refuse,
    require_world,
    require_writable,
)
from townsfolk.worlds import limits
from townsfolk.worlds.spawn.agents import WorldSource

#: The time of a story event that waits for its first witness, and not for the clock.
NEVER = math.inf


def start_news(
    world: World,
    rows: ArrayLike,
    text: str,
    *,
    id: str,
    importance: int = 10,
    valence: float = 0,
    about: int | None = None,
    place: str | int | None = None,
    gist: str = "",
    own_words: str = "",
) -> None:
    """Let some agents learn one piece of news first-hand, when the phase ends. Talk spreads it.

    Call it again with the same `id` and `text` to add witnesses. With no rows, the id is known
    and the news has not begun. The first call that has rows sets the other values: `gist` is a
    few words to call it by, and `own_words` is how the agent that it is `about` tells it.
    """
    require_writable(world)
    _require_news(world)
    witnesses = world[Agent].entities[checked_rows(world, rows)]
    options = {"importance": importance, "valence": valence, "about": about, "place": place}
    for field, value in options.items():
        if flat(value, field).ndim:
            refuse(field, "one piece of news takes one value", "Call once for each piece.")
    level = checked_numbers(importance, 1, "importance", 1, MOST_IMPORTANT, whole=True)
    event = StoryEvent(
        id=checked_text(id, "id", limits.NAME_LENGTH),
        text=checked_text(text, "text"),
        time=NEVER,
        condition=None,
        targets=[],
        roles=[],
        everyone=False,
        witnessed_at=NONE,
        kind="",
        news={
            "subject": checked_entities(world, about, 1, "about").item(),
            "place": checked_places(world, place, "place").item(),
            "importance": int(level.item()),
            "valence": checked_numbers(valence, 1, "valence", -1, 1).item(),
        },
        gist=_optional_text(gist, "gist"),
        own_words=_optional_text(own_words, "own_words"),
    )
    _claim_id(world, event)
    if len(witnesses):
        world.structurally(partial(_witness, world, event, witnesses))


def knows_news(world: World, rows: ArrayLike, id: str) -> Bool:
    """Whether each of some agents has ever learned some news, from `start_news` or the story."""
    require_world(world)
    _require_news(world)
    entities = world[Agent].entities[checked_rows(world, rows)]
    if checked_text(id, "id") in world[Story].fired:
        return np.isin(entities, _knowers(world, id))
    if id not in (ids := [*story_ids(world), *_scenario_ids(world), *world[DeclaredNews]]):
        raise TownsfolkError(
            unknown("news", id, ids, "id"),
            "To ask before it begins, call `start_news` with no rows at set-up.",
        )
    return np.zeros(len(entities), bool)


def _require_news(world: World) -> None:
    if not news_travels(world):
        refuse("", "this world is without news", 'Take "news" out of the scenario\'s `without`.')


def _optional_text(text: object, field: str) -> str:
    return "" if isinstance(text, str) and not text else checked_text(text, field)


def _scenario_ids(world: World) -> list[str]:
    """`story_ids` lacks an event during the phase in which it fires."""
    return [spec.id for spec in world[WorldSource].scenario.story]


def _claim_id(world: World, event: StoryEvent) -> None:
    """Make a new id known at once. One that is known must be that of the same news."""
    plot = world[Story]
    waiting = next((each for each in plot.waiting if each.id == event.id), None)
    if (
        event.id in _scenario_ids(world)
        or (waiting and waiting.time != NEVER)
        or world[DeclaredNews].setdefault(event.id, event.text) != event.text
    ):
        mend = "Give each piece of news its own id. To add witnesses, give the same text."
        refuse("id", f"{event.id!r} is the id of other news", mend)
    if not waiting and event.id not in plot.fired:
        plot.waiting.append(event)


def _witness(world: World, event: StoryEvent, witnesses: Int32) -> None:
    plot, agents = world[Story], world[Agent].entities
    plot.waiting = [each for each in plot.waiting if each.id != event.id]
    if event.id in plot.fired:
        # Stale news is gone from `KnownNews`, so `learn_news` alone would teach it again.
        rows = where(np.isin(agents, np.setdiff1d(witnesses, _knowers(world, event.id))))
        learn_news(world, rows, np.full(len(rows), plot.fired[event.id], np.int32))
    else:
        fire_event(world, replace(event, time=world.clock.seconds, targets=witnesses.tolist()))


def _knowers(world: World, id_: str) -> Int32:
    spread = world[Spread]
    return spread.agent[spread.span(int(world.rows(Spread, world[Story].fired[id_])))]
