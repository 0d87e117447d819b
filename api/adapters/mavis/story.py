"""The story of a MAVIS program, which comes with the simulator and so after the game is made."""

import logging
from collections.abc import Callable, Mapping
from typing import Any

from townsfolk.adapters.mavis.config import Config
from townsfolk.adapters.mavis.plugin import reporting
from townsfolk.components.validation import validate
from townsfolk.ecs import World
from townsfolk.inputs.news import AddStory
from townsfolk.runtime.setup import Setup
from townsfolk.simulation import Simulation
from townsfolk.systems.news.known import story_ids
from townsfolk.worlds.readers.mavis import STORY
from townsfolk.worlds.readers.mavis_files import StoryFile
from townsfolk.worlds.readers.mavis_story import story_from
from townsfolk.worlds.schema.origin import Origin

#: `(game, event)`: whether a story event is to happen now.
Checker = Callable[[Any, Config], object]
#: Stands for every type of condition that the program has registered.
REGISTERED = "townsfolk:mavis"


class Story:
    def __init__(self, game: object) -> None:
        self._game = game
        #: By the event's id.
        self._checks: dict[str, tuple[Checker, Config]] = {}

    def extension(self, setup: Setup) -> None:
        setup.circumstance(REGISTERED, self._holds)

    def add(self, sim: Simulation, events: list[Config], checkers: Mapping[str, Checker]) -> None:
        """Submit the events that the simulation does not have yet."""
        known, origin = set(story_ids(sim.world)), Origin()
        story = validate(StoryFile, {"events": events}, STORY)
        people = [agent.name for agent in sim.agents]
        specs = story_from(story, STORY, people, sim.scenario.roles, origin)
        for event, entry, spec in zip(events, story.events, specs, strict=True):
            if checker := checkers.get(str(entry.condition.get("type"))):
                self._checks[entry.id] = checker, event
                spec["condition"] = {"type": REGISTERED, "id": entry.id}
        new = [AddStory(**spec) for spec in specs if spec["id"] not in known]
        for change in new:
            sim.submit(change)
        for warning in origin.warnings if new else ():
            logging.getLogger("townsfolk").warning("%s", warning)

    def _holds(self, _: World, condition: Mapping[str, Any]) -> bool:
        if check := self._checks.get(condition["id"]):
            with reporting(f"the condition of {condition['id']}"):
                return bool(check[0](self._game, check[1]))
        return False
