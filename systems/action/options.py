"""What agents could do next, as the columns of `Options`."""

from dataclasses import dataclass

import numpy as np

from townsfolk.components.activities import EXPLORE
from townsfolk.components.space import Grid
from townsfolk.ecs import Array, Bool, Float32, Int64, Rows, World
from townsfolk.ecs.arrays import offsets, where
from townsfolk.ecs.world import stream_seed
from townsfolk.minds import Options
from townsfolk.systems.action.kernels.option_search import (
    OPTION_RECORD,
    OptionSearchParams,
    find_options,
)
from townsfolk.systems.action.kernels.options import offsets_if_fit, pack_options
from townsfolk.systems.routing.travel import PLAIN_TIMES, Travel
from townsfolk.systems.space.standing_tiles import TileRegions

#: The limit of `OptionCapacity`. The few agents that have more options are searched twice.
MAX_CAPACITY = 256
#: The types of the fields of `Options`, from `agent` on.
_COLUMNS = (np.dtype(np.int64), *(OPTION_RECORD[name] for name in OPTION_RECORD.names or ()))


@dataclass
class OptionCapacity:
    """The buffer size for one agent's options. It grows when an agent has more."""

    options: int = 16


def options_for(world: World, rows: Rows, conditional: Bool, wishes_aside: bool = False) -> Options:
    """List the activities that each agent wants or has planned, and where it can do them.

    An activity needs no place, or a place that the agent knows, can reach, may use and will find
    open. Exploring is an option when no known place serves a low need. `conditional` flags the
    activities that a condition may still forbid. With `wishes_aside`, also list the activities that
    the agent neither wants nor has planned.
    """
    found, buffer_first, first, lack = _search(world, rows, conditional, wishes_aside)
    count = first.item(-1)
    options = Options(rows, first, lack, *[np.empty(count, dtype) for dtype in _COLUMNS])
    pack_options(world.threads.over(len(rows), grain=100), found, buffer_first, options)
    return _with_hosts_times(world, options) if world[Travel].host else options


def _with_hosts_times(world: World, options: Options) -> Options:
    """Where an agent would explore is known only after the search, so the host is asked now."""
    own = where(options.activity == EXPLORE)
    goals = np.column_stack((options.x[own], options.y[own]))
    options.seconds_away[own] = world[Travel].seconds_to(world, options.agent[own], goals)
    return options.keep(np.isfinite(options.seconds_away))


def _search(
    world: World, rows: Rows, conditional: Bool, include_unwanted: bool
) -> tuple[Array, Int64, Int64, Float32]:
    """Search into a buffer for each agent, and again with larger buffers if any overflows.

    Returns the buffers, where each starts, and the `first` and `lack` of `Options`.
    """
    params, grid, capacity = world[OptionSearchParams], world[Grid], world[OptionCapacity]
    tile_regions = world[TileRegions].regions(grid, params.places)
    travel = world[Travel]
    times = PLAIN_TIMES if travel.is_plain(world) else travel.times(world, rows)
    context = grid.regions, tile_regions, conditional, world.clock.seconds, times
    part, seed = world.threads.over(len(rows), grain=8), stream_seed(world, "exploring")
    sizes, lack = np.empty(len(rows), np.int64), np.empty(len(rows), np.float32)
    buffer_first = np.arange(0, len(rows) * capacity.options + 1, capacity.options)
    while True:
        found = np.empty(buffer_first.item(-1), OPTION_RECORD)
        find_options(
            part, params, found, buffer_first, sizes, lack, rows, *context, seed, include_unwanted
        )
        first, fit = offsets_if_fit(sizes, buffer_first)
        if fit:
            return found, buffer_first, first, lack
        buffer_first = offsets(needed := np.maximum(sizes * 5 // 4, np.diff(buffer_first)))
        capacity.options = min(int(needed.max()), MAX_CAPACITY)
