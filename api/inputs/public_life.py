"""Inputs that set what an agent thinks, and that post, speak or vote for it."""

from typing import Annotated

import numpy as np
from pydantic import Field

from townsfolk.components.agents import Agent
from townsfolk.components.assemblies import ABSTAIN, Assemblies, Assembly, Meeting, Meetings
from townsfolk.components.news import Story
from townsfolk.components.opinions import Topics
from townsfolk.components.wording import Glossary
from townsfolk.components.work import is_staff
from townsfolk.ecs import NONE, Int32, Rows, TownsfolkError, World
from townsfolk.ecs.errors import unknown
from townsfolk.lookup import Who, entity_of, rows_of, rows_or_roles
from townsfolk.minds.attribution import BY_INPUT, Attribution
from townsfolk.minds.public_life import Browse, OwnPost, Vote
from townsfolk.systems.assemblies.counting import nearest_choices
from townsfolk.systems.assemblies.debate import speak
from townsfolk.systems.assemblies.meetings import cast
from townsfolk.systems.assemblies.voting import Ballot, members_present
from townsfolk.systems.attribution import late_attributions
from townsfolk.systems.channels.own_posts import channel_named, checked_post
from townsfolk.systems.inputs import Input
from townsfolk.systems.news.beliefs import news_is_doubted, set_credence
from townsfolk.systems.news.known import known_news_slots
from townsfolk.systems.news.spreading import change_minds
from townsfolk.systems.opinions.stances import set_stances
from townsfolk.systems.speech.turn import refuse, spelt
from townsfolk.worlds.schema.values import Name, Signed, Text


class SetOpinion(Input):
    """Give some agents, the holders of some roles or "all" a stance on a topic."""

    __stored_as__ = "townsfolk:SetOpinion"

    agents: Who
    topic: Name
    stance: Signed

    def check(self, world: World) -> None:
        rows_or_roles(world, self.agents)
        spelt("topic", self.topic, world[Topics].names)

    def apply(self, world: World) -> None:
        names = world[Topics].names
        topic = names.index(spelt("topic", self.topic, names))
        set_stances(world, rows_or_roles(world, self.agents), topic, self.stance)


class SetBelief(Input):
    """Set the credence of some agents, roles or "all" in a story event, if they have heard of it."""

    __stored_as__ = "townsfolk:SetBelief"

    agents: Who
    news: Name
    credence: Annotated[float, Field(ge=0, le=1)]

    def check(self, world: World) -> None:
        self._knowers(world)

    def apply(self, world: World) -> None:
        rows, news = self._knowers(world)
        change_minds(world, set_credence(world, rows, news, np.full(len(rows), self.credence)))

    def _knowers(self, world: World) -> tuple[Rows, Int32]:
        if not news_is_doubted(world):
            raise TownsfolkError("this world is without beliefs")
        if (entity := world[Story].fired.get(self.news)) is None:
            raise TownsfolkError(
                unknown("story event so far called", self.news, world[Story].fired, "news")
            )
        rows = rows_or_roles(world, self.agents)
        if not len(rows := rows[known_news_slots(world, rows, np.full(len(rows), entity)) != NONE]):
            refuse(f"none of them has heard of {self.news!r}", "agents")
        return rows, np.full(len(rows), entity, np.int32)


class Post(Input, OwnPost):
    """An agent posts on a channel now, shares a post, or replies to one."""

    __stored_as__ = "townsfolk:Post"

    agent: str | int
    channel: Name

    def check(self, world: World) -> None:
        [row] = rows_of(world, [self.agent]).tolist()
        checked_post(world, channel_named(world, self.channel), row, self, strict=True)

    def apply(self, world: World) -> None:
        [row] = rows_of(world, [self.agent]).tolist()
        make = checked_post(world, channel_named(world, self.channel), row, self, strict=True)
        make(_given_by(world, self, self.agent, Browse))


class _AtMeeting(Input):
    agent: str | int
    assembly: Name
    #: An option, a number or "abstain".
    choice: float | str

    def check(self, world: World) -> None:
        self._ballot(world, None)

    def _meeting(self, world: World) -> tuple[Assembly, Meeting]:
        assembly = world[Assemblies][spelt("assembly", self.assembly, list(world[Assemblies]))]
        if (meeting := world[Meetings].open.get(assembly.name)) is None:
            refuse(f"no meeting of {assembly.name!r} has been called", "assembly")
        return assembly, meeting

    def _ballot(self, world: World, text: str | None) -> Ballot:
        (assembly, _), entity = self._meeting(world), entity_of(world, self.agent)
        if not is_staff(world, assembly.members, world.rows(Agent, [entity]))[0]:
            refuse(f"{world[Glossary].name(entity)} is not a member of {assembly.name!r}", "agent")
        choice: str | float | None
        if assembly.options or str(self.choice).strip().casefold() == ABSTAIN:
            given = self.choice if isinstance(self.choice, str) else f"{self.choice:.15g}"
            choice = spelt("choice", given, [*assembly.options, ABSTAIN])
        elif assembly.least <= (number := _as_number(self.choice)) <= assembly.most:
            choice = assembly.choice(nearest_choices(assembly, np.array([number])).item())
        else:
            bounds = f"from {assembly.least:g} to {assembly.most:g}"
            refuse(f"it must be a number {bounds}, or {ABSTAIN!r}", "choice")
        given_by = _given_by(world, self, entity, Vote)
        return Ballot(entity, None if choice == ABSTAIN else choice, text, given_by)


class CastVote(_AtMeeting):
    """A member's vote at the meeting that has been called. It counts if the member is at the ballot."""

    __stored_as__ = "townsfolk:CastVote"

    def apply(self, world: World) -> None:
        cast(self._meeting(world)[1], self._ballot(world, None))


class TakeFloor(_AtMeeting):
    """A member who is at a meeting speaks now."""

    __stored_as__ = "townsfolk:TakeFloor"

    choice: float | str = ABSTAIN
    #: Unless given, the rules put the choice in words.
    text: Annotated[Text, Field(min_length=1)] | None = None
    #: The stance that it voices on the assembly's topic, which becomes its own.
    stance: Signed | None = None

    def check(self, world: World) -> None:
        (assembly, meeting), ballot = self._meeting(world), self._ballot(world, self.text)
        if self.stance is not None and assembly.topic == NONE:
            refuse(f"{assembly.name!r} has no topic to take a stance on", "stance")
        if world.clock.tick_end <= meeting.begins:
            refuse("the meeting has not begun", "assembly")
        if world.rows(Agent, ballot.agent) not in members_present(world, assembly):
            refuse(f"{world[Glossary].name(ballot.agent)} is not at the meeting", "agent")

    def apply(self, world: World) -> None:
        speech = self._ballot(world, self.text)._replace(stance=self.stance)
        speak(world, *self._meeting(world), speech)


def _as_number(choice: float | str) -> float:
    """Events and exports give a vote as text. NaN is for what is no number."""
    try:
        return float(choice)
    except ValueError:
        return np.nan


def _given_by(world: World, change: Input, agent: str | int, question: type) -> Attribution:
    """The agent's mind, if this is its late answer."""
    late = late_attributions(world, type(change).__name__, question)
    return late.get(entity_of(world, agent), BY_INPUT)
