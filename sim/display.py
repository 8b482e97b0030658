"""Pictures and a window for an environment."""

import mujoco


class Display:
    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, seconds: float) -> None:
        pass

    def close(self) -> None:
        pass
