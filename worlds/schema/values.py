"""The kinds of value that scenario fields take."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from townsfolk.components.needs import NeedName
from townsfolk.components.settings import NotNegative
from townsfolk.worlds import limits


def one_or_many(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value
    return value if isinstance(value, list | tuple | set | dict) or value is None else [value]


def lower(word: Any) -> Any:
    return word.strip().lower() if isinstance(word, str) else word


ANY_CASE = BeforeValidator(lower)
Name = Annotated[str, Field(min_length=1, max_length=limits.NAME_LENGTH)]
Address = Annotated[str, Field(min_length=1, max_length=4 * limits.NAME_LENGTH)]
Text = Annotated[str, Field(max_length=limits.TEXT_LENGTH)]
Signed = Annotated[float, Field(ge=-1, le=1)]
Coordinate = Annotated[int, Field(ge=0, lt=limits.MAP_SIDE)]
Length = Annotated[int, Field(ge=1, le=limits.MAP_SIDE)]
Tile = tuple[Coordinate, Coordinate]
GoalWeights = Annotated[dict[Name, NotNegative], Field(max_length=limits.GOALS)]
Traits = dict[NeedName, Annotated[float, Field(ge=0, le=100)]]
Names = Annotated[list[Name], BeforeValidator(one_or_many)]
Addresses = Annotated[list[Address], BeforeValidator(one_or_many)]
Alignments = dict[Name, Signed]
Importance = Annotated[int, Field(ge=1, le=10)]
Difficulty = Annotated[int, Field(ge=1, le=20)]
Minutes = Annotated[float, Field(ge=0.01, le=1440)]
#: Days of a run are counted from 1.
Day = Annotated[int, Field(ge=1, le=20_000)]
#: A factor on the speed of walking.
Speed = Annotated[float, Field(ge=0.001, le=1000)]
