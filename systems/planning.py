"""Each agent plans its day on waking, and revises the plan as things come up."""

import numpy as np

from townsfolk.components.activities import Action, Agenda, Plan, Routine, Stage
from townsfolk.components.settings import Settings
from townsfolk.ecs import NONE, Array, Asking, Float64, Rows, World
from townsfolk.ecs.arrays import offsets, where
from townsfolk.ecs.clock import DAY, MINUTE
from townsfolk.minds import Blocks, PlanDay
from townsfolk.systems.asking import Heading, by_mind

DAYS_IN_A_WEEK = 7


def planning(world: World) -> Asking:
    agenda = world[Agenda]
    looseness = world[Settings].plan_looseness_minutes * MINUTE
    # Those who wake a little early are already in the new day.
    soon = world.clock.seconds + looseness
    due = where((agenda.planned_until <= soon) & (world[Action].stage == Stage.DECIDING))
    for heading, own in by_mind(world, due, "planning"):
        rows = due[own]
        day_began = soon - (soon - agenda.day_begins[rows]) % DAY
        blocks: Blocks = yield _pose(world, heading, rows, day_began, looseness)
        _replace_plans(world, rows, blocks)
        agenda.planned_until[rows] = day_began + DAY


def add_to_plans(
    world: World,
    rows: Rows,
    begins: Array | float,
    ends: Array | float,
    *,
    weight: Array | float,
    activity: Array | int = NONE,
    place: Array | int = NONE,
    once: Array | bool = False,
) -> None:
    """Add an appointment to the plans of some distinct agents. It outlasts their next planning."""
    world.pool(Plan).append(
        rows,
        np.ones(len(rows), np.int64),
        begins=begins,
        ends=ends,
        activity=activity,
        place=place,
        once=once,
        weight=weight,
        appointment=True,
    )


def _pose(
    world: World, heading: Heading, rows: Rows, day_began: Float64, looseness: float
) -> PlanDay:
    sizes = world[Routine].size[rows]
    routine = world[Routine].take(world[Routine].slots(rows))
    began = day_began.repeat(sizes)
    begins = began + (routine.begins - began) % DAY
    weekday = (world.clock.start.weekday() + begins // DAY).astype(np.int64) % DAYS_IN_A_WEEK
    today = (routine.weekdays >> weekday & 1).astype(bool)
    blocks = Blocks(
        offsets(sizes),
        begins,
        begins + routine.lasts,
        routine.activity,
        routine.place,
        routine.once,
        routine.weight,
    )
    return PlanDay(*heading, blocks.keep(today), routine.chance[today], looseness)


def _replace_plans(world: World, rows: Rows, blocks: Blocks) -> None:
    old = world[Plan].take(world[Plan].slots(rows))
    standing = old.appointment & (old.ends > world.clock.seconds)
    standing_sizes = np.diff(offsets(standing)[offsets(world[Plan].size[rows])])
    fields = blocks._asdict()
    world.pool(Plan).assign(rows, np.diff(fields.pop("first")), **fields)
    if standing.any():
        world.pool(Plan).append(rows, standing_sizes, **old.take(where(standing))._asdict())
