"""The words that a world gives to the engine, and the sentences made from them."""

import string
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, Field

from townsfolk.components.activities import Catalogue
from townsfolk.components.agents import Roster
from townsfolk.components.memory import Memories
from townsfolk.components.phrases import Phrases
from townsfolk.components.places import Atlas
from townsfolk.components.settings import Strict
from townsfolk.ecs import NONE

ARGUMENTS = ("subject", "object", "place")


def template_over(*arguments: str) -> AfterValidator:
    """Allow only plain named arguments, so that a template cannot reach into an object."""

    def check(template: str) -> str:
        for _, name, style, conversion in string.Formatter().parse(template):
            if name is not None and (name not in arguments or style or conversion):
                allowed = ", ".join(f"{{{argument}}}" for argument in arguments)
                raise ValueError(f"only {allowed} may stand in braces here")
        return template

    return AfterValidator(check)


_PHRASE = template_over(*ARGUMENTS)
Template = Annotated[str, _PHRASE]
ActivityTemplate = Annotated[str, template_over("activity", *ARGUMENTS)]


class MoodWord(Strict):
    least: float
    label: str
    emoji: str


class Wording(Strict):
    """A scenario may replace any of these."""

    somebody: str
    outdoors: str
    object_in_place: Annotated[str, template_over("object", "place")]
    activity_at_place: Annotated[str, template_over("activity", "place")]
    walk: str
    walk_emoji: str
    wait: str
    wait_emoji: str
    moods: list[MoodWord] = Field(min_length=1)

    seen: ActivityTemplate
    seen_walking: Template
    seen_waiting: Template
    done: ActivityTemplate
    enjoyed: ActivityTemplate
    disliked: ActivityTemplate
    crowded: ActivityTemplate
    good_place: ActivityTemplate
    bad_place: ActivityTemplate
    often_at: Template
    kind: Template
    hostile: Template

    def templates(self) -> list[str]:
        """Those that become phrases as they stand."""
        return [
            getattr(self, name)
            for name, field in type(self).model_fields.items()
            if _PHRASE in field.metadata
        ]


@dataclass(frozen=True)
class Glossary:
    """Turns numbers into words. It tells nothing that the numbers do not, so minds may hold it."""

    wording: Wording
    phrases: Phrases
    roster: Roster
    atlas: Atlas
    catalogue: Catalogue

    def name(self, entity: int) -> str:
        return self.roster.names.get(int(entity), self.wording.somebody)

    def place(self, place: int) -> str:
        """A place as one would say it: an object or a room, and the building it is in."""
        if place == NONE:
            return self.wording.outdoors
        sector, *inside = self.atlas.path(place)
        if not inside:
            return sector
        return self.wording.object_in_place.format(object=inside[-1], place=sector)

    def doing(self, activity: int, place: int) -> str:
        label = self.catalogue.labels[activity]
        if place == NONE:
            return label
        return self.wording.activity_at_place.format(activity=label, place=self.place(place))

    def sentence(
        self, template: str, subject: int = NONE, other: int = NONE, place: int = NONE
    ) -> str:
        return template.format(
            subject=self.name(subject), object=self.name(other), place=self.place(place)
        )

    def memory(self, memories: Memories, slot: int) -> str:
        template = self.phrases[memories.phrase[slot]]
        return self.sentence(
            template, memories.subject[slot], memories.object[slot], memories.place[slot]
        )

    def mood(self, value: float) -> MoodWord:
        moods = sorted(self.wording.moods, key=lambda mood: -mood.least)
        return next((mood for mood in moods if value >= mood.least), moods[-1])
