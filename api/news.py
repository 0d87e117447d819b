"""Adding to the story, and following its news from mouth to mouth."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from townsfolk.components.agents import Roster
from townsfolk.components.memory import Happening
from townsfolk.components.news import Guests, News, Spread, Story, StoryEvent
from townsfolk.components.phrases import Phrases
from townsfolk.components.places import Atlas
from townsfolk.components.space import Grid
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Problem, TownsfolkError, World
from townsfolk.ecs.clock import MINUTE
from townsfolk.ecs.errors import unknown
from townsfolk.naming import resolving
from townsfolk.systems.circumstances import Circumstances
from townsfolk.systems.inputs import Input
from townsfolk.systems.movement import place_at
from townsfolk.worlds.plot import story_event
from townsfolk.worlds.society_schema import StorySpec
from townsfolk.worlds.values import Importance, Minutes, Signed, Text, Tile


class AddStory(Input, StorySpec):
    """A story event, with the keys of one in a scenario. With no time or condition it happens at once."""

    def check(self, world: World) -> None:
        self._event(world)

    def apply(self, world: World) -> None:
        world[Story].waiting.append(self._event(world))

    def _event(self, world: World) -> StoryEvent:
        if Story not in world:
            raise TownsfolkError("this world is without news")
        if self.id in story_ids(world):
            raise TownsfolkError(Problem(f"there is already a story event {self.id!r}", "id"))
        if self.condition:
            world[Circumstances].require(self.condition.type, "condition")
        with resolving(world) as names:
            return story_event(self, type(self).__name__, names, world[Roster].entity)


class Announce(Input):
    """Something happens on a tile. Those who can see it while it lasts remember it."""

    text: Text
    at: Tile
    minutes: Minutes = 1
    importance: Importance = 5
    valence: Signed = 0

    def check(self, world: World) -> None:
        if not world[Grid].contains(*self.at):
            raise TownsfolkError(Problem(f"{self.at} is off the map", "at"))

    def apply(self, world: World) -> None:
        x, y = np.array([self.at]).T
        place, room = place_at(world[Atlas].places, x, y)
        world.spawn(
            Happening.of(
                x=x,
                y=y,
                place=place,
                room=room,
                until=world.clock.seconds + self.minutes * MINUTE,
                phrase=world[Phrases].text(self.text),
                importance=self.importance,
                valence=self.valence,
            )
        )


@dataclass(frozen=True)
class Telling:
    agent: str
    #: None for a target or a witness of the event.
    teller: str | None
    time: datetime
    place: str


@dataclass(frozen=True)
class NewsView:
    """How far the news of a story event has got. It outlives forgetting."""

    id: str
    text: str
    tellings: list[Telling]
    #: If it announced a gathering, who came.
    came: list[str]

    @property
    def known_by(self) -> list[str]:
        return [telling.agent for telling in self.tellings]

    def chain(self, agent: str) -> list[Telling]:
        """How it reached an agent, from the source on. It is empty if the agent has not heard."""
        by_agent, chain = {telling.agent: telling for telling in self.tellings}, list[Telling]()
        link: str | None = agent
        while link is not None and link in by_agent:
            chain.append(by_agent.pop(link))
            link = chain[-1].teller
        return chain[::-1]


def story_ids(world: World) -> list[str]:
    return (
        [*world[Story].fired, *(event.id for event in world[Story].waiting)]
        if Story in world
        else []
    )


def news_of(world: World, id_: str) -> NewsView:
    if id_ not in story_ids(world):
        raise TownsfolkError(unknown("story event", id_, story_ids(world)))
    if id_ not in world[Story].fired:
        return NewsView(
            id_, next(event.text for event in world[Story].waiting if event.id == id_), [], []
        )
    row, words = int(world.rows(News, world[Story].fired[id_])), world[Glossary]
    spread, guests = world[Spread].take(world[Spread].span(row)), world[Guests]
    tellings = [
        Telling(
            words.name(agent),
            None if teller == NONE else words.name(teller),
            world.clock.at(time),
            words.atlas.address(place),
        )
        for agent, teller, time, place in zip(
            spread.agent, spread.teller, spread.time, spread.place, strict=True
        )
    ]
    text = words.sentence(words.phrases[world[News].phrase[row]])
    return NewsView(
        id_, text, tellings, [words.name(guest) for guest in guests.agent[guests.span(row)]]
    )


def reach(world: World) -> dict[str, int]:
    """How many have learned of each story event."""
    fired = world[Story].fired if Story in world else {}
    return {
        id_: int(world[Spread].size[world.rows(Spread, fired[id_])]) if id_ in fired else 0
        for id_ in story_ids(world)
    }


BUILT_IN: tuple[type[Input], ...] = (AddStory, Announce)
