"""From the numbers that an environment's kernel leaves to what Gymnasium's callers expect."""

from typing import Any

import numpy as np

from sim.envs.controls import OUTCOME
from sim.simulation import Simulation


class Layout:
    """A result is the observation, the outcome, the numbers of `info`, and then its arrays."""

    def __init__(self, simulation: Simulation, observed: int) -> None:
        signals, start = simulation.signals, observed + len(OUTCOME)
        self._places: dict[str, tuple[slice, tuple[int, ...], type]] = {}
        for name in simulation.info_names:
            span = slice(start, start := start + len(signals[name].span))
            self._places[name] = span, signals[name].port.shape, signals[name].kind
        self._names = [name for name, (_, shape, _) in self._places.items() if not shape]
        self._arrays = [(name, *place[:2]) for name, place in self._places.items() if place[1]]
        self._casts = [
            (name, kind) for name, (*_, kind) in self._places.items() if kind is not float
        ]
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
        reward, terminated, truncated = results[:, self._numbers][:, : len(OUTCOME)].T
        infos: dict[str, Any] = {}
        masks = np.ones((len(self._places), len(results)), bool)
        for mask, (name, (span, shape, kind)) in zip(masks, self._places.items(), strict=True):
            infos[name], infos[f"_{name}"] = results[:, span].reshape(-1, *shape).astype(kind), mask
        return results[:, self._obs].copy(), reward.copy(), terminated != 0, truncated != 0, infos
