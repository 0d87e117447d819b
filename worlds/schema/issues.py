"""The issues of a bargain and a party's values, as a config or an input writes them."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from townsfolk.components.bargains import HIGHEST_PRICE
from townsfolk.components.issues import (
    DECIMALS,
    POINT,
    Domain,
    Issue,
    Preferences,
    by_name,
    finite_number,
    plain_name,
)
from townsfolk.components.numerals import as_number, as_range
from townsfolk.components.settings import Strict
from townsfolk.ecs import Problem, TownsfolkError
from townsfolk.ecs.errors import unknown
from townsfolk.worlds.schema.values import Name

MOST_ISSUES, MOST_OPTIONS, MOST_STEPS, MOST_POINTS = 16, 50, 10_000, 10**11
#: A package's number is stored where a price is.
MOST_PACKAGES = HIGHEST_PRICE
_ENDS = ("min", "max")
_Figure = Annotated[float, Field(ge=-HIGHEST_PRICE, le=HIGHEST_PRICE), BeforeValidator(as_number)]


def _as_text(option: Any) -> Any:
    return str(option) if isinstance(option, int | float) else option


class _AnyCase(Strict):
    @model_validator(mode="before")
    @classmethod
    def _lower_keys(cls, table: Any) -> Any:
        return {plain_name(k): v for k, v in table.items()} if isinstance(table, dict) else table


class RangeSpec(_AnyCase):
    min: _Figure
    max: _Figure
    step: Annotated[_Figure, Field(ge=1e-6)] = 1

    @property
    def steps(self) -> int:
        return math.floor(round((self.max - self.min) / self.step, DECIMALS))

    @model_validator(mode="after")
    def _check_steps(self) -> Self:
        if self.steps < 1:
            raise ValueError("max must be at least one step above min")
        if self.steps > MOST_STEPS:
            raise ValueError(f"it has over {MOST_STEPS:,} steps, so give it a larger step")
        if not math.isclose(self.steps * self.step, self.max - self.min, rel_tol=1e-6):
            raise ValueError("max must be a whole number of steps above min")
        return self


def _range_in_words(given: Any) -> Any:
    if isinstance(given := as_range(given), str | list):
        raise ValueError('write it like "50 to 70 by 5", or as a table of min, max and step')
    return given


class IssueSpec(_AnyCase):
    """Units to divide, a choice among options, or a number in a range."""

    units: Annotated[int, Field(ge=1, le=MOST_STEPS), BeforeValidator(as_number)] | None = None
    options: (
        Annotated[
            list[Annotated[Name, BeforeValidator(_as_text)]],
            Field(min_length=2, max_length=MOST_OPTIONS),
        ]
        | None
    ) = None
    range: Annotated[RangeSpec | None, BeforeValidator(_range_in_words)] = None

    @model_validator(mode="after")
    def _check_one_kind(self) -> Self:
        if [self.units, self.options, self.range].count(None) != 2:
            raise ValueError("give exactly one of units, options and range")
        _require_distinct("options", self.options or ())
        return self

    def issue(self, name: str) -> Issue:
        if self.range:
            low, step = self.range.min, self.range.step
            return Issue(name, "range", self.range.steps + 1, low=low, step=step)
        if self.options:
            return Issue(name, "options", len(self.options), tuple(self.options))
        return Issue(name, "units", (self.units or 0) + 1)


def _require_distinct(what: str, names: Sequence[str]) -> None:
    plain = [plain_name(name) for name in names]
    for name in names:
        if plain.count(plain_name(name)) > 1:
            raise ValueError(f"two of the {what} are called {name!r}")


def _check_issues(issues: dict[str, IssueSpec]) -> dict[str, IssueSpec]:
    _require_distinct("issues", list(issues))
    if math.prod(spec.issue(name).levels for name, spec in issues.items()) > MOST_PACKAGES:
        raise ValueError(f"they make over {MOST_PACKAGES:.0e} packages, so use larger steps")
    return issues


Issues = Annotated[
    dict[Name, IssueSpec], Field(max_length=MOST_ISSUES), AfterValidator(_check_issues)
]


def domain_of(issues: Mapping[str, IssueSpec], parties: Sequence[str]) -> Domain:
    """Issues go by name, so that the order of a file's keys changes nothing."""
    return Domain(tuple(issues[name].issue(name) for name in sorted(issues)), tuple(parties))


def preferences_of(
    domain: Domain,
    seat: int,
    values: Any,
    reserve: Any,
    variables: Mapping[str, Any],
    field: str,
    file: str = "",
) -> Preferences:
    """Any value may be the name of one of `variables`. `field` says where the party is written."""
    reader, key = _ValueReader(variables), "values"
    try:
        given, worths = reader.table("issue", values, [each.name for each in domain.issues]), []
        for issue in domain.issues:
            key = f"values.{issue.name}"
            worths.append(reader.worths(issue, given[issue.name], seat))
        key = "reserve"
        return Preferences(domain, seat, tuple(worths), _worth(reader.number(reserve)))
    except ValueError as error:
        raise TownsfolkError(Problem(str(error), f"{field}.{key}", file)) from None


class _ValueReader:
    def __init__(self, variables: Mapping[str, Any]) -> None:
        self._variables = variables

    def worths(self, issue: Issue, given: Any, seat: int) -> tuple[int, ...]:
        """An entry of `Preferences.values`."""
        if issue.options:
            points = map(self.number, self.table("option", given, issue.options).values())
        elif issue.kind == "range" and isinstance(self._drawn(given), Mapping):
            points = map(self.number, self.table("end", given, _ENDS).values())
        else:
            ends = (float(issue.setting(level, seat)) for level in (0, issue.levels - 1))
            points = map(self.number(given).__mul__, ends)
        return tuple(map(_worth, points))

    def table(self, what: str, given: Any, names: Sequence[str]) -> dict[str, Any]:
        """With each of `names`, in their order."""
        if self._variables and isinstance(given, str) and given.strip() not in self._variables:
            raise ValueError(str(unknown("variable", given[:60], self._variables)))
        table = by_name(what, self._drawn(given), names)
        if missing := [name for name in names if table.get(name) is None]:
            raise ValueError(f"the {what} {missing[0]!r} needs a value, even if it is 0")
        return {name: table[name] for name in names}

    def number(self, given: Any) -> float:
        try:
            return finite_number(self._drawn(given))
        except ValueError as error:
            raise ValueError(f"{error}{' or a variable' * bool(self._variables)}") from None

    def _drawn(self, given: Any) -> Any:
        return self._variables.get(given.strip(), given) if isinstance(given, str) else given


def _worth(points: float) -> int:
    if abs(points) > MOST_POINTS:
        raise ValueError(f"it comes to {points:g} points, and the limit is {MOST_POINTS:.0e}")
    return round(points * POINT)
