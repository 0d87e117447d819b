"""Generating a town of any size, from districts with homes, workplaces, shops and a park."""

import math
from typing import Any

import numpy as np

from townsfolk.components.needs import NEEDS
from townsfolk.ecs import Array, Problem, TownsfolkError
from townsfolk.ecs.rng import RandomStream, stable_key
from townsfolk.worlds import limits
from townsfolk.worlds.builder import WorldBuilder
from townsfolk.worlds.files import read_document
from townsfolk.worlds.library import DATA, everyday
from townsfolk.worlds.schema.scenario import Scenario

#: One district, a character per lot: "h" is a house, and "-" extends the lot to its left.
DISTRICT = (
    "o-hhhhhhhhhh",
    "hhhhhhhhhhhh",
    "hhhhCShhhhhh",
    "hhhhhhg-hhhh",
    "hhhhPhhhhhhh",
    "hhhhhhhhhhhh",
    "u-hhhhhhhhw-",
)
KINDS = {
    "h": "house",
    "o": "office",
    "w": "works",
    "u": "college",
    "C": "cafe",
    "P": "pub",
    "S": "shop",
    "g": "park",
}
LOT_WIDTH, LOT_HEIGHT = 7, 8
#: A side street comes after this many lots.
LOTS_PER_BLOCK, SIDE_STREET = 4, 2
HOUSEHOLD_SIZES = (2, 3, 1, 4, 2, 3)
#: Each role's share of the people, and the kinds of building where it works.
ROLES = {
    "clerk": (0.29, ("office",)),
    "maker": (0.27, ("works",)),
    "assistant": (0.09, ("cafe", "pub", "shop")),
    "student": (0.17, ("college",)),
    "pensioner": (0.18, ()),
}
LEISURE_PLACES = ("cafe", "pub", "shop", "park")
COMMUTER_SHARE = 0.5
SPREAD_OF_HOURS, SPREAD_OF_TRAITS, SPREAD_OF_MOOD = 1.0, 0.2, 0.2


def generate_town(agents: int = 1000) -> Scenario:
    """The same town for the same number of agents, whatever the seed of the run."""
    require_town_size(agents)
    data = read_document(DATA / "town.toml")
    household = households_of(agents)
    plan = _StreetPlan(int(household[-1]) + 1, data["street_names"].split())
    description = f"A generated town of {agents:,} people in {plan.districts:,} districts."
    tables = {name: data[name] for name in ("settings", "activities", "attempts", "causes")}
    builder = WorldBuilder("Town", size=plan.size, description=description, **tables)
    builder.story("rumour", **data["rumour"])
    for kind, at in plan.buildings.items():
        builder.building(at=at, legend=data["legend"], **data[kind])
    meals_and_sleep = [block.model_dump(exclude_unset=True) for block in everyday().routine]
    for role, spec in data["roles"].items():
        builder.role(role, routine=[*meals_and_sleep, *spec["routine"], *data["leisure"]])
    _add_people(builder, plan, household, data)
    return builder.build()


def require_town_size(agents: int) -> None:
    if not 1 <= agents <= limits.AGENTS:
        raise TownsfolkError(
            Problem(f"a town has from 1 to {limits.AGENTS:,} agents, not {agents:,}", "agents")
        )


def households_of(agents: int) -> Array:
    return np.arange(agents).repeat(np.resize(HOUSEHOLD_SIZES, agents))[:agents]


def personal_columns(household: Array, data: dict[str, Any]) -> dict[str, Array]:
    """The columns of a population that do not depend on the map."""

    def draw(purpose: str, spread: float | None = None) -> Array:
        uniform = RandomStream(stable_key(purpose), 0).uniform(np.arange(len(household)))
        return uniform if spread is None else spread * (2 * uniform - 1)

    return {
        "name": _names(household, data["given_names"].split(), data["family_names"].split()),
        "shift": _rounded(draw("hours", SPREAD_OF_HOURS)),
        "mood": _rounded(draw("mood", SPREAD_OF_MOOD)),
        **{f"traits.{need}": _rounded(1 + draw(need, SPREAD_OF_TRAITS)) for need in NEEDS},
        **{f"goals.{goal}": _rounded(0.1 + draw(goal)) for goal in data["goals"]},
    }


class _StreetPlan:
    def __init__(self, houses: int, streets: list[str]) -> None:
        lots = [
            (KINDS[c], _lot_x(column), SIDE_STREET + row * LOT_HEIGHT, row)
            for row, line in enumerate(DISTRICT)
            for column, c in enumerate(line)
            if c in KINDS
        ]
        width, height = _lot_x(len(DISTRICT[0])) - SIDE_STREET, len(DISTRICT) * LOT_HEIGHT
        self.houses_per_district = sum(kind == "house" for kind, *_ in lots)
        self.districts = math.ceil(houses / self.houses_per_district)
        self.across = min(math.ceil(math.sqrt(self.districts * height / width)), self.districts)
        self.size = (
            self.across * width + SIDE_STREET,
            math.ceil(self.districts / self.across) * height + SIDE_STREET,
        )
        self.buildings: dict[str, dict[str, tuple[int, int]]] = {
            kind: {} for kind in KINDS.values()
        }
        for district in range(self.districts):
            row_of_districts, column = divmod(district, self.across)
            for kind, x, y, row in lots:
                if kind != "house" or len(self.buildings[kind]) < houses:
                    left, street = (
                        column * width + x,
                        _numbered(streets, row_of_districts * len(DISTRICT) + row),
                    )
                    number = left // LOT_WIDTH + 1
                    name = (
                        f"{number} {street} Street"
                        if kind == "house"
                        else f"{kind.title()} at {number} {street} Street"
                    )
                    self.buildings[kind][name] = (left, row_of_districts * height + y)

    def names(self, kind: str, index: Array) -> Array:
        return np.array(list(self.buildings[kind]), object)[index]


def _lot_x(column: int) -> int:
    return column * LOT_WIDTH + (column // LOTS_PER_BLOCK + 1) * SIDE_STREET


def _numbered(names: list[str], index: int) -> str:
    repeat, position = divmod(index, len(names))
    return f"{names[position]} {repeat + 1}" if repeat else names[position]


def _add_people(
    builder: WorldBuilder, plan: _StreetPlan, household: Array, data: dict[str, Any]
) -> None:
    everyone = np.arange(len(household))

    def draw(purpose: str) -> Array:
        return RandomStream(stable_key(purpose), 0).uniform(everyone)

    district = household // plan.houses_per_district
    steps = np.array([-1, 1, -plan.across, plan.across])[(draw("direction") * 4).astype(int)]
    neighbour = district + steps
    wraps = (abs(steps) == 1) & (neighbour // plan.across != district // plan.across)
    commutes = (
        (draw("commute") < COMMUTER_SHARE)
        & (neighbour >= 0)
        & (neighbour < plan.districts)
        & ~wraps
    )
    work_district = np.where(commutes, neighbour, district)
    role = np.cumsum([share for share, _ in ROLES.values()])[:-1].searchsorted(draw("role"))
    columns = personal_columns(household, data) | {
        "home": plan.names("house", household),
        **{f"places.{kind}": plan.names(kind, district) for kind in LEISURE_PLACES},
    }
    for number, (name, (_, workplaces)) in enumerate(ROLES.items()):
        if len(own := np.flatnonzero(role == number)):
            table = {key: values[own] for key, values in columns.items()}
            if workplaces:
                choices = np.array([plan.names(kind, work_district[own]) for kind in workplaces])
                table["places.work"] = choices[own % len(workplaces), np.arange(len(own))]
            builder.population(table, role=name)


def _rounded(values: Array) -> Array:
    """Round to two decimals. Equal values share one object, which saves a float per agent."""
    distinct, which = np.unique(values.round(2), return_inverse=True)
    shared: Array = distinct.astype(object)[which]
    return shared


def _names(household: Array, given: list[str], family: list[str]) -> Array:
    """A name for each agent, with one family name per household. Repeated names are numbered."""
    picks = RandomStream(stable_key("names"), 0).integers(
        np.arange(len(household)), 0, len(given) - 1
    )
    seen: dict[str, int] = {}
    names = np.empty(len(household), object)
    for index, (pick, home) in enumerate(zip(picks.tolist(), household.tolist(), strict=True)):
        name = f"{given[pick]} {family[home * 7 % len(family)]}"
        seen[name] = count = seen.get(name, 0) + 1
        names[index] = f"{name} {count}" if count > 1 else name
    return names
