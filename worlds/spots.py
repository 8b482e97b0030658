"""Scenes of a soft spot that an action slides sideways. An image spans ±1 on both axes."""

import numpy as np
from numpy.typing import ArrayLike

from ballhound_core.arrays import F64, I64, F64x2

ACTIONS = (-1.0, 0.0, 1.0)
STRIDE = 0.18
LIMIT = 0.9
WIDTH = 0.4  # the Gaussian's standard deviation
PEAK, BRIGHTNESS, CHECKER = 0.6, 0.2, 0.2  # they sum to 1, so no pixel needs clipping
CHECKER_SQUARES = 4  # along a side


def move(position: ArrayLike, action: ArrayLike) -> F64:
    return np.clip(position + STRIDE * np.asarray(action), -LIMIT, LIMIT)


def walk(rng: np.random.Generator, episodes: int, steps: int) -> tuple[F64x2, F64x2]:
    """Random actions (episodes × steps) and the positions (one more each) that they lead to."""
    actions = rng.choice(ACTIONS, (episodes, steps))
    positions = [rng.uniform(-LIMIT, LIMIT, episodes)]
    for action in actions.T:
        positions.append(move(positions[-1], action))
    return actions, np.column_stack(positions)


def draw(size: int, x: ArrayLike, y: ArrayLike = 0.0, width: ArrayLike = WIDTH) -> F64x2:
    """A flattened image, top row first, for each spot. x points right and y up."""
    across, up = _pixel_centres(size)
    x, y, width = (np.reshape(value, (-1, 1)) for value in (x, y, width))
    return PEAK * np.exp(-((across - x) ** 2 + (up - y) ** 2) / (2 * width**2))


def distractors(rng: np.random.Generator, size: int, episodes: I64) -> F64x2:
    """A background to add to each image: a brightness and a checker, fixed for its episode."""
    names, order = np.unique(episodes, return_inverse=True)
    brightness, contrast = rng.random((2, len(names), 1))
    column, row = (np.floor((axis + 1) * CHECKER_SQUARES / 2) for axis in _pixel_centres(size))
    return (BRIGHTNESS * brightness + CHECKER * contrast * ((column + row) % 2))[order]


def _pixel_centres(size: int) -> tuple[F64, F64]:
    centres = (2 * np.arange(size) + 1) / size - 1
    return np.tile(centres, size), np.repeat(-centres, size)
