"""Positions as longitude and latitude, and tables as GeoJSON."""

from collections.abc import Iterable
from typing import Any, BinaryIO

from townsfolk.components.geography import AXES, Geography
from townsfolk.lab.formats import Record, Table, write_array


def degree_columns(geography: Geography | None, points: Iterable[str]) -> dict[str, Any]:
    return {prefix + axis: float for prefix in points for axis in AXES} if geography else {}


def write_geojson(table: Table, file: BinaryIO) -> int:
    """A feature for each row: a point, or a straight line if the row has two positions."""
    credit = table.geography.attribution if table.geography else ""
    heading = {"type": "FeatureCollection"} | ({"attribution": credit} if credit else {})
    features = (
        {"type": "Feature", "geometry": _geometry(row, table.points), "properties": row}
        for row in table
    )
    return write_array(heading | {"features": []}, features, file)


def _geometry(row: Record, points: tuple[str, ...]) -> Record | None:
    first, *rest = line = [[row[prefix + axis] for axis in AXES] for prefix in points]
    if None in first:
        return None
    return {"type": "LineString" if rest else "Point", "coordinates": line if rest else first}
