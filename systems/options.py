"""What some agents could do next, as the columns of `Options`."""

from dataclasses import dataclass

import numpy as np

from townsfolk.components.space import Grid
from townsfolk.ecs import Array, Bool, Int64, Rows, World, own_part
from townsfolk.ecs.arrays import offsets, run_of
from townsfolk.ecs.kernels import kernel
from townsfolk.ecs.machine import ahead, prefetch_span
from townsfolk.ecs.sharing import Part
from townsfolk.ecs.world import luck_of
from townsfolk.minds import Options
from townsfolk.systems.prospects import FOUND, Prospects, find_options
from townsfolk.systems.spots import Footing

#: Those who have more options than this are few, and are searched for twice.
MOST_ROOM_FOR_ALL = 256
#: The types of the fields of `Options`, from `agent` on.
_COLUMNS = (np.dtype(np.int64), *(FOUND[name] for name in FOUND.names or ()))


@dataclass
class Latitude:
    """Room for the options of one agent. It grows to the most that any has had."""

    options: int = 16


def options_for(world: World, rows: Rows, conditional: Bool, wishes_aside: bool = False) -> Options:
    """With `wishes_aside`, also what an agent could do but has neither need nor plan for."""
    kit, grid, latitude = world[Prospects], world[Grid], world[Latitude]
    land = grid.regions, world[Footing].regions(grid, kit.places), conditional, world.clock.seconds
    part, luck = world.threads.over(len(rows), grain=8), luck_of(world, "exploring")
    sizes, lack = np.empty(len(rows), np.int64), np.empty(len(rows), np.float32)
    room = np.arange(0, len(rows) * latitude.options + 1, latitude.options)
    while True:
        found = np.empty(room.item(-1), FOUND)
        find_options(part, kit, found, room, sizes, lack, rows, *land, luck, wishes_aside)
        first, fit = _add_up(sizes, room)
        if fit:
            break
        room = offsets(needed := np.maximum(sizes * 5 // 4, np.diff(room)))
        latitude.options = min(int(needed.max()), MOST_ROOM_FOR_ALL)
    count = first.item(-1)
    options = Options(rows, first, lack, *[np.empty(count, dtype) for dtype in _COLUMNS])
    _close_up(world.threads.over(len(rows), grain=100), found, room, options)
    return options


@kernel
def _add_up(sizes: Int64, room: Int64) -> tuple[Int64, bool]:
    """The offsets of some sizes, and whether each fits its room."""
    first, fit = np.zeros(len(room), np.int64), True
    for index, size in enumerate(sizes):
        first[index + 1] = first[index] + size
        fit &= size <= room[index + 1] - room[index]
    return first, fit


@kernel
def _close_up(part: Part, found: Array, room: Int64, options: Options) -> None:
    low, high = own_part(part)
    for index in range(low, high):
        prefetch_span(found, ahead(room, index), 16)
        for at in run_of(options.first, index):
            option = found[room[index] + at - options.first[index]]
            options.agent[at], options.activity[at] = options.rows[index], option.activity
            options.place[at], options.x[at], options.y[at] = option.place, option.x, option.y
            options.seconds_away[at], options.block[at] = option.away, option.block
