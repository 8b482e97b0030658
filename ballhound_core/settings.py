"""The base of every settings class."""

import re
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator

STEP_SECONDS = 0.005
MAX_STEPS = 10**12


class Settings(BaseModel):
    """Immutable, validated values. A docstring under a field is its entry in the manual.

    A kernel takes an instance as its parameter record. It can read the fields and the
    properties that are annotated as a number, a bool, an array or other settings.
    """

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _read_as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        """Accept a choice in any letter case and a count such as 1e5; refuse `yes` as a number."""
        kind = cls.model_fields[str(info.field_name)].annotation
        if kind in (int, float) and isinstance(value, bool):
            raise ValueError("Input should be a number")
        if isinstance(value, str):
            if kind is int and re.fullmatch(r"[\d.]+e\+?\d+", value, re.IGNORECASE):
                return float(value)
            choices = {c.lower(): c for c in getattr(kind, "__args__", ()) if isinstance(c, str)}
            return choices.get(value.lower(), value)
        return value
