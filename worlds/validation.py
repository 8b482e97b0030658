"""The world that validates PRA: a hidden point of known dimension, seen through random lenses."""

import numpy as np

from ballhound_core.rng import generator

EPISODE_EVENTS = 40
STRIDE = 0.4  # standard deviation of an action's displacement
SENSOR_NOISE = 0.04


class ValidationWorld:
    """Each object has its own start and lens. Each action shifts the point, whatever the object.

    `static` is the standard deviation of further noise on the last half of the channels.
    """

    def __init__(
        self,
        seed: int,
        true_dim: int = 3,
        obs_dim: int = 10,
        n_actions: int = 4,
        n_objects: int = 4,
        static: float = 0.0,
    ) -> None:
        self.obs_dim, self.n_actions = obs_dim, n_actions
        self._rng = rng = generator(seed, "validation world")
        self._policy = generator(seed, "validation policy")
        self._starts = rng.normal(size=(n_objects, true_dim))
        self._lenses = rng.normal(size=(n_objects, obs_dim, true_dim)) / np.sqrt(true_dim / 3)
        self._shifts = rng.normal(0, STRIDE, (n_actions, true_dim))
        self._noise = np.hypot(SENSOR_NOISE, static * (np.arange(obs_dim) >= obs_dim / 2))
        self.reset()

    def reset(self) -> np.ndarray:
        chosen = self._rng.integers(len(self._starts))
        self._point, self._lens = self._starts[chosen], self._lenses[chosen]
        return self._sense()

    def step(self, action: int) -> np.ndarray:
        self._point = self._point + self._shifts[action]
        return self._sense()

    def random_events(self, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Observations, random actions and next observations. No event spans a reset."""
        actions = self._policy.integers(self.n_actions, size=count)
        before, after = np.empty((2, count, self.obs_dim))
        for t, action in enumerate(actions):
            before[t] = after[t - 1] if t % EPISODE_EVENTS else self.reset()
            after[t] = self.step(action)
        return before, actions, after

    def _sense(self) -> np.ndarray:
        return np.tanh(self._lens @ self._point) + self._noise * self._rng.normal(size=self.obs_dim)
