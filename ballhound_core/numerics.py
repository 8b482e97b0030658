"""Small kernels that several layers share."""

import math

from ballhound_core.arrays import F64
from ballhound_core.jit import kernel
from ballhound_core.rng import Rng, normal
from ballhound_core.settings import STEP_SECONDS

TINY = 1e-12  # decaying values stop here, well short of slow subnormal numbers


@kernel
def clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@kernel
def wrap(angle: float) -> float:
    """The same angle in [−π, π)."""
    return angle - math.tau * math.floor(angle / math.tau + 0.5)


@kernel
def relax(value: float, target: float, tau: float) -> float:
    """One step of a first-order lag of `tau` seconds. It arrives, so never goes subnormal."""
    gap = value - target
    return target + gap * (1.0 - STEP_SECONDS / tau) if abs(gap) > TINY else target


@kernel
def wander(rng: Rng, value: float, tau: float) -> float:
    """One step of an Ornstein–Uhlenbeck process of unit variance."""
    keep = 1.0 - STEP_SECONDS / tau
    return keep * value + math.sqrt(1.0 - keep * keep) * normal(rng)


@kernel
def rotated(x: float, y: float, angle: float) -> tuple[float, float]:
    cos, sin = math.cos(angle), math.sin(angle)
    return x * cos - y * sin, x * sin + y * cos


@kernel
def rotate_back(quat: F64, x: float, y: float, z: float) -> tuple[float, float, float]:
    """A world vector in the axes of a body whose orientation is the unit quaternion."""
    w, i, j, k = quat[0], quat[1], quat[2], quat[3]
    tx, ty, tz = 2 * (k * y - j * z), 2 * (i * z - k * x), 2 * (j * x - i * y)
    return x + w * tx + k * ty - j * tz, y + w * ty + i * tz - k * tx, z + w * tz + j * tx - i * ty
