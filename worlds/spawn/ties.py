"""The ties that a world begins with."""

import numpy as np

from townsfolk.components.agents import Agent, Position, Roster
from townsfolk.components.memory import MemoryKind
from townsfolk.components.phrases import Phrases
from townsfolk.components.places import Atlas, unpack_tiles
from townsfolk.components.relationships import STRONGEST, RoleAttitudes
from townsfolk.components.settings import Settings
from townsfolk.ecs import NONE, Array, Rows, World
from townsfolk.ecs.arrays import where
from townsfolk.systems.cognition.memory import remember
from townsfolk.systems.relationships.feelings import set_ties
from townsfolk.worlds.schema.scenario import Scenario

#: In a larger house, each knows this many of the others on either side.
MOST_HOUSEMATES = 12
SHARED_MEMORY_IMPORTANCE = 6


def introduce_housemates(world: World, newcomers: Rows) -> None:
    """Housemates know each other, and are fond unless their roles say otherwise."""
    agents, fondness = world[Agent], world[Settings].housemate_feeling
    rows = where(agents.home != NONE)
    house = world[Atlas].places.dwelling[agents.home[rows]]
    order = np.lexsort((agents.home[rows], house))
    rows, house, is_new = rows[order], house[order], np.isin(rows[order], newcomers)
    for apart in range(1, MOST_HOUSEMATES + 1):
        pairs = where((house[apart:] == house[:-apart]) & (is_new[apart:] | is_new[:-apart]))
        for own, others in ((rows[pairs], rows[pairs + apart]), (rows[pairs + apart], rows[pairs])):
            by_role = world[RoleAttitudes].first_feeling[agents.role[own], agents.role[others]]
            set_ties(world, own, others, np.where(by_role == 0, fondness, by_role))


def introduce_neighbours(world: World, rows: Rows, counts: Array) -> None:
    """Of those who come together, each knows so many of the others who live nearest."""
    agents, places, position = world[Agent], world[Atlas].places, world[Position]
    rows, counts = rows[counts > 0], counts[counts > 0]
    if len(rows) < 2:
        return
    homes = agents.home[rows]
    tiles = np.column_stack((position.x[rows], position.y[rows]))
    doors = places.tiles[places.first_tile[homes[homes != NONE]].clip(0, len(places.tiles) - 1)]
    tiles[homes != NONE] = np.column_stack(unpack_tiles(doors))
    most = min(int(counts.max()) + 1, len(rows))
    if counts.min() + 1 >= len(rows):
        # All know all. Importing scipy would be a sixth of such a small world's start.
        nearest = np.tile(np.arange(most), (most, 1))
    else:
        from scipy.spatial import KDTree

        nearest = np.asarray(KDTree(tiles).query(tiles, range(1, most + 1))[1])
    own, rank = np.nonzero(np.arange(most) <= counts[:, None])
    pairs = np.column_stack((rows[own], rows[nearest[own, rank]]))
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    one, other = np.unique(np.concatenate([pairs, pairs[:, ::-1]]), axis=0).T.copy()
    set_ties(
        world, one, other, world[RoleAttitudes].first_feeling[agents.role[one], agents.role[other]]
    )


def set_scenario_ties(world: World, scenario: Scenario) -> None:
    """Set the ties that a scenario lists, among those who are there."""
    for network in scenario.networks:
        rows, others = _rows(world, network.sources), _rows(world, network.targets)
        present = (rows != NONE) & (others != NONE) & (rows != others)
        set_ties(world, rows[present], others[present], np.array(network.feelings)[present])
    for spec in scenario.relationships:
        if ((pair := _rows(world, list(spec.agents))) != NONE).all():
            feelings = np.array(
                [spec.feeling, spec.feeling if spec.returned is None else spec.returned]
            )
            set_ties(world, pair, pair[::-1], feelings, spec.seeking)
            if spec.memory:
                remember(
                    world,
                    pair,
                    MemoryKind.RELATIONSHIP,
                    world[Phrases].text(spec.memory),
                    subject=world[Agent].entities[pair[::-1]],
                    importance=SHARED_MEMORY_IMPORTANCE,
                    valence=feelings / STRONGEST,
                )


def _rows(world: World, names: list[str]) -> Rows:
    return world.find(Agent, np.fromiter(map(world[Roster].entity, names), np.int32, len(names)))
