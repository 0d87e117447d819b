"""All agents as one data frame. Columns have the names that they have in a run's `agents` table."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from townsfolk.components.activities import IDLE, Action, Catalogue, OwnDoings, Stage
from townsfolk.components.agents import Agent, Persona, Position, Roster
from townsfolk.components.geography import degrees_of
from townsfolk.components.needs import NEEDS, Mood, Needs
from townsfolk.components.news import KnownNews, Story
from townsfolk.components.opinions import Topics
from townsfolk.components.places import Atlas
from townsfolk.components.programs import AGENT, Type
from townsfolk.components.tendency import Goals, Tendency
from townsfolk.components.things import Quantities
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Array, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.extras import optional
from townsfolk.systems.asking import MindNames
from townsfolk.systems.news.known import story_ids
from townsfolk.systems.opinions.stances import stances_of
from townsfolk.systems.things.values import Holders, plain, values_of
from townsfolk.views.agents import AgentView, doing_in_words
from townsfolk.views.news import DECIMALS
from townsfolk.worlds.schema.attributes import spelt_as_in
from townsfolk.worlds.spawn.agents import WorldSource
from townsfolk.worlds.spawn.attributes import attribute_column

Columns = Iterator[tuple[str, Any]]


def frame_of(world: World) -> Any:
    pandas = optional("pandas", "lab")
    parts = (_who_and_where, _state, _tendencies, _things, _opinions, _beliefs, _attributes)
    columns = {name: values for part in parts for name, values in part(world)}
    return pandas.DataFrame(columns, copy=True)


def _who_and_where(world: World) -> Columns:
    agent, position, names = world.read(Agent), world.read(Position), world[Roster].names
    scenario = world[WorldSource].scenario
    yield "id", agent.entities.astype(np.int64)
    yield "name", np.array([names[entity] for entity in agent.entities.tolist()], object)
    yield "role", _named([None, *scenario.roles], agent.role)
    yield "mind", _named(world[MindNames].names, agent.mind)
    yield "x", position.x.astype(np.int64)
    yield "y", position.y.astype(np.int64)
    if geography := scenario.map.geography:
        yield from degrees_of(geography, position.x, position.y).items()
    yield "place", _addresses(world[Atlas], position.place, world[Atlas].world)
    yield "home", _addresses(world[Atlas], agent.home, None)


def _state(world: World) -> Columns:
    action = world.read(Action)
    activity = _named(world[Catalogue].names, action.activity)
    activity[action.stage == Stage.WALKING] = "walk"
    activity[action.stage == Stage.WAITING] = "wait"
    yield "activity", activity
    yield "doing", _doings(world)
    yield "mood", world.read(Mood).value.astype(float)
    for need, levels in zip(NEEDS, world.read(Needs).levels, strict=True):
        yield need, levels.astype(float)


def _doings(world: World) -> Array:
    action, words = world.read(Action), world[Glossary]
    state = action.stage, action.wait, action.activity, action.place
    doings = _once_each(lambda *each: doing_in_words(words, *each), *state)
    for entity in _with_own_words(world):
        agent = AgentView(world, entity)
        doings[agent.row] = agent.doing
    return doings


def _with_own_words(world: World) -> list[int]:
    """Those whose mind or persona may word what they do."""
    entities, source = world.read(Agent).entities, world[WorldSource]
    own = list(world[OwnDoings].by_entity) if OwnDoings in world else []
    idlers = [entity for entity, persona in world.objects.query(Persona) if persona.idle_text]
    for group in source.scenario.populations:
        if group.persona and group.persona.idle_text:
            idlers += map(world[Roster].entity, group.names)
    idle = world.read(Action).activity == IDLE
    found: list[int] = entities[np.isin(entities, own) | idle & np.isin(entities, idlers)].tolist()
    return found


def _tendencies(world: World) -> Columns:
    pool, names = world.read(Tendency), world[Goals].names
    slots, rows = pool.slots(), pool.owners(np.arange(len(pool)))
    # As in an agent's view, one whose values are all 0 has no tendency.
    kept = np.isin(rows, rows[pool.value[slots] != 0])
    slots, rows = slots[kept], rows[kept]
    goals, column = np.unique(pool.goal[slots], return_inverse=True)
    table = np.full((len(goals), len(pool)), np.nan)
    table[column, rows] = pool.value[slots]
    for goal, values in zip(goals, table, strict=True):
        yield f"tendency.{names[goal]}", values


def _things(world: World) -> Columns:
    quantities, everybody = world[Quantities], Holders(AGENT, np.arange(len(world[Agent])))
    for name in quantities.things:
        yield f"holds.{name}", values_of(world, name, everybody).astype(np.int64)
    for name, variable in quantities.variables.items():
        if variable.per == AGENT:
            values = values_of(world, name, everybody)
            if variable.type is Type.LABEL:
                values = _once_each(lambda key: plain(world, Type.LABEL, key), values)
            yield f"variables.{name}", values != 0 if variable.type is Type.FLAG else values


def _opinions(world: World) -> Columns:
    for number, name in enumerate(world[Topics].names):
        stances = stances_of(world, np.arange(len(world[Agent])), number)
        yield f"opinions.{name}", stances.astype(float).round(DECIMALS)


def _beliefs(world: World) -> Columns:
    if not (ids := story_ids(world)):
        return
    known = world.read(KnownNews)
    slots, rows = known.slots(), known.owners(np.arange(len(known)))
    news, credence = known.news[slots], known.credence[slots].astype(float).round(DECIMALS)
    for id_ in ids:
        values, heard = (
            np.full(len(known), np.nan),
            where(news == world[Story].fired.get(id_, NONE)),
        )
        values[rows[heard]] = credence[heard]
        yield f"beliefs.{id_}", values


def _attributes(world: World) -> Columns:
    groups = world[WorldSource].scenario.populations
    names = [name for group in groups for name in group.attributes]
    for name in dict.fromkeys(spelt_as_in(names, name) or name for name in names):
        values, absent = attribute_column(world, name)
        if values.dtype == bool:
            values = optional("pandas", "lab").arrays.BooleanArray(values, absent, copy=True)
        elif values.dtype == object:
            values = np.where(absent, np.array(None), values)
        yield f"attributes.{name}", values


def _named(names: Sequence[str | None], numbers: Array) -> Array:
    named: Array = np.array(names, object)[numbers]
    return named


def _addresses(atlas: Atlas, places: Array, nowhere: str | None) -> Array:
    return _once_each(lambda place: nowhere if place == NONE else atlas.address(place), places)


def _once_each(word: Callable[..., object], *columns: Array) -> Array:
    """`word` of each row. A crowd has many equal rows, and it is called once for those."""
    order = np.lexsort(columns)
    ordered = [column[order] for column in columns]
    is_new = np.ones(len(order), bool)
    is_new[1:] = np.any([column[1:] != column[:-1] for column in ordered], axis=0)
    words = np.array([*map(word, *(column[is_new].tolist() for column in ordered))], object)
    result = np.empty(len(order), object)
    result[order] = words[is_new.cumsum() - 1]
    return result
