"""The base of every settings class."""

import re
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

STEP_SECONDS = 0.005
MAX_STEPS = 10**12
NOTHING = ("", "~", "null", "none")


class Settings(BaseModel):
    """Immutable, validated values. A docstring under a field is its entry in the manual.

    A kernel takes an instance as its parameter record. It can read the fields and the
    properties that are annotated as a number, a bool, an array or other settings.
    """

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    def sections(self) -> Iterator[Settings]:
        """These settings, and all that are nested in them."""
        yield self
        for _, value in self:
            if isinstance(value, Settings):
                yield from value.sections()

    @field_validator("*", mode="before")
    @classmethod
    def _read_as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        """Accept a choice in any letter case and a count such as 1e5; refuse `yes` as a number."""
        kind = cls.model_fields[str(info.field_name)].annotation
        if kind in (int, float) and isinstance(value, bool):
            raise ValueError("Input should be a number")
        if isinstance(value, str):
            if value.lower() in NOTHING and type(None) in get_args(kind):
                return None
            if kind is int and re.fullmatch(r"[\d.]+e\+?\d+", value, re.IGNORECASE):
                return float(value)
            choices = {c.lower(): c for c in getattr(kind, "__args__", ()) if isinstance(c, str)}
            return choices.get(value.lower(), value)
        return value


def explain(error: ValidationError) -> str:
    first = error.errors()[0]
    key = ".".join(map(str, first["loc"]))
    given = "" if isinstance(first["input"], dict) else f" (got {str(first['input'])[:60]!r})"
    return f"{key}: {first['msg'].removeprefix('Value error, ')}{given}"
