"""The chance of an attempt comes up now and then, and the agent weighs whether to take it."""

from collections.abc import Generator
from typing import Any

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.agents import Agent, Position, has_role
from townsfolk.components.attempts import AttemptKind, Attempts, Chancer
from townsfolk.components.phrases import Phrases
from townsfolk.components.wording import Glossary, fill
from townsfolk.ecs import NONE, Asking, Bool, Float64, Int16, Int32, Int64, Rows, World
from townsfolk.ecs.arrays import firsts
from townsfolk.ecs.chance import Luck, lucky, uniform_of
from townsfolk.ecs.kernels import kernel
from townsfolk.ecs.world import luck_of
from townsfolk.systems.activity import Done, Effect
from townsfolk.systems.alliances import alliance_of
from townsfolk.systems.dice import NOBODY, Party, roll
from townsfolk.systems.moves import Floor, Made, Move, Offer, open_if
from townsfolk.systems.perception import onlookers
from townsfolk.systems.temptation import score_of, terms_of
from townsfolk.systems.weighing import reconsidering, weigh

#: How much it counts against an attempt that the wrong people are watching.
WATCHED = -0.6
_ANYWHERE = np.empty(0, bool)


def attempts(world: World) -> Asking:
    kinds, rates = world[Attempts].by_chance
    if not kinds:
        return
    tempted, which = _tempted(
        luck_of(world, "opportunity"),
        world[Agent].key,
        world[Action].asleep,
        rates,
        world.clock.hours_per_tick,
    )
    again, about = reconsidering(world, "attempt")
    for number in sorted({*which.tolist(), *about.tolist()}):
        rows = tempted[which == number]
        if len(again):
            rows = np.union1d(rows, again[about == number])
        if len(rows := rows[may_try(world, kinds[number], rows)]):
            yield from _consider(world, kinds[number], number, rows)


def may_try(world: World, kind: AttemptKind, rows: Rows) -> Bool:
    places = _ANYWHERE if kind.places is None else kind.places
    return _may_try(
        rows,
        world[Agent].role,
        world[Chancer],
        world[Position].place,
        kind.roles,
        kind.requires,
        places,
    )


def in_conversation(kind: AttemptKind) -> Move:
    """An attempt that is made with a turn, on the listener."""

    def offer(world: World, floor: Floor) -> Offer:
        able = may_try(world, kind, floor.speaker) & _may_be_target(world, kind, floor.listener)
        return Offer(open_if(able, score_of(world, kind, floor.speaker, floor.listener)))

    def effect(world: World, made: Made) -> None:
        roll(world, kind, made.floor.speaker, made.floor.listener)

    return Move(kind.name, "attempt", offer, effect, ("plain",), {"plain": kind.lines})


def at_the_end(kind: AttemptKind) -> Effect:
    """An attempt that an activity with a difficulty comes to."""

    def effect(world: World, done: Done) -> None:
        roll(world, kind, done.agent)

    return effect


def _may_be_target(world: World, kind: AttemptKind, rows: Rows) -> Bool:
    return _fit(rows, world[Agent].role, world[Chancer].items, kind.target_roles, kind.target_holds)


def _consider(
    world: World, kind: AttemptKind, number: int, rows: Rows
) -> Generator[Any, Any, None]:
    around, targets, helpers = Party(*onlookers(world, rows)), np.full(len(rows), NONE), NOBODY
    possible = np.ones(len(rows), bool)
    if kind.target_roles:
        fits = _may_be_target(world, kind, around.agent)
        which, nearest = np.unique(around.attempt[fits], return_index=True)
        targets[which] = around.agent[fits][nearest]
        possible &= targets != NONE
    if kind.cause != NONE:
        alliance = alliance_of(world, rows, kind.cause)
        allied = (alliance[around.attempt] != NONE) & (
            alliance_of(world, around.agent, kind.cause) == alliance[around.attempt]
        )
        helpers = Party(around.attempt[allied], around.agent[allied])
        possible &= np.bincount(helpers.attempt, minlength=len(rows)) > 0
        # One attempt for each alliance at a time.
        possible &= firsts(alliance)
    rows, targets, helpers = rows[possible], targets[possible], helpers.of(possible)
    around = around.of(possible)
    if not len(rows):
        return
    terms = terms_of(world, kind, rows, targets, helpers)
    if kind.wary_of:
        terms["watched"] = WATCHED * (
            np.bincount(
                around.attempt, has_role(world[Agent], around.agent, kind.wary_of), len(rows)
            )
            > 0
        )
    wording, entities = world[Glossary].wording, world[Agent].entities
    proposal = world[Phrases].template(
        fill(wording.attempt_on if kind.target_roles else wording.attempt, topic=kind.description)
    )
    other = np.where(targets == NONE, NONE, entities[targets])
    yes, _ = yield from weigh(
        world,
        rows,
        "attempt",
        terms,
        proposal,
        about=number,
        subject=entities[rows],
        other=other,
        place=world[Position].place[rows],
    )
    roll(world, kind, rows[yes], targets[yes], helpers.of(yes))


@kernel
def _tempted(
    dice: Luck, keys: Int64, asleep: Bool, rates: Float64, hours: float
) -> tuple[Rows, Int64]:
    """One draw says whether a chance comes up, and of which kind."""
    rows = lucky(dice, keys, rates[-1] * hours)
    which, count = np.zeros(len(rows), np.int64), 0
    for row in rows:
        mark, rows[count] = uniform_of(dice, keys[row]) * max(rates[-1] * hours, 1), row
        which[count] = 0
        for rate in rates[:-1]:
            which[count] += rate * hours <= mark
        count += not asleep[row]
    return rows[:count], which[:count]


@kernel
def _fit(rows: Rows, role: Int16, held: Int64, roles: int, items: int) -> Bool:
    """Whether each has one of some roles, and all of some items."""
    fit = np.empty(len(rows), np.bool_)
    for index, row in enumerate(rows):
        fit[index] = roles >> role[row] & 1 and (not items or held[row] & items == items)
    return fit


@kernel
def _may_try(
    rows: Rows, role: Int16, chancer: Chancer, place: Int32, roles: int, items: int, places: Bool
) -> Bool:
    able = _fit(rows, role, chancer.items, roles, items)
    for index, row in enumerate(rows):
        able[index] &= not chancer.leaving[row] and (not len(places) or places[place[row]])
    return able
