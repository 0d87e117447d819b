"""Which gates are open to whom."""

import numpy as np

from townsfolk.components.terrain import Gate
from townsfolk.components.work import is_staff
from townsfolk.ecs import Bool, Rows, World
from townsfolk.systems.expressions.batch import batch_of
from townsfolk.systems.expressions.compiler import evaluate


def open_gates(world: World, gates: tuple[Gate, ...], rows: Rows) -> Bool:
    """`[i, gate]`: whether agent `rows[i]` may pass now. A row is the agent's class of access."""
    is_open = np.ones((len(rows), len(gates) + 1), bool)
    for number, gate in enumerate(gates if len(rows) else (), 1):
        is_open[:, number] = _may_pass(world, gate, rows) if gate.open is None else gate.open
    return is_open


def _may_pass(world: World, gate: Gate, rows: Rows) -> Bool | bool:
    if gate.is_out_of_hours(world.clock.seconds):
        return False
    allowed = np.ones(len(rows), bool) if gate.who is None else is_staff(world, gate.who, rows)
    for condition in gate.conditions:
        allowed &= evaluate(condition, batch_of(world, rows, place=np.full(len(rows), gate.place)))
    return allowed
