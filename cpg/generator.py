"""The gait as a Python class."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ballhound_core import observation
from ballhound_core.arrays import F64
from ballhound_core.errors import InputError
from ballhound_core.jit import kernel
from ballhound_core.records import Record
from ballhound_core.support.checks import all_finite, copy_checked
from cpg.gait import Gait, compute, new_gait, stand
from cpg.settings import CpgSettings


class _Walker(Record):
    cpg: CpgSettings
    gait: Gait
    obs: F64


class Cpg:
    def __init__(self, settings: CpgSettings | None = None, shape: ArrayLike | None = None) -> None:
        """`shape` is what a brain has learned; without it the gait is the designed one."""
        cpg = settings or CpgSettings()
        self._walker = _Walker(cpg=cpg, gait=new_gait(cpg), obs=np.zeros(observation.SIZE))
        if shape is not None:
            copy_checked("shape", shape, self._walker.gait.shape)

    def compute(
        self, obs: ArrayLike, speed: float, turn: float, amp_scale: float = 1.0
    ) -> np.ndarray:
        """The next step's twelve joint targets, for a speed and a turn in [−1, 1]."""
        walker = self._walker
        copy_checked("observation", obs, walker.obs)
        _compute(walker, float(speed), float(turn), float(amp_scale))
        return walker.gait.targets.copy()

    def reset(self) -> None:
        stand(self._walker.cpg, self._walker.gait)


@kernel
def _compute(walker: _Walker, speed: float, turn: float, amp_scale: float) -> None:
    if not (all_finite(walker.obs) and math.isfinite(speed + turn + amp_scale)):
        raise InputError("the observation, speed, turn and amp_scale must be finite")
    compute(walker.cpg, walker.gait, walker.obs, speed, turn, amp_scale)
