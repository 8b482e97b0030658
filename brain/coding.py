"""Population coding: senses into input currents, and motor spikes into a command."""

import math

from ballhound_core.arrays import F32
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip, relax, wander
from ballhound_core.records import Record
from ballhound_core.rng import Rng
from ballhound_core.sighting import Sighting
from brain.settings import CodingSettings, MotorSettings, SnnSettings
from brain.snn import Network
from brain.task_pe import GATE

# The input neurons, which are the network's first.
SPEED, TURN, HEADING, DISTANCE, N_INPUTS = 0, 4, 8, 16, 24
# The motor pools, which are its last.
POOLS = ("left", "right", "faster", "slower")


class Motor(Record):
    rng: Rng
    turn_noise: float = 0.0
    speed_noise: float = 0.0
    turn: float = 0.0  # the command, before clipping
    speed: float = 0.0


@kernel
def encode(coding: CodingSettings, net: Network, speed: float, turn: float, ball: Sighting) -> None:
    drive = net.drive
    tune_line(coding, drive[SPEED:TURN], (speed + 0.5) / 2.0)
    tune_line(coding, drive[TURN:HEADING], (turn + 2.0) / 4.0)
    if ball.present:
        span = math.log(coding.farthest / coding.nearest)
        place = math.log(max(ball.distance / coding.nearest, 1.0)) / span
        tune_ring(coding, drive[HEADING:DISTANCE], (ball.heading + 1.0) / 2.0)
        tune_line(coding, drive[DISTANCE:N_INPUTS], place)
    else:
        drive[HEADING:N_INPUTS] = 0


@kernel
def tune_line(coding: CodingSettings, drive: F32, place: float) -> None:
    """Triangular tuning curves, from the first neuron at 0 to the last at 1."""
    centre = clip(place, 0.0, 1.0) * (len(drive) - 1)
    for i in range(len(drive)):
        drive[i] = coding.peak * max(1.0 - abs(centre - i) * (1 / coding.width), 0.0)


@kernel
def tune_ring(coding: CodingSettings, drive: F32, place: float) -> None:
    """The same round a circle, on which 0 and 1 meet midway between two neurons."""
    centre = place * len(drive) - 0.5
    for i in range(len(drive)):
        gap = min(abs(centre - i), len(drive) - abs(centre - i))
        drive[i] = coding.peak * max(1.0 - gap * (1 / coding.heading_width), 0.0)


@kernel
def boost_vision(net: Network, gain: float, error: float) -> None:
    if error > GATE:
        for i in range(HEADING, N_INPUTS):
            net.neurons.v[i] += gain * error


@kernel
def explore(settings: MotorSettings, motor: Motor, net: Network, pool: int) -> None:
    """Slow noise, opposite in opposed pools, so that the body has time to answer it."""
    motor.turn_noise = wander(motor.rng, motor.turn_noise, settings.exploration_tau)
    motor.speed_noise = wander(motor.rng, motor.speed_noise, settings.exploration_tau)
    turn = settings.exploration * motor.turn_noise
    speed = settings.speed_exploration * motor.speed_noise
    pools = net.exploration[len(net.exploration) - 4 * pool :]
    for i in range(pool):
        pools[i], pools[pool + i] = turn, -turn
        pools[2 * pool + i], pools[3 * pool + i] = speed, -speed


@kernel
def decode(settings: MotorSettings, snn: SnnSettings, motor: Motor, net: Network) -> None:
    """Each half of the command is the difference in rate between two opposed pools."""
    pool = snn.motor_pool
    fired = net.neurons.fired[len(net.current) - 4 * pool :]
    turn = speed = 0.0
    for i in range(pool):
        turn += 1.0 * fired[i] - fired[pool + i]
        speed += 1.0 * fired[2 * pool + i] - fired[3 * pool + i]
    scale = 1 / (pool * snn.dt * settings.full_scale)
    tau = settings.readout_tau * snn.substeps  # `relax` takes whole steps
    motor.turn = relax(motor.turn, turn * scale, tau)
    motor.speed = relax(motor.speed, speed * scale, tau)


@kernel
def command(settings: MotorSettings, motor: Motor) -> tuple[float, float]:
    speed = clip(settings.resting_speed + motor.speed, settings.min_speed, 1.0)
    return speed, clip(motor.turn, -1.0, 1.0)
