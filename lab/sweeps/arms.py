"""Expanding the arms and the grid of an experiment into the arms that are run."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import product
from typing import Any

from townsfolk.components.validation import validate
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.lab.sweeps.experiment import (
    MAX_ARMS,
    MAX_CELLS,
    NEGOTIATION_KEYS,
    WORLD_KEYS,
    Experiment,
    Treatment,
)

DEFAULT_ARM_NAME = "as it is"


@dataclass(frozen=True)
class Arm:
    """One treatment at one point of the grid."""

    name: str
    #: Its point on the grid, as text by key.
    point: dict[str, str]
    #: The grid point as text, if there are both arms and a grid. Arms are compared within a
    #: condition.
    condition: str
    #: `own` is what this arm changes. `whole` adds what all arms share.
    own: Treatment
    whole: Treatment
    #: Its location in the file, for error messages.
    field: str

    @property
    def label(self) -> str:
        return f"{self.name} ({self.condition})" if self.condition else self.name


def expand_arms(experiment: Experiment) -> list[Arm]:
    """Return all arms. In each condition, the baseline comes first."""
    axes, named = dict(_axes(experiment.grid)), experiment.arms or {"": Treatment()}
    count = len(named) * math.prod(map(len, axes.values()))
    if count > MAX_ARMS or count * len(experiment.seeds) > MAX_CELLS:
        raise TownsfolkError(
            f"{count:,} arms by {len(experiment.seeds):,} seeds are past the limit of "
            f"{MAX_ARMS:,} arms and {MAX_CELLS:,} cells"
        )
    arms = []
    for values in product(*axes.values()):
        chosen = dict(zip(axes, values, strict=True))
        point = {key: _as_text(value) for key, value in chosen.items()}
        point_text = ", ".join(f"{key}={text}" for key, text in point.items())
        on_grid = reduce(deep_merge, (_nested(*pair) for pair in chosen.items()), dict[str, Any]())
        grid_treatment = validate(Treatment, on_grid, field="grid")
        for name in sorted(named, key=lambda name: name != experiment.baseline):
            changes, field = (
                _merge_treatments(grid_treatment, named[name]),
                f"arms.{name}" if name else "grid" * bool(axes),
            )
            merged = _merge_treatments(experiment, changes)
            _check_keys(experiment, merged, field)
            condition = point_text if name else ""
            arms.append(
                Arm(
                    name or point_text or DEFAULT_ARM_NAME, point, condition, changes, merged, field
                )
            )
    return arms


def deep_merge(base: Any, changes: Any) -> Any:
    """Merge dicts recursively. A dict merged into a list changes the entries that it names."""
    if not isinstance(changes, dict):
        return changes
    if isinstance(base, dict):
        return base | {key: deep_merge(base.get(key), value) for key, value in changes.items()}
    if isinstance(base, list) and all(isinstance(entry, dict) for entry in base):
        names = [str(entry.get("name", entry.get("id", i))) for i, entry in enumerate(base)]
        if unknown_names := [name for name in changes if name not in names]:
            raise TownsfolkError(unknown("entry", unknown_names[0], names))
        return [deep_merge(entry, changes.get(n, {})) for n, entry in zip(names, base, strict=True)]
    return changes


def _merge_treatments(base: Treatment, changes: Treatment) -> Treatment:
    merged = deep_merge(base.given(), changes.given())
    for key in ("inputs", "later"):
        if both := [*getattr(base, key), *getattr(changes, key)]:
            merged[key] = both
    return validate(Treatment, merged)


def _check_keys(experiment: Experiment, treatment: Treatment, field: str) -> None:
    kind, keys = ("negotiation", NEGOTIATION_KEYS) if experiment.world else ("world", WORLD_KEYS)
    if misplaced := treatment.model_fields_set.intersection(keys):
        raise TownsfolkError(Problem(f"{min(misplaced)} is for an experiment on a {kind}", field))


def _axes(grid: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """A dotted key means the same with quotes as without."""
    for key, values in grid.items():
        name = prefix + key.strip()
        if isinstance(values, dict):
            yield from _axes(values, f"{name}.")
        elif not (isinstance(values, list | tuple) and values):
            raise TownsfolkError(Problem("give a list of the values to try", f"grid.{name}"))
        elif len(set(map(_as_text, values))) < len(values):
            raise TownsfolkError(Problem("a value is given twice", f"grid.{name}"))
        else:
            yield name, list(values)


def _nested(key: str, value: Any) -> Any:
    return reduce(lambda inner, step: {step: inner}, reversed(key.split(".")), value)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
