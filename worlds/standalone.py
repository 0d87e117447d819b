"""A scenario that stands alone: it names no file, and leans on no default that a version may change."""

from pathlib import Path
from typing import Any

import numpy as np

from townsfolk.components.wording import Wording
from townsfolk.worlds.compile.activities import activities_of
from townsfolk.worlds.compile.cohorts import always_on, common_to, default_routine
from townsfolk.worlds.library import everyday
from townsfolk.worlds.readers.maps import TileMap, load_map
from townsfolk.worlds.schema.scenario import MapSpec, Scenario

#: A long run of letters, none of which a drawing uses otherwise.
FIRST_SPEED_CHARACTER = 0xC0


def standalone(scenario: Scenario, wording: Wording) -> Scenario:
    changes: dict[str, Any] = {
        "start": scenario.start,
        "minutes_per_tick": scenario.minutes_per_tick,
        "everyday": False,
        "settings": _spelt_out(scenario.settings),
        "wording": wording.model_dump(mode="json"),
        "activities": {name: _spelt_out(spec) for name, spec in activities_of(scenario).items()},
    }
    if scenario.everyday:
        # Newcomers need it, also when everybody in the file has another.
        changes["routine"] = default_routine(scenario)
        changes["attempts"] = everyday(scenario.language).attempts | scenario.attempts
        for table in ("agents", "populations"):
            changes[table] = [_with_routine(scenario, spec) for spec in getattr(scenario, table)]
    if (spec := scenario.map).file:
        tiles = load_map(Path(spec.file), spec.wall_layer, spec.painted)
        links, gates = tiles._terrain.added_to(scenario)
        changes |= {"links": links, "gates": gates} if links or gates else {}
        changes |= {"map": _drawn(tiles, spec), "places": [*tiles.places, *scenario.places]}
    return scenario.model_copy(update=changes)


def _drawn(tiles: TileMap, spec: MapSpec) -> MapSpec:
    drawing, keys = np.full(tiles.blocked.shape, "."), dict[str, Any]()
    if (speeds := tiles._terrain.speeds) is not None:
        given = enumerate(np.unique(speeds[speeds > 0]).tolist(), FIRST_SPEED_CHARACTER)
        keys["speeds"] = {chr(code): speed for code, speed in given}
        for character, speed in keys["speeds"].items():
            drawing[speeds == speed] = character
    drawing[tiles.blocked] = "#"
    rows = drawing.view(f"U{tiles.blocked.shape[1]}").ravel().tolist()
    return MapSpec(rows=rows, geography=spec.geography, detour=spec.detour, **keys)


def _spelt_out(spec: Any) -> Any:
    return type(spec).model_validate(spec.model_dump())


def _with_routine(scenario: Scenario, spec: Any) -> Any:
    common = common_to(spec, scenario)
    return (
        spec.model_copy(update={"routine": default_routine(scenario)})
        if common.routine is None and not always_on(common)
        else spec
    )
