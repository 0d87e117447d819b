"""Assigning places to households, and setting the capacity of beds."""

import numpy as np

from townsfolk.components.activities import Activities
from townsfolk.components.places import Atlas, Places
from townsfolk.ecs import NONE, Array, Int32
from townsfolk.ecs.arrays import offsets
from townsfolk.worlds.compile.activities import ObjectWords
from townsfolk.worlds.compile.layout import UNSET
from townsfolk.worlds.schema.scenario import ActivitySpec


def sector_of(places: Places, place: Array) -> Int32:
    """The outermost place that contains each given place."""
    while len(inner := np.flatnonzero(places.parent[place] != NONE)):
        place = place.copy()
        place[inner] = places.parent[place[inner]]
    return place.astype(np.int32)


def assign_households(places: Places, homes: Int32, activities: Activities) -> None:
    """Fill in the households and capacities that the scenario did not set."""
    every = np.arange(len(places.parent))
    dwelling = places.dwelling
    living_at = np.bincount(homes[homes != NONE], minlength=len(every))
    cumulative = offsets(living_at)
    living_in = cumulative[places.end] - cumulative[every]
    inhabited = np.isin(dwelling, dwelling[homes[homes != NONE]])

    unassigned = places.household == UNSET
    places.household[unassigned] = np.where(inhabited, dwelling, NONE)[unassigned]

    # A bed belongs to everyone who lives in its room, and has space for all of them.
    beds = np.unique(places.offer_place[activities.sleep[places.offer_activity]])
    beds = beds[inhabited[beds]]
    room = places.area[beds]
    sleepers = living_in[room] + living_at[dwelling[beds]] * (room != dwelling[beds])
    places.household[beds] = room
    unsized = places.capacity[beds] == UNSET
    places.capacity[beds[unsized]] = np.maximum(sleepers, 1)[unsized]

    unsized = places.capacity == UNSET
    places.capacity[unsized] = (places.first_tile[places.end] - places.first_tile[every])[unsized]


def reserve_for_staff(atlas: Atlas, specs: dict[str, ActivitySpec]) -> None:
    """In a public building with tables for its guests, the stove is not for them."""
    places, for_guests = atlas.places, ObjectWords(specs, staff=False)
    for activity, spec in enumerate(specs.values()):
        if not spec.staff_words:
            continue
        for_staff = ObjectWords({"": spec.model_copy(update={"words": []})})
        public = places.offer_place[places.offer_activity == activity]
        public = public[places.household[public] == NONE]
        names = [atlas.names[place] for place in public]
        behind = np.array(
            [
                bool(for_staff.offered_by(n)) and activity not in for_guests.offered_by(n)
                for n in names
            ],
            bool,
        )
        sector = sector_of(places, public)
        behind &= np.isin(sector, sector[~behind]) & (places.owner[public] == NONE)
        places.household[public[behind]] = sector[behind]
