"""The words that a world gives to the engine, and the sentences made from them."""

import string
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field, StringConstraints

from townsfolk.components.activities import Catalogue
from townsfolk.components.agents import Roster
from townsfolk.components.bargains import price_in_words
from townsfolk.components.conversation import Transcript
from townsfolk.components.language import ENGLISH, language_file
from townsfolk.components.memory import Memories
from townsfolk.components.phrases import Phrases, as_template
from townsfolk.components.places import Atlas
from townsfolk.components.relationships import feeling_band
from townsfolk.components.settings import Strict
from townsfolk.ecs import NONE, Array, Int32
from townsfolk.ecs.errors import suggest

ARGUMENTS = ("subject", "object", "place")
MINUTES_A_DAY, NOON, EVENING = 24 * 60, 12 * 60, 18 * 60
_AS_WRITTEN = StringConstraints(strip_whitespace=False)


def template_over(*arguments: str) -> AfterValidator:
    """Allow only plain named arguments, so that a template cannot reach into an object."""

    def check(template: str) -> str:
        for _, name, style, conversion in string.Formatter().parse(template):
            if name is not None and (name not in arguments or style or conversion):
                allowed = ", ".join(f"{{{argument}}}" for argument in arguments)
                raise ValueError(f"only {allowed} may stand in braces here")
        return template

    return AfterValidator(check)


_Fragment = Annotated[str, _AS_WRITTEN, template_over(*ARGUMENTS)]
_PHRASE = template_over(*ARGUMENTS)
Template = Annotated[str, _PHRASE]
ActivityTemplate = Annotated[str, template_over("activity", *ARGUMENTS)]
TopicTemplate = Annotated[str, template_over("topic", *ARGUMENTS)]
LINE_PLACEHOLDERS = ("topic", "speaker", "listener", "subject", "place", "price", "time", "daypart")
Line = Annotated[str, template_over(*LINE_PLACEHOLDERS)]
#: Unlike a `Template`, it becomes a phrase only when it is first used.
Sentence = Annotated[str, template_over(*ARGUMENTS)]
TimeTemplate = Annotated[str, template_over("topic", "time")]
AnswerTemplate = Annotated[
    str, _AS_WRITTEN, template_over("name", "place", "activity", "topic", "time", "day")
]
PriceTemplate = Annotated[str, template_over("topic", "price", *ARGUMENTS)]


@lru_cache(maxsize=1024)
def nest(template: str, **inner: str) -> str:
    """Put templates into a template, and leave its subject, object and place open."""
    kept = {argument: f"{{{argument}}}" for argument in ARGUMENTS}
    return template.replace("{{", "{{{{").replace("}}", "}}}}").format(**kept, **inner)


def fill(template: str, **texts: str) -> str:
    """Like `nest`, for plain texts."""
    return nest(template, **{name: as_template(text) for name, text in texts.items()})


def quoting(phrases: Phrases, template: str, quoted: Array) -> Int32:
    """For each of some phrases, that of a template with it as the topic."""
    distinct, which = np.unique(quoted, return_inverse=True)
    made = [phrases.template(nest(template, topic=phrases[each])) for each in distinct.tolist()]
    return np.array(made, np.int32)[which]


class MoodWord(Strict):
    least: float
    label: str
    emoji: str


class PromiseWords(Strict):
    be_at: Annotated[str, template_over("place")]
    be_doing: Annotated[str, template_over("activity")]
    hand_over: Annotated[str, template_over("topic")]
    keep_secret: Annotated[str, template_over("topic")]
    in_return: Annotated[str, template_over("first", "rest")]
    at_time: TimeTemplate
    by_time: TimeTemplate
    made: TopicTemplate
    kept: TopicTemplate
    broken: TopicTemplate
    #: The same three for what is owed to nobody.
    expected: TopicTemplate
    done: TopicTemplate
    missed: TopicTemplate
    #: What a talk is remembered by.
    meeting: Sentence
    loan: Sentence


_Share = Annotated[str, template_over("things", "name")]
_Joined = Annotated[str, template_over("first", "rest")]


class PackageWords(Strict):
    """Of a bargain over issues."""

    model_config = Strict.model_config | {"frozen": True}

    units: Annotated[str, template_over("count", "issue")]
    mine: _Share
    yours: _Share
    theirs: _Share
    settled: Annotated[str, template_over("issue", "choice")]
    #: These join the things of a share, and the clauses of a package.
    things: _Joined
    last_thing: _Joined
    clauses: _Joined
    last_clause: _Joined
    agreed: Annotated[str, template_over("topic", "terms", *ARGUMENTS)]
    not_agreed: TopicTemplate


_Stated = Annotated[list[Annotated[str, template_over("topic")]], Field(min_length=1)]
_OnChannel = Annotated[str, template_over("channel", "topic", "subject", "object")]
_OfMeeting = Annotated[str, template_over("place", "question", "choice", "count", "total")]


class PublicWords(Strict):
    """Of beliefs, opinions, posts and meetings."""

    doubted: TopicTemplate
    convinced: TopicTemplate
    unconvinced: TopicTemplate
    doubts: Annotated[str, template_over("topic")]
    #: Each has five, from strongly against to strongly for.
    stances: tuple[str, str, str, str, str]
    opinions: tuple[_Stated, _Stated, _Stated, _Stated, _Stated]
    view: Annotated[str, template_over("topic", "stance")]
    quoted: TopicTemplate
    denial: Annotated[str, template_over("topic")]
    correction: Annotated[str, template_over("topic")]
    read: _OnChannel
    read_shared: _OnChannel
    wrote: _OnChannel
    argued: _Stated
    undecided: _Stated
    spoke: Annotated[str, template_over("topic", *ARGUMENTS)]
    voted: Annotated[str, template_over("question", "choice")]
    abstained: Annotated[str, template_over("question")]
    decided: _OfMeeting
    decided_by_median: _OfMeeting
    not_decided: _OfMeeting
    meeting_due: Annotated[str, template_over("place", "question", "time")]
    sentences: Annotated[str, _AS_WRITTEN, template_over("first", "rest")]


def _known_keys(table: str) -> AfterValidator:
    def check(given: dict[str, object]) -> dict[str, object]:
        known = language_file(ENGLISH)["wording"][table]
        for key in sorted(given.keys() - known.keys()):
            raise ValueError(f"there is no {key!r} here. {suggest(key, known)}")
        return given

    return AfterValidator(check)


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

    #: From the coldest to the warmest, parted at -50, -20, 20 and 50.
    feelings: tuple[str, str, str, str, str]
    warmed: Template
    cooled: Template
    talked: TopicTemplate
    talked_warmly: TopicTemplate
    quarrelled: TopicTemplate
    said: TopicTemplate
    nothing_much: Template
    somebody_else: Template
    recommended: Template
    warned: Template
    attempt: TopicTemplate
    attempt_on: TopicTemplate
    succeeded: TopicTemplate
    failed: TopicTemplate
    do_well: Annotated[str, template_over("topic")]
    allied: TopicTemplate
    allied_in_secret: TopicTemplate
    #: As the founder tells it, which for a secret is once it is out.
    we_allied: TopicTemplate
    we_allied_in_secret: TopicTemplate
    betrayal: TopicTemplate
    betrayed: TopicTemplate
    bought: PriceTemplate
    sold: PriceTemplate
    no_deal: TopicTemplate
    approval: TopicTemplate
    breach: TopicTemplate
    listed: Annotated[str, template_over("first", "rest")]
    counted: Annotated[str, template_over("count", "thing")]
    holding: TopicTemplate
    in_stock: TopicTemplate
    gave: TopicTemplate
    unable: ActivityTemplate
    reacting: TopicTemplate
    danger: TopicTemplate
    seen_own: ActivityTemplate
    done_own: ActivityTemplate
    #: Labels in an imported world: of using any other object, and of a meeting with no name.
    pottering: str
    appointment: str
    gone: Sentence
    the_day: Sentence
    talked_freely: Sentence
    denied: TopicTemplate
    first_person: list[tuple[_Fragment, _Fragment]]
    weekdays: Annotated[list[str], Field(min_length=7, max_length=7)]
    moment: Annotated[str, template_over("day", "time")]
    hours: Annotated[list[str], Field(min_length=12, max_length=12)]
    quarters: Annotated[
        list[Annotated[str, template_over("hour", "next")]], Field(min_length=4, max_length=4)
    ]
    dayparts: tuple[str, str, str]
    promises: PromiseWords
    packages: PackageWords
    public: PublicWords
    answers: Annotated[dict[str, AnswerTemplate], _known_keys("answers")]
    cues: Annotated[dict[str, list[Annotated[str, Field(min_length=1)]]], _known_keys("cues")]
    #: What the rule mind says: for each move, a list of lines for each of its voices.
    lines: dict[str, dict[str, Annotated[list[Line], Field(min_length=1)]]]

    def templates(self) -> list[str]:
        """Those that become phrases as they stand."""
        return [
            getattr(self, name)
            for name, info in type(self).model_fields.items()
            if _PHRASE in info.metadata
        ]


@dataclass(frozen=True)
class Glossary:
    """Turns numbers into words. It tells nothing that the numbers do not, so minds may hold it."""

    wording: Wording
    phrases: Phrases
    roster: Roster
    atlas: Atlas
    catalogue: Catalogue
    #: The lines of every move that the world has, by number.
    lines: list[str] = field(default_factory=list)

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

    def familiar(self, entity: int) -> str:
        """The name that one would use to an agent's face: the first of several words."""
        first, *rest = self.name(entity).split()
        return first if rest and rest[0].isalpha() and first.isalpha() else self.name(entity)

    def line(self, said: Transcript, slot: int) -> str:
        """What was said. In speech, a place is only its sector."""
        if said.own_words[slot] != NONE:
            return self.sentence(self.phrases[said.own_words[slot]])
        place, minute = self.sector(said.place[slot]), int(said.matter[slot]) % MINUTES_A_DAY
        subject, other = self.familiar(said.subject[slot]), self.familiar(said.object[slot])
        topic = "" if said.topic[slot] == NONE else self.phrases[said.topic[slot]]
        topic = self.as_told(topic, said.speaker[slot], said.subject[slot], said.object[slot])
        line = self.lines[int(said.line[slot])]
        text = line.format(
            topic=topic.format(subject=subject, object=other, place=place),
            time=self.spoken_time(minute),
            daypart=self.wording.dayparts[(minute >= NOON) + (minute >= EVENING)],
            subject=subject,
            place=place,
            price=price_in_words(said.price[slot]),
            speaker=self.familiar(said.speaker[slot]),
            listener=self.familiar(said.listener[slot]),
        )
        return _capitalised(text) if line.startswith(("{place}", "{topic}")) else text

    def listed(self, texts: list[str]) -> str:
        *firsts, text = texts
        for first in reversed(firsts):
            text = self.wording.listed.format(first=first, rest=text)
        return text

    def sector(self, place: int) -> str:
        return self.place(next(iter(self.atlas.lineage(place)), NONE))

    def as_told(self, template: str, teller: int, subject: int, other: int) -> str:
        """A template as one who is in it would put it."""
        if "{{" in template:
            # It quotes braces, which must not be taken for placeholders.
            return template
        own = [mark for mark, who in (("{subject}", subject), ("{object}", other)) if who == teller]
        told = template
        for before, after in self.wording.first_person:
            if any(mark in before for mark in own):
                told = told.replace(before, after)
        return template if told == template else _capitalised(told)

    def spoken_time(self, minute: float) -> str:
        """Minutes after midnight, to the nearest quarter of an hour."""
        (hour, quarter), hours = divmod(round(minute / 15), 4), self.wording.hours
        return self.wording.quarters[quarter].format(
            hour=hours[hour % 12], next=hours[(hour + 1) % 12]
        )

    def moment(self, when: datetime) -> str:
        day = self.wording.weekdays[when.weekday()]
        return self.wording.moment.format(day=day, time=f"{when:%H:%M}")

    def feeling(self, value: float) -> str:
        return self.wording.feelings[feeling_band(value)]

    def mood(self, value: float) -> MoodWord:
        moods = sorted(self.wording.moods, key=lambda mood: -mood.least)
        return next((mood for mood in moods if value >= mood.least), moods[-1])


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
