"""Light, read-only views of agents. Looking never changes a run."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, overload

import numpy as np

from townsfolk.components.activities import IDLE, Action, Catalogue, Plan, Stage, Wait
from townsfolk.components.agents import Agent, KnownPlaces, Persona, Position, Walk
from townsfolk.components.alliances import Alliance, Allied
from townsfolk.components.conversation import Seats, Talker
from townsfolk.components.memory import Cognition
from townsfolk.components.needs import NEEDS, Mood, Needs
from townsfolk.components.places import Atlas
from townsfolk.components.programs import AGENT
from townsfolk.components.relationships import Ties
from townsfolk.components.tendency import Goals, Learning, Tendency
from townsfolk.components.wording import Glossary
from townsfolk.components.work import Duty
from townsfolk.ecs import NONE, Array, StaleEntityError, World
from townsfolk.ecs.reprs import first_few, short_repr
from townsfolk.lookup import entity_of, rows_of
from townsfolk.systems.action.own_doings import own_words_of
from townsfolk.systems.asking import MindNames, external_state
from townsfolk.systems.cognition.tendency import Alignment
from townsfolk.systems.relationships.feelings import current_feelings, feelings_of, trust_of
from townsfolk.systems.things.values import Value, variables_of
from townsfolk.views.alliances import AllianceView, alliances_in
from townsfolk.views.commitments import CommitmentView, commitments_in
from townsfolk.views.memories import Memory, memories_of, recall
from townsfolk.views.news import beliefs_of
from townsfolk.views.opinions import opinions_of
from townsfolk.views.things import Holdings
from townsfolk.worlds.schema.attributes import MISSING, Attribute, filled
from townsfolk.worlds.spawn.agents import WorldSource, duty_of

_NOT_BEGUN = (Stage.WALKING, Stage.WAITING)


def doing_in_words(
    words: Glossary, stage: int, wait: int, activity: int, place: int, own: str = ""
) -> str:
    """`own` is how the agent's mind or persona puts the activity, if it does."""
    if stage == Stage.WAITING and wait == Wait.FOR_ANSWER:
        return words.wording.wait
    what = own or words.doing(activity, place)
    if stage in _NOT_BEGUN:
        return f"{words.wording.walk if stage == Stage.WALKING else words.wording.wait}: {what}"
    return what


class MoodView(NamedTuple):
    value: float
    label: str
    emoji: str

    def __str__(self) -> str:
        return f"{self.label} {self.emoji}"


class Feeling(NamedTuple):
    value: float
    label: str


class PlanBlock(NamedTuple):
    begins: datetime
    ends: datetime
    activity: str | None
    place: str | None
    #: How its mind put it, if it did.
    words: str = ""


@dataclass(frozen=True, repr=False)
class AgentView:
    """One agent as it is now. Once the agent is removed, using the view is an error."""

    world: World
    id: int

    def __index__(self) -> int:
        """A view can stand wherever an agent's id can."""
        return self.id

    def __repr__(self) -> str:
        return f"<agent {self.id} {self.name!r}>"

    @property
    def row(self) -> int:
        """Its position in the columns of every component of agents."""
        row = int(self.world.find(Agent, self.id))
        if row == NONE:
            raise StaleEntityError(f"{self.name} has left the world")
        return row

    @property
    def name(self) -> str:
        return self.world[Glossary].name(self.id)

    @property
    def role(self) -> str | None:
        roles: list[str | None] = [None, *self.world[WorldSource].scenario.roles]
        return roles[int(self.world[Agent].role[self.row])]

    @property
    def mind(self) -> str:
        return self.world[MindNames].names[int(self.world[Agent].mind[self.row])]

    @property
    def external_state(self) -> dict[str, Any]:
        """What the host showed its mind in the last tick, or in the one under way."""
        return external_state(self.world, self.id)

    @property
    def persona(self) -> Persona:
        persona = self.world.objects.get(entity_of(self.world, self.id), Persona)
        if persona:
            return Persona(**vars(persona))
        # A crowd has no object for each agent, so a member's is written when it is asked for.
        group, _ = self.world[WorldSource].described.get(self.name, (None, 0))
        if group is None or group.persona is None:
            return Persona()
        own = self.attributes
        return Persona(**{part: filled(template, own) for part, template in group.persona})

    @property
    def attributes(self) -> dict[str, Attribute | None]:
        """Its values in the columns that its population brought. None is one that is missing."""
        if (found := self.world[WorldSource].described.get(self.name)) is None:
            return {}
        group, index = found
        own = {name: column[index] for name, column in group.attributes.items()}
        return {name: None if value == MISSING else value for name, value in own.items()}

    @property
    def home(self) -> str | None:
        return self._address(self.world[Agent].home[self.row])

    @property
    def position(self) -> tuple[int, int]:
        position, row = self.world[Position], self.row
        return int(position.x[row]), int(position.y[row])

    @property
    def place(self) -> str:
        """The address of where it stands. In the street, that is the world's name."""
        return self.world[Atlas].address(self.world[Position].place[self.row])

    @property
    def destination(self) -> str | None:
        """The address of the place that it is using, waiting for or walking to."""
        return self._address(self.world[Action].place[self.row])

    @property
    def activity(self) -> str:
        """The name of what it is doing, or else "walk" or "wait"."""
        return self._by_stage("walk", "wait", self.world[Catalogue].names)

    @property
    def emoji(self) -> str:
        wording = self.world[Glossary].wording
        return self._by_stage(wording.walk_emoji, wording.wait_emoji, self.world[Catalogue].emoji)

    @property
    def doing(self) -> str:
        """What it is up to, in words."""
        action, row = self.world[Action], self.row
        state = action.stage[row], action.wait[row], action.activity[row], action.place[row]
        own = own_words_of(self.world, self.id)
        if not own and action.activity[row] == IDLE and action.stage[row] not in _NOT_BEGUN:
            own = self.persona.idle_text
        return doing_in_words(self.world[Glossary], *state, own)

    @property
    def needs(self) -> dict[str, float]:
        row = self.row
        return {
            need: float(level[row])
            for need, level in zip(NEEDS, self.world[Needs].levels, strict=True)
        }

    @property
    def mood(self) -> MoodView:
        value = float(self.world[Mood].value[self.row])
        word = self.world[Glossary].mood(value)
        return MoodView(value, word.label, word.emoji)

    @property
    def tendency(self) -> dict[str, float]:
        return self._by_goal(self.world[Tendency].value)

    @property
    def constraints(self) -> dict[str, float]:
        return {
            goal: weight
            for goal, weight in self._by_goal(self.world[Tendency].constraint).items()
            if weight
        }

    @property
    def alignment(self) -> dict[str, float]:
        """How well the activity that it is doing, or is on its way to, serves each of its goals."""
        pool, names = self.world[Tendency], self.world[Goals].names
        activity, own = self.world[Action].activity[self.row], own_words_of(self.world, self.id)
        scores = self.world[Alignment].of_words(own, activity)
        return {names[goal]: float(scores[goal]) for goal in pool.goal[pool.span(self.row)]}

    @property
    def alpha(self) -> float:
        """The share of its tendency that is still persona."""
        return float(self.world[Learning].alpha[self.row])

    @property
    def samples(self) -> int:
        return int(self.world[Learning].samples[self.row])

    @property
    def duty(self) -> Duty | None:
        duty = self.world.objects.get(entity_of(self.world, self.id), Duty)
        # A crowd has no object for each agent, so its members have their role's.
        role = self.world[WorldSource].scenario.roles.get(self.role or "")
        return deepcopy(duty or (duty_of(role.duty) if role and role.duty else None))

    @property
    def tiles_walked(self) -> float:
        return float(self.world[Walk].tiles_walked[self.row])

    @property
    def known_places(self) -> list[str]:
        known = self.world[KnownPlaces]
        return sorted(map(self.world[Atlas].address, known.place[known.span(self.row)]))

    @property
    def plan(self) -> list[PlanBlock]:
        plan, at, names = self.world[Plan], self.world.clock.at, self.world[Catalogue].names
        today, words = plan.take(plan.span(self.row)), self.world[Glossary]
        return [
            PlanBlock(
                at(today.begins[i]),
                at(today.ends[i]),
                None if today.activity[i] == NONE else names[today.activity[i]],
                self._address(today.place[i]),
                "" if today.words[i] == NONE else words.sentence(words.phrases[today.words[i]]),
            )
            for i in today.begins.argsort(kind="stable")
        ]

    @property
    def memories(self) -> list[Memory]:
        """All that it remembers, oldest first."""
        return memories_of(self.world, self.row)

    def recall(self, query: str, k: int = 5) -> list[Memory]:
        """Its best memories for a query, best first. The agent does not notice being asked."""
        return recall(self.world, self.row, query, k)

    def feeling_toward(self, other: str | int) -> float:
        """From -100 to 100. For a stranger, it is what their roles start with."""
        return float(
            feelings_of(self.world, np.array([self.row]), rows_of(self.world, [other]))[0][0]
        )

    def trust_in(self, other: str | int) -> float:
        """From -100 to 100: what it has seen of the other's promises."""
        return float(trust_of(self.world, np.array([self.row]), rows_of(self.world, [other]))[0])

    @property
    def commitments(self) -> list[CommitmentView]:
        """What it owes and is owed. One that is settled stays for a day."""
        return commitments_in(self.world, entity_of(self.world, self.id))

    @property
    def beliefs(self) -> dict[str, float]:
        """Its credence, from 0 to 1, in each story event and claim that it has heard of, by id."""
        return beliefs_of(self.world, self.row)

    @property
    def opinions(self) -> dict[str, float]:
        """Its stance on each topic, from -1 to 1."""
        return opinions_of(self.world, self.row)

    @property
    def relationships(self) -> dict[str, Feeling]:
        """Everybody that it knows, dearest first."""
        ties, words = self.world[Ties], self.world[Glossary]
        own = ties.span(self.row)
        known = sorted(
            zip(current_feelings(self.world, own).tolist(), ties.other[own].tolist(), strict=True),
            reverse=True,
        )
        return {words.name(other): Feeling(value, words.feeling(value)) for value, other in known}

    @property
    def alliances(self) -> list[AllianceView]:
        own = self.world[Allied].alliance[self.row]
        return alliances_in(self.world, np.sort(self.world.rows(Alliance, own[own != NONE])))

    @property
    def talking_with(self) -> list[str]:
        if (talk := self.world[Talker].conversation[self.row]) == NONE:
            return []
        seats = self.world[Seats]
        members = seats.agent[seats.span(int(self.world.rows(Seats, talk)))]
        return [self.world[Glossary].name(member) for member in members if member != self.id]

    @property
    def poignancy(self) -> float:
        """The importance of what it has not yet reflected on."""
        return float(self.world[Cognition].unreflected[self.row])

    @property
    def items(self) -> list[str]:
        """The things that it has any of."""
        return sorted(self.holds)

    @property
    def holds(self) -> dict[str, int]:
        return Holdings(self.world, AGENT, self.row)

    @property
    def variables(self) -> dict[str, Value]:
        return variables_of(self.world, AGENT, self.row)

    def _address(self, place: int) -> str | None:
        return None if place == NONE else self.world[Atlas].address(place)

    def _by_stage(self, walking: str, waiting: str, by_activity: Sequence[str]) -> str:
        action, row = self.world[Action], self.row
        if action.stage[row] in _NOT_BEGUN:
            return walking if action.stage[row] == Stage.WALKING else waiting
        return by_activity[int(action.activity[row])]

    def _by_goal(self, values: Array) -> dict[str, float]:
        pool, names = self.world[Tendency], self.world[Goals].names
        own = pool.span(self.row)
        if not values[own].any():
            return {}
        return {
            names[goal]: float(value)
            for goal, value in zip(pool.goal[own], values[own], strict=True)
        }


@short_repr
class Agents(Sequence[AgentView]):
    """The living agents, in the order of their rows. Views are made as they are asked for."""

    def __init__(self, world: World) -> None:
        self._world = world

    def _summary(self) -> str:
        return first_few(self)

    def __len__(self) -> int:
        return len(self._world[Agent])

    def __iter__(self) -> Iterator[AgentView]:
        return (AgentView(self._world, entity) for entity in self._world[Agent].entities.tolist())

    @overload
    def __getitem__(self, index: int) -> AgentView: ...
    @overload
    def __getitem__(self, index: slice) -> list[AgentView]: ...
    def __getitem__(self, index: int | slice) -> AgentView | list[AgentView]:
        entities = self._world[Agent].entities[index]
        if isinstance(index, slice):
            return [AgentView(self._world, entity) for entity in entities.tolist()]
        return AgentView(self._world, int(entities))
