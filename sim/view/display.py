"""Pictures and a window for an environment. OpenGL is not touched until one is asked for."""

import time
from typing import TYPE_CHECKING

import mujoco
import numpy as np

from sim.view.camera import Camera
from sim.view.scene import pose_of

if TYPE_CHECKING:
    from sim.view.window import Window

WIDTH, HEIGHT = 640, 480
REFRESH_SECONDS = 1 / 60


class Display:
    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, seconds: float) -> None:
        self._model, self._data, self._seconds = model, data, seconds
        self._camera: Camera | None = None
        self._window: Window | None = None
        self._due = self._drawn = 0.0

    def __reduce__(self) -> tuple[type, tuple]:
        """A copy opens its own camera and window."""
        return Display, (self._model, self._data, self._seconds)

    def picture(self) -> np.ndarray:
        self._camera = self._camera or Camera(self._model, WIDTH, HEIGHT)
        return self._camera.picture(pose_of(self._data))

    def show(self) -> None:
        """Draw, and keep to true speed. Once the window has been closed, do neither."""
        from sim.view.window import Window

        self._window = self._window or Window(self._model)
        if not self._window.is_open():
            return
        now = time.monotonic()
        if now - self._drawn >= REFRESH_SECONDS:
            self._window.show(pose_of(self._data))
            self._drawn = now
        self._due = max(self._due, now - REFRESH_SECONDS) + self._seconds
        time.sleep(max(self._due - time.monotonic(), 0))

    def close(self) -> None:
        for opened in (self._camera, self._window):
            if opened:
                opened.close()
        self._camera = self._window = None
