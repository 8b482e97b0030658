"""One robot in one world: the MuJoCo objects and the task's state over them."""

import math
from collections.abc import Mapping

import mujoco
import numpy as np

from ballhound_core import observation
from ballhound_core.errors import InputError
from ballhound_core.records import nest, section
from ballhound_core.rng import Rng, seeded
from ballhound_core.sighting import Sighting
from cpg.gait import new_gait
from sim.body import drive, has_fallen, is_unstable, new_body, sense
from sim.model import TOUCH_SENSOR, build_model
from sim.settings import TaskSettings
from sim.task import Outcome, Task, reset, set_friction
from worlds.ball import Ball

SETTLE_STEPS = 300
# With the solver's warm start, all that the next step depends on. Torques are set anew each step.
PHYSICS = ("qpos", "qvel", "act", "qacc_warmstart", "mocap_pos", "mocap_quat")


class Simulation:
    def __init__(self, settings: TaskSettings) -> None:
        self.model = build_model(settings.sim, settings.world)
        self.data = mujoco.MjData(self.model)
        has_ball, nothing = settings.world.ball, np.empty(0)
        self.task = Task(
            sim=settings.sim,
            world=settings.world,
            body=new_body(self.model, self.data),
            rest=self.data.qpos.copy(),
            ball_qpos=self.data.joint("ball").qpos if has_ball else nothing,
            ball_qvel=self.data.joint("ball").qvel if has_ball else nothing,
            touch=self.data.sensor(TOUCH_SENSOR).data if has_ball else nothing,
            rng=Rng(),
            ball=Ball(),
            sighting=Sighting(present=has_ball),
            outcome=Outcome(),
            obs=np.zeros(observation.SIZE),
        )
        self._settle(new_gait(settings.cpg).angles, settings.cpg.height + settings.world.bumps)

    def seed(self, seed: int, stream: str = "world") -> None:
        """Start a new life: the generator, the curriculum and the clock of `world.change`."""
        self.task.rng = seeded(seed, stream)
        self.task.ball = Ball()
        self.task.life_step = 0

    def reset(self, bearing: float = math.nan) -> None:
        reset(self.task, bearing)

    def export(self) -> dict[str, np.ndarray]:
        physics = {name: getattr(self.data, name).copy() for name in PHYSICS}
        return self.task.export() | nest("physics", physics | {"time": np.array(self.data.time)})

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        mujoco.mj_resetData(self.model, self.data)
        physics = section("physics", saved)
        for name in PHYSICS:
            if physics[name].shape != getattr(self.data, name).shape:
                raise InputError("the model has other joints than when the run was saved")
            getattr(self.data, name)[...] = physics[name]
        self.data.time = physics["time"].item()
        self.task.restore(saved)
        set_friction(self.task)

    def _settle(self, angles: np.ndarray, height: float) -> None:
        """Set the robot down and wait, so that episodes start at rest."""
        body = self.task.body
        body.qpos[:7] = (0, 0, height + 0.02, 1, 0, 0, 0)
        body.qpos[body.angle_at] = angles
        for _ in range(SETTLE_STEPS):
            drive(self.task.sim, body, angles, -1, 1.0)
        sense(body, self.task.obs)
        if is_unstable(body) or has_fallen(self.task.obs):
            raise InputError(
                "the robot cannot stand still at the origin: check sim.kp and sim.kd, and that "
                "no scenery is in its way"
            )
        robot = [*range(2, 7), *body.angle_at]
        self.task.rest[:2] = 0
        self.task.rest[robot] = body.qpos[robot]
