from typing import Literal

from pydantic import Field

from ballhound_core.scope import Constant
from ballhound_core.settings import Settings

WALK_SPEED = 0.4  # m/s; a walk's short swing cannot keep up with more


class CpgSettings(Settings):
    gait: Literal["trot", "walk"] = "trot"
    """`trot` moves diagonal pairs together; `walk` moves one leg at a time, at up to 0.4 m/s."""
    max_speed: float = Field(default=1.5, ge=0, le=3)
    """Speed at a command of 1, m/s."""
    max_reverse: Constant[float] = Field(default=0.5, ge=0, le=3)
    """Backward speed at a command of −1, m/s."""
    max_turn: Constant[float] = Field(default=2.0, ge=0, le=6)
    """Rate of turn at a command of 1, rad/s, to the left."""
    brake: bool = True
    """Shorten the stride within 1 m of the ball."""
    speed_lag: Constant[float] = Field(default=0.2, ge=0.005, le=10)
    """Time constant with which speed and amplitude follow their commands, s."""
    turn_lag: Constant[float] = Field(default=0.1, ge=0.005, le=10)
    """Time constant with which the rate of turn follows its command, s."""
    frequency: float = Field(default=4.5, ge=0.5, le=8)
    """Strides per second."""
    coupling: Constant[float] = Field(default=2.0, ge=0, le=50)
    """How fast the oscillators pull each other into the gait's pattern, 1/s."""
    height: Constant[float] = Field(default=0.295, ge=0.18, le=0.36)
    """How far below the hips the feet stand, m."""
    clearance: Constant[float] = Field(default=0.065, ge=0, le=0.15)
    """How high a foot swings, m."""
    stance_width: Constant[float] = Field(default=0.16, ge=0.05, le=0.25)
    """How far the feet stand from the midline, m."""
    stance_shift: Constant[float] = Field(default=-0.045, ge=-0.1, le=0.1)
    """How far ahead of the hips the feet stand, m."""
    lead: Constant[float] = Field(default=0.03, ge=0, le=0.2)
    """Targets run this far ahead, to offset the damping of joints and motors, s."""
    kp: Constant[float] = Field(default=80.0, gt=0, le=1000)
    """The motors' stiffness, by which a knee is kept within its limits. It follows `sim.kp`."""
    kd: Constant[float] = Field(default=1.0, ge=0, le=100)
    """Their damping. It follows `sim.kd`."""
    delay_steps: Constant[int] = Field(default=0, ge=0)
    """How late its targets reach them. It follows `world.delay_steps`."""

    @property
    def walking(self) -> bool:
        return self.gait == "walk"

    @property
    def duty(self) -> float:
        """The share of a stride that a foot spends on the ground."""
        return 0.75 if self.walking else 0.5

    @property
    def top_speed(self) -> float:
        return min(self.max_speed, WALK_SPEED) if self.walking else self.max_speed


class GaitSettings(Settings):
    learn: bool = True
    """Whether the gait adapts to the body. What it has already learned is used either way."""
