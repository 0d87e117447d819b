"""The compiled loops of `space/known_places.py`."""

import numpy as np

from townsfolk.components.activities import Action, Stage
from townsfolk.components.agents import Agent, KnownPlaces, Position, Walk
from townsfolk.components.memory import Senses
from townsfolk.components.places import Atlas, Places, holds, may_use, offers_in
from townsfolk.components.space import MOVES, STRAIGHT_MOVES
from townsfolk.ecs import NONE, Bool, Float64, Int32, Rows, own_part
from townsfolk.ecs.arrays import natural, slots_in
from townsfolk.ecs.native.compiler import inline, kernel
from townsfolk.ecs.native.parallel import Part
from townsfolk.ecs.native.params import SystemParams, via
from townsfolk.ecs.native.prefetch import ahead, prefetch


@inline
def knows(known: KnownPlaces, row: int, places: Places, place: int) -> bool:
    for slot in slots_in(known, row):
        if holds(places, known.place[slot], place):
            return True
    return False


@inline
def place_learned_from(places: Places, place: int) -> int:
    """The place that an agent learns by seeing this one, or NONE if that offers no activity.

    It is the whole room with its objects. Where the room contains other rooms, as a hall does, it
    is only the object that was seen.
    """
    area = places.area[place]
    for inside in range(area + 1, places.end[area]):
        if places.area[inside] != area:
            area = place if place != area else NONE
            break
    offers_nothing = (
        area == NONE or places.first_offer[area] == places.first_offer[places.end[area]]
    )
    return NONE if offers_nothing else int(area)


@inline
def _learn(known: KnownPlaces, row: int, places: Places, place: int, learned: bool) -> None:
    if place == NONE or knows(known, row, places, place):
        return
    # The new place replaces its known parts. With none, a full list drops its oldest learned place.
    start, kept = known.start[row], 0
    must_forget = known.size[row] == known.capacity[row]
    for slot in range(start, start + known.size[row]):
        must_forget &= not holds(places, place, known.place[slot])
    for slot in range(start, start + known.size[row]):
        if holds(places, place, known.place[slot]):
            learned &= known.learned[slot]
        elif must_forget and known.learned[slot]:
            must_forget = False
        else:
            known.place[start + kept] = known.place[slot]
            known.learned[start + kept] = known.learned[slot]
            kept += 1
    if kept < known.capacity[row]:
        known.place[start + kept], known.learned[start + kept] = place, learned
        known.size[row] = kept + 1


@kernel
def add_known_places(
    known: KnownPlaces, rows: Rows, new_places: Int32, places: Places, learned: bool
) -> None:
    for index in range(len(rows)):
        _learn(known, rows[index], places, new_places[index], learned)


class DiscoveryParams(SystemParams):
    known: KnownPlaces
    action: Action
    agent: Agent
    position: Position
    stepped_at: Float64 = via(Walk)
    radius: Int32 = via(Senses)
    places: Places = via(Atlas)


@kernel
def discover_visible_places(
    part: Part, params: DiscoveryParams, blocked: Bool, last_tick: float
) -> None:
    low, high = own_part(part)
    rows, count = np.empty(high - low, np.int64), 0
    for row in range(low, high):
        rows[count] = row
        count += _has_just_moved(params, row, last_tick)
    rows = rows[:count]
    for index in range(count):
        _prefetch_view(params, blocked, natural(ahead(rows, index, 2)))
        _look_four_ways(params, blocked, natural(rows[index]))


@inline
def _has_just_moved(params: DiscoveryParams, row: int, last_tick: float) -> bool:
    # `stepped_at` alone is not enough: a conversation also sets it, to keep its speakers still.
    walked = (params.action.stage[row] == Stage.WALKING) | (params.action.since[row] > last_tick)
    on_ground = params.position.room[row] >= NONE
    return bool(walked & on_ground & (params.stepped_at[row] > last_tick))


@inline
def _prefetch_view(params: DiscoveryParams, blocked: Bool, row: int) -> None:
    position, radius, (height, width) = params.position, params.radius[row], blocked.shape
    prefetch(params.known.place, params.known.start[row])
    for y in range(max(position.y[row] - radius, 0), min(position.y[row] + radius + 1, height)):
        prefetch(blocked, y * width + position.x[row])
        prefetch(params.places.at, y * width + position.x[row])


@inline
def _look_four_ways(params: DiscoveryParams, blocked: Bool, row: int) -> None:
    """Learn the usable places in each straight direction, up to the radius or the first wall."""
    known, agent, position, places = params.known, params.agent, params.position, params.places
    (height, width), previous = blocked.shape, np.int32(NONE)
    for move in range(STRAIGHT_MOVES):
        step_x, step_y, x, y = MOVES[move, 0], MOVES[move, 1], position.x[row], position.y[row]
        to_edge = (width - x, height - y, x + 1, y + 1)[move]
        for distance in range(min(params.radius[row] + 1, to_edge)):
            tile = np.uint32(y + step_y * distance), np.uint32(x + step_x * distance)
            if blocked[tile]:
                break
            place = places.at[tile]
            if place != NONE and place != previous:
                previous = place
                # `knows` is tested first: its data is in the CPU cache, and it is usually true.
                if not knows(known, row, places, places.area[place]) and may_use(
                    places, place, agent.key[row], agent.role[row], agent.home[row]
                ):
                    _learn(known, row, places, place_learned_from(places, place), True)


@kernel
def usable_offers(known: KnownPlaces, row: int, agent: Agent, places: Places) -> Bool:
    """For each offer (an activity at a place): whether the agent knows it and may use it."""
    usable = np.zeros(len(places.offer_place), np.bool_)
    for slot in slots_in(known, row):
        for offer in offers_in(places, known.place[slot]):
            usable[offer] = may_use(
                places, places.offer_place[offer], agent.key[row], agent.role[row], agent.home[row]
            )
    return usable
