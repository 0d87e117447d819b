"""The base for models of other tools' files."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator


class Foreign(BaseModel):
    """Part of another tool's file. Unknown keys are ignored, and null means not given."""

    model_config = ConfigDict(
        extra="ignore",
        allow_inf_nan=False,
        str_strip_whitespace=True,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _given(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            raise ValueError("it must be a table of keys and values")
        return {key.strip().lower(): value for key, value in table.items() if value is not None}
