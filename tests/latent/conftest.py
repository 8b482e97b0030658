import numpy as np
import pytest


@pytest.fixture
def make_log():
    """Frame-log columns of a robot that turns at random, with the ball about 0.5 m away."""

    def make(episodes=6, steps=2000, every=10):
        rng = np.random.default_rng(0)
        turn = np.repeat(rng.uniform(-1, 1, (episodes, steps // 50)), 50, axis=1)
        bearing = np.zeros_like(turn)
        for i in range(1, steps):
            bearing[:, i] = 0.995 * bearing[:, i - 1] - 0.01 * turn[:, i - 1]
        columns = {
            "step": np.arange(turn.size),
            "episode": np.repeat(np.arange(episodes), steps),
            "distance": 0.5 + 0.1 * np.sin(np.arange(turn.size) / 300),
            "bearing": bearing.ravel(),
            "turn_command": turn.ravel(),
        }
        return {name: column[::every].copy() for name, column in columns.items()}

    return make
