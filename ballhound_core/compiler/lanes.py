"""Vectors of 16 float32 lanes as values in kernels, so that 16 frames compute as one.

`load(array, index)` is `array[index]`: a vector if one axis remains, a twin of two vectors if
two do. Operators broadcast as NumPy's do. Each is one IEEE operation per lane, so a lane's bits
depend neither on its neighbours nor on the width of the processor's registers. A wider matrix
counts as its consecutive vectors, and a flat array gives the vector that starts at the index.
"""

import math
from typing import Any

import numpy as np

from ballhound_core.compiler import INTERPRETED, lane_type

LANES = lane_type.LANES

Lanes = Any  # a vector or a twin: it exists only inside kernels


def blocks_for(count: int) -> int:
    return -(-count // LANES)


def zero_lanes(*shape: int) -> np.ndarray:
    """An array of `shape` vectors, each in one cache line."""
    return aligned(math.prod(shape) * LANES).reshape(*shape, LANES)


def aligned(size: int, first: int = 0) -> np.ndarray:
    """Zeros, of which the one at `first` starts a cache line. A vector across two loads slowly."""
    memory = np.zeros(size + LANES, np.float32)
    start = (-memory.ctypes.data // memory.itemsize - first) % LANES
    return memory[start : start + size]


def _either(name: str, plain: Any) -> Any:
    return plain if INTERPRETED else getattr(lane_type, name)


def _vectors(array: np.ndarray) -> np.ndarray:
    if array.ndim == 1:
        return np.lib.stride_tricks.sliding_window_view(array, LANES, writeable=True)
    return array.reshape(-1, LANES) if array.ndim == 2 else array


load = _either("load", lambda array, index: _vectors(array)[index].copy())
store = _either("store", lambda array, index, value: _vectors(array).__setitem__(index, value))
fma = _either("fma", lambda a, b, c: a * b + c)
sqrt = _either("sqrt", np.sqrt)
clamp = _either("clamp", np.clip)
splat = _either("splat", lambda number: np.full(LANES, number, np.float32))
zero_like = _either("zero_like", np.zeros_like)
fold = _either("fold", lambda value: value.reshape(-1, LANES).sum(axis=0))
