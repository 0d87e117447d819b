"""Light, read-only views of agents. Looking never changes a run."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, overload

import numpy as np

from townsfolk.components.activities import IDLE, Action, Catalogue, Plan, Stage, Wait
from townsfolk.components.agents import Agent, KnownPlaces, Persona, Position, Walk
from townsfolk.components.memory import FULL_VALENCE, Memories, MemoryKind
from townsfolk.components.needs import NEEDS, Mood, Needs
from townsfolk.components.places import Atlas
from townsfolk.components.tendency import Goals, Tendency
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Array, TownsfolkError, World
from townsfolk.minds.embedding import PhraseVectors
from townsfolk.naming import entity_of
from townsfolk.systems.retrieval import Cues, search
from townsfolk.worlds.populate import Founding


@dataclass(frozen=True)
class Memory:
    text: str
    kind: str
    time: datetime
    importance: int
    valence: float
    about: str | None
    place: str | None
    #: Who told it, or None if it was seen or inferred.
    told_by: str | None
    #: Numbers it within its agent. A thought's `evidence` holds the ids that it was inferred from.
    id: int
    evidence: tuple[int, ...]
    score: float | None = None


class MoodView(NamedTuple):
    value: float
    label: str
    emoji: str

    def __str__(self) -> str:
        return f"{self.label} {self.emoji}"


class PlanBlock(NamedTuple):
    begins: datetime
    ends: datetime
    activity: str | None
    place: str | None


@dataclass(frozen=True, repr=False)
class AgentView:
    """One agent as it is now. Once the agent is removed, using the view is an error."""

    world: World
    id: int

    def __repr__(self) -> str:
        return f"<agent {self.id} {self.name!r}>"

    @property
    def row(self) -> int:
        """Its position in the columns of every component of agents."""
        return int(self.world.find(Agent, entity_of(self.world, self.id)))

    @property
    def name(self) -> str:
        return self.world[Glossary].name(self.id)

    @property
    def role(self) -> str | None:
        roles: list[str | None] = [None, *self.world[Founding].scenario.roles]
        return roles[int(self.world[Agent].role[self.row])]

    @property
    def persona(self) -> Persona:
        persona = self.world.objects.get(entity_of(self.world, self.id), Persona)
        return Persona(**vars(persona)) if persona else Persona()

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
        action, row, words = self.world[Action], self.row, self.world[Glossary]
        if action.stage[row] == Stage.WAITING and action.wait[row] == Wait.FOR_ANSWER:
            return words.wording.wait
        what = words.doing(action.activity[row], action.place[row])
        if action.stage[row] in (Stage.WALKING, Stage.WAITING):
            return f"{self._by_stage(words.wording.walk, words.wording.wait, [])}: {what}"
        return (action.activity[row] == IDLE and self.persona.idle_text) or what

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
    def tiles_walked(self) -> float:
        return float(self.world[Walk].tiles_walked[self.row])

    @property
    def known_places(self) -> list[str]:
        known = self.world[KnownPlaces]
        return sorted(map(self.world[Atlas].address, known.place[known.span(self.row)]))

    @property
    def plan(self) -> list[PlanBlock]:
        plan, at, names = self.world[Plan], self.world.clock.at, self.world[Catalogue].names
        today = plan.take(plan.span(self.row))
        return [
            PlanBlock(
                at(today.begins[i]),
                at(today.ends[i]),
                None if today.activity[i] == NONE else names[today.activity[i]],
                self._address(today.place[i]),
            )
            for i in today.begins.argsort(kind="stable")
        ]

    @property
    def memories(self) -> list[Memory]:
        """All that it remembers, oldest first."""
        pool = self.world[Memories]
        slots = pool.slots(np.array([self.row]))
        return [self._memory(slot) for slot in slots[pool.serial[slots].argsort()]]

    def recall(self, query: str, k: int = 5) -> list[Memory]:
        """Its best memories for a query, best first. The agent does not notice being asked."""
        if k < 0:
            raise TownsfolkError(f"k must be 0 or more, not {k}")
        world, rows = self.world, np.array([self.row])
        pool, words, atlas = world[Memories], world[Glossary], world[Atlas]
        own = pool.take(pool.span(rows[0]))
        people = [
            e
            for e in np.union1d(own.subject, own.object)
            if e != NONE and _names(query, words.name(e), True)
        ]
        places = {outer for place in np.unique(own.place) for outer in atlas.lineage(place)}
        named = [place for place in sorted(places) if _names(query, atlas.names[place], False)]
        vectors = np.array(world[PhraseVectors].embedder.embed([query]), np.float32)
        cues = Cues(
            rows,
            vectors,
            np.zeros(1, np.int64),
            np.array([people], np.int32),
            np.array([named], np.int32),
        )
        found = search(world, cues, min(int(k), len(own.kind)))
        return [
            self._memory(slot, float(score))
            for slot, score in zip(found.slots, found.scores, strict=True)
        ]

    def _address(self, place: int) -> str | None:
        return None if place == NONE else self.world[Atlas].address(place)

    def _by_stage(self, walking: str, waiting: str, by_activity: Sequence[str]) -> str:
        action, row = self.world[Action], self.row
        if action.stage[row] in (Stage.WALKING, Stage.WAITING):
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

    def _memory(self, slot: int, score: float | None = None) -> Memory:
        pool, words = self.world[Memories], self.world[Glossary]
        return Memory(
            text=words.memory(pool, slot),
            kind=MemoryKind(pool.kind[slot]).name.lower(),
            time=self.world.clock.at(pool.time[slot]),
            importance=int(pool.importance[slot]),
            valence=int(pool.valence[slot]) / FULL_VALENCE,
            about=None if pool.subject[slot] == NONE else words.name(pool.subject[slot]),
            place=self._address(pool.place[slot]),
            told_by=None if pool.source[slot] == NONE else words.name(pool.source[slot]),
            id=int(pool.serial[slot]),
            evidence=tuple(int(cited) for cited in pool.evidence[slot] if cited != NONE),
            score=score,
        )


def _names(query: str, name: str, or_first_word: bool) -> bool:
    """Whether a query holds a name as whole words. Scripts without spaces need no boundary."""
    forms = [name, *name.split()[:or_first_word]]
    pattern = "|".join(re.escape(form.casefold()) for form in forms)
    return re.search(f"(?<![a-z0-9])(?:{pattern})(?![a-z0-9])", query.casefold()) is not None


class Agents(Sequence[AgentView]):
    """The living agents, in the order of their rows. Views are made as they are asked for."""

    def __init__(self, world: World) -> None:
        self._world = world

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
