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
    """Put back the weights that an intervention replaced, for those of its agents who remain."""
    audit = world[Governance].audit
    # To undo an undoing brings back what that undid.
    link: int | None = amendment
    revoked = True
    while link is not None:
        audit[link].revoked, revoked, link = revoked, not revoked, audit[link].undoes
    agents = np.array(audit[amendment].agents, np.int32)
    agents = agents[world.has(Agent, agents)]
    _set_constraints(
        world, world.rows(Agent, agents), _weights_before(audit, amendment, agents), operator, note
    )
    audit[-1].undoes = amendment


def _weights_before(audit: list[AuditEntry], amendment: int, agents: Int32) -> dict[str, Float64]:
    """By goal. What has been undone since does not come back, so the weights are then older."""
    weights: dict[str, Float64] = {}
    # For each agent: only entries before this one count.
    before = np.full(len(agents), amendment + 1)
    for number in range(amendment, -1, -1):
        entry = audit[number]
        _, own, theirs = np.intersect1d(agents, entry.agents, return_indices=True)
        own, theirs = own[number < before[own]], theirs[number < before[own]]
        if not entry.revoked:
            before[own] = 0 if entry.undoes is None else entry.undoes + 1
        if entry.revoked or entry.undoes is None:
            for column in weights.values():
                column[own] = 0
            for goal, given in (entry.old if entry.revoked else entry.new).items():
                weights.setdefault(goal, np.zeros(len(agents)))[own] = np.array(given)[theirs]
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
