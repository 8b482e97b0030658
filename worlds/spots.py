"""Images of a soft spot: one that an action slides sideways, or the ball. They span ±1."""

import numpy as np
from numpy.typing import ArrayLike

from ballhound_core.arrays import F64, I64, F64x2
from worlds.settings import BALL_RADIUS

ACTIONS = (-1.0, 0.0, 1.0)
STRIDE = 0.18
LIMIT = 0.9
WIDTH = 0.4  # the Gaussian's standard deviation
PEAK, BRIGHTNESS, CHECKER = 0.6, 0.2, 0.2  # they sum to 1, so no pixel needs clipping
CHECKER_SQUARES = 4  # along a side
EYE_HEIGHT = 0.2  # m above the ball's centre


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


def fisheye(size: int, bearing: F64, distance: F64) -> F64x2:
    """The ball through an all-round eye. A near one is lower and wider than a far one.

    The eye blurs the ball to a soft spot, so a few pixels place it to a fraction of one.
    """
    depression = np.arctan2(EYE_HEIGHT, distance)
    radius = np.arcsin(BALL_RADIUS / np.hypot(distance, EYE_HEIGHT))
    left, down, half = np.sin(np.array([bearing, depression, radius]) / 2)  # most detail ahead
    return draw(size, -left, -down, np.hypot(WIDTH, half))


def distractors(rng: np.random.Generator, size: int, episodes: I64) -> F64x2:
    """A background to add to each image: a brightness and a checker, fixed for its episode."""
    names, order = np.unique(episodes, return_inverse=True)
    brightness, contrast = rng.random((2, len(names), 1))
    column, row = (np.floor((axis + 1) * CHECKER_SQUARES / 2) for axis in _pixel_centres(size))
    return (BRIGHTNESS * brightness + CHECKER * contrast * ((column + row) % 2))[order]


def _pixel_centres(size: int) -> tuple[F64, F64]:
    centres = (2 * np.arange(size) + 1) / size - 1
    return np.tile(centres, size), np.repeat(-centres, size)
