from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from ballhound_core.code.choice import BuiltIn, Choice
from ballhound_core.scope import Constant, Learning, Wiring
from ballhound_core.settings import Settings

ENCODERS = {
    "learned": "brain.vision.learning:LearnedAttention",
    "random": "brain.vision.attention:Attention",
    "pooled": "brain.vision.pooling:Pooling",
}
POOLS = (2, 3)  # rows and columns


class VisionSettings(Settings):
    enabled: Wiring[bool] = False
    """The network hears an encoder's code of the sense `retina`, beside `brain.inputs`."""
    encoder: Wiring[Annotated[Choice, BuiltIn(ENCODERS)]] = Choice(part="learned")
    """`learned`, `random`, `pooled`, or your own `file.py:Class`."""
    heads: Wiring[int] = Field(default=1, ge=1, le=4)
    """Places that the encoder attends to at once."""
    nearest: Wiring[bool] = False
    """The network also hears the place of the nearest surface at eye level."""
    memory: Constant[bool] = True
    """While a head sees nothing, its place moves as predicted. Otherwise it stays behind."""
    guard: Learning[float] = Field(default=5.0, ge=0, le=100)
    """The weight of V and C, which guard the code against collapse."""
    relevance: Learning[float] = Field(default=20.0, ge=0, le=100)
    """How fast the first head turns to the thing that reward goes with, in usual steps."""

    @property
    def attends(self) -> bool:
        return self.encoder.part in ("learned", "random")

    def channels(self) -> dict[str, dict[str, Any]]:
        """What the built-in parts add to `brain.inputs`."""
        if self.enabled and self.attends:
            places = {
                "focus_heading": {"scale": "ring", "size": self.heads},
                "focus_distance": {"scale": "log", "size": self.heads},
            }
            nearest = {
                "nearest_heading": {"scale": "ring", "neurons": 7},
                "nearest_distance": {"scale": "log", "low": 0.3, "high": 1.0, "neurons": 4},
            }
            return places | (nearest if self.nearest else {})
        if self.enabled and self.encoder.part == "pooled":
            return {"code": {"low": 0.05, "high": 0.3, "size": POOLS[0] * POOLS[1], "neurons": 3}}
        return {}

    @model_validator(mode="after")
    def _has_a_predictor(self) -> Self:
        if self.nearest and not self.attends:
            raise ValueError("nearest needs the predictor of the encoder `learned` or `random`")
        return self
