"""What every agent is doing and where it is going, as arrays for a host."""

from typing import NamedTuple

import numpy as np

from townsfolk.components.activities import Action, Stage
from townsfolk.components.agents import Agent, Position, Walk
from townsfolk.ecs import Bool, Int32, World
from townsfolk.ecs.reprs import short_repr


@short_repr
class Intentions(NamedTuple):
    """Where each agent wants to be, in the order of `sim.agents`."""

    agents: Int32
    #: Rows of (x, y). One who is going nowhere has its own tile as its goal.
    positions: Int32
    goals: Int32
    walking: Bool


def intentions_in(world: World) -> Intentions:
    position, walk, walking = world[Position], world[Walk], world[Action].stage == Stage.WALKING
    here = np.column_stack((position.x, position.y))
    goals = np.where(walking[:, None], np.column_stack((walk.goal_x, walk.goal_y)), here)
    return Intentions(world[Agent].entities.copy(), here, goals, walking)
