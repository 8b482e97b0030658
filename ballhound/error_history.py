"""The world model's errors over a life, in bins that widen as it goes on. The log may be thin."""

import math

import numpy as np

from ballhound_core.arrays import F64x2
from ballhound_core.jit import kernel
from ballhound_core.records import Record

BINS = 256
ERROR, COPY_ERROR, COUNT = range(3)


class ErrorHistory(Record):
    sums: F64x2
    width: int = 1  # steps in a bin


def new_history() -> ErrorHistory:
    return ErrorHistory(sums=np.zeros((BINS, 3)))


@kernel
def note_errors(history: ErrorHistory, step: int, error: float, copy_error: float) -> None:
    sums = history.sums
    while step >= BINS * history.width:
        history.width *= 2
        for i in range(BINS):
            for j in range(3):
                sums[i, j] = sums[2 * i, j] + sums[2 * i + 1, j] if 2 * i < BINS else 0.0
    if not math.isnan(error):
        now = sums[step // history.width]
        now[ERROR] += error
        now[COPY_ERROR] += copy_error
        now[COUNT] += 1


def last_third(history: ErrorHistory, lived: int) -> dict[str, float]:
    """Mean errors, from the bin nearest to two thirds of the life."""
    error, copy_error, count = history.sums[round(2 / 3 * lived / history.width) :].sum(axis=0)
    return {"error": error / count, "copy_error": copy_error / count} if count else {}
