"""The chance of an attempt comes up now and then, and the agent weighs whether to take it."""

from collections.abc import Generator
from itertools import accumulate
from typing import Any

import numpy as np

from townsfolk.components.activities import Action
from townsfolk.components.agents import Agent, Position, has_role
from townsfolk.components.attempts import AttemptKind, Attempts, Chancer
from townsfolk.components.needs import SATISFIED, Mood, Needs
from townsfolk.components.phrases import Phrases
from townsfolk.components.places import EVERY_ROLE
from townsfolk.components.relationships import STRONGEST
from townsfolk.components.tendency import Goals, Tendency
from townsfolk.components.wording import Glossary, fill
from townsfolk.ecs import NONE, Array, Asking, Bool, Rows, World
from townsfolk.ecs.arrays import distinct, firsts
from townsfolk.systems.activity import Done, Effect
from townsfolk.systems.alliances import alliance_of
from townsfolk.systems.dice import NOBODY, Party, odds, roll
from townsfolk.systems.moves import Floor, Made, Move, Offer, open_if
from townsfolk.systems.perception import onlookers
from townsfolk.systems.relationships import feelings_of
from townsfolk.systems.weighing import reconsidering, weigh

#: How much each consideration counts.
ODDS, MOOD, FEELING, TENDENCY, WATCHED = 0.6, 0.2, 0.6, 0.6, -0.6
#: Gaining this much of an empty need counts for 1.
GREAT_GAIN = 40.0


def attempts(world: World) -> Asking:
    kinds = [kind for kind in world[Attempts].kinds if kind.per_hour and not kind.lines]
    if not kinds:
        return
    # One draw says whether a chance comes up, and of which kind.
    edges = np.array([*accumulate(kind.per_hour for kind in kinds)]) * world.clock.hours_per_tick
    dice, keys = world.random("opportunity"), world[Agent].key
    tempted, (again, about) = dice.lucky(keys, edges[-1]), reconsidering(world, "attempt")
    if not len(tempted) + len(again):
        return
    tempted = tempted[~world[Action].asleep[tempted]]
    which = edges.searchsorted(dice.uniform(keys[tempted]) * max(edges[-1], 1), side="right")
    tempted, which = np.append(tempted, again), np.append(which, about)
    for number in distinct(which):
        rows = distinct(tempted[which == number])
        if len(rows := rows[may_try(world, kinds[number], rows)]):
            yield from _consider(world, kinds[number], number, rows)


def may_try(world: World, kind: AttemptKind, rows: Rows) -> Bool:
    chancer = world[Chancer]
    able = _fits(world, rows, kind.roles, kind.requires) & ~chancer.leaving[rows]
    return able if kind.places is None else able & kind.places[world[Position].place[rows]]


def gain_from(world: World, rows: Rows, change: Array) -> Array:
    """What a change in needs is worth to each of some agents."""
    worth: Array = ((1 - world[Needs].table(rows) / SATISFIED) * change).sum(axis=1) / GREAT_GAIN
    return worth


def in_conversation(kind: AttemptKind) -> Move:
    """An attempt that is made with a turn, on the listener."""

    def offer(world: World, floor: Floor) -> Offer:
        able = may_try(world, kind, floor.speaker) & _may_be_target(world, kind, floor.listener)
        terms = _terms(world, kind, floor.speaker, floor.listener, NOBODY)
        return Offer(open_if(able, sum(terms.values())))

    def effect(world: World, made: Made) -> None:
        roll(world, kind, made.floor.speaker, made.floor.listener)

    return Move(kind.name, "attempt", offer, effect, ("plain",), {"plain": kind.lines})


def at_the_end(kind: AttemptKind) -> Effect:
    """An attempt that an activity with a difficulty comes to."""

    def effect(world: World, done: Done) -> None:
        roll(world, kind, done.agent)

    return effect


def _fits(world: World, rows: Rows, roles: int, items: int) -> Bool:
    """Whether each has one of some roles, and all of some items."""
    fits = np.ones(len(rows), bool) if roles == EVERY_ROLE else has_role(world[Agent], rows, roles)
    return fits & (world[Chancer].items[rows] & items == items) if items else fits


def _may_be_target(world: World, kind: AttemptKind, rows: Rows) -> Bool:
    return _fits(world, rows, kind.target_roles, kind.target_holds)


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
    rows, targets, helpers, around = (
        rows[possible],
        targets[possible],
        helpers.of(possible),
        around.of(possible),
    )
    if not len(rows):
        return
    terms = _terms(world, kind, rows, targets, helpers)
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


def _terms(
    world: World, kind: AttemptKind, rows: Rows, targets: Rows, helpers: Party
) -> dict[str, Array | float]:
    terms: dict[str, Array | float] = {
        "appeal": kind.appeal,
        "odds": ODDS * (odds(world, kind, rows, helpers) - 0.5),
        "mood": MOOD * world[Mood].value[rows] * np.sign(kind.success.feeling or 1),
    }
    if kind.success.needs.any():
        terms["needs"] = gain_from(world, rows, kind.success.needs)
    if kind.target_roles:
        # A kindness is for friends, and an injury for enemies.
        terms["feeling"] = (
            FEELING
            * np.sign(kind.success.feeling)
            * feelings_of(world, rows, targets)[0]
            / STRONGEST
        )
    if kind.goals:
        pool, alignment = (
            world[Tendency],
            np.array([kind.goals.get(goal, 0) for goal in world[Goals].names]),
        )
        slots = pool.slots(rows)
        terms["tendency"] = TENDENCY * np.bincount(
            pool.owners(rows), pool.value[slots] * alignment[pool.goal[slots]], len(rows)
        )
    return terms
