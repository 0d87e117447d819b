"""A fever that passes between those who share a room, and makes the ill want to rest."""

import numpy as np

import townsfolk as tf

#: For each hour in a room with one who is ill.
CATCHING = 0.3
HOURS_ILL, FIRST_CASES = 48, 2


class Infection(tf.Component):
    caught: tf.Bool
    hours_left: tf.Float32


class Expose(tf.Input):
    """Make an agent ill, by its id."""

    agent: int

    def check(self, world: tf.World) -> None:
        world.rows(Infection, self.agent)

    def apply(self, world: tf.World) -> None:
        fall_ill(world, world.rows(Infection, self.agent))


def ill(world: tf.World) -> tf.Bool:
    return world[Infection].hours_left > 0


def fall_ill(world: tf.World, rows: tf.Int64) -> None:
    world[Infection].caught[rows] = True
    world[Infection].hours_left[rows] = HOURS_ILL


def cases_nearby(world: tf.World) -> tf.Int64:
    """How many are ill in each agent's room. Out of doors there are none."""
    room = world[tf.Position].room
    _, which = np.unique(room, return_inverse=True)
    return np.bincount(which, ill(world)).astype(np.int64)[which] * (room != tf.NONE)


def contagion(world: tf.World) -> None:
    state, hours = world[Infection], world.clock.hours_per_tick
    risk = -np.expm1(-CATCHING * hours * cases_nearby(world))
    draw = world.random("contagion").uniform(world[tf.Agent].key)
    state.hours_left[:] = np.maximum(state.hours_left - hours, 0)
    fall_ill(world, np.flatnonzero(~state.caught & (draw < risk)))


def infection(setup: tf.Setup) -> None:
    world, relax = setup.world, setup.activity("relax")
    setup.component(Infection)
    setup.input(Expose)
    setup.system("needs", contagion)
    setup.term("fever", lambda world, o: ill(world)[o.agent] * (o.activity == relax))
    setup.section("health", lambda world, row: "You have a fever." if ill(world)[row] else "")
    lots = world.random("first cases").uniform(world[tf.Agent].key)
    fall_ill(world, lots.argsort()[:FIRST_CASES])
