"""Checks on what callers pass in, made before any state changes."""

import math
from typing import Any

import numpy as np

from ballhound_core.arrays import F64
from ballhound_core.errors import InputError
from ballhound_core.jit import kernel


def copy_checked(name: str, values: Any, into: np.ndarray) -> None:
    """Copy numbers of the right shape. Finiteness is left to the kernel, where it is cheap."""
    try:
        given = np.asarray(values, np.float64)
    except TypeError, ValueError:
        raise InputError(f"the {name} must be numbers of shape {into.shape}") from None
    if given.shape != into.shape:
        raise InputError(f"the {name} must have shape {into.shape}, not {given.shape}")
    into[...] = given


def finite(name: str, value: Any) -> float:
    try:
        if math.isfinite(value):
            return float(value)
    except TypeError:
        pass
    raise InputError(f"{name} must be a finite number, not {value!r}")


@kernel
def all_finite(values: F64) -> bool:
    fine = True
    for i in range(len(values)):
        fine &= math.isfinite(values[i])
    return fine
