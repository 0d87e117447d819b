"""The table that says what each tag means."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, Literal, TypeVar

from townsfolk.components.settings import Strict
from townsfolk.worlds.files import read_document
from townsfolk.worlds.library import DATA
from townsfolk.worlds.schema.times import TimeOfDay

Tags = Mapping[str, str]
T = TypeVar("T")


class Kind(Strict):
    activities: list[str]
    hours: tuple[TimeOfDay, TimeOfDay]
    floor: float
    staff: str
    serves: list[str] = []


class BuildingUse(Strict):
    levels: float = 1
    homes: float = 0
    kind: str = ""


class Visit(Strict):
    near: Literal["home", "work"]
    open: tuple[TimeOfDay, TimeOfDay]


class TagTable(Strict):
    """The keys are explained in osm.toml."""

    attribution: str
    metres_per_tile: float
    kilometres_per_hour: float
    grass_speed: float
    steps_speed: float
    detour: float
    home_activities: list[str]
    park_activities: list[str]
    floor_per_resident: float
    most_residents_unless_given: int
    metres_to_work: float
    metres_to_venue: float
    parks: list[str]
    water: list[str]
    barriers: list[str]
    open_buildings: list[str]
    waterways: dict[str, float]
    paths: dict[str, float]
    roads: dict[str, float]
    kinds: dict[str, Kind]
    venues: dict[str, str]
    buildings: dict[str, BuildingUse]
    visits: dict[str, Visit]
    routine: list[dict[str, Any]]

    def keys_in_use(self) -> set[str]:
        lists = (self.parks, self.water, self.barriers)
        tables = (self.waterways, self.paths, self.roads, self.venues, self.buildings)
        return {tag.partition("=")[0] for tags in (*lists, *tables) for tag in tags}


@cache
def tag_table() -> TagTable:
    return TagTable.model_validate(read_document(DATA / "osm.toml"))


def first_match(tags: Tags, listed: Iterable[str]) -> str | None:
    """The first of the listed tags that a thing has."""
    own = {f"{key}={each}" for key, value in tags.items() for each in (value, "*")}
    return next((tag for tag in listed if tag in own), None)


def look_up(tags: Tags, table: Mapping[str, T]) -> T | None:
    return table.get(first_match(tags, table) or "")


def number(tags: Tags, key: str, otherwise: float = 0) -> float:
    """The first number of a tag such as "3", "-1;0" or "12 m"."""
    try:
        value = float(tags[key].replace(";", " ").replace(",", ".").split()[0])
    except (LookupError, ValueError):
        return otherwise
    return value if abs(value) < 1000 else otherwise
