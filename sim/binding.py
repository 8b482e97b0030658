"""MuJoCo's C functions, callable from cached kernels, and its log."""

import ctypes
import logging
import os
import sys
from pathlib import Path

import mujoco
from llvmlite.binding import load_library_permanently
from numba import types

LIBRARY = str(
    next(
        path
        for pattern in ("libmujoco.so.*", "libmujoco.*.dylib", "mujoco.dll")
        for path in Path(mujoco.__file__).parent.glob(pattern)
    )
)
load_library_permanently(LIBRARY)

_MODEL_AND_DATA = types.void(types.intp, types.intp)
mj_step = types.ExternalFunction("mj_step", _MODEL_AND_DATA)
mj_resetData = types.ExternalFunction("mj_resetData", _MODEL_AND_DATA)


class _LogMessage(ctypes.Structure):
    """The start of mjLogMessage."""

    _fields_ = (("level", ctypes.c_int), ("topic", ctypes.c_int), ("subject", ctypes.c_char * 1024))


@ctypes.CFUNCTYPE(None, ctypes.POINTER(_LogMessage))
def _on_message(pointer: "ctypes._Pointer[_LogMessage]") -> None:
    """Stands in for the default handler, which leaves MUJOCO_LOG.TXT in the working folder.

    The Python bindings turn a fatal error into an exception only within their own calls.
    Under a kernel the handler must not return and cannot raise, so the process has to end.
    """
    message = pointer.contents
    text = " ".join(message.subject.decode(errors="replace").split())
    if message.level == mujoco.mjtLogLevel.mjLOG_WARNING.value:
        logging.getLogger("ballhound").warning("MuJoCo: %s", text)
    elif message.level == mujoco.mjtLogLevel.mjLOG_ERROR.value:
        print(
            f"Error: MuJoCo cannot simulate this model any further: {text}\n"
            "A training run keeps everything up to its last checkpoint.",
            file=sys.stderr,
            flush=True,
        )
        os._exit(1)


ctypes.CDLL(LIBRARY).mju_setLogHandler(_on_message)
