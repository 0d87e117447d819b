"""The course of an activity: setting out, waiting for room, doing it, and being done."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from townsfolk.components.activities import (
    RECENT_ACTIVITIES,
    Action,
    Activities,
    Catalogue,
    Occupancy,
    Plan,
    Stage,
    Wait,
)
from townsfolk.components.agents import Agent, Walk
from townsfolk.components.memory import MemoryKind
from townsfolk.components.needs import Mood
from townsfolk.components.phrases import Phrases
from townsfolk.components.places import Atlas, Places, holds
from townsfolk.components.tally import WAITED, WALKED, Tally
from townsfolk.components.tendency import Learning
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Array, Bool, Float32, Float64, Int32, Int64, Rows, World
from townsfolk.ecs.arrays import where
from townsfolk.ecs.clock import HOUR, MINUTE
from townsfolk.ecs.kernels import inner, kernel
from townsfolk.systems.asking import deadline
from townsfolk.systems.memory import remember
from townsfolk.systems.needs import move_mood

#: However late it is, an activity that has begun gets this long.
SHORTEST_STAY = 5 * MINUTE
#: Doing something this long before it was planned counts as having done it.
DONE_EARLY = 90 * MINUTE
#: How a time is felt: the activity and the place, coloured by the mood of the moment and by luck.
COLOUR_OF_MOOD, COLOUR_OF_LUCK = 0.2, 0.12
MEMORABLE = 0.2
MOOD_FROM_A_TIME = 0.4
TURNED_AWAY_VALENCE, TURNED_AWAY_IMPORTANCE = -0.5, 4


class Begun(NamedTuple):
    """An event: these agents, by row, have arrived and begun. Times are in the clock's seconds."""

    agent: Rows
    activity: Int32
    place: Int32
    time: Float64


class Done(NamedTuple):
    """An event: these agents, by row, have stopped what they were doing."""

    agent: Rows
    activity: Int32
    place: Int32
    hours: Float64


Effect: TypeAlias = Callable[[World, Done], None]


@dataclass
class Effects:
    by_activity: list[tuple[int, Effect]] = field(default_factory=list)


def endings(world: World) -> None:
    """End the activities and waits whose time is up."""
    action = world[Action]
    rows = where((action.until <= world.clock.seconds) & (action.stage != Stage.DECIDING))
    if len(rows):
        turned_away = rows[
            (action.wait[rows] == Wait.FOR_ROOM) & (action.stage[rows] == Stage.WAITING)
        ]
        if len(turned_away):
            _remember_being_turned_away(world, turned_away)
        stop(world, rows)


def stop(world: World, rows: Rows) -> None:
    """End what some agents are doing, with all that follows from it. They then decide again."""
    action = world[Action]
    doing = rows[action.stage[rows] == Stage.DOING]
    hours = (np.minimum(action.until[doing], world.clock.seconds) - action.since[doing]) / HOUR
    done = Done(doing, action.activity[doing], action.place[doing], hours)
    release(world, rows)
    if len(doing):
        _remember_doing(world, done)
        for activity, effect in world[Effects].by_activity:
            if (own := done.activity == activity).any():
                effect(world, Done(*(column[own] for column in done)))
        world.events.emit(done)


def release(world: World, rows: Rows) -> None:
    """Free the places that some agents hold, and close their accounts of time."""
    _release(world[Action], rows, world[Occupancy].users, world[Tally].seconds, world.clock.seconds)


def set_out(
    world: World,
    rows: Rows,
    activity: Int32,
    place: Int32,
    x: Int32,
    y: Int32,
    length: Float64,
    latest: Float64,
) -> None:
    """Start walking, from the moment within the last tick at which each became free."""
    action, walk, clock = world[Action], world[Walk], world.clock
    action.activity[rows], action.place[rows] = activity, place
    action.length[rows], action.latest[rows] = length, latest
    action.appearance[rows] = world[Phrases].template(world[Glossary].wording.seen_walking)
    walk.goal_x[rows], walk.goal_y[rows], walk.needs_route[rows] = x, y, True
    _depart(
        action, walk.stepped_at, rows, world[Tally].seconds, clock.seconds - clock.seconds_per_tick
    )


def await_answer(world: World, rows: Rows) -> None:
    """Stay put until an input says what to do, or patience runs out."""
    action = world[Action]
    action.stage[rows], action.wait[rows] = Stage.WAITING, Wait.FOR_ANSWER
    action.until[rows] = deadline(world)


def arrivals(world: World) -> None:
    """Those who have arrived begin, first come first served, or wait for room."""
    action = world[Action]
    rows = where((action.wait == Wait.FOR_ROOM) & (action.stage == Stage.WAITING))
    if not len(rows):
        return
    rows, tally = rows[action.since[rows].argsort(kind="stable")], world[Tally]
    waiting = world[Phrases].template(world[Glossary].wording.seen_waiting)
    admitted = _admit(
        action,
        rows,
        world[Plan],
        world[Catalogue].activities,
        world[Atlas].places,
        world[Occupancy].users,
        tally.seconds,
        tally.begun,
        waiting,
        world.clock.seconds,
    )
    if len(rows := rows[admitted]):
        world[Learning].next_sample[rows] = action.since[rows]
        world.events.emit(
            Begun(rows, action.activity[rows], action.place[rows], action.since[rows])
        )


def _remember_doing(world: World, done: Done) -> None:
    activities, agents = world[Catalogue].activities, world[Agent]
    luck = world.random("enjoyment").uniform(agents.key[done.agent])
    valence, phrase, importance = _how_it_felt(
        done, world[Mood].value, luck, activities, world[Atlas].places.appeal
    )
    move_mood(world, done.agent, valence * np.float32(MOOD_FROM_A_TIME))
    # What was done nowhere in particular leaves no trace.
    kept = where(done.place != NONE)
    rows = done.agent[kept]
    remember(
        world,
        rows,
        MemoryKind.ACTION,
        phrase[kept],
        subject=agents.entities[rows],
        place=done.place[kept],
        activity=done.activity[kept],
        importance=importance[kept],
        valence=valence[kept],
    )


def _remember_being_turned_away(world: World, rows: Rows) -> None:
    action = world[Action]
    move_mood(world, rows, TURNED_AWAY_VALENCE * MOOD_FROM_A_TIME)
    remember(
        world,
        rows,
        MemoryKind.ACTION,
        world[Catalogue].activities.crowded[action.activity[rows]],
        subject=world[Agent].entities[rows],
        place=action.place[rows],
        activity=action.activity[rows],
        importance=TURNED_AWAY_IMPORTANCE,
        valence=TURNED_AWAY_VALENCE,
    )


@inner
def enter(action: Action, row: int, stage: int, when: float, seconds: Float64) -> None:
    """Move to another stage, and count the time spent in the one that ends."""
    was = action.stage[row]
    account = (
        action.activity[row] if was == Stage.DOING else WALKED if was == Stage.WALKING else WAITED
    )
    when = max(when, action.since[row])
    seconds[account] += when - action.since[row]
    action.stage[row], action.since[row], action.wait[row] = stage, when, Wait.NOT_WAITING


@kernel
def _release(action: Action, rows: Rows, users: Int32, seconds: Float64, now: float) -> None:
    for row in rows:
        if action.stage[row] == Stage.DOING and action.place[row] != NONE:
            users[action.place[row]] -= 1
        action.asleep[row], action.until[row] = False, min(action.until[row], now)
        enter(action, row, Stage.DECIDING, action.until[row], seconds)


@kernel
def _depart(
    action: Action, stepped_at: Float64, rows: Rows, seconds: Float64, earliest: float
) -> None:
    for row in rows:
        enter(action, row, Stage.WALKING, earliest, seconds)
        stepped_at[row], action.until[row] = max(stepped_at[row], action.since[row]), np.inf


@kernel
def _admit(
    action: Action,
    rows: Rows,
    plan: Plan,
    activities: Activities,
    places: Places,
    users: Int32,
    seconds: Float64,
    begun: Int64,
    waiting_phrase: int,
    now: float,
) -> Bool:
    admitted = np.zeros(len(rows), np.bool_)
    for index, row in enumerate(rows):
        activity, place = action.activity[row], action.place[row]
        if place != NONE and users[place] >= places.capacity[place]:
            action.appearance[row] = waiting_phrase
            continue
        if place != NONE:
            users[place] += 1
        enter(
            action,
            row,
            Stage.DOING,
            now if action.appearance[row] == waiting_phrase else -np.inf,
            seconds,
        )
        began = action.settled[row] = action.since[row]
        action.until[row] = min(
            began + action.length[row], max(action.latest[row], began + SHORTEST_STAY)
        )
        action.asleep[row], action.appearance[row] = (
            activities.sleep[activity],
            activities.seen[activity],
        )
        for back in range(RECENT_ACTIVITIES - 1, 0, -1):
            action.recent[row, back] = action.recent[row, back - 1]
        action.recent[row, 0], admitted[index] = activity, True
        begun[activity] += 1
        for block in range(plan.start[row], plan.start[row] + plan.size[row]):
            same = plan.activity[block] == activity or (
                plan.activity[block] == NONE and holds(places, plan.place[block], place)
            )
            if plan.once[block] and same and plan.begins[block] - DONE_EARLY <= began:
                plan.weight[block] = 0
    return admitted


@kernel
def _how_it_felt(
    done: Done, mood: Float32, luck: Float64, activities: Activities, appeal: Array
) -> tuple[Float32, Int32, Int32]:
    valence = np.zeros(len(luck), np.float32)
    phrase, importance = np.empty(len(luck), np.int32), np.empty(len(luck), np.int32)
    for index, activity in enumerate(done.activity):
        felt = activities.mood[activity] + (
            0.0 if done.place[index] == NONE else appeal[done.place[index]]
        )
        if felt:
            felt += COLOUR_OF_MOOD * mood[done.agent[index]] + COLOUR_OF_LUCK * (
                2 * luck[index] - 1
            )
        valence[index] = min(max(felt, -1.0), 1.0)
        phrase[index] = (
            activities.enjoyed[activity]
            if felt >= MEMORABLE
            else activities.disliked[activity]
            if felt <= -MEMORABLE
            else activities.done[activity]
        )
        importance[index] = min(activities.importance[activity] + int(abs(felt) / MEMORABLE), 10)
    return valence, phrase, importance
