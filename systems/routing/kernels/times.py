"""The travel times that decisions read."""

from dataclasses import dataclass

import numpy as np

from townsfolk.ecs import NONE, Bool, Float32, Int32, Int64, own_part
from townsfolk.ecs.native.compiler import inline, kernel, subroutine
from townsfolk.ecs.native.parallel import Part
from townsfolk.ecs.native.structs import Struct
from townsfolk.systems.routing.ground import Ground, may_enter, tile_number
from townsfolk.systems.routing.kernels.heap import pop, push
from townsfolk.systems.routing.kernels.search import tiles_apart
from townsfolk.systems.routing.zones import Zones

#: Where times come from: the distance in tiles, the zones, or a host.
BY_DISTANCE, BY_ZONES, BY_HOST = range(3)


@dataclass(frozen=True)
class TravelTimes(Struct):
    """From where each of some agents starts. Only the arrays of its `source` are filled."""

    source: int
    #: By zones: traveller `i` needs `table[row[i], zone] * scale[i]` seconds from centre to centre.
    table: Float32
    row: Int32
    scale: Float32
    #: For one that is on a link, the time until it comes out.
    wait: Float32
    stride: int
    diagonal: bool
    zone_at: Int32
    centre: Int32
    slowness: Float32
    #: By a host: the seconds for each `i << 32 | place`, which are sorted.
    pairs: Int64
    seconds: Float32


@inline
def travel_time(
    times: TravelTimes, i: int, x: int, y: int, to_x: int, to_y: int, place: int, pace: float
) -> float:
    """Seconds for traveller `i`, which is at (x, y), to a tile of a place. Infinite if no way leads."""
    if times.source == BY_ZONES:
        return _by_zones(times, i, x, y, to_x, to_y, pace)
    if times.source == BY_HOST and place != NONE:
        return _by_host(times, i << 32 | place)
    return (abs(to_x - x) + abs(to_y - y)) * pace


@subroutine
def _by_zones(
    times: TravelTimes, i: int, x: int, y: int, to_x: int, to_y: int, pace: float
) -> float:
    """The time between the zones' centres, corrected by how much further apart the tiles are."""
    start, goal = tile_number(x, y, times.stride), tile_number(to_x, to_y, times.stride)
    one, other, centre = times.zone_at[start], times.zone_at[goal], times.centre
    if start == goal or one == NONE or other == NONE:
        return 0.0 if start == goal else np.inf
    across, down = centre[other, 0] - centre[one, 0], centre[other, 1] - centre[one, 1]
    further = tiles_apart(to_x - x, to_y - y, times.diagonal)
    further -= tiles_apart(across, down, times.diagonal)
    further *= pace * min(times.slowness[start], times.slowness[goal])
    between = times.table[times.row[i], other] * times.scale[i]
    return float(times.wait[i] + max(between + further, between / 4))


@subroutine
def _by_host(times: TravelTimes, pair: int) -> float:
    low, high = 0, len(times.pairs)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if times.pairs[middle] < pair else (low, middle)
    return times.seconds[low] if low < len(times.pairs) and times.pairs[low] == pair else np.inf


@kernel
def travel_times(
    times: TravelTimes, traveller: Int64, starts: Int32, goals: Int32, pace: Float32
) -> Float32:
    """`travel_time` to some tiles. `starts` and `pace` are by traveller."""
    seconds = np.empty(len(traveller), np.float32)
    for index, i in enumerate(traveller):
        x, y, to_x, to_y = starts[i, 0], starts[i, 1], goals[index, 0], goals[index, 1]
        seconds[index] = travel_time(times, i, x, y, to_x, to_y, NONE, pace[i])
    return seconds


@kernel
def fill_rows(
    part: Part,
    ground: Ground,
    zones: Zones,
    table: Float32,
    rows: Int32,
    start: Int32,
    pace: Float32,
    is_open: Bool,
) -> None:
    """Dijkstra's search from each start zone, into its row of the table."""
    low, high = own_part(part)
    heap, done = np.empty(len(zones.to) + 2, np.int64), np.empty(table.shape[1], np.bool_)
    for i in range(low, high):
        times, passable = table[rows[i]], is_open[i]
        for zone in range(len(times)):
            times[zone], done[zone] = np.inf, False
        times[start[i]], size = 0, push(heap, 0, 0.0, start[i])
        while size:
            zone, size = pop(heap, size)
            for edge in range(zones.first[zone], 0 if done[zone] else zones.first[zone + 1]):
                to = np.uint32(zones.to[edge])
                time = times[zone] + zones.tiles[edge] * pace[i] + zones.seconds[edge]
                if time < times[to] and (
                    len(passable) == 1 or _may_take(ground, zones, passable, edge)
                ):
                    times[to], size = time, push(heap, size, time, int(to))
            done[zone] = True


@inline
def _may_take(ground: Ground, zones: Zones, is_open: Bool, edge: int) -> bool:
    start, end = zones.start[edge], zones.end[edge]
    return bool(is_open[zones.link_gate[edge]]) and may_enter(ground, is_open, start, end)
