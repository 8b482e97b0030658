"""Two harder CartPoles, as wrappers."""

import gymnasium
import numpy as np

KEPT = 0.98  # of a drifting channel, from one step to the next


class Drifting(gymnasium.ObservationWrapper):
    """Four more channels, which wander slowly and mean nothing."""

    def __init__(self, env):
        super().__init__(env)
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (8,), np.float64)
        self.drift = np.zeros(4)

    def observation(self, observation):
        self.drift = KEPT * self.drift + np.sqrt(1 - KEPT**2) * self.np_random.normal(size=4)
        return np.concatenate([observation, self.drift])


class NoVelocities(gymnasium.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (2,), np.float32)

    def observation(self, observation):
        return observation[[0, 2]]
