"""Putting a map's ground, places and residents together as a scenario."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from townsfolk.components.places import SEPARATOR
from townsfolk.components.validation import validate
from townsfolk.ecs import NONE, Array, Problem
from townsfolk.worlds.files import read_document, refuse
from townsfolk.worlds.generators.town import households_of, personal_columns, require_town_size
from townsfolk.worlds.library import DATA
from townsfolk.worlds.readers.osm.extract import Extract, read_extract
from townsfolk.worlds.readers.osm.ground import draw_ground
from townsfolk.worlds.readers.osm.layers import layers_of
from townsfolk.worlds.readers.osm.residents import WORK, Residents, settle, share_out
from townsfolk.worlds.readers.osm.rooms import grow_rooms, open_entrances
from townsfolk.worlds.readers.osm.sites import HOME, PARK, Site, find_sites, give_names, plain
from townsfolk.worlds.readers.osm.tags import tag_table
from townsfolk.worlds.readers.osm.tiles import GRASS, GROUND, STEPS, WALLS
from townsfolk.worlds.readers.populations import population_of
from townsfolk.worlds.schema.scenario import Scenario

#: The tiles of a venue's room, if its building has them.
VENUE_TILES = 12
#: In square metres of floor.
FLOOR_PER_GUEST, CROWDED_BELOW = 4, 10


@dataclass
class City:
    path: Path
    #: The keys of a scenario, but for its populations.
    document: dict[str, Any]
    #: The table of each role's members.
    tables: dict[str, dict[str, Array]]
    warnings: list[Problem]

    def scenario(self) -> Scenario:
        crowd = [population_of(table, {"role": role}, 0) for role, table in self.tables.items()]
        scenario = validate(Scenario, self.document | {"populations": crowd}, str(self.path))
        scenario.origin.file, scenario.origin.warnings = str(self.path), self.warnings
        return scenario


def read_city(path: Path, file_format: str, agents: int | None) -> City:
    """The same city for the same file and number of agents, whatever the seed of the run."""
    if agents is not None:
        require_town_size(agents)
    table, town = tag_table(), read_document(DATA / "town.toml")
    extract = read_extract(path, file_format)
    layers = layers_of(extract)
    sites = find_sites(extract, layers)
    ground = draw_ground(extract, layers)
    sites = open_entrances(extract, layers, ground, sites)
    give_names(sites, layers)
    household, building = _households(extract, sites, agents)
    counts = np.bincount(building, minlength=len(sites))
    sizes = [
        # A block's entrance belongs to no flat.
        count + 1 if site.kind == HOME else 0 if site.kind == PARK else VENUE_TILES
        for site, count in zip(sites, counts.tolist(), strict=True)
    ]
    grow_rooms(ground, sites, sizes)
    residents = settle(extract, sites, building[household], town["roles"])
    places, addresses = _homes(sites, counts)
    tiles_per_minute = table.kilometres_per_hour * 1000 / 60 / table.metres_per_tile
    document = {
        "name": plain(path.name.partition(".")[0])[:100] or "City",
        "description": f"Made from a map that is {table.attribution}.",
        "settings": town["settings"]
        | {"diagonal": True, "tiles_per_minute": round(tiles_per_minute, 1)},
        "activities": town["activities"],
        "roles": {role: {"routine": _routine(town, role, residents)} for role in residents.roles},
        "places": _venues(sites, residents) + places,
        "map": {
            "geography": layers.geography.model_dump(),
            "detour": table.detour,
            "walls": WALLS,
            "ground": GROUND,
            "speeds": {chr(GRASS): table.grass_speed, chr(STEPS): table.steps_speed},
            "rows": ground.rows(),
        },
    }
    own = personal_columns(household, town)
    columns = {"name": own.pop("name"), "home": addresses[household]}
    return City(path, document, _tables(sites, residents, columns, own), extract.warnings)


def _households(extract: Extract, sites: list[Site], agents: int | None) -> tuple[Array, Array]:
    """The household of each agent, and the site of each household."""
    table, floors = tag_table(), np.array([site.floor for site in sites if site.kind == HOME])
    if not len(floors):
        mend = "Choose an area in which the streets reach the houses."
        raise refuse(extract.path, "no home can be reached from its streets", mend=mend)
    if agents is None:
        fit = floors.sum() // table.floor_per_resident
        agents = int(np.clip(fit, 1, table.most_residents_unless_given))
    if (each := floors.sum() / agents) < CROWDED_BELOW:
        message = f"the homes are crowded: each of {agents:,} agents has {each:.1f} m² of floor"
        extract.warn(message, "Ask for fewer agents, or use a larger area.")
    household = households_of(agents)
    return household, share_out(int(household[-1]) + 1, floors)


def _homes(sites: list[Site], counts: Array) -> tuple[list[dict[str, Any]], Array]:
    """The places, and each household's address. Households share flats if there are too few tiles."""
    places: list[dict[str, Any]] = []
    addresses, activities = list[str](), tag_table().home_activities
    for site, count in zip(sites, counts.tolist(), strict=True):
        if site.kind != HOME:
            continue
        place = {"address": site.name, "tiles": site.tiles}
        if count <= 1 or len(site.tiles) <= 2:
            places.append(place | {"activities": activities, "private": True})
            addresses += [site.name] * count
            continue
        flats = [f"{site.name}{SEPARATOR}flat {n}" for n in range(1, len(site.tiles))]
        places.append(place | {"tiles": site.tiles[:1]})
        places += [
            {"address": flat, "tiles": [tile], "dwelling": True, "activities": activities}
            for flat, tile in zip(flats, site.tiles[1:], strict=True)
        ]
        addresses += [flats[n % len(flats)] for n in range(count)]
    return places, np.array(addresses, object)


def _venues(sites: list[Site], residents: Residents) -> list[dict[str, Any]]:
    table, given = tag_table(), np.concatenate(list(residents.places.values()))
    users = np.bincount(given[given != NONE], minlength=len(sites)).tolist()
    places = []
    for site, count in zip(sites, users, strict=True):
        place: dict[str, Any] = {"address": site.name}
        if site.kind == HOME:
            continue
        if site.kind == PARK:
            place |= {"activities": table.park_activities, "outdoors": True}
        elif site.hours:
            place["activities"] = table.kinds[site.kind].activities
            # Others find it too, so it has room for more than those who were given it.
            place["capacity"] = count + int(min(site.floor / FLOOR_PER_GUEST, 1000)) + 1
            if site.hours[0] != site.hours[1]:
                place["hours"] = [f"{each:%H:%M}" for each in site.hours]
        places.append(place | {"tiles": site.tiles})
    return places


def _routine(town: dict[str, Any], role: str, residents: Residents) -> list[dict[str, Any]]:
    """A meal with no place on the map is eaten anywhere. Other such blocks are left out."""
    keys = {None, *residents.places}
    daily = [
        {key: value for key, value in block.items() if key != "place" or value in keys}
        for block in tag_table().routine
    ]
    others = [*town["roles"][role]["routine"], *town["leisure"]]
    return daily + [block for block in others if block.get("place") in keys]


def _tables(
    sites: list[Site], residents: Residents, first: dict[str, Array], last: dict[str, Array]
) -> dict[str, dict[str, Array]]:
    names, tables = np.array([site.name for site in sites], object), {}
    given = {f"places.{key}": names[places] for key, places in residents.places.items()}
    for role, members in residents.roles.items():
        tables[role] = {key: column[members] for key, column in (first | given | last).items()}
        if residents.places[WORK][members[0]] == NONE:
            del tables[role][f"places.{WORK}"]
    return tables
