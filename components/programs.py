"""Expressions and effects as a scenario wrote them. They are compiled when first needed."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self, TypeAlias


class Type(StrEnum):
    NUMBER = "a number"
    FLAG = "true or false"
    LABEL = "a label"


class TypedName(str):
    """A name in a scope with the type of its value. A plain name stands for a number."""

    type: Type
    labels: tuple[str, ...] | None

    def __new__(
        cls, name: str, type_: Type = Type.FLAG, labels: tuple[str, ...] | None = None
    ) -> Self:
        made = super().__new__(cls, name)
        made.type, made.labels = type_, labels
        return made


#: The names that an expression may use besides `world` and the time, such as "agent" and "hours".
Scope: TypeAlias = frozenset[str]
AGENT, TARGET, PLACE, WORLD = "agent", "target", "place", "world"
AMOUNT, HOURS, DECISION, SUCCESS = "amount", "hours", "decision", TypedName("success", Type.FLAG)
OF_WORLD: Scope = frozenset()
OF_PLACE = frozenset({PLACE})
OF_AGENT = frozenset({AGENT, PLACE})
OF_PAIR = OF_AGENT | {TARGET}


@dataclass(eq=False)
class Formula:
    text: str | float | bool
    #: Where it was written, for errors. It also seeds its random draws.
    field: str
    scope: Scope
    #: None takes any.
    type: Type | None
    #: If given, the only labels that may be written as its value.
    labels: tuple[str, ...] = ()
    compiled: Any = None


@dataclass(eq=False)
class Program:
    """A list of effects."""

    effects: list[dict[str, Any]]
    field: str
    scope: Scope
    #: They are costs: only `move` and `use`, and all or none of them.
    costs: bool = False
    #: How many of the first were written as shorthand, and so are not in `field`.
    shorthand: int = 0
    compiled: Any = None
