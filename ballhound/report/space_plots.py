"""Figures over space: paths on the ground, and the policy over the ball's place."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from ballhound.life.metrics import NEAR
from ballhound.report.paths import EARLY_STEPS, Track
from ballhound.report.policy import BEARING_EDGES, DISTANCE_EDGES
from ballhound.report.study import RobotStudy
from ballhound.report.style import (
    BLACK,
    BLUE,
    GREEN,
    ORANGE,
    SKY,
    VERMILION,
    key,
    legend,
    new_figure,
    wrapped,
)

SEARCH: dict[str, Any] = {"color": BLUE, "linewidth": 1.1, "label": "robot"}
AFTER: dict[str, Any] = {"color": SKY, "linewidth": 0.6, "label": "robot, after"}
ROLL: dict[str, Any] = {"color": VERMILION, "linewidth": 0.5, "alpha": 0.5, "label": "ball"}
NUMBERED = 6  # early episodes; more would hide the paths
BALL: dict[str, Any] = {"marker": "o", "color": VERMILION, "linestyle": ""}
GOAL: dict[str, Any] = {"marker": "o", "color": GREEN, "linestyle": "", "fillstyle": "none"}
DREAMT: dict[str, Any] = {"color": ORANGE, "linewidth": 1.1, "linestyle": "--", "label": "dreamt"}
START: dict[str, Any] = {"marker": ">", "color": BLACK, "linestyle": ""}


def paths(studies: Sequence[RobotStudy]) -> Figure:
    figure, grid = new_figure(0.5 + 3.4 * len(studies), len(studies), 2, sharex=True, sharey=True)
    tracks = [track for study in studies for track in study.early + study.frozen]
    reach = 1.1 * max(np.abs(np.r_[t.robot, t.ball, t.goal]).max() for t in tracks)
    for (early, frozen), study in zip(grid, studies, strict=True):
        first = f"Training, up to step {min(study.lived, EARLY_STEPS):,}"
        _tracks(early, study.early, f"{wrapped(study.name)}\n{first}")
        _tracks(frozen, study.frozen, f"Frozen at step {study.lived:,}")
        for number, track in enumerate(study.early[:NUMBERED], 1):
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


def dreams(studies: Sequence[RobotStudy]) -> Figure:
    figure, [row] = new_figure(3.6, 1, len(studies), sharex=True, sharey=True)
    for axes, study in zip(row, studies, strict=True):
        for dream in study.dreams:
            axes.plot(*dream.real.T, **SEARCH | {"label": "real"})
            axes.plot(*dream.dreamt.T, **DREAMT)
            axes.plot(*dream.real[0], label="start", **START)
        axes.plot(0, 0, label="ball", **BALL)
        axes.set(title=wrapped(study.name), xlabel="x (m)", aspect="equal")
    row[0].set(ylabel="y (m)")
    real = key(**SEARCH | {"label": "real"})
    legend(figure, [key("start", **START), real, key(**DREAMT), key("ball", **BALL)])
    return figure


def _tracks(axes: Axes, tracks: Sequence[Track], title: str) -> None:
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


def policy(studies: Sequence[RobotStudy]) -> Figure:
    figure, grid = new_figure(1 + 1.9 * len(studies), len(studies), 2, sharex=True, sharey=True)
    max_turn = max(study.config.brain.cpg.max_turn for study in studies)
    top_speed = max(study.config.brain.cpg.top_speed for study in studies)
    least_speed = min(0, *(study.policy.speed.min() for study in studies if study.policy))
    cells = BEARING_EDGES, DISTANCE_EDGES
    seamless = {"edgecolors": "face", "linewidth": 0.6}
    for (left, right), study in zip(grid, studies, strict=True):
        assert study.policy
        turn = left.pcolormesh(
            *cells, study.policy.turn, cmap="RdBu", vmin=-max_turn, vmax=max_turn, **seamless
        )
        speed = right.pcolormesh(
            *cells, study.policy.speed, cmap="viridis", vmin=least_speed, vmax=top_speed, **seamless
        )
        turn.set_label("turn command (rad/s)")
        speed.set_label("speed command (m/s)")
        left.set(title=wrapped(study.name), ylabel="Ball's distance (m)", yscale="log")
    left.set(xlim=(180, -180), xticks=range(-180, 181, 90))  # the robot's left on the page's left
    left.set_yticks([0.5, 1, 2, 4], ["0.5", "1", "2", "4"])
    left.minorticks_off()
    for axes, mesh, label in (
        (left, turn, "Turn command (rad/s, left positive)"),
        (right, speed, "Speed command (m/s)"),
    ):
        axes.set(xlabel="Ball's bearing (°, left positive)")
        bar = figure.colorbar(mesh, ax=axes, location="bottom", label=label, aspect=30, pad=0.04)
        if mesh is turn:
            bar.ax.invert_xaxis()
    return figure
