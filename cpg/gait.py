"""From a command to twelve joint targets, by way of each foot's path."""

import numpy as np

from ballhound_core.arrays import F64, F64x2
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip, relax
from ballhound_core.records import Record
from ballhound_core.settings import STEP_SECONDS
from cpg.balance import Balance, catch, feel, ground_velocity, level, rest
from cpg.legs import FRONT, HIP_X, LEFT, joint_angles
from cpg.oscillators import advance, pattern
from cpg.settings import CpgSettings

REACH_X, REACH_Y = 0.2, 0.12  # m from its foothold within which a foot lands


class Gait(Record):
    balance: Balance
    phases: F64
    feet: F64x2  # each foot's offset (x, y) from its foothold
    angles: F64  # where the joints should be now
    targets: F64  # the same, led by their velocity: the output
    speed: float = 0.0  # the smoothed command, m/s
    turn: float = 0.0  # rad/s
    amplitude: float = 1.0


def new_gait(cpg: CpgSettings) -> Gait:
    gait = Gait(
        balance=Balance(),
        phases=np.zeros(4),
        feet=np.zeros((4, 2)),
        angles=np.zeros(12),
        targets=np.zeros(12),
    )
    stand(cpg, gait)
    return gait


@kernel
def proximity_brake(cpg: CpgSettings, distance: float) -> float:
    """The `amp_scale` for a ball at this distance."""
    return max(0.1, 0.3 + 0.7 * distance) if cpg.brake and distance < 1.0 else 1.0


@kernel
def stand(cpg: CpgSettings, gait: Gait) -> None:
    rest(gait.balance)
    gait.speed, gait.turn, gait.amplitude = 0.0, 0.0, 1.0
    gait.feet[:] = 0.0
    for leg in range(4):
        gait.phases[leg] = pattern(cpg, leg)
        x, y = foothold(cpg, leg)
        for j, angle in enumerate(joint_angles(leg, x, y, -cpg.height)):
            gait.angles[3 * leg + j] = gait.targets[3 * leg + j] = angle


@kernel
def compute(
    cpg: CpgSettings, gait: Gait, obs: F64, speed: float, turn: float, amp_scale: float
) -> None:
    """Advance one step on a command in [−1, 1]², leaving the joint targets in `gait.targets`."""
    speed = clip(speed, -1.0, 1.0) * (cpg.top_speed if speed > 0 else cpg.max_reverse)
    gait.speed = relax(gait.speed, speed, cpg.speed_lag)
    gait.turn = relax(gait.turn, clip(turn, -1.0, 1.0) * cpg.max_turn, cpg.turn_lag)
    gait.amplitude = relax(gait.amplitude, amp_scale, cpg.speed_lag)
    feel(gait.balance, obs, gait.amplitude * gait.speed, gait.amplitude * gait.turn)
    advance(cpg, gait.phases)
    for leg in range(4):
        x, y, z = move_foot(cpg, gait, obs, leg)
        for j, angle in enumerate(joint_angles(leg, x, y, z)):
            joint = 3 * leg + j
            gait.targets[joint] = angle + cpg.lead * (angle - gait.angles[joint]) / STEP_SECONDS
            gait.angles[joint] = angle


@kernel
def foothold(cpg: CpgSettings, leg: int) -> tuple[float, float]:
    return FRONT[leg] * HIP_X + cpg.stance_shift, LEFT[leg] * cpg.stance_width


@kernel
def move_foot(cpg: CpgSettings, gait: Gait, obs: F64, leg: int) -> tuple[float, float, float]:
    """The foot's next position in the base's frame: back along the ground, or forward in an arc."""
    x, y = foothold(cpg, leg)
    z = level(obs, x, y) - cpg.height
    speed, turn = gait.amplitude * gait.speed, gait.amplitude * gait.turn
    pace_x, pace_y = ground_velocity(gait.balance, speed, turn, x, y)
    foot, swing = gait.feet[leg], (gait.phases[leg] - cpg.duty) / (1.0 - cpg.duty)
    if swing < 0:
        foot[0] -= pace_x * STEP_SECONDS
        foot[1] -= pace_y * STEP_SECONDS
    else:
        half_stance = cpg.duty / cpg.frequency / 2
        catch_x, catch_y = catch(gait.balance, speed * turn)
        before = max(swing - cpg.frequency * STEP_SECONDS / (1.0 - cpg.duty), 0.0)
        share = 1.0 - way_left(swing) / way_left(before)
        foot[0] += share * (clip(pace_x * half_stance + catch_x, -REACH_X, REACH_X) - foot[0])
        foot[1] += share * (clip(pace_y * half_stance + catch_y, -REACH_Y, REACH_Y) - foot[1])
        z += gait.balance.lift * cpg.clearance * 4 * swing * (1.0 - swing)
    return x + foot[0], y + foot[1], z


@kernel
def way_left(swing: float) -> float:
    """The share of its way that a swinging foot has still to go (a smoothstep)."""
    return (1.0 - swing) ** 2 * (1.0 + 2.0 * swing)
