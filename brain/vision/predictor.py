"""The predictor: walking shifts a place in the view, and turning rotates it, by learned gains."""

from typing import Any

import numpy as np

from ballhound_core.arrays import F64
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip, rotated
from ballhound_core.records import Record

WALKED, TURNED = range(2)  # a motion, in m and rad
FORGETTING = 0.002  # for each image that it learns from
OUTLIER = 0.2  # m; a larger error teaches no more than this one
RIDGE = 1e-3  # keeps the first steps, on hardly any evidence, small

Place = tuple[float, float]


class Predictor(Record):
    gains: F64 = np.zeros(2)  # for each of the motions
    evidence: F64 = np.zeros(2)


@kernel
def move(predictor: Predictor, motion: Any, x: float, y: float) -> Place:
    x, y = rotated(x, y, predictor.gains[TURNED] * motion[TURNED])
    return x + predictor.gains[WALKED] * motion[WALKED], y


@kernel
def learn_motion(predictor: Predictor, motion: F64, start: Place, end: Place, trust: float) -> None:
    """Recursive least squares, for each gain apart."""
    x, y = move(predictor, motion, start[0], start[1])
    error_x, error_y = clip(end[0] - x, -OUTLIER, OUTLIER), clip(end[1] - y, -OUTLIER, OUTLIER)
    slopes = (motion[WALKED], 0.0), (-motion[TURNED] * y, motion[TURNED] * x)
    for k, (by_x, by_y) in enumerate(slopes):
        predictor.evidence[k] += trust * (by_x**2 + by_y**2 - FORGETTING * predictor.evidence[k])
        step = trust / (predictor.evidence[k] + RIDGE)
        predictor.gains[k] += step * (by_x * error_x + by_y * error_y)
