"""The spread and covariance of a set of codes, and the penalties V and C on them.

They follow VICReg's variance and covariance terms (Bardes, Ponce and LeCun 2022). The gradient of
V + C by the codes is `centred @ slopes / centred.size`, where `slopes` has `spread_slope` on its
diagonal and `covariance_slope` off it. Those take numbers or arrays, so kernels use them too.
"""

from typing import Any

import numpy as np

from ballhound_core.arrays import F64, F64x2

TARGET_SPREAD = 0.3  # for codes that span ±1
EPSILON = 1e-4  # under the root, so a constant code has spread 0.01 and a finite gradient


def spread_of(variance: Any) -> Any:
    return np.sqrt(variance + EPSILON)


def spread_slope(spread: Any) -> Any:
    return -2 * np.maximum(TARGET_SPREAD - spread, 0.0) / spread


def covariance_slope(covariance: Any, size: int) -> Any:
    return 4 * covariance / max(size - 1, 1)


class Moments:
    """Population moments (divisor M) of M codes, one a row."""

    def __init__(self, codes: F64x2) -> None:
        count, size = codes.shape
        self.centred = codes - codes.mean(axis=0)
        self.covariance = self.centred.T @ self.centred / count
        variance = self.covariance.diagonal()
        self.spread: F64 = spread_of(variance)
        self._cross = self.covariance - np.diag(variance)
        self.V = float(np.mean(np.maximum(TARGET_SPREAD - self.spread, 0.0) ** 2))
        self.C = float(np.sum(self._cross**2) / max(size * (size - 1), 1))

    def gradient(self, V_weight: float, C_weight: float) -> F64x2:
        slopes = V_weight * np.diag(spread_slope(self.spread))
        slopes += C_weight * covariance_slope(self._cross, len(self.spread))
        return self.centred @ slopes / self.centred.size
