"""Which agents are near each other, in a time that grows with their number and not its square."""

import numpy as np

from townsfolk.components.agents import Agent, Position
from townsfolk.ecs import NONE, Rows, World
from townsfolk.ecs.arrays import distinct, where

#: In tiles. Each agent stands this little off the middle of its tile, always in the same way.
#: That breaks ties, so those on one tile do not all have the same few as their nearest.
OFFSET = 1e-4
#: Rooms are set this far apart on a third axis, which is more than any distance that is near.
ROOM_GAP = 1000.0


def near_pairs(world: World, near: float, most: int) -> tuple[Rows, Rows, bool]:
    """The lower and higher row of each pair, in rising order, and whether `most` left any out.

    Two are near if they are within some tiles of each other, and in one room or both outdoors.
    """
    from scipy.spatial import KDTree

    position = world[Position]
    rows = where(position.room >= NONE)  # The others are on links.
    x, y, room, key = (
        position.x[rows],
        position.y[rows],
        position.room[rows],
        world[Agent].key[rows],
    )
    off_x, off_y = ((key >> shift & 0xFFFFFF) * (OFFSET / 0x1000000) for shift in (0, 24))
    points = np.column_stack((x + off_x, y + off_y, room * ROOM_GAP))
    tree = KDTree(points, balanced_tree=False, compact_nodes=False)
    # The first is the agent itself. One more than `most` shows whether any was left out.
    found = tree.query(points, range(2, most + 3), distance_upper_bound=near + 2 * OFFSET)[1]
    one, rank = np.nonzero(np.asarray(found) < len(rows))
    other = np.asarray(found)[one, rank]
    within = (np.hypot(x[one] - x[other], y[one] - y[other]) <= near) & (one != other)
    one, other = (rows[each[within & (rank < most)]] for each in (one, other))
    pairs = distinct(np.minimum(one, other) << 32 | np.maximum(one, other))
    return pairs >> 32, pairs & 0xFFFFFFFF, bool((within & (rank == most)).any())
