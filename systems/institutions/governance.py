"""Constraints are expectations, not controls: a change acts only through later experience."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from townsfolk.components.agents import Agent
from townsfolk.components.tendency import (
    AuditEntry,
    Goals,
    Governance,
    ScheduledIntervention,
    Tendency,
)
from townsfolk.ecs import Float64, Int32, Rows, World
from townsfolk.ecs.arrays import where
from townsfolk.systems.cognition.tendency import give_goal


def governance(world: World) -> None:
    """Carry out the scheduled interventions that are due."""
    scheduled = world[Governance].scheduled
    while scheduled and scheduled[0].time <= world.clock.seconds:
        intervene(world, scheduled.pop(0))


def intervene(world: World, order: ScheduledIntervention) -> None:
    agents = world[Agent]
    rows = where(np.isin(agents.entities, order.agents) | np.isin(agents.role, order.roles))
    _set_constraints(world, rows, order.constraints, order.operator, order.note)


def undo(world: World, amendment: int, operator: str, note: str) -> None:
    """Give an intervention's remaining agents the weights that they would have had without it."""
    audit = world[Governance].audit
    # To undo an undoing brings back what that undid.
    link: int | None = amendment
    revoked = True
    while link is not None:
        audit[link].revoked, revoked, link = revoked, not revoked, audit[link].undoes
    agents = np.array(audit[amendment].agents, np.int32)
    agents = agents[world.has(Agent, agents)]
    _set_constraints(world, world.rows(Agent, agents), _in_force(audit, agents), operator, note)
    audit[-1].undoes = amendment


def _in_force(audit: list[AuditEntry], agents: Int32) -> dict[str, Float64]:
    """By goal: each agent's weight from its latest intervention that stands, or from before any."""
    weights: dict[str, Float64] = {}
    standing = [(e.agents, e.new) for e in audit[::-1] if not e.revoked and e.undoes is None]
    open_ = np.ones(len(agents), bool)
    for named, given in [*standing, *((entry.agents, entry.old) for entry in audit)]:
        _, own, theirs = np.intersect1d(agents, named, return_indices=True)
        own, theirs = own[open_[own]], theirs[open_[own]]
        open_[own] = False
        for goal, column in given.items():
            weights.setdefault(goal, np.zeros(len(agents)))[own] = np.array(column)[theirs]
    return weights


def _set_constraints(
    world: World, rows: Rows, weights: Mapping[str, ArrayLike], operator: str, note: str
) -> None:
    """Replace the constraints of some agents, and add an entry to the audit log."""
    old, had_no_goals = _constraints(world, rows), rows[world[Tendency].size[rows] == 0]
    world[Tendency].constraint[world[Tendency].slots(rows)] = 0
    for name, given in weights.items():
        weight = np.full(len(rows), given, float)
        slots = give_goal(world, rows[weight > 0], world[Goals].number(name))
        world[Tendency].constraint[slots] = weight[weight > 0]
    # Those who had no goals get a persona with equal weights on the new ones. Tendency follows.
    pool = world[Tendency]
    pool.persona[pool.slots(had_no_goals)] = 1 / pool.size[had_no_goals].repeat(
        pool.size[had_no_goals]
    )
    agents = world[Agent].entities[rows].tolist()
    world[Governance].audit.append(
        AuditEntry(world.clock.seconds, agents, old, _constraints(world, rows), operator, note)
    )


def _constraints(world: World, rows: Rows) -> dict[str, list[float]]:
    pool, names = world[Tendency], world[Goals].names
    slots, table = pool.slots(rows), np.zeros((len(names), len(rows)))
    table[pool.goal[slots], pool.owners(rows)] = pool.constraint[slots]
    return {
        name: weights.tolist() for name, weights in zip(names, table, strict=True) if weights.any()
    }
