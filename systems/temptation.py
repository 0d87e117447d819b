"""What speaks for an attempt, and against it."""

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.attempts import DIE, AttemptKind
from townsfolk.components.needs import SATISFIED, Mood, Needs, levels_of
from townsfolk.components.relationships import STRONGEST, Regard, Ties, fetch_ties
from townsfolk.components.tendency import Goals, Tendency
from townsfolk.ecs import NONE, Array, Float32, Float64, Int16, Int64, Rows, World, own_part
from townsfolk.ecs.arrays import slots_in
from townsfolk.ecs.kernels import inner, kernel
from townsfolk.ecs.kits import Kit, via
from townsfolk.ecs.machine import ahead, prefetch
from townsfolk.ecs.sharing import Part
from townsfolk.systems.dice import NOBODY, Party, modifiers
from townsfolk.systems.relationships import feeling_for

#: How much each consideration counts.
ODDS, MOOD, FEELING, TENDENCY = 0.6, 0.2, 0.6, 0.6
#: Gaining this much of an empty need counts for 1.
GREAT_GAIN = 40.0
_TERMS = ("appeal", "odds", "mood", "needs", "feeling", "tendency")


def gain_from(world: World, rows: Rows, change: Float32) -> Float64:
    """What a change in needs is worth to each of some agents."""
    return _gains(rows, world[Needs], change)


def terms_of(
    world: World, kind: AttemptKind, rows: Rows, targets: Rows, helpers: Party
) -> dict[str, Array | float]:
    bears = (True, True, True, kind.success.needs.any(), kind.target_roles, kind.goals)
    table = _table(world, kind, rows, targets, helpers)
    return {name: table[index] for index, name in enumerate(_TERMS) if bears[index]}


def score_of(world: World, kind: AttemptKind, rows: Rows, targets: Rows) -> Float64:
    """The sum of the terms, for one who acts alone."""
    score: Float64 = _table(world, kind, rows, targets, NOBODY)[-1]
    return score


def _table(world: World, kind: AttemptKind, rows: Rows, targets: Rows, helpers: Party) -> Float64:
    """[term, attempt], in the order of `_TERMS` and then their sum."""
    alignment = np.array([kind.goals.get(goal, 0) for goal in world[Goals].names], float)
    table = np.empty((len(_TERMS) + 1, len(rows)))
    _weigh_up(
        world.threads.over(len(rows), grain=50),
        world[_Weighing],
        table,
        rows,
        targets,
        modifiers(world, rows, helpers),
        float(kind.appeal),
        kind.difficulty,
        float(kind.success.feeling),
        kind.success.needs,
        alignment,
        world.clock.seconds,
    )
    return table


@inner
def _gain(needs: Needs, row: int, change: Float32) -> float:
    gain, levels = 0.0, levels_of(needs)
    for need in range(len(levels)):
        if change[need]:
            gain += (1 - levels[need][row] / SATISFIED) * change[need] / GREAT_GAIN
    return gain


@kernel
def _gains(rows: Rows, needs: Needs, change: Float32) -> Float64:
    gains = np.empty(len(rows))
    for index, row in enumerate(rows):
        gains[index] = _gain(needs, row, change)
    return gains


class _Weighing(Kit, readonly=True):
    needs: Needs
    ties: Ties
    regard: Regard
    tendency: Tendency
    mood: Float32 = via(Mood, "value")
    role: Int16 = via(Agent)


@kernel
def _weigh_up(
    part: Part,
    kit: _Weighing,
    table: Float64,
    rows: Rows,
    targets: Rows,
    modifier: Int64,
    appeal: float,
    difficulty: int,
    kindness: float,
    change: Float32,
    alignment: Float64,
    now: float,
) -> None:
    tendency = kit.tendency
    low, high = own_part(part)
    for index in range(low, high):
        row = rows[index]
        fetch_ties(kit.ties, ahead(rows, index))
        prefetch(tendency.value, tendency.start[ahead(rows, index)])
        prefetch(tendency.goal, tendency.start[ahead(rows, index)])
        odds = min(max((DIE + 1 - difficulty + modifier[index]) / DIE, 0), 1)
        feeling, aligned = 0.0, 0.0
        if targets[index] != NONE:
            feeling = feeling_for(
                kit.ties, row, targets[index], kit.ties.entities, kit.role, kit.regard, now
            )
        for slot in slots_in(tendency, row):
            aligned += tendency.value[slot] * alignment[tendency.goal[slot]]
        terms = (
            appeal,
            ODDS * (odds - 0.5),
            MOOD * kit.mood[row] * (-1 if kindness < 0 else 1),
            _gain(kit.needs, row, change),
            # A kindness is for friends, and an injury for enemies.
            FEELING * np.sign(kindness) * feeling / STRONGEST,
            TENDENCY * aligned,
        )
        for term, score in enumerate((*terms, sum(terms))):
            table[term, index] = score
