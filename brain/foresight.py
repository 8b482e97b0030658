"""The world model on the robot: what commands do to body and ball, 0.45 s ahead.

It learns from overlapping pairs of moments, and supplies a belief while the ball is unseen.
"""

import math

import numpy as np

from ballhound_core import observation as at
from ballhound_core.arrays import F64, F64x2, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip, relax, wrap
from ballhound_core.records import Record
from ballhound_core.sighting import Sighting
from brain.pra.kernels import choose_action, drive, observe, predict
from brain.pra.state import PraState, new_state
from brain.settings import ForesightSettings
from brain.task_pe import LIMIT

# What the model observes, and after that what is kept with each moment.
SPEED, TURN, COS, SIN, LOG_DISTANCE, CHANNELS = 0, 1, 2, 3, 4, 5
SPEED_COMMAND, TURN_COMMAND = 5, 6

# Its actions are a grid of commands: speeds in [0, 1] by turns in [−1, 1].
SPEEDS, TURNS = 3, 5

SWAY_SECONDS = 0.1  # smooths the stride's rhythm out of the body's motion
NEAREST = 0.1  # m; nearer than this the log distance would swamp the other channels
FARTHEST = 1000.0  # m; keeps a belief finite however long the ball is unseen


class Foresight(Record):
    model: PraState
    moments: F64x2  # a ring, one for each tick of the horizon and one more
    ticks: int = 0  # in a row whose moments were seen, not believed
    steps: int = 0  # in this episode
    speed: float = 0.0
    turn: float = 0.0
    speed_command: float = 0.0  # means over this tick
    turn_command: float = 0.0
    error: float = math.nan  # of the last event, and of copying
    copy_error: float = math.nan
    drive: float = 0.0
    action: int = 0  # the drives' choice, for a world with no ball
    now: Unsaved[F64]
    guess: Unsaved[F64]


def new_foresight(settings: ForesightSettings, seed: int) -> Foresight:
    return Foresight(
        model=new_state(settings.pra, CHANNELS, SPEEDS * TURNS, seed),
        moments=np.zeros((settings.horizon_ticks + 1, CHANNELS + 2)),
        now=np.zeros(CHANNELS),
        guess=np.zeros(CHANNELS),
    )


@kernel
def start_episode(fore: Foresight) -> None:
    fore.ticks = fore.steps = 0
    fore.speed = fore.turn = fore.speed_command = fore.turn_command = 0.0


@kernel
def follow(
    settings: ForesightSettings, fore: Foresight, obs: F64, speed: float, turn: float
) -> bool:
    """Note the body's motion and the command that it has just had. True when a tick is due."""
    if fore.steps % settings.tick_steps == 1 % settings.tick_steps:
        fore.speed_command = fore.turn_command = 0.0
    fore.speed_command += speed / settings.tick_steps
    fore.turn_command += turn / settings.tick_steps
    fore.speed = relax(fore.speed, obs[at.SPEED], SWAY_SECONDS)
    fore.turn = relax(fore.turn, obs[at.TURN_RATE], SWAY_SECONDS)
    fore.steps += 1
    return (fore.steps - 1) % settings.tick_steps == 0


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
def look(fore: Foresight, ball: Sighting) -> None:
    """With no ball, its channels stay constant."""
    describe(fore.now, fore.speed, fore.turn, ball.distance, math.pi * ball.heading)


@kernel
def learn(settings: ForesightSettings, fore: Foresight) -> None:
    """Keep this moment, and show the model the one a horizon ago with the mean command since."""
    moments, horizon = fore.moments, settings.horizon_ticks
    moment = moments[fore.ticks % len(moments)]
    for i in range(CHANNELS):
        moment[i] = fore.now[i]
    moment[SPEED_COMMAND], moment[TURN_COMMAND] = fore.speed_command, fore.turn_command
    fore.ticks += 1
    if fore.ticks <= horizon:
        return
    before = moments[fore.ticks % len(moments)]
    speed, turn = -before[SPEED_COMMAND], -before[TURN_COMMAND]
    for i in range(len(moments)):
        speed += moments[i, SPEED_COMMAND]
        turn += moments[i, TURN_COMMAND]
    row, column = grid_place(speed / horizon, turn / horizon)
    observe(
        settings.pra, fore.model, before[:CHANNELS], round(row) * TURNS + round(column), fore.now
    )
    fore.error, fore.copy_error = fore.model.error, fore.model.copy_error
    fore.drive = drive(settings.pra, fore.model)


@kernel
def surprise(fore: Foresight) -> float:
    """The last error, as a learning signal in the task PE's range."""
    return 0.0 if math.isnan(fore.error) else min(fore.error, LIMIT)


@kernel
def grid_place(speed: float, turn: float) -> tuple[float, float]:
    return clip(speed, 0.0, 1.0) * (SPEEDS - 1), (clip(turn, -1.0, 1.0) + 1) / 2 * (TURNS - 1)


@kernel
def imagine(settings: ForesightSettings, fore: Foresight, belief: Sighting) -> None:
    """Move the belief on by one tick, at the pace that the model predicts over its horizon.

    A command between the grid's points blends the predictions of those around it.
    """
    look(fore, belief)
    row, column = grid_place(fore.speed_command, fore.turn_command)
    turned = receded = 0.0
    for action in range(SPEEDS * TURNS):
        weight = max(1 - abs(action // TURNS - row), 0) * max(1 - abs(action % TURNS - column), 0)
        if weight > 0:
            predict(settings.pra, fore.model, fore.now, action, fore.guess)
            bearing = math.atan2(fore.guess[SIN], fore.guess[COS])
            turned += weight * wrap(bearing - math.pi * belief.heading)
            receded += weight * (fore.guess[LOG_DISTANCE] - fore.now[LOG_DISTANCE])
    belief.heading = wrap(math.pi * belief.heading + turned / settings.horizon_ticks) / math.pi
    distance = math.exp(fore.now[LOG_DISTANCE] + receded / settings.horizon_ticks)
    belief.distance = min(distance, FARTHEST)


@kernel
def choose(settings: ForesightSettings, fore: Foresight) -> None:
    """Let the drives' lookahead pick a command, once in each horizon."""
    if (fore.steps - 1) % (settings.horizon_ticks * settings.tick_steps) == 0:
        fore.action = choose_action(settings.pra, fore.model, fore.now)


@kernel
def chosen_command(fore: Foresight) -> tuple[float, float]:
    return (fore.action // TURNS) / (SPEEDS - 1), (fore.action % TURNS) / (TURNS - 1) * 2 - 1
