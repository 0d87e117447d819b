"""What a study is given, and what it hands back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any, TypeAlias

#: Like `map`, on every core. The function must be defined at the top of a module.
Spread: TypeAlias = Callable[..., Iterable[Any]]


@dataclass(frozen=True)
class Target:
    claim: str
    measured: str
    met: bool


@dataclass(frozen=True)
class Report:
    title: str
    #: The first row is the heading.
    table: Sequence[Sequence[object]]
    targets: Sequence[Target]

    def __str__(self) -> str:
        verdicts = [(t.claim, t.measured, "yes" if t.met else "NO") for t in self.targets]
        targets = _markdown([("Target", "Measured", "Met"), *verdicts])
        return f"## {self.title}\n\n{_markdown(self.table)}\n\n{targets}\n"


def with_range(values: Iterable[float], style: str = "g") -> str:
    """The median, then the least and the most."""
    ordered = sorted(values)
    return f"{median(ordered):{style}} ({ordered[0]:{style}} to {ordered[-1]:{style}})"


def _markdown(rows: Sequence[Sequence[object]]) -> str:
    heading, *body = (f"| {' | '.join(map(str, row))} |" for row in rows)
    return "\n".join([heading, "|---" * len(rows[0]) + "|", *body])
