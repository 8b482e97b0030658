"""Where the robot and the ball went, seen from above: early in a life, and in frozen trials."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from ballhound.evaluation.results import TRIALS
from ballhound.life.loop import RobotLife
from ballhound.life.metrics import FRAME_STEPS, NEAR
from ballhound.report.study import Study
from ballhound.report.style import (
    BLACK,
    BLUE,
    GREEN,
    SKY,
    VERMILION,
    key,
    legend,
    new_figure,
    wrapped,
)
from ballhound.runs.folder import Run
from ballhound.runs.frame_log import Columns

EARLY_STEPS = 15_000
CAPTION = (
    "The robot's base from above, one line for each episode. It starts at the origin, facing +x. "
    "On the left, like numbers mark the end of an episode and its ball. On the right are the "
    f"{TRIALS} frozen trials of the results table."
)
SEARCH: dict[str, Any] = {"color": BLUE, "linewidth": 1.1, "label": "robot"}
AFTER: dict[str, Any] = {"color": SKY, "linewidth": 0.6, "label": "robot, after"}
ROLL: dict[str, Any] = {"color": VERMILION, "linewidth": 0.5, "alpha": 0.5, "label": "ball"}
NUMBERED = 6  # early episodes; more would hide the paths
BALL: dict[str, Any] = {"marker": "o", "color": VERMILION, "linestyle": ""}
GOAL: dict[str, Any] = {"marker": "o", "color": GREEN, "linestyle": "", "fillstyle": "none"}
START: dict[str, Any] = {"marker": ">", "color": BLACK, "linestyle": ""}


@dataclass(frozen=True)
class Track:
    """One episode."""

    robot: np.ndarray  # x and y of each frame, m
    ball: np.ndarray  # the same; empty with no ball
    goal: np.ndarray  # the same
    arrival: int  # the first frame that was near, or the last frame if none was


def early_tracks(run: Run, lived: int) -> list[Track]:
    """A thinned log has too few points for a path, so then the beginning is lived again."""
    if run.config.run.log_every == 1 and lived >= FRAME_STEPS:
        return _tracks(run.frames(steps=(0, min(lived, EARLY_STEPS))))
    life = RobotLife(run.config.changed({"run.log_every": 1, "run.checkpoint_every": EARLY_STEPS}))
    life.restore(run.checkpoints.load(at_most=0))
    life.advance(min(lived, EARLY_STEPS))
    return _tracks(life.take_frames())


def frozen_tracks(study: Study) -> list[Track]:
    return [track for trial in study.trials for track in _tracks(trial.frames)]


def _tracks(frames: Columns) -> list[Track]:
    found = []
    for episode in np.unique(frames["episode"]):
        rows = frames["episode"] == episode
        robot, ball = (_places(frames, body, rows) for body in ("base", _target(frames)))
        near = np.flatnonzero(frames["distance"][rows] < NEAR)
        goal = _places(frames, "goal", rows)
        found.append(Track(robot, ball, goal, near[0] if len(near) else len(robot) - 1))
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


def draw(studies: Sequence[Study]) -> Figure:
    figure, grid = new_figure(0.5 + 3.4 * len(studies), len(studies), 2, sharex=True, sharey=True)
    found = [(early_tracks(study.run, study.lived), frozen_tracks(study)) for study in studies]
    tracks = [track for lived, tried in found for track in lived + tried]
    reach = 1.1 * max(np.abs(np.r_[t.robot, t.ball, t.goal]).max() for t in tracks)
    for (early, frozen), study, (lived, tried) in zip(grid, studies, found, strict=True):
        first = f"Training, up to step {min(study.lived, EARLY_STEPS):,}"
        _draw_tracks(early, lived, f"{wrapped(study.name)}\n{first}")
        _draw_tracks(frozen, tried, f"Frozen at step {study.lived:,}")
        for number, track in enumerate(lived[:NUMBERED], 1):
            for place, colour in ((track.robot[-1:], BLUE), (track.ball[:1], VERMILION)):
                for x, y in place:
                    early.annotate(
                        str(number), (x, y), (3, 3), textcoords="offset points", c=colour
                    )
        early.set(xlim=(-reach, reach), ylim=(-reach, reach), ylabel="y (m)")
    for axes in grid[-1]:
        axes.set(xlabel="x (m)")
    keys = [key("start", **START), key(**SEARCH)]
    if any(study.config.world.ball for study in studies):
        keys += [
            key(**AFTER | {"label": f"after first within {NEAR:g} m"}),
            key("ball and its path", **BALL | {"linestyle": "-", "linewidth": 0.5}),
        ]
    if any(len(track.goal) for track in tracks):
        keys.append(key("goal", **GOAL))
    legend(figure, keys)
    return figure


def _draw_tracks(axes: Axes, tracks: Sequence[Track], title: str) -> None:
    axes.add_collection(LineCollection([t.ball for t in tracks], **ROLL))
    axes.add_collection(LineCollection([t.robot[t.arrival :] for t in tracks], **AFTER))
    axes.add_collection(LineCollection([t.robot[: t.arrival + 1] for t in tracks], **SEARCH))
    axes.plot(
        *np.reshape([track.ball[:1] for track in tracks], (-1, 2)).T, label="ball's start", **BALL
    )
    if goals := [track.goal[0] for track in tracks if len(track.goal)]:
        axes.plot(*np.transpose(goals), label="goal", **GOAL)
    axes.plot(0, 0, label="start", **START)
    axes.set(title=title, aspect="equal")
