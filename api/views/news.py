"""Who knows each piece of news, and who told them."""

from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.news import EVEN_ODDS, Claim, Guests, KnownNews, News, Spread, Story
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Float64, Int32, TownsfolkError, World
from townsfolk.ecs.errors import unknown
from townsfolk.ecs.reprs import short_repr
from townsfolk.systems.news.beliefs import credence_in, news_is_doubted
from townsfolk.systems.news.known import claims_by_id, ids_by_entity, story_ids

#: About as many as 32 bits hold.
DECIMALS = 7


@dataclass(frozen=True)
class Telling:
    agent: str
    #: None for a target or a witness of the event.
    teller: str | None
    time: datetime
    place: str
    #: Where it was read, if it was not seen or told face to face.
    channel: str | None = None


@short_repr
@dataclass(frozen=True)
class NewsView:
    """How far the news of a story event has got. It outlives forgetting."""

    id: str
    text: str
    tellings: list[Telling]
    #: If it announced a gathering, who came.
    came: list[str]
    #: Of those who have heard it and are still here: the credence of each, from 0 to 1.
    credence: dict[str, float] = field(default_factory=dict)
    #: As the scenario says, which no mind sees. None for a claim that a mind made.
    true: bool | None = True

    def _summary(self) -> str:
        heard, believe = len(self.tellings), len(self.believed_by)
        return f"{self.id!r}, heard by {heard:,}, believed by {believe:,}, {self.text!r}"

    @property
    def known_by(self) -> list[str]:
        return [telling.agent for telling in self.tellings]

    @property
    def believed_by(self) -> list[str]:
        return [name for name, credence in self.credence.items() if credence > EVEN_ODDS]

    def chain(self, agent: str) -> list[Telling]:
        """How it reached an agent, from the source on. It is empty if the agent has not heard."""
        by_agent, chain = {telling.agent: telling for telling in self.tellings}, list[Telling]()
        link: str | None = agent
        while link is not None and link in by_agent:
            chain.append(by_agent.pop(link))
            link = chain[-1].teller
        return chain[::-1]


def news_of(world: World, id_: str) -> NewsView:
    if id_ not in story_ids(world):
        raise TownsfolkError(unknown("story event", id_, story_ids(world)))
    true = claims_by_id(world).get(id_, Claim()).true
    if id_ not in world[Story].fired:
        text = next(event.text for event in world[Story].waiting if event.id == id_)
        return NewsView(id_, text, [], [], {}, true)
    row, words = int(world.rows(News, world[Story].fired[id_])), world[Glossary]
    spread, guests = world[Spread].take(world[Spread].span(row)), world[Guests]
    tellings = [
        Telling(
            words.name(agent),
            None if teller == NONE else words.name(teller),
            world.clock.at(time),
            words.atlas.address(place),
            None if channel == NONE else words.sentence(words.phrases[channel]),
        )
        for agent, teller, time, place, channel in zip(
            spread.agent, spread.teller, spread.time, spread.place, spread.channel, strict=True
        )
    ]
    text = words.sentence(words.phrases[world[News].phrase[row]])
    came = [words.name(guest) for guest in guests.agent[guests.span(row)]]
    agents, credence = _holders(world, world[Story].fired[id_])
    held = dict(zip(map(words.name, agents), map(rounded, credence), strict=True))
    return NewsView(id_, text, tellings, came, held, true)


def rounded(value: float) -> float:
    """So that a 32-bit 0.3 is shown as 0.3."""
    return round(float(value), DECIMALS)


def beliefs_of(world: World, row: int) -> dict[str, float]:
    known, ids = world[KnownNews], ids_by_entity(world) if Story in world else {}
    own = zip(known.news[known.span(row)].tolist(), known.credence[known.span(row)], strict=True)
    return {ids[news]: rounded(credence) for news, credence in own if news in ids}


def believers(world: World) -> dict[str, int]:
    """How many believe each story event."""
    known, fired = world[KnownNews], world[Story].fired
    slots = known.slots()
    news, counts = np.unique(
        known.news[slots[known.credence[slots] > EVEN_ODDS]], return_counts=True
    )
    by_entity = dict(zip(news.tolist(), counts.tolist(), strict=True))
    return {id_: by_entity.get(fired.get(id_, NONE), 0) for id_ in story_ids(world)}


def _holders(world: World, news: int) -> tuple[Int32, Float64]:
    """Those who have heard some news and are still here, and their credence."""
    agents = world[Spread].agent[world[Spread].span(int(world.rows(Spread, news)))]
    rows = world.rows(Agent, agents := agents[world.has(Agent, agents)])
    if not news_is_doubted(world):
        return agents, np.ones(len(agents))
    return agents, credence_in(world, rows, np.full(len(rows), news))


def reach(world: World) -> dict[str, int]:
    """How many have learned of each story event."""
    fired = world[Story].fired if Story in world else {}
    return {
        id_: int(world[Spread].size[world.rows(Spread, fired[id_])]) if id_ in fired else 0
        for id_ in story_ids(world)
    }
