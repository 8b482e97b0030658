"""Products of float32 matrices whose rows are whole strips of 64 numbers."""

import numpy as np

from ballhound_core.arrays import F32x2
from ballhound_core.compiler.lanes import LANES, fma, load, splat, store, zero_lanes
from ballhound_core.jit import inlined, kernel

STRIP = 4 * LANES


def matrix(rows: int, columns: int) -> np.ndarray:
    """Zeros, with the columns rounded up to whole strips."""
    return zero_lanes(rows, -(-columns // STRIP) * 4).reshape(rows, -(-columns // STRIP) * STRIP)


@inlined
def _product(a: F32x2, flipped: bool, b: F32x2, out: F32x2, rows: int, inner: int) -> None:
    vectors = b.shape[1] // LANES
    for row in range(rows):
        for first in range(0, vectors, 4):
            w = x = y = z = splat(0.0)
            for k in range(inner):
                factor, at = a[k, row] if flipped else a[row, k], k * vectors + first
                w, x = fma(factor, load(b, at), w), fma(factor, load(b, at + 1), x)
                y, z = fma(factor, load(b, at + 2), y), fma(factor, load(b, at + 3), z)
            at = row * (out.shape[1] // LANES) + first
            store(out, at, w)
            store(out, at + 1, x)
            store(out, at + 2, y)
            store(out, at + 3, z)


@kernel
def multiply(a: F32x2, b: F32x2, out: F32x2, rows: int, inner: int) -> None:
    """`out[:rows] = a[:rows, :inner] @ b[:inner]`."""
    _product(a, False, b, out, rows, inner)


@kernel
def correlate(a: F32x2, b: F32x2, out: F32x2, rows: int, inner: int) -> None:
    """`out[:rows] = a[:inner, :rows].T @ b[:inner]`."""
    _product(a, True, b, out, rows, inner)
