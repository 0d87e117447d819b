"""Reading a file's nodes, ways and multipolygons as shapes in longitude and latitude."""

import math
from array import array
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from townsfolk.components.geography import METRES_PER_DEGREE
from townsfolk.ecs import Array, Problem, TownsfolkError
from townsfolk.ecs.extras import optional
from townsfolk.worlds import limits
from townsfolk.worlds.files import refuse
from townsfolk.worlds.readers.osm.tags import Tags, tag_table

CUT_SMALLER = (
    "Cut out a part, as with: osmium extract --bbox WEST,SOUTH,EAST,NORTH FILE -o part.osm.pbf"
)
#: West, south, east and north.
Box = tuple[float, float, float, float]


@dataclass
class Feature:
    """A node has a `point`. A way has a `line`, and an `area` if it is closed, as a multipolygon has."""

    tags: Tags
    point: Any = None
    line: Any = None
    area: Any = None


@dataclass
class Extract:
    path: Path
    #: The ground that the file says it covers.
    box: Box | None = None
    features: list[Feature] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def warn(self, message: str, mend: str = "") -> None:
        self.warnings.append(Problem(message, "", str(self.path), mend, warning=True))


def read_extract(path: Path, file_format: str) -> Extract:
    if (size := path.stat().st_size) > limits.FILE_BYTES:
        message = f"{size:,} bytes are more than the limit of {limits.FILE_BYTES:,}"
        raise refuse(path, message, mend=CUT_SMALLER)
    osmium, reader = optional("osmium", "geo"), _Reader(Extract(path))
    try:
        # osmium would download a relative path that looks like a URL.
        reader.read(osmium.FileProcessor(osmium.io.File(str(path.absolute()), file_format)))
    except TownsfolkError:
        raise
    except (RuntimeError, ValueError, IndexError, osmium.InvalidLocationError) as error:
        raise refuse(path, f"not a valid OpenStreetMap file: {error}") from None
    return reader.with_shapes()


def fits_grid(box: Box) -> bool:
    width, height = (side / tag_table().metres_per_tile + 1 for side in _metres(box))
    return max(width, height) <= limits.MAP_SIDE and width * height <= limits.ROUTED_TILES


def require_within_grid(path: Path, box: Box) -> None:
    if not fits_grid(box):
        size, tile = (
            (f"{side / 1000:,.1f}" for side in _metres(box)),
            tag_table().metres_per_tile / 1000,
        )
        most = (
            f"{limits.ROUTED_TILES * tile**2:.0f} km², and {limits.MAP_SIDE * tile:.0f} km a side"
        )
        message = f"it covers {' by '.join(size)} km or more, and the limit is {most}"
        raise refuse(path, message, mend=CUT_SMALLER)


def _metres(box: Box) -> tuple[float, float]:
    west, south, east, north = box
    across = (east - west) * math.cos(math.radians(north))
    return across * METRES_PER_DEGREE, (north - south) * METRES_PER_DEGREE


class _Reader:
    """Keeps every node itself, since osmium's index needs sorted files and ids above 0."""

    def __init__(self, extract: Extract) -> None:
        self._extract, self._keys = extract, tag_table().keys_in_use() | {"entrance"}
        self._ids, self._degrees = array("q"), array("d")
        self._ways: dict[int, tuple[array[int], Tags]] = {}
        self._multipolygons: list[tuple[list[int], Tags]] = []
        self._broken = 0

    def read(self, processor: Any) -> None:
        if (box := processor.header.box()).valid():
            low, high = box.bottom_left, box.top_right
            self._extract.box = (low.lon, low.lat, high.lon, high.lat)
        for count, thing in enumerate(processor, 1):
            if count % 50_000 == 0:
                self._require_small(count)
            if thing.deleted:
                continue
            tags = dict(thing.tags) if len(thing.tags) else {}
            tags = {} if self._keys.isdisjoint(tags) else tags
            if thing.is_node():
                self._add_node(thing.id, thing.location, tags)
            elif thing.is_way():
                self._ways[thing.id] = (array("q", [node.ref for node in thing.nodes]), tags)
            elif thing.is_relation() and tags.get("type") == "multipolygon":
                members = [member.ref for member in thing.members if member.type == "w"]
                self._multipolygons.append((list(dict.fromkeys(members)), tags))

    def with_shapes(self) -> Extract:
        if not self._ids:
            raise refuse(
                self._extract.path, "it has no nodes", mend="Export ways with their nodes."
            )
        ids = np.array(self._ids)
        order = ids.argsort()
        ids, degrees = ids[order], np.array(self._degrees).reshape(-1, 2)[order]
        lines, cut = {}, 0
        for way, (nodes, tags) in self._ways.items():
            at = ids.searchsorted(nodes).clip(max=len(ids) - 1)
            found = ids[at] == nodes
            lines[way] = degrees[at[found]]
            if tags:
                cut += not found.all()
                # A line must not jump over its missing nodes.
                runs = np.split(lines[way], np.flatnonzero(np.diff(np.flatnonzero(found)) > 1) + 1)
                line = shapely.MultiLineString([run for run in runs if len(run) > 1])
                closed = len(nodes) > 3 and nodes[0] == nodes[-1]
                area = self._area([lines[way]]) if closed else None
                self._extract.features.append(Feature(tags, line=line, area=area))
        for members, tags in self._multipolygons:
            parts = [shapely.LineString(lines[m]) for m in members if len(lines.get(m, ())) > 1]
            rings = shapely.get_parts(shapely.line_merge(shapely.MultiLineString(parts)))
            area = self._area([shapely.get_coordinates(ring) for ring in rings])
            self._extract.features.append(Feature(tags, area=area))
        if cut:
            self._extract.warn(
                f"ways that lack some of their nodes, and are drawn in part: {cut:,}"
            )
        if self._broken:
            self._extract.warn(f"broken outlines that were mended or left out: {self._broken:,}")
        return self._extract

    def _add_node(self, node: int, location: Any, tags: Tags) -> None:
        if location.valid():
            # Longitudes go on past 180 degrees, so that a town on that line stays in one piece.
            longitude = location.lon
            if self._ids:
                longitude += 360 * round((self._degrees[0] - longitude) / 360)
            self._ids.append(node)
            self._degrees.extend((longitude, location.lat))
            if tags:
                self._extract.features.append(Feature(tags, shapely.Point(longitude, location.lat)))

    def _require_small(self, count: int) -> None:
        """Refuse a whole region early. A few far nodes, as of a ferry route, do not count."""
        path, box = self._extract.path, self._extract.box
        if count > limits.OSM_ELEMENTS:
            message = f"it has more nodes and ways than the limit of {limits.OSM_ELEMENTS:,}"
            raise refuse(path, message, mend=CUT_SMALLER)
        if self._ids and (box is None or not fits_grid(box)):
            sample = np.array(self._degrees).reshape(-1, 2)[:: count // 50_000]
            require_within_grid(path, tuple(np.percentile(sample, [25, 75], axis=0).ravel()))

    def _area(self, rings: list[Array]) -> Any:
        """What an odd number of rings enclose. An open ring is closed by a straight line."""
        area, whole = None, bool(rings)
        for ring in rings:
            if len(ring) < 3:
                whole = False
                continue
            polygon = shapely.Polygon(ring)
            whole &= bool((ring[0] == ring[-1]).all())
            if not polygon.is_valid:
                whole, polygon = False, shapely.make_valid(polygon).buffer(0)
            area = polygon if area is None else area.symmetric_difference(polygon)
        self._broken += not whole
        return None if area is None or area.is_empty else area
