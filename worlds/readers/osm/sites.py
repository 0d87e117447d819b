"""Finding the homes, venues and parks of a map, with their names, hours and floor areas."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely

from townsfolk.components.places import SEPARATOR
from townsfolk.ecs import NONE
from townsfolk.worlds.readers.osm.extract import Extract, Feature
from townsfolk.worlds.readers.osm.hours import ALWAYS, Hours, monday_hours
from townsfolk.worlds.readers.osm.layers import Layers
from townsfolk.worlds.readers.osm.tags import BuildingUse, Tags, look_up, number, tag_table

HOME, PARK = "home", "park"
#: In tiles: how far outside a building one of its venues may be mapped.
NEAR_A_BUILDING = 3
#: In square metres. A smaller building is taken for a shed.
SMALLEST_HOME = 20
METRES_PER_LEVEL = 3
LONGEST_NAME = 120


@dataclass
class Site:
    """What becomes one sector."""

    kind: str
    tags: Tags
    shape: Any
    #: In square metres.
    floor: float
    building: int = NONE
    #: None if it is shut on Mondays.
    hours: Hours | None = ALWAYS
    name: str = ""
    #: As (x, y), from the entrance inwards.
    tiles: list[tuple[int, int]] = field(default_factory=list)


def find_sites(extract: Extract, layers: Layers) -> list[Site]:
    """Homes come first. A venue that is in no building adds a small one to `layers`."""
    table, buildings = tag_table(), list(layers.buildings)
    uses = [look_up(each.tags, table.buildings) or BuildingUse() for each in buildings]
    floors = [_floor(each, use) for each, use in zip(buildings, uses, strict=True)]
    venues = _venues(layers, floors)
    taken = {(venue.building, venue.kind) for venue in venues}
    homes = []
    for index, (each, use, floor) in enumerate(zip(buildings, uses, floors, strict=True)):
        if use.homes and _square_metres(each.area) >= SMALLEST_HOME:
            homes.append(Site(HOME, each.tags, each.area, floor * use.homes, index))
        rest = floor * (1 - use.homes)
        if use.kind and rest >= table.kinds[use.kind].floor:
            if use.homes:
                # The building's name and hours are not those of its offices.
                venues.append(Site(use.kind, _address_tags(each.tags), each.area, rest, index))
            elif (index, use.kind) not in taken:
                venues.append(Site(use.kind, each.tags, each.area, rest, index))
    if not homes:
        extract.warn("no building is mapped as a home, so people live in all of them")
        homes = [Site(HOME, b.tags, b.area, floors[i], i) for i, b in enumerate(buildings)]
    _set_hours(extract, venues)
    parks = [Site(PARK, each.tags, each.area, _square_metres(each.area)) for each in layers.parks]
    return homes + venues + parks


def give_names(sites: list[Site], layers: Layers) -> None:
    """A site without a name is called by its address or its street. Repeats are numbered."""
    streets = [way for way in layers.ways if way.tags.get("name") and not way.line.is_empty]
    tree, used = shapely.STRtree([way.line for way in streets]), Counter[str]()
    for site in sites:
        tags, kind = site.tags, site.kind.title()
        name, street = plain(tags.get("name", "")), plain(tags.get("addr:street", ""))
        if house := street and plain(tags.get("addr:housenumber", "")):
            name = (
                f"{house} {street}" if site.kind == HOME else name or f"{kind} at {house} {street}"
            )
        if not name:
            if not street and streets:
                street = plain(streets[tree.nearest(site.shape)].tags["name"])
            kind = "House" if site.kind == HOME else kind
            name = f"{kind} on {street}" if street else kind
        # In a table, these would be read as a formula or a number.
        if re.match(r"[=+@-]|[\d.e+-]+$", name, re.IGNORECASE):
            name = f"{kind} {name}"
        site.name = name = name[:LONGEST_NAME].strip()
        while used[site.name.casefold()]:
            used[name.casefold()] += 1
            site.name = f"{name} ({used[name.casefold()]})"
        used[site.name.casefold()] += 1


def plain(text: str) -> str:
    """Text on one line that can be part of an address."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).replace(SEPARATOR, "-").split())


def _venues(layers: Layers, floors: list[float]) -> list[Site]:
    table, sites = tag_table(), []
    areas = np.array([building.area for building in layers.buildings], object)
    tree, frame = shapely.STRtree(areas), shapely.box(0, 0, *layers.shape[::-1])
    for venue in layers.venues:
        kind, shape = look_up(venue.tags, table.venues) or "", venue.point or venue.area
        middle, floor = shape.representative_point(), table.kinds[kind].floor
        if not frame.contains(middle):
            continue
        # An area may be a building, or grounds with several.
        under = tree.query(shape) if venue.area else np.empty(0, int)
        under = under[shapely.intersects(shape, shapely.point_on_surface(areas[under]))]
        if len(under):
            building = max(under.tolist(), key=floors.__getitem__)
            floor = sum(floors[index] for index in under)
        elif len(near := tree.query_nearest(middle, max_distance=NEAR_A_BUILDING)):
            building = min(near.tolist(), key=lambda index: areas[index].area)
        else:
            building = len(layers.buildings)
            layers.buildings.append(Feature({}, area=middle.buffer(1.5, cap_style="square")))
        sites.append(Site(kind, venue.tags, shape, floor, building))
    return sites


def _set_hours(extract: Extract, venues: list[Site]) -> None:
    unread = []
    for venue in venues:
        venue.hours = tag_table().kinds[venue.kind].hours
        if text := venue.tags.get("opening_hours"):
            try:
                venue.hours = monday_hours(text)
            except ValueError:
                unread.append(text)
    if unread:
        extract.warn(
            f"places that get the usual hours of their kind, since their own are not understood: "
            f"{len(unread):,}, such as {unread[0][:60]!r}"
        )


def _address_tags(tags: Tags) -> Tags:
    return {key: value for key, value in tags.items() if key.startswith("addr:")}


def _floor(building: Feature, use: BuildingUse) -> float:
    tags = building.tags
    levels = number(tags, "building:levels") or number(tags, "height") // METRES_PER_LEVEL
    return _square_metres(building.area) * (levels if levels >= 1 else use.levels)


def _square_metres(area: Any) -> float:
    return float(area.area * tag_table().metres_per_tile ** 2)
