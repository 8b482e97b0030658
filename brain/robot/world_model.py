"""PRA's frames on the robot: what commands do to body and ball, 0.45 s ahead.

They learn from overlapping pairs of moments, and give the drive.
"""

import math

import numpy as np

from ballhound_core.arrays import F64, F64x2, Learned, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip, relax
from ballhound_core.parts import Part
from ballhound_core.rng import Rng, normal
from ballhound_core.signals import reads, writes
from brain.assembly import BrainAssembly
from brain.pra.kernels import drive, observe
from brain.pra.state import PraState, new_state
from brain.settings import WorldModelSettings

# What the model observes, and after that what is kept with each moment.
SPEED, TURN, COS, SIN, LOG_DISTANCE, CHANNELS = 0, 1, 2, 3, 4, 5
SPEED_COMMAND, TURN_COMMAND = -2, -1

# Its actions are a grid of commands: speeds in [0, 1] by turns in [−1, 1].
SPEEDS, TURNS = 3, 5

SWAY_SECONDS = 0.1  # smooths the stride's rhythm out of the body's motion
NEAREST = 0.1  # m; nearer than this the log distance would swamp the other channels


class RobotWorldModel(Part):
    settings: WorldModelSettings
    rng: Rng
    model: Learned[PraState]
    moments: F64x2  # a ring, one for each tick of the horizon and one more
    ticks: int = 0  # in a row whose moments were seen, not believed
    steps: int = 0  # in this episode
    speed: float = 0.0
    turn: float = 0.0
    speed_command: float = 0.0  # means over this tick
    turn_command: float = 0.0
    now: Unsaved[F64]

    frozen: bool = reads("frozen")
    commands: F64 = reads("commands", 2)
    body_speed: float = reads("speed", log=False)
    body_turn: float = reads("turn_rate", log=False)
    distance: float = reads("believed_distance")
    bearing: float = reads("believed_bearing")
    unseen: bool = reads("ball_unseen")
    error: float = writes("model_error", "The best frame's error on the latest event")
    copy_error: float = writes("copy_error", "That of predicting no change")
    drive: float = writes("drive", "What the latest event was worth to the model's drive")
    population: int = writes("population", "PRA's frames")
    best_dim: int = writes("best_dim", "The best frame's dimensions")

    def build(self, context: BrainAssembly) -> None:
        channels = CHANNELS + self.settings.static_channels
        self.model = new_state(self.settings.pra, channels, SPEEDS * TURNS, context.life_seed)
        self.moments = np.zeros((self.settings.horizon_ticks + 1, channels + 2))
        self.now = np.zeros(channels)
        self.error = self.copy_error = math.nan

    @kernel
    def reset(self) -> None:
        self.ticks = self.steps = 0
        self.speed = self.turn = self.speed_command = self.turn_command = 0.0

    @kernel
    def step(self) -> None:
        if self.unseen:
            self.ticks = 0
        if follow(self.settings, self) and not (self.unseen or self.frozen):
            blind = math.isnan(self.distance)  # with no ball, its channels stay constant
            distance, bearing = (0.0, 0.0) if blind else (self.distance, self.bearing)
            describe(self.now, self.speed, self.turn, distance, bearing)
            learn(self.settings, self)
        self.population, self.best_dim = self.model.frames.count, self.model.best_dim


@kernel
def follow(settings: WorldModelSettings, part: RobotWorldModel) -> bool:
    """Note the body's motion and the command that it has just had. True when a tick is due."""
    if part.steps % settings.tick_steps == 1 % settings.tick_steps:
        part.speed_command = part.turn_command = 0.0
    part.turn_command += part.commands[0] / settings.tick_steps
    part.speed_command += part.commands[1] / settings.tick_steps
    part.speed = relax(part.speed, part.body_speed, SWAY_SECONDS)
    part.turn = relax(part.turn, part.body_turn, SWAY_SECONDS)
    part.steps += 1
    return (part.steps - 1) % settings.tick_steps == 0


@kernel
def describe(obs: F64, speed: float, turn: float, distance: float, bearing: float) -> None:
    obs[SPEED], obs[TURN] = speed, turn
    obs[COS], obs[SIN] = math.cos(bearing), math.sin(bearing)
    obs[LOG_DISTANCE] = math.log(max(distance, NEAREST))


def model_observations(*moments: np.ndarray) -> np.ndarray:
    """`describe` for columns of speed, turn, distance and bearing."""
    rows = np.zeros((len(moments[0]), CHANNELS))
    for row, moment in zip(rows, np.column_stack(moments).tolist(), strict=True):
        describe(row, *moment)
    return rows


@kernel
def learn(settings: WorldModelSettings, part: RobotWorldModel) -> None:
    """Keep this moment, and show the model the one a horizon ago with the mean command since."""
    moments, horizon = part.moments, settings.horizon_ticks
    moment = moments[part.ticks % len(moments)]
    for i in range(CHANNELS, len(part.now)):
        part.now[i] = normal(part.rng)
    for i in range(len(part.now)):
        moment[i] = part.now[i]
    moment[SPEED_COMMAND], moment[TURN_COMMAND] = part.speed_command, part.turn_command
    part.ticks += 1
    if part.ticks <= horizon:
        return
    before = moments[part.ticks % len(moments)]
    speed, turn = -before[SPEED_COMMAND], -before[TURN_COMMAND]
    for i in range(len(moments)):
        speed += moments[i, SPEED_COMMAND]
        turn += moments[i, TURN_COMMAND]
    row, column = grid_place(speed / horizon, turn / horizon)
    observe(
        settings.pra,
        part.model,
        before[:SPEED_COMMAND],
        round(row) * TURNS + round(column),
        part.now,
    )
    part.error, part.copy_error = part.model.error, part.model.copy_error
    part.drive = drive(settings.pra, part.model)


@kernel
def grid_place(speed: float, turn: float) -> tuple[float, float]:
    return clip(speed, 0.0, 1.0) * (SPEEDS - 1), (clip(turn, -1.0, 1.0) + 1) / 2 * (TURNS - 1)
