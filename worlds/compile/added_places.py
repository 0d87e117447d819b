"""Compiling a place that comes in mid-run. It goes after all others, so no number changes."""

from dataclasses import replace

import numpy as np

from townsfolk.components.activities import Catalogue
from townsfolk.components.places import SEPARATOR, Atlas, Places, unpack_tiles
from townsfolk.ecs import NONE, Array, Bool, Int32, Problem, TownsfolkError
from townsfolk.worlds import limits
from townsfolk.worlds.compile.activities import activities_of
from townsfolk.worlds.compile.households import assign_households, reserve_for_staff
from townsfolk.worlds.compile.layout import PLACE_REFERENCES, lay_out
from townsfolk.worlds.compile.processes import step_activities
from townsfolk.worlds.report import Report
from townsfolk.worlds.schema.origin import Origin
from townsfolk.worlds.schema.scenario import AgentSpec, MapSpec, PlaceSpec, Scenario

#: The columns of `Places` that say where each place's entries begin in a longer array.
_OFFSETS = ("first_tile", "first_offer")


def spare_tile(blocked: Bool, atlas: Atlas) -> tuple[int, int]:
    """The first wall tile of no place whose eight neighbours are all walls."""
    three_high = blocked[:-2] & blocked[1:-1] & blocked[2:]
    spare = three_high[:, :-2] & three_high[:, 1:-1] & three_high[:, 2:]
    spare &= atlas.places.at[1:-1, 1:-1] == NONE
    if not spare.any():
        message = "the map has no spare wall tile with walls all round it"
        raise TownsfolkError(Problem(message, "area", mend="Give an area or tiles."))
    y, x = divmod(int(spare.argmax()), spare.shape[1])
    return x + 1, y + 1


def field_of(index: int) -> str:
    """What goes before a key in an error. The first spec is the place, and the rest its objects."""
    return f"objects[{index - 1}]." if index else ""


def compile_place(
    specs: list[PlaceSpec], atlas: Atlas, catalogue: Catalogue, scenario: Scenario
) -> tuple[Atlas, tuple[int, int]]:
    """An atlas of the new place alone, and the (x, y) of its corner. It raises if it does not fit."""
    _require_free_name(specs[0].address, atlas)
    x, y = _tiles_of(specs[0], "", atlas)
    if (taken := atlas.places.at[y, x] != NONE).any():
        tile = int(x[taken][0]), int(y[taken][0])
        other = atlas.paths[atlas.places.at[tile[::-1]]]
        field, mend = "area" if specs[0].area else "tiles", "Choose tiles that are in no place."
        raise TownsfolkError(Problem(f"{tile} is a tile of {other!r}", field, mend=mend))
    for index, spec in enumerate(specs[1:], 1):
        own_x, own_y = _tiles_of(spec, field_of(index), atlas)
        if not np.isin(own_y << 16 | own_x, y << 16 | x).all():
            raise TownsfolkError(Problem("it lies outside the new place", field_of(index)[:-1]))
    if len(atlas.names) + len(specs) > limits.PLACES:
        raise TownsfolkError(f"this makes more places than the limit of {limits.PLACES:,}")
    left, top = int(x.min()), int(y.min())
    # Only its own corner of the map is laid out, so the cost does not grow with the town.
    alone = Scenario.model_construct(
        name=scenario.name,
        map=MapSpec(size=(int(x.max()) - left + 1, int(y.max()) - top + 1)),
        places=[_shifted(spec, left, top) for spec in specs],
        roles=scenario.roles,
        settings=scenario.settings,
        agents=[AgentSpec.model_construct(name=spec.owner) for spec in specs if spec.owner],
    )
    activities, report = activities_of(scenario) | step_activities(scenario), Report(Origin())
    new = lay_out(alone, activities, report).atlas
    if report.errors:
        raise TownsfolkError(*(_as_of_input(problem, len(specs)) for problem in report.errors))
    assign_households(new.places, np.empty(0, np.int32), catalogue.activities)
    reserve_for_staff(new, activities)
    return new, (left, top)


def joined(atlas: Atlas, new: Atlas, corner: tuple[int, int]) -> Atlas:
    """A copy of `atlas` with the places of `new` at its end."""
    first, (left, top), old = len(atlas.names), corner, atlas.places._asdict()
    added = new.places._asdict()
    for name in (*PLACE_REFERENCES, "offer_place"):
        added[name] = np.where(added[name] == NONE, NONE, added[name] + first)
    for name in _OFFSETS:
        added[name] = added[name][1:] + old[name][-1]
    added["tiles"] = added["tiles"] + (top << 16 | left)
    rates = {tuple(row): number for number, row in enumerate(atlas.ambiences.tolist())}
    ambiences = atlas.ambiences.tolist()
    for row in new.ambiences.tolist():
        if rates.setdefault(tuple(row), len(ambiences)) == len(ambiences):
            ambiences.append(row)
    added["ambience"] = np.array([rates[tuple(r)] for r in new.ambiences.tolist()])[
        added["ambience"]
    ]
    at, own = old.pop("at").copy(), added["at"]
    y, x = np.nonzero(own != NONE)
    at[y + top, x + left] = own[y, x] + first
    columns = {name: np.append(old[name], added[name].astype(old[name].dtype)) for name in old}
    return replace(
        atlas,
        places=Places(at=at, **columns),
        names=atlas.names + new.names,
        is_object=np.append(atlas.is_object, new.is_object),
        ambiences=np.array(ambiences, np.float32),
    )


def tiles_from(places: Places, first: int) -> tuple[Int32, Int32]:
    """The x and y of the tiles of all places from one number on."""
    return unpack_tiles(places.tiles[places.first_tile[first] :])


def _require_free_name(name: str, atlas: Atlas) -> None:
    if SEPARATOR in name:
        mend = (
            f"Give one name with no {SEPARATOR!r}. What stands in the new place goes in `objects`."
        )
        raise TownsfolkError(
            Problem("a place cannot be added inside another", "address", mend=mend)
        )
    if name.casefold() == atlas.world.casefold():
        raise TownsfolkError(Problem(f"{name!r} is the name of the world", "address"))
    try:
        atlas.find(name)
    except TownsfolkError:
        return
    raise TownsfolkError(Problem(f"{name!r} is already a place", "address"))


def _tiles_of(spec: PlaceSpec, field: str, atlas: Atlas) -> tuple[Array, Array]:
    (height, width), (x, y) = atlas.places.at.shape, np.array(spec.tiles, int).reshape(-1, 2).T
    off = f"it reaches off the map, which is {width} wide and {height} high"
    if (x >= width).any() or (y >= height).any():
        raise TownsfolkError(Problem(off, f"{field}tiles"))
    if spec.area:
        left, top, across, down = spec.area
        if left + across > width or top + down > height:
            raise TownsfolkError(Problem(off, f"{field}area"))
        rows, columns = np.mgrid[top : top + down, left : left + across]
        x, y = np.append(x, columns), np.append(y, rows)
    return x, y


def _shifted(spec: PlaceSpec, left: int, top: int) -> PlaceSpec:
    area = spec.area and (spec.area[0] - left, spec.area[1] - top, *spec.area[2:])
    tiles = [(x - left, y - top) for x, y in spec.tiles]
    return spec.model_copy(update={"area": area, "tiles": tiles})


def _as_of_input(problem: Problem, count: int) -> Problem:
    """With the field as the input has it, and not as a scenario would."""
    for index in range(count):
        if (field := f"{problem.field}.").startswith(prefix := f"places[{index}]."):
            return replace(problem, field=(field_of(index) + field.removeprefix(prefix))[:-1])
    return problem
