"""Positions as longitude and latitude, and tables as GeoJSON."""

from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from townsfolk.components.geography import Geography
from townsfolk.ecs import Array
from townsfolk.lab.formats import Record, Table, write_array

AXES = ("longitude", "latitude")
#: About a centimetre.
DECIMALS = 7


def degrees_of(geography: Geography, x: ArrayLike, y: ArrayLike) -> dict[str, Array]:
    """Of the middle of some tiles."""
    degrees = geography.degrees(np.add(x, 0.5), np.add(y, 0.5))
    return {axis: values.round(DECIMALS) for axis, values in zip(AXES, degrees, strict=True)}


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
