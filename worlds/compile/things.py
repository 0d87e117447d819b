"""Compiling things and variables, and the first values that places and agents have of them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from townsfolk.components.needs import NEEDS
from townsfolk.components.places import SEPARATOR
from townsfolk.components.programs import PLACE, WORLD, Type
from townsfolk.components.things import Quantities, Thing, Variable, label_key
from townsfolk.ecs import NONE, Array, Int32
from townsfolk.worlds.compile.names import NameResolver
from townsfolk.worlds.compile.society import items_of
from townsfolk.worlds.schema.scenario import PlaceRules, Scenario
from townsfolk.worlds.schema.things import ThingSpec, VariableSpec


def quantities_of(scenario: Scenario, names: NameResolver) -> Quantities:
    specs = dict.fromkeys(items_of(scenario), ThingSpec()) | scenario.things
    _check_names(scenario, list(specs), names)
    if scenario.currency is not None and scenario.currency not in specs:
        names.report.unknown("currency", "thing", scenario.currency, specs)
    names.quantities = Quantities(
        {name: Thing(s.one, s.many or name, s.emoji, s.visible) for name, s in specs.items()},
        {name: _variable(spec) for name, spec in scenario.variables.items()},
        currency=scenario.currency,
    )
    declared: dict[str, dict[int, float]] = {}
    for field, address, spec in _places_with_values(scenario):
        place = names.place(address, field)
        for name, value in first_values(spec, field, PLACE, names).items() if place != NONE else ():
            declared.setdefault(name, {})[place] = float(value)
    first_values(scenario.model_copy(update={"variables": {}}), "", WORLD, names)
    return with_declared(names.quantities, declared, _labels(scenario), names.atlas.places.end)


def with_declared(
    quantities: Quantities,
    declared: dict[str, dict[int, float]],
    labels: tuple[str, ...],
    end: Int32,
) -> Quantities:
    """A copy with the first values of places. `end` is that of `Places`."""
    keepers = {name: _keepers(end, sorted(own)) for name, own in declared.items()}
    return replace(quantities, declared=declared, keepers=keepers, labels=labels)


def first_values(spec: Any, field: str, kind: str, names: NameResolver) -> dict[str, Array]:
    """A spec's `holds` and `variables`, as they are stored. Each is one value, or a column."""
    quantities, found, report = names.quantities, {}, names.report
    for name, counts in (spec.holds or {}).items():
        if name in quantities.things:
            found[name] = np.array(counts, float)
        else:
            report.unknown(f"{field}.holds".lstrip("."), "thing", name, quantities.things)
    variables = f"{field}.variables".lstrip(".")
    own = {name: each for name, each in quantities.variables.items() if each.per == kind}
    for name, given in (spec.variables or {}).items():
        values = given if isinstance(given, list) else [given]
        if (variable := own.get(name)) is None:
            report.unknown(variables, f"variable of each {kind} called", name, own)
        elif wrong := [value for value in set(values) if not _fits(variable, value)]:
            wanted = f"one of {', '.join(variable.labels)}" if variable.labels else variable.type
            report.error(f"{variables}.{name}", f"it must be {wanted}, not {wrong[0]!r}")
        else:
            found[name] = np.array([*map(_stored, values)]).reshape(np.shape(given))
    return found


def labels_in(spec: Any) -> list[str]:
    columns = (v if isinstance(v, list) else [v] for v in (spec.variables or {}).values())
    return list(dict.fromkeys(v for column in columns for v in column if isinstance(v, str)))


def _check_names(scenario: Scenario, things: list[str], names: NameResolver) -> None:
    """An item of 0.1.0 that clashes is let through. An expression that names it is refused."""
    attributes = {name for group in scenario.populations for name in group.attributes}
    taken = {name.casefold(): "a population's attribute" for name in attributes}
    taken |= dict.fromkeys(NEEDS, "a need")
    taken |= {name.casefold(): "a thing" for name in things if name not in scenario.things}
    for table, what in (("things", "a thing"), ("variables", "a variable")):
        for name in getattr(scenario, table):
            if other := taken.get(name.casefold()):
                names.report.error(f"{table}.{name}", f"{name!r} is {other} already", "Rename one.")
            taken[name.casefold()] = what


def _type_of(value: object) -> Type:
    return (
        Type.FLAG
        if isinstance(value, bool)
        else Type.LABEL
        if isinstance(value, str)
        else Type.NUMBER
    )


def _fits(variable: Variable, value: object) -> bool:
    return _type_of(value) is variable.type and (not variable.labels or value in variable.labels)


def _stored(value: bool | float | str) -> float:
    return label_key(value) if isinstance(value, str) else float(value)


def _variable(spec: VariableSpec) -> Variable:
    visible = spec.visible
    if isinstance(visible, dict):
        visible = {value.casefold(): text for value, text in visible.items()}
    first = _type_of(spec.initial), _stored(spec.initial)
    return Variable(spec.per, *first, tuple(spec.labels), visible, spec.importance, spec.valence)


def _labels(scenario: Scenario) -> tuple[str, ...]:
    own = (each for spec in scenario.variables.values() for each in (spec.initial, *spec.labels))
    of_places = (label for *_, spec in _places_with_values(scenario) for label in labels_in(spec))
    return tuple(dict.fromkeys([*(each for each in own if isinstance(each, str)), *of_places]))


def _places_with_values(scenario: Scenario) -> Iterator[tuple[str, str, PlaceRules]]:
    """The field, the address and the spec of each."""
    for index, building in enumerate(scenario.buildings):
        parts = [(f".places[{i}]", SEPARATOR + p.address, p) for i, p in enumerate(building.places)]
        for field, inside, spec in [("", "", building), *parts]:
            for name in building.at if spec.holds or spec.variables else ():
                yield f"buildings[{index}]{field}", name + inside, spec
    for index, place in enumerate(scenario.places):
        if place.holds or place.variables:
            yield f"places[{index}]", place.address, place


def _keepers(end: Int32, declaring: list[int]) -> Int32:
    """Places are listed outside first, so an inner one overwrites the one round it."""
    keepers = np.append(np.arange(len(end), dtype=np.int32), np.int32(NONE))
    for place in declaring:
        keepers[place : end[place]] = place
    return keepers
