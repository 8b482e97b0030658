"""Frames on their way to the log: one array for each column."""

import mujoco
import numpy as np

from ballhound.metrics import Tally
from ballhound_core import observation as at
from ballhound_core.arrays import F32, I64, F32x2
from ballhound_core.jit import kernel
from ballhound_core.records import Record
from brain.mind import Mind
from sim.task import Task

FREE_JOINT = ("x", "y", "z", "qw", "qx", "qy", "qz")


class Frames(Record):
    every: int  # steps between rows
    rows: int = 0
    qpos: F32x2
    step: I64
    episode: I64
    near_frames: I64
    streak: I64
    falls: I64
    distance: F32
    bearing: F32
    ball_visible: F32
    believed_distance: F32
    believed_bearing: F32
    speed: F32
    turn_rate: F32
    speed_command: F32
    turn_command: F32
    reward: F32
    task_pe: F32
    modulator: F32
    model_error: F32
    copy_error: F32
    drive: F32
    population: I64
    best_dim: I64
    firing_rate: F32
    silent: F32
    saturated: F32
    mean_weight: F32


COLUMNS = {name: kind for name, kind in Frames.__annotations__.items() if kind in (I64, F32)}


def new_frames(model: mujoco.MjModel, every: int, steps: int) -> Frames:
    """Room for the rows of that many steps."""
    rows = steps // every + 1
    dtypes = {I64: np.int64, F32: np.float32}
    arrays = {name: np.zeros(rows, dtypes[kind]) for name, kind in COLUMNS.items()}
    return Frames(every=every, qpos=np.zeros((rows, model.nq), np.float32), **arrays)  # type: ignore[arg-type]


def pose_columns(model: mujoco.MjModel) -> list[str]:
    """A column name for each entry of `qpos`."""
    names = [f"qpos_{i}" for i in range(model.nq)]
    for joint in map(model.joint, range(model.njnt)):
        start, body = joint.qposadr[0], model.body(joint.bodyid[0]).name
        if body in ("base", "ball"):
            names[start : start + len(FREE_JOINT)] = [f"{body}_{part}" for part in FREE_JOINT]
        elif joint.name.removesuffix("_joint") in at.JOINTS:
            names[start] = joint.name.removesuffix("_joint")
    return names


def take(frames: Frames, model: mujoco.MjModel) -> dict[str, np.ndarray]:
    """The columns so far, which leaves the buffer empty."""
    rows, frames.rows = frames.rows, 0
    columns = {name: getattr(frames, name)[:rows].copy() for name in COLUMNS}
    return columns | dict(zip(pose_columns(model), frames.qpos[:rows].T.copy(), strict=True))


@kernel
def record(frames: Frames, task: Task, mind: Mind, tally: Tally) -> None:
    if tally.steps % frames.every or frames.rows == len(frames.step):
        return
    row, outcome, fore, health = frames.rows, task.outcome, mind.fore, mind.health
    frames.rows += 1
    for i in range(frames.qpos.shape[1]):
        frames.qpos[row, i] = task.body.qpos[i]
    frames.step[row], frames.episode[row] = tally.steps, tally.episodes
    frames.near_frames[row], frames.streak[row] = tally.near_frames, tally.streak
    frames.falls[row], frames.reward[row] = tally.falls, outcome.reward
    frames.distance[row], frames.bearing[row] = outcome.distance, outcome.bearing
    frames.ball_visible[row] = mind.belief.visible
    frames.believed_distance[row] = mind.belief.distance
    frames.believed_bearing[row] = np.pi * mind.belief.heading
    frames.speed[row], frames.turn_rate[row] = task.obs[at.SPEED], task.obs[at.TURN_RATE]
    frames.speed_command[row], frames.turn_command[row] = mind.speed, mind.turn
    frames.task_pe[row], frames.modulator[row] = mind.pe.value, mind.mod.value
    frames.model_error[row], frames.copy_error[row] = fore.error, fore.copy_error
    frames.drive[row] = fore.drive
    frames.population[row], frames.best_dim[row] = fore.model.frames.count, fore.model.best_dim
    frames.firing_rate[row], frames.silent[row] = health.rate, health.silent
    frames.saturated[row], frames.mean_weight[row] = health.saturated, health.mean_weight
