"""The stances that agents begin with."""

from collections.abc import Iterable

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.opinions import Opinions, Topics
from townsfolk.ecs import Bool, Float64, Rows, World
from townsfolk.ecs.renumbering import Restored
from townsfolk.systems.expressions.batch import batch_of
from townsfolk.systems.expressions.compiler import evaluate
from townsfolk.worlds.compile.cohorts import Cohort
from townsfolk.worlds.compile.scenario import compile_or_raise
from townsfolk.worlds.spawn.agents import Spawned, WorldSource


def give_first_opinions(world: World, rows: Rows) -> None:
    _store(world, rows, *_first_stances(world, rows, (c for c, _ in world.events[Spawned])))


def restore_opinions(world: World, restored: Restored) -> None:
    """Put the records in the order of this world's topics. A topic that the save lacks begins anew."""
    opinions, count = world[Opinions], len(world[Topics])
    rows, saved = np.arange(len(opinions)), opinions.take(opinions.slots())
    if np.array_equal(saved.topic, np.tile(np.arange(count), len(rows))):
        return
    kept = opinions.owners(rows), saved.topic
    cohorts = compile_or_raise(world[WorldSource].scenario).cohorts
    stances, drawn = _first_stances(world, rows, cohorts)
    stances[kept], drawn[kept] = saved.stance, saved.unassessed
    _store(world, rows, stances, drawn)


def _first_stances(world: World, rows: Rows, cohorts: Iterable[Cohort]) -> tuple[Float64, Bool]:
    """[agent, topic]: the stance, and whether the scenario gave the agent none."""
    topics, keys = world[Topics], world[Agent].key[rows]
    stances, order = np.zeros((len(rows), len(topics))), keys.argsort()
    given, ordered = np.zeros(stances.shape, bool), np.append(keys[order], -1)
    for cohort in (cohort for cohort in cohorts if cohort.opinions):
        found = ordered[:-1].searchsorted(cohort.keys)
        there = ordered[found] == cohort.keys
        for name, values in cohort.opinions.items():
            cells = order[found[there]], topics.names.index(name)
            stances[cells], given[cells] = values[there] if values.ndim else values, True
    for number, topic in enumerate(topics):
        # So that an expression can read the topics before it.
        _store(world, rows, stances, ~given)
        own = ~given[:, number]
        initial = evaluate(topic.initial, batch_of(world, rows[own]))
        stances[own, number] = np.nan_to_num(initial)
        given[own, number] = topic.has_initial & ~np.isnan(initial)
    return stances.clip(-1, 1), ~given


def _store(world: World, rows: Rows, stances: Float64, unassessed: Bool) -> None:
    count, flat = stances.shape[1], stances.ravel().clip(-1, 1)
    world.pool(Opinions).assign(
        rows,
        np.full(len(rows), count),
        topic=np.tile(np.arange(count), len(rows)),
        stance=flat,
        by_rules=flat,
        unassessed=unassessed.ravel(),
    )
