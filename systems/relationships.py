"""Acts move feelings, which drift back slowly. A large change is remembered."""

import numpy as np

from townsfolk.components.agents import Agent, Position
from townsfolk.components.memory import MemoryKind
from townsfolk.components.phrases import Phrases
from townsfolk.components.places import Atlas, Places
from townsfolk.components.relationships import STRONGEST, Regard, Ties, felt, fetch_ties, tie_to
from townsfolk.components.settings import Settings
from townsfolk.components.wording import Glossary
from townsfolk.ecs import NONE, Array, Bool, Float32, Int16, Int32, Rows, World, own_part
from townsfolk.ecs.arrays import each, run_of, slots_in
from townsfolk.ecs.clock import DAY
from townsfolk.ecs.kernels import inner, kernel
from townsfolk.ecs.kits import Kit, via
from townsfolk.ecs.machine import ahead, prefetch
from townsfolk.ecs.sharing import Part
from townsfolk.minds import Options
from townsfolk.systems.memory import DRAFT, draft, keep_drafts
from townsfolk.systems.neighbours import Nearest
from townsfolk.systems.perception import people_seen

CHANGE_IMPORTANCE = 6
#: A change this large is remembered as wholly good or bad.
OVERWHELMING_CHANGE = 40
#: In deciding which tie to drop, one that has just moved counts as this much feeling.
FRESHNESS = 10


def feelings_of(world: World, rows: Rows, others: Rows) -> tuple[Float32, Bool]:
    """What each of some agents feels for another, and whether it knows them."""
    return _read(world[_Reading], rows, others, world.clock.seconds)


def feelings_now(world: World, slots: Array | slice) -> Float32:
    """The feelings in some slots of `Ties`, as they have drifted."""
    ties = world[Ties]
    remaining = np.exp((ties.changed[slots] - world.clock.seconds) * world[Regard].drift)
    now: Float32 = (ties.rest[slots] + (ties.feeling[slots] - ties.rest[slots]) * remaining).astype(
        np.float32
    )
    return now


def move_feelings(world: World, rows: Rows, others: Rows, change: Array | float) -> None:
    """Change what agents feel for others, as their roles take it. A change of 0 makes them known."""
    if not len(rows):
        return
    wording, phrases = world[Glossary].wording, world[Phrases]
    drafts = _move(
        world[_Moving],
        rows,
        others,
        each(rows, change, np.float32),
        world.clock.seconds,
        phrases.template(wording.warmed),
        phrases.template(wording.cooled),
    )
    keep_drafts(world, drafts)


def colour_feelings(world: World, rows: Rows, others: Rows, change: Array) -> None:
    """Like `move_feelings`, for what is heard or seen of somebody: a stranger stays a stranger."""
    if len(rows):
        _, known = feelings_of(world, rows, others)
        move_feelings(world, rows[known], others[known], change[known])


def set_ties(
    world: World, rows: Rows, others: Rows, feeling: Array | float, seeking: Array | float = 0.0
) -> None:
    """Make feelings what they are at rest, as when a world begins."""
    feelings, seekings = (np.full(len(rows), values, np.float32) for values in (feeling, seeking))
    _set(
        world[Ties],
        rows,
        world[Agent].entities[others],
        feelings,
        seekings,
        world[Regard],
        world.clock.seconds,
    )


def forget_the_departed(world: World, rows: Rows) -> None:
    ties, everyone = world[Ties], np.arange(len(world[Ties]))
    world.pool(Ties).keep(everyone, ~np.isin(ties.other[ties.slots()], world[Agent].entities[rows]))


def feelings(world: World, options: Options) -> Array:
    """A term: staying near those whom the agent likes, and getting away from those it does not."""
    scores = np.zeros(len(options.agent), np.float32)
    _company(
        world.threads.over(len(options.rows), grain=16),
        world[_Reading],
        scores,
        options,
        people_seen(world),
        world.clock.seconds,
    )
    return scores


@inner
def feeling_for(
    ties: Ties, row: int, other: int, entities: Int32, role: Array, regard: Regard, now: float
) -> float:
    slot = tie_to(ties, row, entities[other])
    return (
        float(regard.first_feeling[role[row], role[other]])
        if slot == NONE
        else felt(ties, slot, regard, now)
    )


class _Reading(Kit, readonly=True):
    ties: Ties
    regard: Regard
    entities: Int32 = via(Agent)
    role: Int16 = via(Agent)
    standing_at: Int32 = via(Position, "place")
    places: Places = via(Atlas)


@kernel
def _read(kit: _Reading, rows: Rows, others: Rows, now: float) -> tuple[Float32, Bool]:
    ties = kit.ties
    feeling, known = np.empty(len(rows), np.float32), np.empty(len(rows), np.bool_)
    for i, row in enumerate(rows):
        fetch_ties(ties, ahead(rows, i))
        feeling[i] = feeling_for(ties, row, others[i], kit.entities, kit.role, kit.regard, now)
        known[i] = tie_to(ties, row, kit.entities[others[i]]) != NONE
    return feeling, known


@inner
def _begin_tie(ties: Ties, row: int, other: int, rest: float, regard: Regard, now: float) -> int:
    """A new tie in a free slot, or else in place of the weakest; NONE if there is no room at all."""
    slot, weakest = NONE, np.inf
    if ties.size[row] < ties.capacity[row]:
        slot = ties.start[row] + ties.size[row]
        ties.size[row] += 1
    else:
        for held in slots_in(ties, row):
            strength = abs(felt(ties, held, regard, now)) + STRONGEST * ties.seeking[held]
            strength += FRESHNESS / (1 + (now - ties.changed[held]) / DAY)
            if strength < weakest:
                slot, weakest = held, strength
    if slot != NONE:
        ties.other[slot], ties.changed[slot], ties.seeking[slot] = other, now, 0
        ties.feeling[slot] = ties.rest[slot] = ties.noted[slot] = rest
    return slot


@kernel
def _set(
    ties: Ties,
    rows: Rows,
    others: Int32,
    feeling: Float32,
    seeking: Float32,
    regard: Regard,
    now: float,
) -> None:
    for i, row in enumerate(rows):
        slot = tie_to(ties, row, others[i])
        slot = _begin_tie(ties, row, others[i], 0.0, regard, now) if slot == NONE else slot
        if slot != NONE:
            ties.feeling[slot] = ties.rest[slot] = ties.noted[slot] = feeling[i]
            ties.changed[slot], ties.seeking[slot] = now, seeking[i]


class _Moving(Kit):
    ties: Ties
    regard: Regard
    entities: Int32 = via(Agent)
    role: Int16 = via(Agent)
    memorable: float = via(Settings, "memorable_change")


@kernel
def _move(
    kit: _Moving, rows: Rows, others: Rows, change: Float32, now: float, warmed: int, cooled: int
) -> Array:
    """Drafts a memory wherever the change since the agent last took note has become memorable."""
    ties, regard = kit.ties, kit.regard
    drafts, count = np.empty(len(rows), DRAFT), 0
    for i, row in enumerate(rows):
        fetch_ties(ties, ahead(rows, i))
        prefetch(ties.noted, ties.start[ahead(rows, i)])
        prefetch(ties.seeking, ties.start[ahead(rows, i)])
        roles, other = (kit.role[row], kit.role[others[i]]), kit.entities[others[i]]
        slot = tie_to(ties, row, other)
        if slot == NONE and row != others[i]:
            slot = _begin_tie(ties, row, other, regard.first_feeling[roles], regard, now)
        if slot == NONE:
            continue
        before, step = felt(ties, slot, regard, now), change[i] * regard.weight[roles]
        # A feeling that is already strong grows more slowly.
        step *= 1 - abs(before) / STRONGEST if step * before > 0 else 1.0
        ties.feeling[slot], ties.changed[slot] = min(max(before + step, -STRONGEST), STRONGEST), now
        noted = ties.feeling[slot] - ties.noted[slot]
        if noted and abs(noted) >= kit.memorable:
            phrase, ties.noted[slot] = warmed if noted > 0 else cooled, ties.feeling[slot]
            new = draft(
                drafts, count, row, MemoryKind.RELATIONSHIP.value, phrase, CHANGE_IMPORTANCE
            )
            new.subject, new.valence = other, noted / np.float32(OVERWHELMING_CHANGE)
            count = count + 1
    return drafts[:count]


@kernel
def _company(
    part: Part, kit: _Reading, scores: Float32, options: Options, seen: Nearest, now: float
) -> None:
    low, high = own_part(part)
    for index in range(low, high):
        row = options.rows[index]
        fetch_ties(kit.ties, ahead(options.rows, index))
        for rank in range(seen.size[row]):
            other = seen.target[row, rank]
            if kit.standing_at[other] != NONE:
                pull = (
                    feeling_for(kit.ties, row, other, kit.entities, kit.role, kit.regard, now)
                    / STRONGEST
                    / seen.size[row]
                )
                for option in run_of(options.first, index):
                    place = options.place[option]
                    scores[option] += pull * (
                        place != NONE
                        and kit.places.area[place] == kit.places.area[kit.standing_at[other]]
                    )
