"""Pictures of a pose, with no display."""

import atexit

import mujoco
import numpy as np

from sim.view.gl import offscreen_context
from sim.view.scene import ELEVATION, Stage
from sim.view.shadows import Shadows

MAX_GEOMS = 10_000


class Camera:
    """`mujoco.Renderer` would do, but its backend is fixed when MuJoCo is imported."""

    def __init__(self, model: mujoco.MjModel, width: int, height: int) -> None:
        self.stage = Stage(model)
        self._view, self._options = mujoco.MjvCamera(), mujoco.MjvOption()
        self.stage.set_up(self._view)
        self._scene = mujoco.MjvScene(model, MAX_GEOMS)
        self._shadows = Shadows(model)
        if self._shadows.level is not None and model.vis.global_.fovy / 2 < -ELEVATION - 3:
            self._scene.flags[mujoco.mjtRndFlag.mjRND_SKYBOX] = False  # the floor fills the picture
        self._area = mujoco.MjrRect(0, 0, width, height)
        self._gl = offscreen_context(width, height)
        with self._gl.as_current():
            self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_100)
            mujoco.mjr_resizeOffscreen(width, height, self._context)
            mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        atexit.register(self.close)  # before the GL library shuts down

    def picture(self, qpos: np.ndarray) -> np.ndarray:
        """Rows of RGB bytes, from the top."""
        stage, everything = self.stage, mujoco.mjtCatBit.mjCAT_ALL
        stage.pose(qpos)
        stage.follow(self._view)
        mujoco.mjv_updateScene(
            stage.model, stage.data, self._options, None, self._view, everything, self._scene
        )
        self._shadows.add(self._scene)
        pixels = np.empty((self._area.height, self._area.width, 3), np.uint8)
        with self._gl.as_current():
            mujoco.mjr_render(self._area, self._scene, self._context)
            mujoco.mjr_readPixels(pixels, None, self._area, self._context)
        return pixels[::-1].copy()

    def close(self) -> None:
        atexit.unregister(self.close)
        with self._gl.as_current():
            self._context.free()
        self._gl.free()
