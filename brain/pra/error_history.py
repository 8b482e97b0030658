"""The world model's errors over a life, in bins that widen as it goes on. The log may be thin."""

import math

import numpy as np

from ballhound_core.arrays import F64x2
from ballhound_core.jit import kernel
from ballhound_core.parts import Part
from ballhound_core.signals import reads

BINS = 256
ERROR, COPY_ERROR, COUNT = range(3)


class ErrorHistory(Part):
    sums: F64x2 = np.zeros((BINS, 3))
    width: int = 1  # steps in a bin
    steps: int = 0

    error: float = reads("model_error")
    copy_error: float = reads("copy_error")

    @kernel
    def step(self) -> None:
        sums = self.sums
        self.steps += 1
        if self.steps >= BINS * self.width:
            self.width *= 2
            for i in range(BINS):
                for j in range(3):
                    sums[i, j] = sums[2 * i, j] + sums[2 * i + 1, j] if 2 * i < BINS else 0.0
        if not math.isnan(self.error):
            now = sums[self.steps // self.width]
            now[ERROR] += self.error
            now[COPY_ERROR] += self.copy_error
            now[COUNT] += 1

    def last_third(self) -> dict[str, float]:
        """Mean errors, from the bin nearest to two thirds of the life."""
        error, copy_error, count = self.sums[round(2 / 3 * self.steps / self.width) :].sum(axis=0)
        return {"error": error / count, "copy_error": copy_error / count} if count else {}
