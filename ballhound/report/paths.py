"""Where the robot and the ball went, seen from above: early in a life, and in frozen trials."""

from dataclasses import dataclass

import numpy as np

from ballhound.life.loop import RobotLife
from ballhound.life.metrics import FRAME_STEPS, NEAR
from ballhound.runs.folder import Run
from ballhound.runs.frame_log import Columns

EARLY_STEPS = 15_000


@dataclass(frozen=True)
class Track:
    """One episode."""

    robot: np.ndarray  # x and y of each frame, m
    ball: np.ndarray  # the same; empty with no ball
    goal: np.ndarray  # the same
    phase: np.ndarray  # of each frame; empty if the task has none
    arrival: int  # the first frame that was near, or the last frame if none was


def early_tracks(run: Run, lived: int) -> list[Track]:
    """A thinned log has too few points for a path, so then the beginning is lived again."""
    if run.config.run.log_every == 1 and lived >= FRAME_STEPS:
        return tracks(run.frames(steps=(0, min(lived, EARLY_STEPS))))
    life = RobotLife(run.config.changed({"run.log_every": 1, "run.checkpoint_every": EARLY_STEPS}))
    life.restore(run.checkpoints.load(at_most=0))
    life.advance(min(lived, EARLY_STEPS))
    return tracks(life.take_frames())


def tracks(frames: Columns) -> list[Track]:
    found = []
    for episode in np.unique(frames["episode"]):
        rows = frames["episode"] == episode
        robot, ball = (_places(frames, body, rows) for body in ("base", _target(frames)))
        near = np.flatnonzero(frames["distance"][rows] < NEAR)
        phase = frames["phase"][rows] if "phase" in frames else np.empty(0)
        goal = _places(frames, "goal", rows)
        found.append(Track(robot, ball, goal, phase, near[0] if len(near) else len(robot) - 1))
    return found


def _target(frames: Columns) -> str:
    """The ball, or else the first body that a task has added."""
    bodies = [name.removesuffix("_qw") for name in frames if name.endswith("_qw")]
    added = [body for body in bodies if body != "base" and not body.startswith("mocap_")]
    return added[0] if added and "ball" not in added else "ball"


def _places(frames: Columns, body: str, rows: np.ndarray) -> np.ndarray:
    if f"{body}_x" not in frames:
        return np.empty((0, 2))
    return np.c_[frames[f"{body}_x"], frames[f"{body}_y"]][rows]
