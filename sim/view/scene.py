"""A pose to look at, kept apart from the simulation so that looking changes nothing."""

import mujoco
import numpy as np

AZIMUTH, ELEVATION = 115.0, -26.0  # degrees
EYE_LEVEL = 0.15  # m
BOBBING = (0.4, 0.05)  # m; the base's heights between which the camera neither rises nor sinks
NEAREST = 1.4  # m from the camera, which backs off by a metre for each metre to the ball
WIDEST = 8.0  # m; a ball farther off than this may leave the picture


def pose_of(data: mujoco.MjData) -> np.ndarray:
    """Where everything is."""
    return np.r_[data.qpos, data.mocap_pos.flat, data.mocap_quat.flat]


def set_pose(model: mujoco.MjModel, data: mujoco.MjData, pose: np.ndarray) -> None:
    """From `pose_of`, or only its `qpos`."""
    data.qpos[:], mocap = np.split(pose, [model.nq])
    if len(mocap):
        data.mocap_pos.flat, data.mocap_quat.flat = np.split(mocap, [data.mocap_pos.size])
    mujoco.mj_fwdKinematics(model, data)


def _target(model: mujoco.MjModel) -> int:
    """The ball, or else a body that a task has added and can move; −1 if there is none."""
    roots = [model.body(i) for i in np.flatnonzero(model.body_parentid == 0)]
    movable = {b.name: b.id for b in roots if b.mocapid[0] >= 0 or b.jntnum[0]}
    others = (i for name, i in movable.items() if name.isidentifier() and name != "base")
    return movable.get("ball", next(others, -1))


class Scene:
    def __init__(self, model: mujoco.MjModel) -> None:
        self.model, self.data = model, mujoco.MjData(model)
        self.ball = _target(model)
        self._distance, self._level = NEAREST, 0.0

    def pose(self, pose: np.ndarray) -> None:
        set_pose(self.model, self.data, pose)

    def set_up(self, camera: mujoco.MjvCamera) -> None:
        camera.azimuth, camera.elevation, camera.distance = AZIMUTH, ELEVATION, self._distance

    def follow(self, camera: mujoco.MjvCamera) -> None:
        """Keep robot and ball in view. A viewer's own orbit and zoom are kept."""
        robot, height = np.split(self.data.body("base").xpos, [2])
        self._level = np.clip(self._level, *(height - BOBBING))
        to_ball = self.data.xpos[self.ball, :2] - robot if self.ball >= 0 else np.zeros(2)
        to_ball *= WIDEST / max(np.hypot(*to_ball), WIDEST)
        camera.lookat[:] = *(robot + to_ball / 2), self._level + EYE_LEVEL
        distance = NEAREST + np.hypot(*to_ball)
        camera.distance *= distance / self._distance
        self._distance = distance
