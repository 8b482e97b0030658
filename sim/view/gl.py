"""Find an OpenGL that works on this machine, or say what to install."""

import os
import subprocess
import sys
from functools import cache
from importlib import import_module
from typing import Any

from ballhound_core.errors import InputError

NEEDS = {
    "egl": "a GPU driver, or the system packages libegl1, libgl1 and libgl1-mesa-dri",
    "osmesa": "the system package libosmesa6",
    "glfw": "a display, and the system packages libgl1 and libgl1-mesa-dri",
}
PROBE = """
import mujoco
context = mujoco.GLContext(1, 1)
context.make_current()
mujoco.MjrContext(mujoco.MjSpec().compile(), 100).free()
context.free()
"""


@cache
def works(backend: str) -> bool:
    """Tried in another process: a failed attempt may crash, and ties PyOpenGL to that backend."""
    environment = os.environ | {"MUJOCO_GL": backend}
    command = [sys.executable, "-c", PROBE]
    return subprocess.run(command, env=environment, capture_output=True).returncode == 0


def offscreen_backend() -> str | None:
    """The backend that MUJOCO_GL names, or else the first that works. None leaves it to MuJoCo."""
    if sys.platform != "linux":
        return None
    chosen = os.environ.get("MUJOCO_GL", "").strip().lower()
    for backend in [chosen] if chosen else NEEDS:
        if works(backend):
            return backend if backend in NEEDS else None
    problem = f"MUJOCO_GL={chosen} does not work here" if chosen else "no OpenGL works here"
    choices = "".join(f"\n  MUJOCO_GL={name} needs {needs}" for name, needs in NEEDS.items())
    raise InputError(f"cannot render: {problem}. Left unset, it is the first of these:{choices}")


def offscreen_context(width: int, height: int) -> Any:
    backend = offscreen_backend()
    return import_module(f"mujoco.{backend}" if backend else "mujoco").GLContext(width, height)


def require_display() -> None:
    """Without one, MuJoCo's viewer would wait for its window for ever."""
    if sys.platform == "linux" and not works("glfw"):
        raise InputError(
            f"cannot open a window: it needs {NEEDS['glfw']}. On a server, use replay's --video "
            "or --web, or render_mode='rgb_array'."
        )
