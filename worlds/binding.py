"""MuJoCo's C functions, callable from cached kernels, and its log."""

import ctypes
import logging
import math
import threading
from pathlib import Path

import mujoco
from numba.types import float64, int32, intp, void

from ballhound_core.compiler.guard import Guard
from ballhound_core.errors import BallhoundError
from ballhound_core.jit import kernel

LIBRARY = str(
    next(
        path
        for pattern in ("libmujoco.so.*", "libmujoco.*.dylib", "mujoco.dll")
        for path in Path(mujoco.__file__).parent.glob(pattern)
    )
)
SIGNATURES = {
    "mj_step": void(intp, intp),
    "mj_forward": void(intp, intp),
    "mj_kinematics": void(intp, intp),
    "mj_resetData": void(intp, intp),
    "mj_geomDistance": float64(intp, intp, int32, int32, float64, intp),
    "mj_rayFlex": float64(intp, intp, *[int32] * 6, intp, intp, intp, intp),
    "mj_rayHfield": float64(intp, intp, int32, intp, intp, intp),
    "mj_rayMesh": float64(intp, intp, int32, intp, intp, intp),
    "mju_rayGeom": float64(intp, intp, intp, intp, intp, int32, intp),
}
_last_error = threading.local()


class PhysicsError(BallhoundError):
    """MuJoCo has given up on a state. A reset makes the simulation usable again."""

    def __init__(self, message: str = "") -> None:
        cause = getattr(_last_error, "text", "")
        super().__init__(message or f"MuJoCo cannot simulate this model any further: {cause}")


class _LogMessage(ctypes.Structure):
    """The start of mjLogMessage."""

    _fields_ = (("level", ctypes.c_int), ("topic", ctypes.c_int), ("subject", ctypes.c_char * 1024))


def _on_message(address: int, guarded: int) -> bool:
    """Stands in for the default handler, which exits, and leaves MUJOCO_LOG.TXT behind."""
    message = _LogMessage.from_address(address)
    text = " ".join(message.subject.decode(errors="replace").split())
    warning = message.level == mujoco.mjtLogLevel.mjLOG_WARNING.value
    if message.level == mujoco.mjtLogLevel.mjLOG_ERROR.value:
        if not guarded:  # some other library's call, whose errors are not ours to catch
            _previous_handler(address)
        _last_error.text = text + (' Give it more with <size memory="…"/>.' * ("memory" in text))
        return bool(guarded)
    if _has_users_handler or (warning and _users_warning_callback.value):
        _previous_handler(address)
    elif warning:
        logging.getLogger("ballhound").warning("MuJoCo: %s", text)
    return False


_guard = Guard(LIBRARY, SIGNATURES, _on_message)
_library = ctypes.CDLL(LIBRARY)
_users_warning_callback = ctypes.c_void_p.in_dll(_library, "mju_user_warning")  # a live view
_set_handler = _library.mju_setLogHandler
_set_handler.restype = ctypes.c_void_p
_previous, _default = _set_handler(None), _set_handler(_guard.handler)
_previous_handler = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(_previous)
_has_users_handler = _previous != _default

# Each gives NaN after a fatal error, so pass the result through `checked`.
_step, _forward, _kinematics, _reset, geom_distance, ray_flex, ray_hfield, ray_mesh, ray_geom = (
    _guard.functions.values()
)


@kernel
def checked(result: float) -> float:
    if math.isnan(result):
        raise PhysicsError
    return result


@kernel
def mj_step(model: int, data: int) -> None:
    checked(_step(model, data))


@kernel
def mj_forward(model: int, data: int) -> None:
    checked(_forward(model, data))


@kernel
def mj_kinematics(model: int, data: int) -> None:
    checked(_kinematics(model, data))


@kernel
def mj_resetData(model: int, data: int) -> None:
    checked(_reset(model, data))
