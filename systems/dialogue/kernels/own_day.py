"""What a speaker can draw on: what it has done, seen and planned today."""

from townsfolk.components.activities import Action, Activities, Catalogue, Plan, Stage
from townsfolk.components.agents import Agent, Position
from townsfolk.components.conversation import Conversation, Talker, Transcript
from townsfolk.components.memory import Memories, MemoryKind
from townsfolk.components.places import Atlas, Places, holds
from townsfolk.components.relationships import RoleAttitudes, Ties
from townsfolk.ecs import NONE, Int32
from townsfolk.ecs.arrays import slots_in
from townsfolk.ecs.clock import DAY, HOUR, MINUTE
from townsfolk.ecs.native.compiler import inline, subroutine
from townsfolk.ecs.native.params import SystemParams, via
from townsfolk.ecs.native.prefetch import prefetch, prefetch_span
from townsfolk.ecs.rng import unit_draw

#: What is older is no longer worth telling, and what is fresher was plain to see.
LONG_AGO, JUST_NOW = 8 * HOUR, 20 * MINUTE
#: A spoken time is rounded, so one that is nearer than this could sound past.
IMMINENT = 8 * MINUTE


class DayParams(SystemParams):
    memories: Memories
    plan: Plan
    action: Action
    ties: Ties
    attitudes: RoleAttitudes
    said: Transcript
    conversations: Conversation
    conversation: Int32 = via(Talker)
    here: Int32 = via(Position, "place")
    home: Int32 = via(Agent)
    places: Places = via(Atlas)
    activities: Activities = via(Catalogue)


@inline
def minute_of(seconds: float) -> int:
    """As the `matter` of a line that names a time."""
    return int(seconds % DAY // MINUTE)


@inline
def sector_round(places: Places, place: int) -> int:
    while place != NONE and places.parent[place] != NONE:
        place = places.parent[place]
    return place


@inline
def is_home(params: DayParams, row: int, place: int) -> bool:
    return holds(params.places, sector_round(params.places, params.home[row]), place)


@inline
def has_duty(params: DayParams, row: int) -> bool:
    """Whether it is at, or on its way to, something that is only ever done by plan."""
    return bool(params.activities.planned_only[params.action.activity[row]])


@inline
def is_at_work(params: DayParams, row: int) -> bool:
    return has_duty(params, row) and bool(params.action.stage[row] == Stage.DOING)


@subroutine
def is_elsewhere(params: DayParams, row: int, place: int) -> bool:
    """Whether a place is worth naming: neither the speaker's home nor where it stands."""
    sector = sector_round(params.places, place)
    here = holds(params.places, sector, params.here[row])
    return place != NONE and not here and not holds(params.places, sector, params.home[row])


@subroutine
def deed_today(params: DayParams, row: int, within: int, least: int, luck: int, now: float) -> int:
    """The memory of something that it did today and would talk of, or NONE.

    It was `within` a place, unless that is NONE, and has at least some valence.
    """
    memories, activities, best, most = params.memories, params.activities, NONE, 0.0
    since = max(now - LONG_AGO, now - now % DAY)
    for slot in slots_in(memories, row):
        if memories.time[slot] < since or memories.kind[slot] != MemoryKind.ACTION:
            continue
        activity, phrase, place = (
            memories.activity[slot],
            memories.phrase[slot],
            memories.place[slot],
        )
        if activity == NONE or activities.did[activity] == NONE or memories.valence[slot] < least:
            continue
        # It also remembers what it gave up on.
        done = phrase == activities.done[activity] or phrase == activities.enjoyed[activity]
        here = holds(params.places, sector_round(params.places, place), params.here[row])
        wanted = not here if within == NONE else holds(params.places, within, place)
        score = memories.importance[slot] * unit_draw(luck, memories.serial[slot])
        if (done or phrase == activities.disliked[activity]) and wanted and score > most:
            best, most = slot, score
    return best


@inline
def last_memory_of(params: DayParams, row: int, subject: int, kind: int, now: float) -> int:
    """Its latest first-hand memory of somebody at a place today, but not from just now; or NONE."""
    memories, best, latest = params.memories, NONE, max(now - LONG_AGO, now - now % DAY)
    for slot in slots_in(memories, row):
        if memories.subject[slot] != subject or memories.kind[slot] != kind:
            continue
        own = memories.source[slot] == NONE and memories.place[slot] != NONE
        if own and latest <= memories.time[slot] < now - JUST_NOW:
            best, latest = slot, memories.time[slot]
    return best


@inline
def next_outing(params: DayParams, row: int, within: float, now: float) -> int:
    """The next block of its plan that takes it somewhere else, or NONE."""
    plan, best, soonest = params.plan, NONE, now + within
    for block in slots_in(plan, row):
        ahead = plan.weight[block] > 0 and now + IMMINENT < plan.begins[block] < soonest
        if ahead and is_elsewhere(params, row, plan.place[block]):
            best, soonest = block, plan.begins[block]
    return best


@inline
def to_do(params: DayParams, activity: int) -> int:
    return NONE if activity == NONE else int(params.activities.to_do[activity])


@inline
def prefetch_day(params: DayParams, soon: int, later: int) -> None:
    """For the next speaker, what its row points to. For the one after, its row."""
    memories, plan, action = params.memories, params.plan, params.action
    for column in (params.here, params.home, action.activity, action.place):
        prefetch(column, later)
    prefetch(action.stage, later)
    prefetch(plan.start, later)
    prefetch(plan.size, later)
    prefetch(memories.start, later)
    prefetch(memories.size, later)
    for place in (params.here[soon], params.home[soon], action.place[soon]):
        prefetch(params.places.parent, place)
        prefetch(params.places.end, place)
    prefetch_span(plan.begins, plan.start[soon], plan.size[soon])
    prefetch_span(plan.weight, plan.start[soon], plan.size[soon])
    prefetch_span(plan.place, plan.start[soon], plan.size[soon])
    prefetch_span(memories.subject, memories.start[soon], memories.size[soon])
    prefetch_span(memories.time, memories.start[soon], memories.size[soon])
    prefetch_span(memories.kind, memories.start[soon], memories.size[soon])
