"""A claim that a mind makes up becomes news, with the mind's agent as its source."""

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.news import Claim, Claims, News, Story
from townsfolk.ecs import NONE, Int32, World
from townsfolk.systems.news.beliefs import news_is_doubted
from townsfolk.systems.news.known import ids_by_entity, known_news_slots, news_in_words
from townsfolk.systems.news.spreading import learn_news
from townsfolk.systems.news.story import start_news_from
from townsfolk.systems.speech.turn import refuse

CLAIM, CLAIM_IMPORTANCE = "claim", 7
#: A claim is one sentence, which others repeat.
LONGEST_CLAIM = 500


def require_claims(world: World, text: str) -> None:
    if not news_is_doubted(world):
        refuse("this world is without beliefs, so only news that exists can be told", "text")
    if len(text) > LONGEST_CLAIM:
        refuse(f"a claim has at most {LONGEST_CLAIM} characters", "text")


def make_claim(world: World, speaker: int, text: str) -> int:
    """Return its news. The words of fresh news with an id are that news. May create an entity."""
    rows, wanted = world.find(Agent, np.array([speaker])), _plain(text)
    for news in world[Story].fired.values():
        is_fresh = world[News].stale_at[world.find(News, news)] > world.clock.seconds
        if is_fresh and _plain(news_in_words(world, news)) == wanted:
            if known_news_slots(world, rows, np.array([news]))[0] == NONE:
                learn_news(world, rows, np.array([news]))
            return news
    agents = np.array([speaker])
    news = start_news_from(world, agents, CLAIM, text, CLAIM, importance=CLAIM_IMPORTANCE)
    world[Claims].added[ids_by_entity(world)[news]] = Claim(true=None)
    return news


def tell_claim(world: World, speaker: int, text: str, hearers: Int32) -> None:
    if world.has(Agent, speaker):
        news, rows = make_claim(world, speaker, text), world.find(Agent, hearers)
        learn_news(
            world, rows[rows != NONE], np.full(np.count_nonzero(rows != NONE), news), speaker
        )


def _plain(text: str) -> list[str]:
    return text.casefold().rstrip(".!。！").split()
