"""The sections of a scenario for things, variables and triggers, and the keys that go with them."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, model_validator

from townsfolk.components.settings import Strict
from townsfolk.components.things import MOST_UNITS
from townsfolk.components.wording import template_over
from townsfolk.worlds import limits
from townsfolk.worlds.schema.times import TimeOfDay, Weekday
from townsfolk.worlds.schema.values import (
    ANY_CASE,
    Addresses,
    Importance,
    Name,
    Names,
    Signed,
    Text,
    lower,
    one_or_many,
)


def _listed(effects: Any) -> Any:
    return [effects] if isinstance(effects, dict) else effects


def _as_effects(costs: Any) -> Any:
    """`{coin = 2}` is short for using up two of the agent's coins."""
    if isinstance(costs, dict) and not costs.keys() & {"move", "use"}:
        return [{"use": thing, "amount": amount} for thing, amount in costs.items()]
    return _listed(costs)


def _as_table(on: Any) -> Any:
    on = {on: []} if isinstance(on, str) else on
    return {lower(kind): names for kind, names in on.items()} if isinstance(on, dict) else on


Expression = bool | int | float | str
_EffectList = Annotated[list[dict[str, JsonValue]], Field(max_length=limits.EFFECTS)]
Effects = Annotated[_EffectList, BeforeValidator(_listed)]
Costs = Annotated[_EffectList, BeforeValidator(_as_effects)]
Count = Annotated[int, Field(ge=0, le=MOST_UNITS)]
Value = bool | int | float | Annotated[str, Field(max_length=limits.NAME_LENGTH)]
Visible = Annotated[str, template_over("place", "value")]
EventKind = Literal[
    "begun", "done", "interrupted", "attempt", "arrival", "story", "step", "deal", "promise",
    "moved", "made", "used", "changed",
]  # fmt: skip


class ThingSpec(Strict):
    emoji: Annotated[str, Field(max_length=16)] = ""
    #: How it is spoken of, as in "a loaf" and "3 loaves". Unless given, by its name.
    one: Text = ""
    many: Text = ""
    #: Whether people see how many a place holds.
    visible: bool = False


class VariableSpec(Strict):
    per: Annotated[Literal["world", "agent", "place"], ANY_CASE] = "world"
    #: Its type, too: a number, a flag or a label.
    initial: Value = 0
    #: For a label: all that it may be.
    labels: Names = []
    #: What people see of it: one sentence, or one for each value.
    visible: Visible | dict[str, Visible] = ""
    #: Of the memory of seeing it change.
    importance: Importance = 3
    valence: Signed = 0

    @model_validator(mode="after")
    def _labels_fit(self) -> Self:
        if self.labels and "initial" not in self.model_fields_set:
            self.initial = self.labels[0]
        if self.labels and self.initial not in self.labels:
            raise ValueError(f"`initial` must be one of its labels, not {self.initial!r}")
        return self


class AmountSpec(Strict):
    most: Expression
    #: The rules' answer. Unless given, the most.
    usual: Expression | None = None
    #: What a model is asked, such as "How many fish do you take?"
    question: Text = ""


class TriggerSpec(Strict):
    name: Name | None = None
    at: Annotated[list[TimeOfDay], BeforeValidator(one_or_many)] = []
    every_minutes: Annotated[float, Field(ge=0.01, le=1e7)] | None = None
    #: A kind of event, and which ones. With none named, any of that kind.
    on: Annotated[dict[EventKind, Addresses], BeforeValidator(_as_table), Field(max_length=1)] = {}
    days: list[Weekday] = []
    #: Agents, roles or "all".
    agents: Names | None = None
    places: Addresses | None = None
    seen_by: Names | None = None
    when: Expression | None = None
    effects: Annotated[Effects, Field(min_length=1)]

    @model_validator(mode="after")
    def _one_cause(self) -> Self:
        if bool(self.at) + bool(self.every_minutes) + bool(self.on) != 1:
            raise ValueError("give exactly one of at, every_minutes and on")
        return self
