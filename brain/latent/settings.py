from typing import Literal, get_args

from pydantic import Field

from ballhound_core.settings import Settings

Objective = Literal["reconstruction", "prediction", "spread"]
OBJECTIVES: tuple[Objective, ...] = get_args(Objective)
MAX_UPDATES = 1000


class LatentSettings(Settings):
    init: Literal["random", "zero"] = "random"
    """The first weights; zero is the collapsed control."""
    updates: int = Field(MAX_UPDATES, ge=0, le=MAX_UPDATES)
    """Gradient steps in all."""
    code_size: int = Field(2, ge=1, le=16)
    """Numbers in a code."""
    variance_weight: float = Field(5.0, ge=0, le=100)
    """The weight of V in the spread objective."""
    covariance_weight: float = Field(5.0, ge=0, le=100)
    """The weight of C in the spread objective."""
