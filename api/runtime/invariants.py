"""What kernels take for granted about agents, beyond the range of each `refers_to` column."""

from functools import partial

import numpy as np

from townsfolk.components.agents import Agent, Position
from townsfolk.components.space import Grid
from townsfolk.components.tendency import Learning, Samples, Tendency
from townsfolk.components.terrain import Landscape
from townsfolk.ecs import NONE, Component, TownsfolkError, World
from townsfolk.ecs.errors import unknown
from townsfolk.systems.asking import MindNames
from townsfolk.worlds.spawn.create_world import AGENT_COMPONENTS


def add_invariants(world: World) -> None:
    """From now on, check them whenever users' code has got one of these components."""
    rules = world.validator.rules
    for kind in AGENT_COMPONENTS:
        rules[kind].append(partial(_lines_up, world, kind))
    rules[Agent].append(partial(_all_line_up, world))
    rules[Agent].append(partial(_has_known_minds, world))
    rules[Position].append(partial(_is_on_the_map, world))
    rules[Position].append(partial(_rides_only_on_terrain, world))
    rules[Tendency].append(partial(_has_room_for_samples, world))


def require_name_tables(world: World) -> None:
    known = [key for key in world.name_tables if isinstance(key, str)]
    for kind, table in world.tables.items():
        for field, column in table.kind.columns.items():
            if isinstance(key := column.refers_to, str) and key not in known:
                offered = [name for name in known if ":" not in name]
                raise TownsfolkError(
                    unknown("name table", key, offered, f"{kind.__name__}.{field}")
                )


def _lines_up(world: World, kind: type[Component]) -> str | None:
    if np.array_equal(world[kind].entities, world[Agent].entities):
        return None
    return f"{kind.__name__} on other entities than the agents: use AddAgent and RemoveAgent"


def _all_line_up(world: World) -> str | None:
    # Position is enough to show an agent that was made, or unmade, by hand.
    return _lines_up(world, Position)


def _has_known_minds(world: World) -> str | None:
    minds = world[Agent].mind
    if len(minds) and not 0 <= minds.min() <= minds.max() < len(world[MindNames].names):
        return "Agent.mind at a number that no mind has: use SetMind"
    return None


def _is_on_the_map(world: World) -> str | None:
    (height, width), position = world[Grid].blocked.shape, world[Position]
    # As unsigned numbers, negative ones are very large.
    off = (position.x.view(np.uint32) >= width) | (position.y.view(np.uint32) >= height)
    if not off.any():
        return None
    row = off.argmax()
    return f"Position at ({position.x[row]}, {position.y[row]}), off the map of {width} by {height}"


def _rides_only_on_terrain(world: World) -> str | None:
    if world[Landscape].terrain or (lowest := world[Position].room.min(initial=NONE)) == NONE:
        return None
    return f"Position.room at {lowest}: only somebody on a link has one below {NONE}"


def _has_room_for_samples(world: World) -> str | None:
    goals, samples = world[Tendency].size, world[Samples].size
    if len(goals) == len(samples) and (goals * world[Learning].window > samples).any():
        return "Tendency with more goals than it has samples for: use Intervene to add a goal"
    return None
