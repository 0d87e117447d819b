"""The functions that an expression may call, and the names of the time."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from townsfolk.components.agents import Agent
from townsfolk.components.programs import Type
from townsfolk.components.things import label_key
from townsfolk.ecs import NONE, Array, TownsfolkError
from townsfolk.ecs.clock import DAY, HOUR
from townsfolk.systems.action.planning import weekday_of
from townsfolk.systems.expressions.batch import Batch, Node, Vocabulary, batch_of
from townsfolk.systems.expressions.fields import Holder, fault, standing_in
from townsfolk.systems.relationships.feelings import feelings_of

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
TIME = {
    "hour": Node(Type.NUMBER, lambda batch: batch.world.clock.seconds % DAY / HOUR),
    "day": Node(Type.NUMBER, lambda batch: batch.world.clock.seconds // DAY + 1),
    "weekday": Node(
        Type.LABEL,
        lambda batch: label_key(WEEKDAYS[weekday_of(batch.world, batch.world.clock.seconds)]),
        labels=WEEKDAYS,
    ),
}


def _round(value: Any, digits: Any = 0) -> Any:
    """Halves go up, as people round."""
    return np.floor(value * np.power(10.0, digits) + 0.5) / np.power(10.0, digits)


#: Of numbers: the least and the most arguments, and the function.
ARITHMETIC: dict[str, tuple[int, int, Callable[..., Any]]] = {
    "min": (2, 16, lambda *values: reduce(np.minimum, values)),
    "max": (2, 16, lambda *values: reduce(np.maximum, values)),
    "abs": (1, 1, np.abs),
    "round": (1, 2, _round),
    "floor": (1, 1, np.floor),
    "ceil": (1, 1, np.ceil),
    "sqrt": (1, 1, np.sqrt),
}
AGGREGATES = ("sum", "mean", "count")
NAMES = (*ARITHMETIC, *AGGREGATES, "random", "feeling", "inside")


def random_draw(stream: str, bounds: list[Node]) -> Node:
    """From 0 up to 1, or between two bounds. It is the same for one agent throughout a tick."""

    def evaluate(batch: Batch) -> Any:
        low, high = (bound.evaluate(batch) for bound in bounds) if bounds else (0, 1)
        return low + (high - low) * (batch._luck(stream) >> 10) * 2.0**-53

    return Node(Type.NUMBER, evaluate)


def aggregate(name: str, value: Node | None, among: Node | None) -> Node:
    """Over all agents, or those of whom `among` holds. A missing value is left out."""

    def evaluate(batch: Batch) -> float:
        everybody = batch_of(batch.world, np.arange(len(batch.world[Agent])))
        values = np.ones(len(everybody)) * (value.evaluate(everybody) if value else 1)
        values = values[~np.isnan(values) & (among.evaluate(everybody) if among else True)]
        # Sorted, since a sum of floats depends on its order.
        total = float(np.sort(values).sum())
        return total / max(len(values), 1) if name == "mean" else total

    return Node(Type.NUMBER, evaluate)


def feeling(one: Holder, other: Holder) -> Node:
    def evaluate(batch: Batch) -> Array:
        rows, others = one.of(batch).number, other.of(batch).number
        values, both = np.full(len(batch), np.nan), (rows != NONE) & (others != NONE)
        values[both] = feelings_of(batch.world, rows[both], others[both])[0]
        return values

    return Node(Type.NUMBER, evaluate)


def inside(vocabulary: Vocabulary, holder: Holder, part: str) -> Node:
    """Whether the address of a place, or of where an agent stands, has some text in it."""
    atlas, places = vocabulary.atlas, standing_in(holder)

    def match() -> tuple[list[str], Array]:
        addresses = [*(f"{atlas.world}:{path}" for path in atlas.paths), atlas.world]
        return atlas.names, np.array([part.casefold() in each.casefold() for each in addresses])

    names, matches = match()
    # What was not in the scenario may come from 0.1.0, where an address need match nothing.
    if not matches.any() and vocabulary.people is not None:
        atlas.find(part)
        raise fault(f"no address has {part!r} in it")

    def evaluate(batch: Batch) -> Any:
        nonlocal names, matches
        if names is not atlas.names:  # A place was added since.
            names, matches = match()
        return matches[places(batch)] & ((holder.numbers(batch) != NONE) | (not holder.optional))

    return Node(Type.FLAG, evaluate)


def users_function(name: str, function: Callable[..., Any], arguments: list[Node]) -> Node:
    return Node(Type.NUMBER, partial(_call, name, function, arguments))


def _call(name: str, function: Callable[..., Any], arguments: list[Node], batch: Batch) -> Array:
    given = function(*(np.full(len(batch), each.evaluate(batch), float) for each in arguments))
    try:
        return np.full(len(batch), given, float)
    except (ValueError, TypeError):
        message = f"the function {name!r} must give one number, or one for each of {len(batch)}"
        raise TownsfolkError(message) from None
