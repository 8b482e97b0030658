from typing import Literal

from pydantic import Field

from ballhound_core.scope import Constant
from ballhound_core.settings import Settings


class TaskPeSettings(Settings):
    rule: Literal["intended", "literal"] = "intended"
    """`intended` never rewards receding; `literal` is the published code, which does."""
    reference_distance: Constant[float] = Field(default=3.0, gt=0, le=100)
    """The distance at which the PE is zero, m."""
    asymmetry: float = Field(default=2.0, ge=1, le=100)
    """How many times worse receding is than approaching."""
    brake_radius: float = Field(default=0.5, ge=0, le=100)
    """Within this distance approach earns nothing and departure is punished, m."""
    departure_gain: Constant[float] = Field(default=10.0, ge=0, le=1e4)
    """PE per metre of departure."""
    departure_steps: Constant[int] = Field(default=20, ge=1, le=2000)
    """Steps over which the `intended` rule measures departure."""
    vision_boost: float = Field(default=0.5, ge=0, le=100)
    """mV added to the vision neurons on each step, per unit of positive PE."""

    @property
    def literal(self) -> bool:
        return self.rule == "literal"
