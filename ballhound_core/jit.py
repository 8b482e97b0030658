"""The `kernel` decorator."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ballhound_core.compiler import INTERPRETED
from ballhound_core.compiler.cache import Kernel
from ballhound_core.errors import is_ours

# There is no fast-math: a kernel gives the same bits wherever it is inlined.
OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first call, and cache. Users' kernels may allocate, and check their indices."""
    return _compiled(function, forceinline=False)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that is always merged into its callers. That slows compiling: measure first."""
    return _compiled(function, forceinline=True)


def reducing[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel whose sums may be taken in any order, so that they run as vectors."""
    return _compiled(function, forceinline=False, fastmath={"reassoc"})


def _compiled(function: Any, forceinline: bool, **more: Any) -> Any:
    if INTERPRETED:
        return np.errstate(all="ignore")(function)
    users = not is_ours(function.__code__.co_filename)
    return Kernel(
        function, forceinline=forceinline, boundscheck=users, _nrt=users, **OPTIONS, **more
    )
