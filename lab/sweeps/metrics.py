"""What is measured in a cell."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from townsfolk.components.agents import Agent
from townsfolk.components.settings import Strict
from townsfolk.ecs import NONE, Array, Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.runs.totals import recorded_columns
from townsfolk.simulation import Simulation
from townsfolk.systems.expressions.compiler import HOLDERS
from townsfolk.toolkit import evaluate
from townsfolk.worlds.schema.attributes import spelt_as_in
from townsfolk.worlds.schema.values import Name

#: A metric's value for each group, or for `EVERYBODY`.
Values = dict[str, float | None]
EVERYBODY, ROLE, NO_GROUP = "", "role", "(none)"
#: These tables of a summary list only what has happened, so what they lack is 0.
TALLIES = ("time_use", "times_a_day", "counts", "news", "believers", "model.fallbacks_by_cause")
_UNITS = {
    "time_use": "hours per agent per day",
    "times_a_day": "per agent per day",
    "news": "agents",
}


class Measure(Strict):
    """A figure of the summary by its dotted name, or something taken over a column or an expression."""

    name: Name | None = None
    figure: Name | None = None
    mean: Name | None = None
    sum: Name | None = None
    share: Name | None = None
    #: What counts towards a share. With none of them, whatever is not 0.
    above: float | None = None
    below: float | None = None
    equals: float | None = None
    by: Name | None = None
    #: For the axes of figures. It changes no result, so it is left out of a cell's key.
    unit: Name | None = Field(None, exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"figure": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _one_thing(self) -> Self:
        if sum(map(bool, (self.figure, self.mean, self.sum, self.share))) != 1:
            raise ValueError("give exactly one of figure, mean, sum and share")
        if self._bounds() and not self.share:
            raise ValueError("above, below and equals go with share")
        if self.by and self.figure:
            raise ValueError("a figure is of the whole world: by goes with mean, sum or share")
        return self

    @property
    def title(self) -> str:
        kind = "mean" if self.mean else "sum" if self.sum else "share"
        bounds = "".join(f" {word} {bound:g}" for word, bound in self._bounds().items())
        by = f" by {self.by}" if self.by else ""
        return self.name or self.figure or f"{kind} of {self._column}{bounds}{by}"

    @property
    def axis_title(self) -> str:
        table = (self.figure or "").partition(".")[0]
        unit = self.unit or ("from 0 to 1" if self.share else _UNITS.get(table))
        return f"{self.title} ({unit})" if unit else self.title

    @property
    def if_absent(self) -> float | None:
        return 0.0 if f"{self.figure}.".startswith(tuple(f"{t}." for t in TALLIES)) else None

    def among(self, figures: Values) -> Values:
        """One figure or, if it names a table, each of those in it as a group."""
        if self.figure in figures:
            return {EVERYBODY: figures[self.figure]}
        table = f"{self.figure}."
        return {n.removeprefix(table): v for n, v in figures.items() if n.startswith(table)}

    def over_agents(self, sim: Simulation) -> Values:
        entities, values = column_of(sim, self._column)
        if self.by is None:
            return {EVERYBODY: self._reduce(values)}
        rows, groups = _rows(sim, entities, self._column), groups_of(sim, self.by)
        members = defaultdict(list)
        for index, row in enumerate(rows.tolist()):
            members[groups[row]].append(index)
        return {group: self._reduce(values[members[group]]) for group in sorted(members)}

    @property
    def _column(self) -> str:
        return self.mean or self.sum or self.share or ""

    def _bounds(self) -> dict[str, float]:
        return self.model_dump(include={"above", "below", "equals"}, exclude_none=True)

    def _reduce(self, values: Array) -> float | None:
        if self.sum:
            return as_number(values.sum(dtype=float))
        if self.share:
            counted = np.full(len(values), True) if self._bounds() else values != 0
            tests = ((np.greater, self.above), (np.less, self.below), (np.equal, self.equals))
            for test, bound in tests:
                counted &= bound is None or test(values, bound)
            values = counted
        return as_number(values.mean(dtype=float)) if len(values) else None


def as_number(value: Any) -> float | None:
    return None if value is None or not math.isfinite(value) else float(value)


def flattened(summary: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, float | None]]:
    for key, value in summary.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        elif isinstance(value, Real | np.bool_ | None):
            yield f"{prefix}{key}", as_number(value)


def values_from(result: Any, name: str) -> Values:
    """What a user's metric gave."""
    groups = dict(result.items()) if hasattr(result, "items") else {EVERYBODY: result}
    for value in groups.values():
        if not isinstance(value, Real | np.bool_ | None):
            mend = "Return a number, None, or a mapping from groups to those."
            raise TownsfolkError(Problem(f"it gave a {type(value).__name__}", name, mend=mend))
    return {NO_GROUP if g is None else str(g): as_number(value) for g, value in groups.items()}


def column_of(sim: Simulation, name: str) -> tuple[Array, Array]:
    """A name of the form "Kind.field" is a column. Anything else is an expression over agents."""
    kind, _, field = name.rpartition(":")[2].partition(".")
    if kind in HOLDERS or not (kind.isidentifier() and field.isidentifier()):
        entities = sim.world[Agent].entities
        return entities, evaluate(sim.world, name, np.arange(len(entities)))
    try:
        [(_, column)] = recorded_columns(sim.world, [name])
    except TownsfolkError as error:
        raise TownsfolkError(*(Problem(p.message, mend=p.mend) for p in error.problems)) from None
    if column["values"].ndim != 1:
        raise TownsfolkError(f"{name} has several values for each entity")
    return column["entities"], column["values"]


def groups_of(sim: Simulation, by: str) -> list[str]:
    """The group of each agent, by row."""
    known = [name for group in sim.scenario.populations for name in group.attributes]
    if (column := spelt_as_in(known, by)) is None and by.casefold() != ROLE:
        raise TownsfolkError(unknown("column to group by called", by, [ROLE, *known]))
    found = (agent.role if column is None else agent.attributes.get(column) for agent in sim.agents)
    return [NO_GROUP if group is None else str(group) for group in found]


def agent_rows(sim: Simulation, names: list[str]) -> list[dict[str, Any]]:
    """For each agent, who it is, the columns that it came with, and some that it has now."""
    if not names:
        return []
    rows: list[dict[str, Any]] = [{"agent": a.name, ROLE: a.role} for a in sim.agents]
    for row, agent in zip(rows, sim.agents, strict=True):
        row |= {f"attributes.{name}": value for name, value in agent.attributes.items()}
    for name in names:
        entities, values = column_of(sim, name)
        for index, value in zip(_rows(sim, entities, name).tolist(), values.tolist(), strict=True):
            rows[index][name] = value if math.isfinite(value) else None
    return rows


def _rows(sim: Simulation, entities: Array, column: str) -> Array:
    rows: Array = sim.world.find(Agent, entities)
    if (rows == NONE).any():
        raise TownsfolkError(f"{column} is not a column of agents")
    return rows
