"""Finding news in an agent's mind and in the story."""

import numpy as np

from townsfolk.components.news import Claim, Claims, KnownNews, News, ScenarioClaims, Story
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Array, Int64, Rows, World
from townsfolk.systems.news.kernels.spreading import find_known_news


def known_news_slots(world: World, rows: Rows, news: Array) -> Int64:
    """Where in `KnownNews` each agent has a piece of news, or NONE if it does not know it."""
    return find_known_news(world.read(KnownNews), rows, news.astype(np.int32))


def story_ids(world: World) -> list[str]:
    if Story not in world:
        return []
    return [*world[Story].fired, *(event.id for event in world[Story].waiting)]


def ids_by_entity(world: World) -> dict[int, str]:
    """Of the story events that have fired."""
    return {entity: id_ for id_, entity in world[Story].fired.items()}


def claims_by_id(world: World) -> dict[str, Claim]:
    """Those that do not have the defaults."""
    return world[ScenarioClaims] | (world[Claims].added if Claims in world else {})


def news_in_words(world: World, entity: int) -> str:
    news, words, item = world[News], world[Glossary], int(world.find(News, entity))
    if item == NONE:
        return ""
    about = news.subject[item], news.object[item], news.place[item]
    return words.sentence(words.phrases[news.phrase[item]], *about)
