"""From the numbers that an environment's kernel leaves to what Gymnasium's callers expect."""

from typing import Any

import numpy as np

from sim.envs.controls import OUTCOME
from sim.simulation import Simulation


class Layout:
    """A result is the observation, the outcome, the numbers of `info`, and then its arrays."""

    def __init__(self, simulation: Simulation, observed: int) -> None:
        signals, start = simulation.signals, observed + len(OUTCOME)
        self._names, self._arrays, self._casts = [], [], []
        for name in simulation.info_names:
            signal = signals[name]
            span = slice(start, start := start + len(signal.span))
            if signal.port.shape:
                self._arrays.append((name, span, signal.port.shape))
            else:
                self._names.append(name)
            if signal.kind is not float:
                self._casts.append((name, signal.kind))
        self._masks = [f"_{name}" for name in simulation.info_names]
        self._obs = slice(observed)
        self._numbers = slice(observed, observed + len(OUTCOME) + len(self._names))

    def unpack(self, result: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        reward, terminated, truncated, *numbers = result[self._numbers].tolist()
        info = dict(zip(self._names, numbers))  # noqa: B905
        for name, kind in self._casts:
            info[name] = kind(info[name])
        for name, span, shape in self._arrays:
            info[name] = result[span].reshape(shape).copy()
        return result[self._obs].copy(), reward, terminated != 0, truncated != 0, info

    def unpack_many(self, results: np.ndarray) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """The same for a row from each environment."""
        reward, terminated, truncated, *numbers = results[:, self._numbers].T.copy()
        infos = dict(zip(self._names, numbers, strict=True))
        for name, kind in self._casts:
            infos[name] = infos[name].astype(kind)
        for name, span, shape in self._arrays:
            infos[name] = results[:, span].reshape(-1, *shape).copy()
        infos.update(zip(self._masks, np.ones((len(self._masks), len(results)), bool), strict=True))
        return results[:, self._obs].copy(), reward, terminated != 0, truncated != 0, infos
