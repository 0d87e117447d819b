"""Adding to the story, and making something happen on a tile."""

from typing import Self

import numpy as np
from pydantic import model_validator

from townsfolk.components.agents import Roster
from townsfolk.components.memory import WorldEvent
from townsfolk.components.news import Claim, Claims, Story, StoryEvent
from townsfolk.components.phrases import Phrases
from townsfolk.components.places import Atlas, unpack_tiles
from townsfolk.components.space import Grid
from townsfolk.ecs import NONE, Problem, TownsfolkError, World
from townsfolk.ecs.clock import MINUTE
from townsfolk.lookup import resolving
from townsfolk.systems.action.movement import place_at
from townsfolk.systems.conditions import ConditionTypes
from townsfolk.systems.effects.story import AddedStoryRules, StoryRule
from townsfolk.systems.inputs import Input
from townsfolk.systems.news.beliefs import news_is_doubted
from townsfolk.systems.news.known import story_ids
from townsfolk.systems.reacting.emergencies import start_emergency
from townsfolk.worlds.compile.public_life import claim_of
from townsfolk.worlds.compile.rules import story_rule
from townsfolk.worlds.compile.story import story_event
from townsfolk.worlds.schema.society import StorySpec
from townsfolk.worlds.schema.values import Address, Importance, Minutes, Signed, Text, Tile
from townsfolk.worlds.spawn.agents import WorldSource


class AddStory(Input, StorySpec):
    """A story event, with the keys of one in a scenario. With no time or condition it happens at once."""

    def check(self, world: World) -> None:
        self._event(world)

    def apply(self, world: World) -> None:
        event, rule, claim = self._event(world)
        world[Story].waiting.append(event)
        if claim != Claim():
            world[Claims].added[self.id] = claim
        if rule:
            world[AddedStoryRules].by_id[self.id] = rule

    def _event(self, world: World) -> tuple[StoryEvent, StoryRule | None, Claim]:
        if Story not in world:
            raise TownsfolkError("this world is without news")
        if self.id in story_ids(world):
            raise TownsfolkError(Problem(f"there is already a story event {self.id!r}", "id"))
        if self.condition:
            world[ConditionTypes].require(self.condition.type, "condition")
        with resolving(world) as names:
            field = type(self).__name__
            claim = claim_of(self, field, story_ids(world), world[WorldSource].scenario, names)
            if claim != Claim() and not news_is_doubted(world):
                names.report.error(field, "this world is without beliefs, so news is only true")
            event = story_event(self, field, names, world[Roster].entity)
            return event, story_rule(self, field, names), claim


class Announce(Input):
    """Something happens on a tile or in a place. Those who can see it while it lasts remember it."""

    text: Text
    at: Tile | None = None
    minutes: Minutes = 1
    importance: Importance = 5
    valence: Signed = 0
    #: Unless a tile is given too, it is seen from the middle of this.
    place: Address | None = None
    #: It is heard throughout its place, wakes sleepers and, if it is bad, drives people out.
    urgent: bool = False

    @model_validator(mode="after")
    def _somewhere(self) -> Self:
        if self.at is None and self.place is None:
            raise ValueError("give `at` or `place`")
        return self

    def check(self, world: World) -> None:
        self._tile(world)

    def apply(self, world: World) -> None:
        atlas, tile, phrase = world[Atlas], self._tile(world), world[Phrases].text(self.text)
        x, y = np.array([tile]).T
        [place], [room] = place_at(atlas.places, x, y)
        if self.place is not None:
            place = atlas.find(self.place)
        elif self.urgent and place != NONE:
            place = atlas.places.area[place]
        seconds, felt = (
            self.minutes * MINUTE,
            {"importance": self.importance, "valence": self.valence},
        )
        if self.urgent:
            start_emergency(world, phrase, place, seconds, self.importance, self.valence, tile=tile)
        else:
            until = world.clock.seconds + seconds
            world.spawn(
                WorldEvent.of(x=x, y=y, place=place, room=room, until=until, phrase=phrase, **felt)
            )

    def _tile(self, world: World) -> tuple[int, int]:
        places, place = (
            world[Atlas].places,
            None if self.place is None else world[Atlas].find(self.place),
        )
        if self.at is not None:
            if not world[Grid].contains(*self.at):
                raise TownsfolkError(Problem(f"{self.at} is off the map", "at"))
            return self.at
        assert place is not None
        x, y = unpack_tiles(
            places.tiles[places.first_tile[place] : places.first_tile[places.end[place]]]
        )
        if not len(x):
            raise TownsfolkError(Problem(f"{self.place} has no tiles", "place", mend="Give `at`."))
        off_centre = np.hypot(x - x.mean(), y - y.mean())
        best = np.lexsort((off_centre, world[Grid].blocked[y, x]))[0]
        return int(x[best]), int(y[best])
