"""Mending a gait whose legs no longer do as they are told, as a cerebellum might.

A forward model learns how much of its commanded motion each joint makes. When one falls short,
that surprise is broadcast and opens the gait to change. Each of its numbers then integrates the
error that it can put right: Δnumber ∝ surprise × error − number.

The constants came from a search over lame robots in short lives.
"""

import math

import numpy as np

from ballhound_core import observation as at
from ballhound_core.arrays import F64
from ballhound_core.jit import kernel
from ballhound_core.numerics import TINY, clip, relax
from ballhound_core.records import Record
from ballhound_core.settings import STEP_SECONDS
from cpg import shape as part
from cpg.gait import Gait
from cpg.legs import FRONT, LEFT

MODEL_SECONDS, MODEL_FLOOR = 0.5, 3.0  # s; rad/s of commanded motion, below which it learns little
SOUND, LAME = 0.4, 0.2  # shares of the commanded motion
UPRIGHT = 0.99  # of the up axis; tipped farther, the robot rests on more than its feet
LOAD_SECONDS, RESTING_SAG = 4.0, 0.06  # s; rad by which a knee gives under its share of the weight
SECONDS, IDLE_RATE, FULL_PACE = 9.6, 0.22, 0.5  # the time constant; slower below that pace, m/s
SETTLING, SETTLED_SLOWER = 0.4, 0.8  # a lasting surprise comes to teach less, so the gait steadies
TURN_ARM = 0.3  # m, by which a rate of turn counts as pace
MOST_LOAD = 2.5  # times the mean, which bounds how far one foot moves
MOST_TILT = 0.125  # a fall teaches no more than a stumble
LEAN_LEAK = 0.1  # while surprised: too much lean does no harm, and too little is a fall

# For each rule, the gain and then the bounds.
LEAN_X, LEAN_Y = (5.0, -0.055, 0.0), (1.5, -0.064, 0.064)  # m per unit of tilt
PITCH, ROLL = (1.6, -0.016, 0.016), (0.65, -0.007, 0.007)
SHARE = (1.0, 0.0, 1.0)
CAUTION = (43.0, 0.0, 1.0)  # per unit of tilt, in any direction
STRETCH, VEER = (2.8, 0.0, 0.4), (2.4, -0.4, 0.4)  # share of stride per m/s and rad/s of trim

# What full caution does, and how much less a lame leg is used.
QUICKER, LOWER, FEET_BACK, HIGHER_STEPS, SOFTER, CATCH = 0.75, 0.05, 0.027, 0.18, 0.68, 0.2
UNUSED_STRIDE, UNUSED_CLEARANCE = 0.83, 0.48


class Mending(Record):
    obedience: F64 = np.ones(12)  # the forward model: each joint's motion over its commanded motion
    sag: F64 = np.full(4, RESTING_SAG)  # of each knee, which tells the leg's load
    disuse: F64 = np.zeros(4)  # of each leg, from 0 to 1
    settled: float = 0.0
    lean_x: float = 0.0  # m by which the feet have moved under the sinking side
    lean_y: float = 0.0
    pitch: float = 0.0  # m by which that side's legs have lengthened
    roll: float = 0.0
    caution: float = 0.0  # from 0 to 1: quick, low steps
    stretch: float = 0.0  # share of stride, for lost speed
    veer: float = 0.0  # the right legs' stride over the left's, for a pull to one side


@kernel
def lameness(mending: Mending, leg: int) -> float:
    """From 0 to 1. A hip is commanded too little to be judged."""
    least = min(mending.obedience[3 * leg + 1], mending.obedience[3 * leg + 2])
    return clip((SOUND - least) / (SOUND - LAME), 0.0, 1.0)


@kernel
def surprise(mending: Mending) -> float:
    front = max(lameness(mending, 0), lameness(mending, 1))
    return max(front, lameness(mending, 2), lameness(mending, 3))


@kernel
def watch(mending: Mending, gait: Gait, obs: F64) -> None:
    """Compare the joints' last step with the commanded one (normalised least mean squares)."""
    for leg in range(4):
        for joint in range(3 * leg + 1, 3 * leg + 3):
            asked = gait.rates[joint]
            error = obs[at.JOINT_SPEEDS + joint] - mending.obedience[joint] * asked
            share = STEP_SECONDS / MODEL_SECONDS / (asked * asked + MODEL_FLOOR**2)
            mending.obedience[joint] += share * asked * error
        knee = 3 * leg + 2
        sag = gait.targets[knee] - obs[at.JOINT_ANGLES + knee]
        if lameness(mending, leg) > 0:
            mending.sag[leg] = relax(mending.sag[leg], 0.0, MODEL_SECONDS)
        elif obs[at.UP_Z] > UPRIGHT:
            mending.sag[leg] = relax(mending.sag[leg], sag, LOAD_SECONDS)


@kernel
def mend(mending: Mending, gait: Gait, obs: F64) -> None:
    balance, alarm = gait.balance, surprise(mending)
    pace = (abs(gait.speed) + TURN_ARM * abs(gait.turn)) * gait.amplitude
    rate = IDLE_RATE + (1.0 - IDLE_RATE) * min(pace / FULL_PACE, 1.0)
    rate *= balance.lift * STEP_SECONDS / SECONDS
    mending.settled = adapt(mending.settled, SHARE, alarm, 1.0, rate * SETTLING)
    # What holds for a straight run is neither learned nor forgotten in a turn on the spot.
    running = rate * clip(gait.amplitude * gait.speed - abs(gait.turn) / 2, 0.0, 1.0)
    rate *= 1.0 - SETTLED_SLOWER * mending.settled
    tilt = math.sqrt(obs[at.UP_X] ** 2 + obs[at.UP_Y] ** 2)
    felt = alarm * MOST_TILT / max(tilt, MOST_TILT)
    rise_x, rise_y = felt * obs[at.UP_X], felt * obs[at.UP_Y]  # of the nose, and the left side
    leak = 1.0 - alarm * (1.0 - LEAN_LEAK)
    mending.lean_x = adapt(mending.lean_x, LEAN_X, -rise_x, leak, rate)
    mending.lean_y = adapt(mending.lean_y, LEAN_Y, -rise_y, leak, rate)
    mending.pitch = adapt(mending.pitch, PITCH, rise_x, 1.0, rate)
    mending.roll = adapt(mending.roll, ROLL, rise_y, 1.0, rate)
    mending.caution = adapt(mending.caution, CAUTION, felt * tilt, 1.0, rate)
    mending.stretch = adapt(mending.stretch, STRETCH, alarm * balance.speed_trim, 1.0, running)
    mending.veer = adapt(mending.veer, VEER, alarm * balance.turn_trim, 1.0, running)
    for leg in range(4):
        lame = lameness(mending, leg)
        mending.disuse[leg] = adapt(mending.disuse[leg], SHARE, lame, 1.0, rate)


@kernel
def adapt(
    value: float, rule: tuple[float, float, float], error: float, leak: float, rate: float
) -> float:
    gain, low, high = rule
    value = clip(value + rate * (gain * error - leak * value), low, high)
    return value if abs(value) > TINY else 0.0


@kernel
def add_mending(mending: Mending, shape: F64) -> None:
    caution, mean_sag = mending.caution, 1e-9
    shape[part.RATE] += QUICKER * caution
    shape[part.HEIGHT] -= LOWER * caution
    shape[part.LIFT] += HIGHER_STEPS * caution
    shape[part.LEVELLING] -= SOFTER * caution
    shape[part.TILT_CATCH] += CATCH * caution
    shape[part.MARCH] += surprise(mending)
    for leg in range(4):
        mean_sag += max(mending.sag[leg], 0.0) / 4
    for leg in range(4):
        load = min(max(mending.sag[leg], 0.0) / mean_sag, MOST_LOAD)  # a loaded foot moves farthest
        disuse = mending.disuse[leg]
        shape[part.AHEAD + leg] += mending.lean_x - FEET_BACK * caution
        shape[part.ASIDE + leg] += mending.lean_y * load
        shape[part.RAISED + leg] += FRONT[leg] * mending.pitch + LEFT[leg] * mending.roll
        shape[part.STRIDE + leg] += mending.stretch - LEFT[leg] * mending.veer
        shape[part.STRIDE + leg] -= UNUSED_STRIDE * disuse
        shape[part.CLEARANCE + leg] -= UNUSED_CLEARANCE * disuse
