"""Sorting a file's features by what they are, and putting them in tile coordinates."""

import math
from dataclasses import dataclass, field

import numpy as np
import shapely

from townsfolk.components.geography import METRES_PER_DEGREE, Geography
from townsfolk.worlds import limits
from townsfolk.worlds.files import refuse
from townsfolk.worlds.readers.osm.extract import Extract, Feature, fits_grid, require_within_grid
from townsfolk.worlds.readers.osm.tags import Tags, first_match, look_up, number, tag_table

#: Ways are kept this many metres beyond the buildings, since they may join there.
MARGIN = 200
#: A tunnel at ground level that is no longer than this many metres goes through a building.
LONGEST_PASSAGE = 80
ALLOWED = ("yes", "designated", "permissive", "destination")
FORBIDDEN = ("no", "private", "use_sidepath")


@dataclass
class Layers:
    geography: Geography = field(init=False)
    #: Height and width, in tiles.
    shape: tuple[int, int] = field(init=False)
    ways: list[Feature] = field(default_factory=list)
    squares: list[Feature] = field(default_factory=list)
    buildings: list[Feature] = field(default_factory=list)
    parks: list[Feature] = field(default_factory=list)
    water: list[Feature] = field(default_factory=list)
    waterways: list[Feature] = field(default_factory=list)
    coast: list[Feature] = field(default_factory=list)
    barriers: list[Feature] = field(default_factory=list)
    venues: list[Feature] = field(default_factory=list)
    entrances: list[Feature] = field(default_factory=list)


def layers_of(extract: Extract) -> Layers:
    layers = Layers()
    for feature in extract.features:
        _sort(feature, layers)
    if not (layers.ways or layers.squares):
        mend = "Export the ways that have a `highway` tag too."
        raise refuse(extract.path, "it has no street or path to walk on", mend=mend)
    if not layers.buildings:
        mend = "Export the buildings too, or choose an area where they are mapped."
        raise refuse(extract.path, "it has no building to live in", mend=mend)
    _set_frame(extract, layers)
    # Lines are cut near the map, so that a very long one costs nothing.
    near = shapely.box(-10, -10, layers.shape[1] + 10, layers.shape[0] + 10)
    for part in ("point", "line", "area"):
        shapes = shapely.transform(
            np.array([getattr(feature, part) for feature in extract.features], object),
            lambda degrees: np.column_stack(layers.geography.tiles(*degrees.T)),
        )
        if part == "line":
            shapes = shapely.clip_by_rect(shapes, *near.bounds)
        for feature, shape in zip(extract.features, shapes, strict=True):
            setattr(feature, part, shape)
    return layers


def is_tunnel(tags: Tags) -> bool:
    return tags.get("tunnel", "no") not in ("no", "building_passage")


def is_bridge(tags: Tags) -> bool:
    return tags.get("bridge", "no") != "no"


def is_passage(way: Feature) -> bool:
    """Whether a way is mapped as going through a building, at the level of the street."""
    tags, metres = way.tags, way.line.length * tag_table().metres_per_tile
    if tags.get("tunnel") == "building_passage":
        return True
    roofed = is_tunnel(tags) or tags.get("covered", "no") != "no"
    level = number(tags, "layer") == number(tags, "level") == 0 and tags.get("highway") != "steps"
    return roofed and level and metres <= LONGEST_PASSAGE


def _sort(feature: Feature, layers: Layers) -> None:
    table, tags = tag_table(), feature.tags
    has_line = feature.line is not None and not feature.line.is_empty
    if feature.area is not None:
        if _is_solid(tags):
            layers.buildings.append(feature)
        elif first_match(tags, table.water):
            layers.water.append(feature)
        elif first_match(tags, table.parks) and tags.get("access") not in FORBIDDEN:
            layers.parks.append(feature)
        elif (tags.get("area") == "yes" or not has_line) and _is_walkable(tags):
            layers.squares += [feature] * (not is_tunnel(tags) and number(tags, "layer") >= 0)
    if has_line:
        if _is_walkable(tags):
            layers.ways.append(feature)
        elif first_match(tags, table.barriers):
            layers.barriers.append(feature)
        elif first_match(tags, table.waterways) and not is_tunnel(tags):
            layers.waterways.append(feature)
        elif tags.get("natural") == "coastline":
            layers.coast.append(feature)
    if (feature.point or feature.area) and look_up(tags, table.venues):
        layers.venues.append(feature)
    if feature.point and tags.get("entrance") in ("yes", "main", "staircase", "home", "shop"):
        layers.entrances.append(feature)


def _is_solid(tags: Tags) -> bool:
    below = number(tags, "layer") < 0 and number(tags, "building:levels") <= 0
    above = number(tags, "building:min_level") > 0
    is_open = "building" not in tags or first_match(tags, tag_table().open_buildings)
    return not (is_open or below or above)


def _is_walkable(tags: Tags) -> bool:
    if tags.get("foot", tags.get("access")) in FORBIDDEN or tags.get("indoor", "no") != "no":
        return False
    if first_match(tags, tag_table().paths):
        return True
    allowed = tags.get("foot") in ALLOWED or tags.get("sidewalk") in (
        "both",
        "left",
        "right",
        "yes",
    )
    not_for_walking = tags.get("motorroad") == "yes" or (
        is_tunnel(tags) and number(tags, "layer") < 0
    )
    return bool(first_match(tags, tag_table().roads)) and (allowed or not not_for_walking)


def _set_frame(extract: Extract, layers: Layers) -> None:
    """The map covers the buildings, and the ways and parks near them."""
    table = tag_table()
    built = shapely.total_bounds([building.area for building in layers.buildings])
    require_within_grid(extract.path, tuple(built))
    if not abs(built[3]) < 85:
        raise refuse(extract.path, "it lies too near a pole to be drawn flat")
    used = shapely.total_bounds(
        [way.line for way in layers.ways]
        + [each.area for each in (*layers.squares, *layers.parks, *layers.buildings)]
    )
    metre = np.array([1 / math.cos(math.radians(built[3])), 1]) / METRES_PER_DEGREE
    margin, edge = MARGIN * metre, 5 * table.metres_per_tile * metre
    low, high = (
        np.maximum(used[:2] - edge, built[:2] - margin),
        np.minimum(used[2:] + edge, built[2:] + margin),
    )
    west, south, east, north = (*low, *high) if fits_grid((*low, *high)) else built
    layers.geography = Geography(
        west=(west + 180) % 360 - 180,
        north=north,
        metres_per_tile=table.metres_per_tile,
        attribution=table.attribution,
    )
    width, height = np.ceil(layers.geography.tiles(east, south)).clip(1, limits.MAP_SIDE)
    layers.shape = (int(height), int(width))
