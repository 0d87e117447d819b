"""A scenario that stands alone: it names no file, and leans on no default that a version may change."""

from pathlib import Path
from typing import Any

import numpy as np

from townsfolk.components.wording import Wording
from townsfolk.worlds.compile.activities import activities_of
from townsfolk.worlds.compile.cohorts import always_on, common_to, default_routine
from townsfolk.worlds.library import everyday
from townsfolk.worlds.readers.maps import load_map
from townsfolk.worlds.schema.scenario import MapSpec, Scenario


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
        rows = np.where(tiles.blocked, "#", ".").view(f"U{tiles.blocked.shape[1]}").ravel().tolist()
        changes |= {
            "map": MapSpec(rows=rows, geography=spec.geography),
            "places": [*tiles.places, *scenario.places],
        }
    return scenario.model_copy(update=changes)


def _spelt_out(spec: Any) -> Any:
    return type(spec).model_validate(spec.model_dump())


def _with_routine(scenario: Scenario, spec: Any) -> Any:
    common = common_to(spec, scenario)
    return (
        spec.model_copy(update={"routine": default_routine(scenario)})
        if common.routine is None and not always_on(common)
        else spec
    )
