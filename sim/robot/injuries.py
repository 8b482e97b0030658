"""The part that changes the body in mid-life, whatever the joint targets say."""

import math

import numpy as np

from ballhound_core.arrays import F64, U32, F64x2, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.observation import LEGS, N_JOINTS
from ballhound_core.parts import Part
from ballhound_core.signals import reads
from sim.robot import joints as robot
from sim.robot.body import Body
from worlds.context import World
from worlds.settings import ChangeSettings

LOCKED = (math.nan, math.nan, -2.2)  # rad: hip, thigh and calf, with NaN for a free one
FOLDED = (0.0, 1.35, -2.7)
PLAY = 0.001  # rad that a held joint is left


class Injuries(Part):
    """A joint is held by closing its range on it, with its motor off."""

    change: ChangeSettings
    robot: Body
    strength: Unsaved[F64]
    held: Unsaved[F64]
    joints: Unsaved[U32]
    ranges: Unsaved[F64x2]  # the model's
    mass: Unsaved[F64]  # views of the base's own, and of the whole robot's
    whole_mass: Unsaved[F64]

    life_step: int = reads("truth.life_step")

    def build(self, context: World) -> None:
        change, model = self.change, context.model
        strength, held = np.ones((len(LEGS), 3)), np.full((len(LEGS), 3), np.nan)
        for i, leg in enumerate(LEGS):
            strength[i] = 0 if leg == change.limp_leg else 1
            strength[i] *= change.strength if leg == change.weak_leg else 1
            held[i] = LOCKED if leg == change.locked_knee else np.nan
            held[i] = FOLDED if leg == change.raised_leg else held[i]
        self.strength, self.held = (strength * np.isnan(held)).ravel(), held.ravel()
        self.joints, self.ranges = np.array(robot.joints(model), np.uint32), model.jnt_range
        self.mass, self.whole_mass = model.body("base").mass, model.body("base").subtreemass

    @kernel
    def reset(self) -> None:
        impose(self)
        for j in range(N_JOINTS):
            if self.life_step >= self.change.step and not math.isnan(self.held[j]):
                self.robot.qpos[self.robot.angle_at[j]] = self.held[j]

    @kernel
    def act(self) -> None:
        impose(self)


@kernel
def impose(part: Injuries) -> None:
    """On every step, since a checkpoint holds nothing of the model."""
    body, hurt = part.robot, part.life_step >= part.change.step
    for j in range(N_JOINTS):
        body.strength[j] = part.strength[j] if hurt else 1.0
        if not math.isnan(part.held[j]):
            limits = part.ranges[part.joints[j]]
            limits[0] = part.held[j] - PLAY if hurt else body.angle_range[j, 0]
            limits[1] = part.held[j] + PLAY if hurt else body.angle_range[j, 1]
    load = part.change.load if hurt else 0.0
    if load != body.load:
        part.mass[0] = body.base_mass + load
        part.whole_mass[0] = body.mass + load
        body.load = load
