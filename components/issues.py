"""The issues of a bargain, the packages that settle them, and what a package is worth.

Each issue has levels, counted from 0, and a package has one level of each. Packages are numbered,
so an offer is one number whether it is a price or a package, and is stored and replayed as one.
"""

import math
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from townsfolk.components.numerals import as_number, in_figures
from townsfolk.ecs import Int64
from townsfolk.ecs.errors import suggest

#: A package by name, such as {"food": {"A": 2, "B": 1}, "start": "June", "pay": 60}.
PackageTerms: TypeAlias = dict[str, Any]
#: Worth is counted in millionths of a point, so that sums are exact and equal ones compare equal.
POINT = 1_000_000
DECIMALS = 9


@dataclass(frozen=True)
class Issue:
    """A level is the units that the first party gets, an option's position, or steps from `low`."""

    name: str
    kind: Literal["units", "options", "range"]
    levels: int
    options: tuple[str, ...] = ()
    low: float = 0
    step: float = 1

    @property
    def high(self) -> float:
        return self._number_at(self.levels - 1)

    def setting(self, level: int, seat: int) -> str | float:
        """A level as the party in a seat would name it. Units are those that it gets."""
        if self.options:
            return self.options[level]
        return self._number_at(self._turned(level, seat))

    def level(self, setting: Any, seat: int) -> int:
        """The reverse of `setting`. Raises `ValueError`."""
        if self.options:
            return self.options.index(known_name("option", setting, self.options))
        steps = (finite_number(setting) - self.low) / self.step
        if not (-0.5 < steps < self.levels - 0.5 and abs(steps - round(steps)) < 1e-6):
            low, high, step = map(in_figures, (self.low, self.high, self.step))
            raise ValueError(f"it must be from {low} to {high}, in steps of {step}")
        return self._turned(round(steps), seat)

    def _turned(self, level: int, seat: int) -> int:
        return self.levels - 1 - level if self.kind == "units" and seat else level

    def _number_at(self, steps: int) -> float:
        number = round(float(self.low + steps * self.step), DECIMALS)
        return int(number) if number.is_integer() else number


@dataclass(frozen=True)
class Domain:
    """What both parties know: the issues, and the parties' names by seat."""

    issues: tuple[Issue, ...]
    parties: tuple[str, ...]

    @property
    def size(self) -> int:
        return math.prod(issue.levels for issue in self.issues)

    def levels(self, package: int) -> list[int]:
        levels = []
        for issue in reversed(self.issues):
            package, level = divmod(package, issue.levels)
            levels.append(level)
        return levels[::-1]

    def settings(self, package: int, seat: int) -> dict[str, str | float]:
        """A package as one party would name it."""
        levels = zip(self.issues, self.levels(package), strict=True)
        return {issue.name: issue.setting(level, seat) for issue, level in levels}

    def terms(self, package: int) -> PackageTerms:
        return {
            issue.name: {name: issue.setting(level, seat) for seat, name in enumerate(self.parties)}
            if issue.kind == "units"
            else issue.setting(level, 0)
            for issue, level in zip(self.issues, self.levels(package), strict=True)
        }

    def package(self, terms: Any, seat: int) -> int:
        """The number of a package that is written as `terms` or `settings`. Raises `ValueError`."""
        given, package = by_name("issue", terms, [issue.name for issue in self.issues]), 0
        for issue in self.issues:
            try:
                level = self._level(issue, given.get(issue.name), seat)
            except ValueError as error:
                raise ValueError(f"{issue.name}: {error}") from None
            package = package * issue.levels + level
        return package

    def _level(self, issue: Issue, setting: Any, seat: int) -> int:
        if setting is None:
            raise ValueError("it is missing, and a package settles every issue")
        if issue.kind != "units" or not isinstance(setting, Mapping):
            return issue.level(setting, seat)
        shares = by_name("party", setting, self.parties).items()
        levels = {issue.level(units, self.parties.index(name)) for name, units in shares}
        if len(levels) != 1:
            raise ValueError(f"the shares must add up to {issue.levels - 1}")
        return levels.pop()


@dataclass(frozen=True)
class Preferences:
    """One party's private values. A package is worth the sum of its levels."""

    domain: Domain
    seat: int
    #: By issue: the worth of each option, or else of the first level and the last.
    values: tuple[tuple[int, ...], ...]
    #: The worth of no deal.
    reserve: int

    @property
    def best(self) -> int:
        return sum(map(max, self.values))

    def worth_of_level(self, position: int, level: int) -> int:
        issue, values = self.domain.issues[position], self.values[position]
        if issue.options:
            return values[level]
        return values[0] + round(float(values[1] - values[0]) * level / (issue.levels - 1))

    def per_unit(self, position: int) -> float:
        """For an issue of units. At one of its two ends the party has none."""
        return sum(self.values[position]) / (self.domain.issues[position].levels - 1)

    def worth(self, package: int) -> int:
        return sum(self.worth_of_level(*each) for each in enumerate(self.domain.levels(package)))

    def points(self, package: int | None) -> float:
        """What a package is worth, or else no deal."""
        return (self.reserve if package is None else self.worth(package)) / POINT

    def tables(self) -> list[Int64]:
        """`worth_of_level` for every level of every issue."""
        tables = []
        for issue, values in zip(self.domain.issues, self.values, strict=True):
            if issue.options:
                tables.append(np.array(values, np.int64))
            else:
                rise = float(values[1] - values[0]) * np.arange(issue.levels) / (issue.levels - 1)
                tables.append(values[0] + rise.round().astype(np.int64))
        return tables


@dataclass(frozen=True, eq=False)
class PackageBargain:
    """An object component, beside the `Bargain` of two who bargain over issues. Each is by seat."""

    __stored_as__ = "townsfolk:PackageBargain"

    preferences: tuple[Preferences, ...]
    #: Whether the rules learn from the other's offers.
    infers: tuple[bool, ...]

    @property
    def domain(self) -> Domain:
        return self.preferences[0].domain


def finite_number(given: Any) -> float:
    """A number, or a text that spells one. Raises `ValueError`."""
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(given, bool) and math.isfinite(number := float(as_number(given))):
            return number
    raise ValueError(f"{given!r:.60} is not a number")


def known_name(what: str, given: Any, names: Collection[str]) -> str:
    """The name that is meant, whatever the case and the spaces. Raises `ValueError`."""
    if isinstance(given, str) and given in names:
        return given
    for name in names:
        if plain_name(name) == plain_name(given):
            return name
    raise ValueError(f"there is no {what} {given!r:.60}. {suggest(str(given), names)}".strip())


def plain_name(name: Any) -> str:
    return " ".join(str(name).split()).casefold()


def by_name(what: str, table: Any, names: Collection[str]) -> dict[str, Any]:
    """A table with each key as it is in `names`. Raises `ValueError`."""
    if not isinstance(table, Mapping):
        raise ValueError(f"it must be a table by {what}: {', '.join(names)}")
    found = {known_name(what, key, names): value for key, value in table.items()}
    if len(found) < len(table):
        raise ValueError(f"it names the same {what} twice")
    return found
