"""Bumpy ground."""

import numpy as np

HALF_WIDTH = 20.0  # m; the ground is flat beyond
CELL = 0.2  # m between independent heights, about one stride


def heights(seed: int) -> np.ndarray:
    """A square grid of heights from 0 to 1."""
    points = round(2 * HALF_WIDTH / CELL) + 1
    return np.random.default_rng(seed).uniform(size=(points, points))
