"""The spread and covariance of a set of codes, and the penalties V and C on them."""

import numpy as np

from ballhound_core.arrays import F64, F64x2

TARGET_SPREAD = 0.3
EPSILON = 1e-4  # under the root, so a constant code has spread 0.01 and a finite gradient


class Moments:
    """Population moments (divisor M) of M codes, one a row."""

    def __init__(self, codes: F64x2) -> None:
        count, size = codes.shape
        self.centred = codes - codes.mean(axis=0)
        self.covariance = self.centred.T @ self.centred / count
        variance = self.covariance.diagonal()
        self.spread: F64 = np.sqrt(variance + EPSILON)
        self._shortfall = np.maximum(TARGET_SPREAD - self.spread, 0.0)
        self._cross = self.covariance - np.diag(variance)
        self._cross_count = max(size * (size - 1), 1)

    @property
    def V(self) -> float:
        """The mean squared shortfall of the spread."""
        return float(np.mean(self._shortfall**2))

    @property
    def C(self) -> float:
        """The mean squared covariance between two different coordinates."""
        return float(np.sum(self._cross**2) / self._cross_count)

    def V_gradient(self) -> F64x2:
        return -2 * self.centred * (self._shortfall / self.spread) / self.centred.size

    def C_gradient(self) -> F64x2:
        return 4 * self.centred @ self._cross / (len(self.centred) * self._cross_count)
