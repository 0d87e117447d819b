"""From the arms and the grid of a file to the treatments that are run."""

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
    MOST_ARMS,
    MOST_CELLS,
    NEGOTIATION_KEYS,
    WORLD_KEYS,
    Experiment,
    Treatment,
)

ONLY_ARM = "as it is"


@dataclass(frozen=True)
class Arm:
    name: str
    #: Its point on the grid, as text by key.
    point: dict[str, str]
    #: Where a file has both arms and a grid, the point in words. Arms are compared within one.
    condition: str
    #: What it changes, and that together with what is common to all.
    own: Treatment
    whole: Treatment
    #: Where it stands in the file.
    field: str

    @property
    def label(self) -> str:
        return f"{self.name} ({self.condition})" if self.condition else self.name


def arms_of(experiment: Experiment) -> list[Arm]:
    """In each condition, the baseline comes first."""
    axes, named = dict(_axes(experiment.grid)), experiment.arms or {"": Treatment()}
    count = len(named) * math.prod(map(len, axes.values()))
    if count > MOST_ARMS or count * len(experiment.seeds) > MOST_CELLS:
        raise TownsfolkError(
            f"{count:,} arms by {len(experiment.seeds):,} seeds are past the limit of "
            f"{MOST_ARMS:,} arms and {MOST_CELLS:,} cells"
        )
    arms = []
    for values in product(*axes.values()):
        chosen = dict(zip(axes, values, strict=True))
        point = {key: _in_words(value) for key, value in chosen.items()}
        where = ", ".join(f"{key}={text}" for key, text in point.items())
        on_grid = reduce(over, (_nested(*pair) for pair in chosen.items()), dict[str, Any]())
        varied = validate(Treatment, on_grid, field="grid")
        for name in sorted(named, key=lambda name: name != experiment.baseline):
            own, field = _with(varied, named[name]), f"arms.{name}" if name else "grid" * bool(axes)
            whole = _with(experiment, own)
            _require_fitting(experiment, whole, field)
            condition = where if name else ""
            arms.append(Arm(name or where or ONLY_ARM, point, condition, own, whole, field))
    return arms


def over(base: Any, changes: Any) -> Any:
    """Tables are merged. A table laid over a list changes the entries that it names."""
    if not isinstance(changes, dict):
        return changes
    if isinstance(base, dict):
        return base | {key: over(base.get(key), value) for key, value in changes.items()}
    if isinstance(base, list) and all(isinstance(entry, dict) for entry in base):
        names = [str(entry.get("name", entry.get("id", i))) for i, entry in enumerate(base)]
        if strangers := [name for name in changes if name not in names]:
            raise TownsfolkError(unknown("entry", strangers[0], names))
        return [over(entry, changes.get(n, {})) for n, entry in zip(names, base, strict=True)]
    return changes


def _with(base: Treatment, changes: Treatment) -> Treatment:
    merged = over(base.given(), changes.given())
    if inputs := [*base.inputs, *changes.inputs]:
        merged["inputs"] = inputs
    return validate(Treatment, merged)


def _require_fitting(experiment: Experiment, treatment: Treatment, field: str) -> None:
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
        elif len(set(map(_in_words, values))) < len(values):
            raise TownsfolkError(Problem("a value is given twice", f"grid.{name}"))
        else:
            yield name, list(values)


def _nested(key: str, value: Any) -> Any:
    return reduce(lambda inner, step: {step: inner}, reversed(key.split(".")), value)


def _in_words(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
