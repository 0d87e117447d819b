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
from townsfolk.components.agents import Agent
from townsfolk.components.memory import MOST_IMPORTANT, MemoryKind
from townsfolk.components.needs import Mood
from townsfolk.components.phrases import Phrases
from townsfolk.components.places import Atlas, Places, holds
from townsfolk.components.tally import WAITED, WALKED, Tally
from townsfolk.components.tendency import Learning
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Array, Float32, Float64, Int32, Int64, Rows, World
from townsfolk.ecs.arrays import slots_in
from townsfolk.ecs.chance import Luck, uniform_of
from townsfolk.ecs.clock import HOUR, MINUTE
from townsfolk.ecs.kernels import inner, kernel
from townsfolk.ecs.kits import Kit, via
from townsfolk.ecs.machine import LOOKAHEAD, ahead, prefetch
from townsfolk.ecs.world import luck_of
from townsfolk.systems.asking import deadline
from townsfolk.systems.memory import DRAFT, draft, keep_drafts, remember
from townsfolk.systems.needs import move_mood, shift_mood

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
    rows, turned_away = _out_of_time(world[Action], world.clock.seconds)
    if len(turned_away):
        _remember_being_turned_away(world, turned_away)
    if len(rows):
        stop(world, rows)


def stop(world: World, rows: Rows) -> None:
    """End what some agents are doing, with all that follows from it. They then decide again."""
    users, seconds = world[Occupancy].users, world[Tally].seconds
    done = Done._make(_finish(world[Action], rows, users, seconds, world.clock.seconds))
    if len(done.agent):
        drafts = _look_back(world[_LookingBack], done.agent, luck_of(world, "enjoyment"))
        keep_drafts(world, drafts)
        for activity, effect in world[Effects].by_activity:
            if (own := done.activity == activity).any():
                effect(world, Done(*(column[own] for column in done)))
        world.events.emit(done)


def release(world: World, rows: Rows) -> None:
    """Free the places that some agents hold, and close their accounts of time."""
    _release(world[Action], rows, world[Occupancy].users, world[Tally].seconds, world.clock.seconds)


def await_answer(world: World, rows: Rows) -> None:
    """Stay put until an input says what to do, or patience runs out."""
    action = world[Action]
    action.stage[rows], action.wait[rows] = Stage.WAITING, Wait.FOR_ANSWER
    action.until[rows] = deadline(world)


def arrivals(world: World) -> None:
    """Those who have arrived begin, first come first served, or wait for room."""
    action = world[Action]
    if not len(rows := _at_the_door(action)):
        return
    rows, tally = rows[action.since[rows].argsort(kind="stable")], world[Tally]
    waiting = world[Phrases].template(world[Glossary].wording.seen_waiting)
    rows = _admit(
        world[_Admitting],
        rows,
        world[Occupancy].users,
        tally.seconds,
        tally.begun,
        waiting,
        world.clock.seconds,
    )
    if len(rows):
        since = world[Learning].next_sample[rows] = action.since[rows]
        world.events.emit(Begun(rows, action.activity[rows], action.place[rows], since))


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


@inner
def fetch_action(action: Action, row: int) -> None:
    for times in (action.since, action.until, action.latest, action.settled):
        prefetch(times, row)
    for numbers in (action.activity, action.place, action.appearance):
        prefetch(numbers, row)
    prefetch(action.length, row)
    prefetch(action.recent, row * RECENT_ACTIVITIES)


@kernel
def _out_of_time(action: Action, now: float) -> tuple[Rows, Rows]:
    """All whose time is up, and those of them who waited for room in vain."""
    rows, count = np.empty(len(action.until), np.int64), 0
    for row in range(len(rows)):
        rows[count] = row
        count += (action.until[row] <= now) & (action.stage[row] != Stage.DECIDING)
    waiting, waited = np.empty(count, np.int64), 0
    for row in rows[:count]:
        waiting[waited] = row
        waited += _waits_for_room(action, row)
    return rows[:count], waiting[:waited]


@kernel
def _at_the_door(action: Action) -> Rows:
    rows, count = np.empty(len(action.until), np.int64), 0
    for row in range(len(rows)):
        rows[count] = row
        count += _waits_for_room(action, row)
    return rows[:count]


@inner
def _waits_for_room(action: Action, row: int) -> bool:
    return bool((action.wait[row] == Wait.FOR_ROOM) & (action.stage[row] == Stage.WAITING))


@kernel
def _finish(
    action: Action, rows: Rows, users: Int32, seconds: Float64, now: float
) -> tuple[Rows, Int32, Int32, Float64]:
    """Release them all, and give the fields of `Done`."""
    agent, hours, count = np.empty(len(rows), np.int64), np.empty(len(rows)), 0
    activity, place = np.empty(len(rows), np.int32), np.empty(len(rows), np.int32)
    for row in rows:
        agent[count], activity[count], place[count] = row, action.activity[row], action.place[row]
        hours[count] = (min(action.until[row], now) - action.since[row]) / HOUR
        count += action.stage[row] == Stage.DOING
    _release(action, rows, users, seconds, now)
    return agent[:count], activity[:count], place[:count], hours[:count]


@kernel
def _release(action: Action, rows: Rows, users: Int32, seconds: Float64, now: float) -> None:
    for index, row in enumerate(rows):
        prefetch(users, action.place[ahead(rows, index)])
        if action.stage[row] == Stage.DOING and action.place[row] != NONE:
            users[action.place[row]] -= 1
        action.asleep[row], action.until[row] = False, min(action.until[row], now)
        enter(action, row, Stage.DECIDING, action.until[row], seconds)


class _Admitting(Kit):
    action: Action
    plan: Plan
    activities: Activities = via(Catalogue)
    places: Places = via(Atlas)


@kernel
def _admit(
    kit: _Admitting,
    rows: Rows,
    users: Int32,
    seconds: Float64,
    begun: Int64,
    waiting_phrase: int,
    now: float,
) -> Rows:
    action, plan, places = kit.action, kit.plan, kit.places
    admitted, count = np.empty(len(rows), np.int64), 0
    for index, row in enumerate(rows):
        fetch_action(action, ahead(rows, index, 2 * LOOKAHEAD))
        prefetch(plan.start, ahead(rows, index, 2 * LOOKAHEAD))
        prefetch(plan.size, ahead(rows, index, 2 * LOOKAHEAD))
        coming = ahead(rows, index)
        prefetch(plan.activity, plan.start[coming])
        prefetch(plan.once, plan.start[coming])
        prefetch(users, action.place[coming])
        prefetch(places.capacity, action.place[coming])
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
        action.asleep[row] = kit.activities.sleep[activity]
        action.appearance[row] = kit.activities.seen[activity]
        for back in range(RECENT_ACTIVITIES - 1, 0, -1):
            action.recent[row, back] = action.recent[row, back - 1]
        action.recent[row, 0], admitted[count], count = activity, row, count + 1
        begun[activity] += 1
        for block in slots_in(plan, row):
            same = plan.once[block] and (
                plan.activity[block] == activity
                or (plan.activity[block] == NONE and holds(places, plan.place[block], place))
            )
            if same and plan.begins[block] - DONE_EARLY <= began:
                plan.weight[block] = 0
    return admitted[:count]


class _LookingBack(Kit):
    action: Action
    agent: Agent
    mood: Float32 = via(Mood, "value")
    activities: Activities = via(Catalogue)
    appeal: Float32 = via(Atlas, "places.appeal")


@kernel
def _look_back(kit: _LookingBack, rows: Rows, luck: Luck) -> Array:
    """Move each one's mood by how its activity felt, and draft the memories."""
    action, activities = kit.action, kit.activities
    drafts, count = np.empty(len(rows), DRAFT), 0
    for index, row in enumerate(rows):
        prefetch(kit.appeal, action.place[ahead(rows, index)])
        activity, place = action.activity[row], action.place[row]
        felt = activities.mood[activity] + (0.0 if place == NONE else kit.appeal[place])
        if felt:
            whim = 2 * uniform_of(luck, kit.agent.key[row]) - 1
            felt += COLOUR_OF_MOOD * kit.mood[row] + COLOUR_OF_LUCK * whim
        valence = np.float32(min(max(felt, -1.0), 1.0))
        shift_mood(kit.mood, row, valence * np.float32(MOOD_FROM_A_TIME))
        # What was done nowhere in particular leaves no trace.
        if place != NONE:
            phrases = activities.enjoyed if felt > 0 else activities.disliked
            phrase = (phrases if abs(felt) >= MEMORABLE else activities.done)[activity]
            importance = min(
                activities.importance[activity] + int(abs(felt) / MEMORABLE), MOST_IMPORTANT
            )
            new = draft(drafts, count, row, MemoryKind.ACTION.value, phrase, importance)
            new.subject, new.place, new.activity = kit.agent.entities[row], place, activity
            new.valence, count = valence, count + 1
    return drafts[:count]
