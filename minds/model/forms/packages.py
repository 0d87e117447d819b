"""The prompt and the reply schema of a turn in a bargain over issues.

A model reads and writes every package from its own side, so it never has to turn one round.
"""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from townsfolk.components.issues import POINT, Issue
from townsfolk.components.numerals import in_figures
from townsfolk.minds.model.reply_schema import (
    InvalidReplyError,
    Number,
    OneOf,
    Record,
    Shape,
    numbered,
)
from townsfolk.minds.model.templates import Words, numbered_lines
from townsfolk.minds.packages import BelowReserveError, PackageTurn
from townsfolk.minds.social import OFFER

#: Model servers reject other property names.
_SAFE_KEY = re.compile(r"[A-Za-z0-9_.-]{1,64}")
#: A range with up to this many levels is listed in the schema, so that a server can enforce its step.
MOST_LISTED = 25


@dataclass(frozen=True)
class _Unchecked(Record):
    """It is in every reply, but is read only for an offer."""

    def read(self, value: Any) -> Any:
        return value


@dataclass(frozen=True)
class _Steps(Number):
    issue: Issue | None = None

    def schema(self) -> dict[str, Any]:
        issue, schema = self.issue, super().schema()
        if issue and issue.step != 1 and issue.levels <= MOST_LISTED:
            schema["enum"] = [issue.setting(level, 0) for level in range(issue.levels)]
        return schema


@dataclass(frozen=True)
class _PackageReply(Record):
    """The package of an offer is read as its number, and any other as None."""

    turn: PackageTurn
    acts: Sequence[str]
    #: The issue that each key stands for.
    names: dict[str, str]

    def read(self, value: Any) -> dict[str, Any]:
        values = super().read(value)
        if self.acts[values["move"] - 1] != OFFER:
            return values | {"package": None}
        if isinstance(terms := values["package"], dict):
            terms = {self.names.get(key, key): setting for key, setting in terms.items()}
        try:
            return values | {"package": self.turn.package(terms)}
        except ValueError as error:
            cause = "beyond_limit" if isinstance(error, BelowReserveError) else "illegal"
            raise InvalidReplyError(f"package: {error}", cause) from None


class PackagePrompt:
    """The parts of one speaker's prompt that tell of issues and packages."""

    def __init__(self, turn: PackageTurn, words: Words) -> None:
        self._turn, self._own, self._words = turn, turn.own, words
        self._other = turn.domain.parties[1 - turn.own.seat]
        names = [issue.name for issue in turn.domain.issues]
        keys = [name.replace(" ", "_") for name in names]
        if len(set(keys)) < len(keys) or not all(map(_SAFE_KEY.fullmatch, keys)):
            keys = [f"issue_{number}" for number in range(1, len(names) + 1)]
        self._names = dict(zip(keys, names, strict=True))

    def preface(self) -> list[str]:
        """These are the last to be cut from a long prompt, so the package on the table is here."""
        words, standing = self._words, self._turn.standing
        has_units = any(issue.kind == "units" for issue in self._turn.domain.issues)
        return [
            words("package_issues", name=self._other),
            *(self._issue(position, key) for position, key in enumerate(self._names)),
            words("package_reserve", points=_points(self._own.reserve)),
            words("package_binding") * self._turn.binding,
            words("package_written", name=self._other) * has_units,
            words("package_none", name=self._other)
            if standing is None
            else words("package_standing", name=self._other, **self._shown(standing)),
        ]

    def line(self, name: str, text: str, package: float) -> str:
        if math.isnan(package):
            return self._words("line", name=name, text=text)
        return self._words("package_line", name=name, text=text, **self._shown(int(package)))

    def task(self, acts: Sequence[str]) -> list[str]:
        words = self._words
        return [
            words("package_turn"),
            words("package_counts"),
            *numbered_lines(words(f"package_{act}") for act in acts),
        ]

    def reply(self, acts: Sequence[str], say: Shape) -> Record:
        issues = zip(self._names, self._turn.domain.issues, strict=True)
        package = _Unchecked({key: _shape(issue) for key, issue in issues})
        fields: dict[str, Shape] = {"move": numbered(len(acts)), "package": package, "say": say}
        return _PackageReply(fields, self._turn, acts, self._names)

    def _shown(self, package: int) -> dict[str, str]:
        settings = self._turn.domain.settings(package, self._own.seat).values()
        return {
            "package": _json(dict(zip(self._names, settings, strict=True))),
            "points": _points(self._own.worth(package)),
        }

    def _issue(self, position: int, key: str) -> str:
        words, values = self._words, self._own.values[position]
        issue, shown = self._turn.domain.issues[position], _json(key)
        if key != issue.name.replace(" ", "_"):
            shown = words("package_key", key=shown, issue=issue.name)
        if issue.options:
            pairs = zip(issue.options, values, strict=True)
            listed = ", ".join(f"{_json(option)}: {_points(worth)}" for option, worth in pairs)
            return words("package_options", key=shown, points=f"{{{listed}}}")
        if issue.kind == "units":
            points = _points(self._own.per_unit(position))
            return words("package_units", key=shown, count=issue.levels - 1, points=points)
        ends = {"low": issue.low, "high": issue.high, "step": issue.step}
        return words(
            "package_range",
            key=shown,
            at_low=_points(values[0]),
            at_high=_points(values[1]),
            **{name: in_figures(number, "") for name, number in ends.items()},
        )


def _shape(issue: Issue) -> Shape:
    if issue.options:
        return OneOf(issue.options)
    whole = float(issue.low).is_integer() and float(issue.step).is_integer()
    return _Steps(int(issue.low) if whole else issue.low, issue.high, whole, issue)


def _points(worth: float) -> str:
    return in_figures(worth / POINT, "")


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
