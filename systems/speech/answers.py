"""The rule mind's answer to a plain question, from what the agent does, plans and knows.

Cue words of the world's language tell what is asked. It keeps its secrets, and says so when it
has no answer.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from townsfolk.components.activities import IDLE, Action, Plan, Routine, Stage
from townsfolk.components.agents import Agent, KnownPlaces, Persona, Position
from townsfolk.components.commitments import Commitment, CommitmentStatus
from townsfolk.components.memory import Memories, MemoryKind
from townsfolk.components.needs import Mood
from townsfolk.components.news import EVEN_ODDS, KnownNews, News
from townsfolk.components.programs import AGENT
from townsfolk.components.relationships import FRIENDLY, Ties, feeling_band
from townsfolk.components.wording import EVENING, Glossary
from townsfolk.ecs import NONE, Rows, World
from townsfolk.ecs.clock import DAY, MINUTE
from townsfolk.systems.action.own_doings import own_words_of
from townsfolk.systems.cognition.perception import onlookers
from townsfolk.systems.commitments.words import commitments_of, sentence_of
from townsfolk.systems.relationships.feelings import current_feelings, feelings_of
from townsfolk.systems.speech.plain_questions import PlainQuestion
from townsfolk.systems.speech.turn import tellable_news
from townsfolk.systems.things.values import counted, held_by

MOST_TOLD = 3
FEELINGS = ("hates", "dislikes", "knows", "likes", "loves")
WORTH_TELLING_IMPORTANCE = 3


class RuleAnswer:
    """What one agent has to say to one question."""

    def __init__(self, question: PlainQuestion) -> None:
        self._question, self._world, self._words = (
            question,
            question.world,
            question.world[Glossary],
        )
        self._row, self._entity, self._asker = question.row, question.entity, question.asker

    def text(self) -> str:
        sentences = list(dict.fromkeys(self._sentences())) or [self._say("unknown")]
        return self._words.wording.answers["space"].join(sentences)

    def _sentences(self) -> Iterator[str]:
        """A name comes before a cue, and a cue before any other word."""
        people, places = self._question.people_named(), self._question.places_named()
        about_itself = {
            "clock": self._clock, "promises": self._promises, "name": self._name,
            "home": self._home, "mood": self._mood, "concerns": self._concerns,
            "enemies": self._enemies, "friends": self._friends, "holds": self._holdings,
            "past": self._past, "plans": self._plans, "going": self._going, "doing": self._doing,
            "here": self._here, "job": self._job, "age": self._age, "of_me": self._of_asker,
        }  # fmt: skip
        cue = next((cue for cue in about_itself if self._question.has(cue)), None)
        if people and cue != "promises":
            for person in people[:2]:
                yield from self._person(person)
        elif cue:
            yield from about_itself[cue]()
        elif places:
            yield from self._place(places[0])
        elif found := self._remembered(self._question.keywords):
            yield from found
        elif self._question.has("news"):
            yield from news_to_tell(self._world, self._row) or [self._say("no_news")]

    # The agent itself

    def _say(self, key: str, **values: str) -> str:
        blanks = dict.fromkeys(("name", "place", "activity", "topic", "time", "day"), "")
        return self._words.wording.answers[key].format(**blanks | values)

    def _time(self, seconds: float) -> str:
        return self._words.spoken_time(seconds % DAY / MINUTE)

    def _is_home(self, place: int) -> bool:
        atlas, home = self._words.atlas, self._world[Agent].home[self._row]
        return bool(home != NONE) and atlas.dwelling_of(place) == atlas.dwelling_of(home)

    def _clock(self) -> Iterator[str]:
        yield self._say("clock", time=self._time(self._world.clock.seconds))

    def _name(self) -> Iterator[str]:
        yield self._say("name", name=self._words.name(self._entity))
        yield from self._home()
        yield from self._own_concerns()[:1]

    def _home(self) -> Iterator[str]:
        if (home := self._world[Agent].home[self._row]) != NONE:
            yield self._say("home", place=self._words.sector(home))

    def _job(self) -> Iterator[str]:
        routine, table = self._world[Routine], self._words.catalogue.activities
        own = routine.take(routine.span(self._row))
        for activity, place in zip(own.activity, own.place, strict=True):
            if activity != NONE and table.planned_only[activity] and place != NONE:
                key = "job_at_home" if self._is_home(place) else "job"
                label = self._words.catalogue.labels[activity]
                yield self._say(key, activity=label, place=self._words.sector(place))

    def _age(self) -> Iterator[str]:
        if (persona := self._world.objects.get(self._entity, Persona)) and persona.age:
            yield self._say("age", topic=persona.age)

    def _of_asker(self) -> Iterator[str]:
        if self._asker != NONE:
            [feeling], [known] = feelings_of(
                self._world, np.array([self._row]), np.array([self._asker])
            )
            key = FEELINGS[feeling_band(feeling)] if known else "stranger"
            yield self._say(key, name=self._say("you"))

    def _mood(self) -> Iterator[str]:
        yield self._say("mood", topic=self._words.mood(self._world[Mood].value[self._row]).label)

    def _own_concerns(self) -> list[str]:
        memories = self._world[Memories]
        own = [
            s
            for s in self._slots
            if (memories.kind[s], memories.object[s]) == (MemoryKind.THOUGHT, self._entity)
        ]
        return [self._words.memory(memories, slot) for slot in reversed(own)]

    def _concerns(self) -> Iterator[str]:
        yield from self._own_concerns()[:MOST_TOLD] or self._plans()

    def _holdings(self) -> Iterator[str]:
        held = [
            counted(self._world, *each) for each in held_by(self._world, AGENT, self._row).items()
        ]
        yield (
            self._say("holds", topic=self._words.listed(held))
            if held
            else self._say("holds_nothing")
        )

    def _friends(self, sign: int = 1, key: str = "friends") -> Iterator[str]:
        ties = self._world[Ties]
        feeling = sign * current_feelings(self._world, own := ties.span(self._row))
        strongest = (-feeling).argsort(kind="stable")[:MOST_TOLD]
        names = [self._words.name(ties.other[own][i]) for i in strongest if feeling[i] >= FRIENDLY]
        yield self._say(key, topic=self._words.listed(names)) if names else self._say(f"no_{key}")

    def _enemies(self) -> Iterator[str]:
        return self._friends(-1, "enemies")

    def _promises(self) -> Iterator[str]:
        world, told = self._world, 0
        for row in commitments_of(world, self._entity) if Commitment in world else ():
            table = world[Commitment]
            if (
                table.status[row] == CommitmentStatus.OPEN
                and table.secret[row] == NONE
                and told < MOST_TOLD
            ):
                yield sentence_of(world, row, teller=self._entity)
                told += 1
        if not told:
            yield self._say("no_promises")

    def _here(self) -> Iterator[str]:
        place = self._world[Position].place[self._row]
        key = "outside" if place == NONE else "at_home" if self._is_home(place) else "here"
        yield self._say(key, place=self._words.sector(place))

    def _going(self) -> Iterator[str]:
        walking = self._world[Action].stage[self._row] == Stage.WALKING
        return self._doing() if walking else self._plans()

    def _doing(self) -> Iterator[str]:
        action, row, words = self._world[Action], self._row, self._words
        place, label = action.place[row], words.catalogue.labels[action.activity[row]]
        own = own_words_of(self._world, self._entity)
        if action.asleep[row]:
            yield self._say("asleep")
        elif action.stage[row] == Stage.WALKING and place != NONE:
            key = "on_the_way_home" if self._is_home(place) else "on_the_way"
            if words.sector(place) != words.sector(self._world[Position].place[row]):
                yield self._say(key, place=words.sector(place))
            yield self._say("about_to", activity=own or label)
        else:
            yield (
                self._say("doing_own", activity=own) if own else self._say("doing", activity=label)
            )
            yield from self._here()

    def _plans(self) -> Iterator[str]:
        plan, words, now, told = self._world[Plan], self._words, self._world.clock.seconds, []
        blocks = plan.slots(np.array([self._row]))
        blocks = blocks[(plan.begins[blocks] > now) & (plan.weight[blocks] > 0)]
        if self._question.has("evening"):
            blocks = blocks[plan.ends[blocks] > now - now % DAY + EVENING * MINUTE]
        for block in blocks[plan.begins[blocks].argsort(kind="stable")]:
            activity, place = max(plan.activity[block], IDLE), plan.place[block]
            to_do = words.catalogue.activities.to_do[activity]
            keys = {"time": self._time(plan.begins[block]), "place": words.sector(place)}
            away = place != NONE and not self._is_home(place)
            if plan.words[block] != NONE:
                told.append(self._say("plan_own", activity=self._phrase(plan.words[block]), **keys))
            elif to_do != NONE:
                told.append(
                    self._say("plan_at" if away else "plan", activity=self._phrase(to_do), **keys)
                )
            elif away:
                told.append(self._say("plan_place", **keys))
        yield from told[:MOST_TOLD] or [self._say("no_plans")]

    def _past(self) -> Iterator[str]:
        memories, table, told = (
            self._world[Memories],
            self._words.catalogue.activities,
            dict[object, str](),
        )
        midnight = self._world.clock.seconds // DAY * DAY - DAY * self._question.has("yesterday")
        for slot in self._slots:
            activity, place, time = (
                memories.activity[slot],
                memories.place[slot],
                memories.time[slot],
            )
            if activity == NONE or not midnight <= time < midnight + DAY:
                continue
            if memories.phrase[slot] not in (
                table.done[activity],
                table.enjoyed[activity],
                table.disliked[activity],
            ):
                continue
            keys = {"time": self._time(time), "place": self._words.sector(place)}
            if table.did[activity] != NONE:
                key = "did_at_home" if self._is_home(place) else "did"
                sentence = self._say(key, activity=self._phrase(table.did[activity]), **keys)
            elif self._is_home(place):
                continue
            else:
                sentence = self._say("was_at", **keys)
            told.setdefault((table.did[activity], keys["place"]), sentence)
        yield from reversed(list(told.values())[:MOST_TOLD] or [self._say("did_nothing")])

    # Others, places and news

    def _person(self, entity: int) -> Iterator[str]:
        world, name, rows = self._world, self._words.name(entity), np.array([self._row])
        other, memories = world.find(Agent, np.array([entity])), world[Memories]
        if self._question.has("where") or self._question.has("doing"):
            seen = [
                s
                for s in self._slots
                if memories.subject[s] == entity and memories.source[s] == NONE
            ]
            seen = [
                s
                for s in seen
                if memories.place[s] != NONE and memories.kind[s] != MemoryKind.THOUGHT
            ]
            if other[0] in onlookers(world, rows)[1]:
                yield self._say("in_sight", name=name)
            elif seen:
                time, place = memories.time[seen[0]], self._words.sector(memories.place[seen[0]])
                day = self._words.wording.weekdays[world.clock.at(time).weekday()]
                yield self._say("last_seen", name=name, place=place, time=self._time(time), day=day)
            else:
                yield self._say("not_seen", name=name)
            return
        heard = [s for s in self._tellable if memories.source[s] == memories.subject[s] == entity]
        if self._question.has("said") and heard:
            yield from map(self._memory, reversed(heard[:MOST_TOLD]))
            return
        if found := self._remembered(self._question.keywords - self._question.terms(name), entity):
            yield from found
            return
        [feeling], [known] = feelings_of(world, rows, other) if other[0] != NONE else ([0], [False])
        if known:
            yield self._say(FEELINGS[feeling_band(feeling)], name=name)
            if self._is_home(world[Agent].home[other[0]]):
                yield self._say("lives_with")
        about = [s for s in self._tellable if memories.subject[s] == entity]
        about = [s for s in about if memories.importance[s] >= WORTH_TELLING_IMPORTANCE]
        yield from map(self._memory, sorted(about, key=lambda s: -int(memories.importance[s]))[:2])
        if not (known or about):
            yield self._say("stranger", name=name)

    def _place(self, place: int) -> Iterator[str]:
        world, atlas, table = self._world, self._words.atlas, self._words.catalogue.activities
        name, known, memories = atlas.names[place], world[KnownPlaces], world[Memories]
        rest = self._question.keywords - self._question.terms(name)
        if rest and (found := self._remembered(rest | self._question.terms(name), needed=rest)):
            yield from found
            return
        if not atlas.within(place, known.place[known.span(self._row)]).any():
            yield self._say("unknown_place", place=name)
        else:
            offers = slice(
                atlas.places.first_offer[place], atlas.places.first_offer[atlas.places.end[place]]
            )
            offered = dict.fromkeys(atlas.places.offer_activity[offers].tolist())
            spoken = [
                self._phrase(table.to_do[a])
                for a in offered
                if table.to_do[a] != NONE and not table.planned_only[a]
            ]
            if spoken:
                yield self._say(
                    "place_for", place=name, activity=self._words.listed(spoken[:MOST_TOLD])
                )
            else:
                yield self._say("place_known", place=name)
            own = self._slots[memories.activity[self._slots] != NONE]
            if valence := memories.valence[own[atlas.within(place, memories.place[own])]].sum():
                yield self._say("liked_place" if valence > 0 else "disliked_place")
        yield from [
            text
            for text in news_to_tell(self._world, self._row)
            if name.casefold() in text.casefold()
        ][:1]

    def _remembered(
        self, terms: set[str], about: int = NONE, needed: set[str] | None = None
    ) -> list[str]:
        """The memories that share the most words with the question, and at least half of them."""
        memories, scored = self._world[Memories], dict[str, tuple[int, int]]()
        for slot in self._tellable if terms else ():
            if about == NONE or about in (memories.subject[slot], memories.object[slot]):
                own = self._question.terms(self._words.memory(memories, slot))
                if own & (needed or terms) and 2 * len(own & terms) >= min(len(terms), 4):
                    scored.setdefault(
                        self._memory(slot), (len(own & terms), memories.importance[slot])
                    )
        best = max((shared for shared, _ in scored.values()), default=0)
        ranked = sorted(scored, key=lambda text: -int(scored[text][1]))
        return [text for text in ranked if scored[text][0] == best][:2]

    @cached_property
    def _slots(self) -> Rows:
        """All its memories, the newest first."""
        memories = self._world[Memories]
        slots = memories.slots(np.array([self._row]))
        return slots[memories.serial[slots].argsort()[::-1]]

    @cached_property
    def _tellable(self) -> list[int]:
        """One of each memory that is no secret, and that it still believes."""
        memories, known, news = self._world[Memories], self._world[KnownNews], self._world[News]
        own, slots = known.slots(np.array([self._row])), self._slots
        hushed = news.phrase[self._world.find(News, known.news[own[known.hushed[own]]])]
        kind, is_own = memories.kind[slots], memories.subject[slots] == self._entity
        private = (memories.source[slots] == self._entity) | np.isin(memories.phrase[slots], hushed)
        doubted = known.news[own[known.credence[own] <= EVEN_ODDS]]
        private |= np.isin(memories.phrase[slots], news.phrase[self._world.find(News, doubted)])
        private |= is_own & ((kind == MemoryKind.THOUGHT) | (memories.valence[slots] < 0))
        # What it tried and what it agreed to may be a crime, and a line may hold a secret.
        private |= (
            (kind == MemoryKind.ACTION) & (memories.activity[slots] == NONE) & (self._asker != NONE)
        )
        private |= (kind == MemoryKind.RELATIONSHIP) & (self._asker != NONE)
        private |= (kind == MemoryKind.CONVERSATION) & (len(hushed) > 0)
        if self._asker != NONE:
            # Nobody needs to be told what they have said themselves.
            asker = self._world[Agent].entities[self._asker]
            private |= (kind == MemoryKind.CONVERSATION) & (
                (memories.object[slots] == asker) | (memories.source[slots] == asker)
            )
        keys = zip(
            *(c[slots].tolist() for c in (memories.phrase, memories.subject, memories.place)),
            strict=True,
        )
        distinct: dict[object, int] = {}
        for slot, key, hidden in zip(slots.tolist(), keys, private, strict=True):
            if not hidden:
                distinct.setdefault(key, slot)
        return list(distinct.values())

    def _memory(self, slot: int) -> str:
        memories, words = self._world[Memories], self._words
        about = memories.subject[slot], memories.object[slot], memories.place[slot]
        return words.sentence(
            words.as_told(words.phrases[memories.phrase[slot]], self._entity, *about[:2]), *about
        )

    def _phrase(self, phrase: int) -> str:
        return self._words.sentence(self._words.phrases[phrase])


def news_to_tell(world: World, row: int) -> dict[str, int]:
    """The entity of each piece of news that an agent would tell if asked, by its sentence."""
    words, known, news = world[Glossary], world[KnownNews], world[News]
    entity, told = world[Agent].entities[row], dict[str, int]()
    for item in world.find(News, known.news[tellable_news(world, row)]):
        about = news.subject[item], news.object[item], news.place[item]
        own = about[0] == entity and news.own_words[item] != NONE
        template = words.phrases[news.own_words[item] if own else news.phrase[item]]
        text = words.sentence(words.as_told(template, entity, *about[:2]), *about)
        told[text] = int(news.entities[item])
    return dict(list(told.items())[:MOST_TOLD])
