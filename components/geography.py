"""Where on the Earth a map lies."""

import math

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from townsfolk.components.settings import Strict
from townsfolk.ecs import Array, Float64

#: Of latitude, on a sphere of the Earth's mean radius.
METRES_PER_DEGREE = 111_195.08
AXES = ("longitude", "latitude")
#: About a centimetre.
DECIMALS = 7


class Geography(Strict):
    """North is up, and a tile is a square at the latitude of the top edge. Over a city that is close."""

    #: In degrees: the top left corner of the tile (0, 0).
    west: float = Field(ge=-180, le=180)
    north: float = Field(gt=-89, lt=89)
    metres_per_tile: float = Field(2, gt=0, le=1000)
    #: Whom the map must be credited to, wherever it is shown.
    attribution: str = Field("", max_length=500)

    def degrees(self, x: ArrayLike, y: ArrayLike) -> tuple[Float64, Float64]:
        """The longitude and latitude of points in tiles. The middle of a tile is at 0.5."""
        across, down = self._degrees_per_tile()
        longitude = (self.west + np.asarray(x, float) * across + 180) % 360 - 180
        return longitude, self.north - np.asarray(y, float) * down

    def tiles(self, longitude: ArrayLike, latitude: ArrayLike) -> tuple[Float64, Float64]:
        """The other way round."""
        across, down = self._degrees_per_tile()
        east = (np.asarray(longitude, float) - self.west + 180) % 360 - 180
        return east / across, (self.north - np.asarray(latitude, float)) / down

    def _degrees_per_tile(self) -> tuple[float, float]:
        down = self.metres_per_tile / METRES_PER_DEGREE
        return down / math.cos(math.radians(self.north)), down


def degrees_of(geography: Geography, x: ArrayLike, y: ArrayLike) -> dict[str, Array]:
    """Of the middle of some tiles."""
    degrees = geography.degrees(np.add(x, 0.5), np.add(y, 0.5))
    return {axis: values.round(DECIMALS) for axis, values in zip(AXES, degrees, strict=True)}
