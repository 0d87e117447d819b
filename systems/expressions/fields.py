"""What an agent, a place and the world have: the part after the dot."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.agents import Agent, Position, Roster
from townsfolk.components.memory import Cognition
from townsfolk.components.needs import NEEDS, Mood, Needs
from townsfolk.components.programs import AGENT, PLACE, Type
from townsfolk.components.tendency import Goals, Tendency
from townsfolk.components.things import label_key
from townsfolk.ecs import NONE, Array, Problem, Rows, TownsfolkError, World
from townsfolk.ecs.errors import suggest, unknown
from townsfolk.ecs.ids import OURS
from townsfolk.systems.expressions.batch import Batch, Node, Vocabulary
from townsfolk.systems.news.beliefs import credence_by_id
from townsfolk.systems.opinions.stances import stances_of
from townsfolk.systems.things.values import Holders, values_of

Reader = Callable[[World, Rows], Array]
#: These take a second name, as in `agent.tendency.thrift`.
HOLDS, TENDENCY, OPINIONS, BELIEFS = "holds", "tendency", "opinions", "beliefs"
_TABLES = HOLDS, TENDENCY, OPINIONS, BELIEFS


class Holder(NamedTuple):
    """A compiled `agent`, `target`, `place`, `world`, `agents["Ada"]` or `places["Lake"]`."""

    kind: str
    numbers: Callable[[Batch], Array]
    #: Whether it can be an agent who is not there.
    optional: bool = False

    def of(self, batch: Batch) -> Holders:
        numbers = self.numbers(batch)
        return Holders(
            self.kind, numbers if len(numbers) == len(batch) else numbers.repeat(len(batch))
        )


def fault(message: str, mend: str = "") -> TownsfolkError:
    return TownsfolkError(Problem(message, mend=mend))


def spelt_as(names: Iterable[str], name: str) -> str | None:
    """The name as it was declared. Letter case does not count."""
    alike = [each for each in names if each.casefold() == name.casefold()]
    return name if name in alike else alike[0] if alike else None


def known(what: str, name: str, names: Collection[str]) -> str:
    if (found := spelt_as(names, name)) is None:
        raise TownsfolkError(unknown(what, name, names))
    return found


def named_agent(vocabulary: Vocabulary, name: str) -> Holder:
    if vocabulary.people is not None and name not in vocabulary.people:
        raise TownsfolkError(unknown("agent", name, vocabulary.people))

    def rows(batch: Batch) -> Array:
        return batch.world.find(Agent, np.array([batch.world[Roster].entity(name)], np.int32))

    return Holder(AGENT, rows, optional=True)


def named_place(vocabulary: Vocabulary, address: str) -> Holder:
    place = np.array([vocabulary.atlas.find(address)])
    return Holder(PLACE, lambda batch: place)


def meaning_of(vocabulary: Vocabulary, kind: str, name: str) -> tuple[str, str]:
    """What a name of a holder is, and how it was declared. Users' names come before ours."""
    quantities = vocabulary.quantities
    if (
        kind == AGENT
        and name.startswith(OURS)
        and (bare := name.removeprefix(OURS)) in (*NEEDS, *_OF_AGENTS)
    ):
        return "need" if bare in NEEDS else "built-in", bare
    tables: dict[str, Collection[str]] = {
        "thing": quantities.things,
        "variable": [n for n, variable in quantities.variables.items() if variable.per == kind],
    }
    if kind == AGENT:
        tables |= {"need": NEEDS, "attribute": vocabulary.attributes}
    found = [(what, own) for what, names in tables.items() if (own := spelt_as(names, name))]
    if len(found) > 1:
        raise fault(f"{name!r} is both a {found[0][0]} and a {found[1][0]}", "Rename one of them.")
    ours = [*_OF_AGENTS, *_TABLES] if kind == AGENT else [HOLDS]
    if found or name.casefold() in ours:
        return found[0] if found else ("built-in", name.casefold())
    if other := spelt_as(quantities.variables, name):
        per = quantities.variables[other].per
        raise fault(f"{other!r} is not a variable of {kind}s", f"Write {per}.{other}.")
    names = [*(each for names in tables.values() for each in names), *ours]
    mend = suggest(name, names) or "Declare it under [things] or [variables]."
    raise fault(f"the {kind} has no {name!r}", mend)


def field_of(vocabulary: Vocabulary, holder: Holder, name: str, second: str | None) -> Node:
    takes_part = second is not None and name in (_TABLES if holder.kind == AGENT else [HOLDS])
    what, name = ("built-in", name) if takes_part else meaning_of(vocabulary, holder.kind, name)
    if (what == "built-in" and name in _TABLES) != (second is not None):
        raise fault(f"{name} has no part {second!r}" if second else f"{name} takes a name after it")
    if second is not None and name == TENDENCY:
        goal = known("goal", second, vocabulary.goals)
        return _read(holder, Type.NUMBER, partial(_tendency, goal))
    if second is not None and name == OPINIONS:
        topic = topic_number(vocabulary, second)
        return _read(holder, Type.NUMBER, lambda world, rows: stances_of(world, rows, topic))
    if second is not None and name == BELIEFS:
        id_ = known("story event", second, vocabulary.stories())
        return _read(holder, Type.NUMBER, lambda world, rows: credence_by_id(world, rows, id_))
    if second is not None:
        what, name = "thing", known("thing", second, vocabulary.quantities.things)
    if what in ("thing", "variable"):
        variable = vocabulary.quantities.variables.get(name) if what == "variable" else None
        type_, labels = (
            (variable.type, variable.labels or None) if variable else (Type.NUMBER, None)
        )
        return _read(holder, type_, partial(_stored, name, holder.kind), labels)
    if what == "need":
        return _read(holder, Type.NUMBER, lambda world, rows: getattr(world[Needs], name)[rows])
    if what == "attribute":
        type_, read, _ = vocabulary.attributes[name]
        return _read(holder, type_, lambda world, rows: read(world)[rows])
    if name in ("role", "activity"):
        labels_ = vocabulary.roles if name == "role" else vocabulary.catalogue.names
        keys, numbers = np.array([*map(label_key, labels_)]), _OF_AGENTS[name][1]
        return _read(holder, Type.LABEL, lambda world, rows: keys[numbers(world, rows)], labels_)
    return _read(holder, *_OF_AGENTS[name])


def topic_number(vocabulary: Vocabulary, name: str) -> int:
    return vocabulary.topics.index(known("topic", name, vocabulary.topics))


def standing_in(holder: Holder) -> Callable[[Batch], Array]:
    """The place that a holder is, or stands in."""
    if holder.kind == PLACE:
        return holder.numbers

    def places(batch: Batch) -> Array:
        rows, found = holder.numbers(batch), batch.world[Position].place
        return np.where(rows == NONE, NONE, found[rows]) if len(found) else np.full(len(rows), NONE)

    return places


def _read(holder: Holder, type_: Type, read: Reader, labels: Collection[str] | None = None) -> Node:
    dtype, missing = (bool, False) if type_ is Type.FLAG else (float, np.nan)

    def evaluate(batch: Batch) -> Any:
        numbers = holder.numbers(batch)
        if not (holder.optional and (numbers == NONE).any()):
            return read(batch.world, numbers).astype(dtype, copy=False)
        values, there = np.full(len(numbers), missing, dtype), numbers != NONE
        values[there] = read(batch.world, numbers[there])
        return values

    return Node(type_, evaluate, labels=labels)


def _stored(name: str, kind: str, world: World, numbers: Array) -> Array:
    return values_of(world, name, Holders(kind, numbers))


def _tendency(goal: str, world: World, rows: Rows) -> Array:
    tendency, goals = world[Tendency], world[Goals].names
    slots = tendency.slots(rows)
    own = tendency.goal[slots] == (goals.index(goal) if goal in goals else NONE)
    return np.bincount(tendency.owners(rows)[own], tendency.value[slots[own]], len(rows))


def _names(world: World, rows: Rows) -> Array:
    names = world[Roster].names
    return np.array([label_key(names[entity]) for entity in world[Agent].entities[rows].tolist()])


_OF_AGENTS: dict[str, tuple[Type, Reader]] = {
    "mood": (Type.NUMBER, lambda world, rows: world[Mood].value[rows]),
    "poignancy": (Type.NUMBER, lambda world, rows: world[Cognition].unreflected[rows]),
    "asleep": (Type.FLAG, lambda world, rows: world[Action].asleep[rows]),
    "role": (Type.LABEL, lambda world, rows: world[Agent].role[rows]),
    "activity": (Type.LABEL, lambda world, rows: world[Action].activity[rows]),
    "name": (Type.LABEL, _names),
}
