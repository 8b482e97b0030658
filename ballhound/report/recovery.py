"""How the gait walked before a change to the body, and at moments after it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from ballhound.evaluation.walking import RUN_UP_STEPS, WALK_STEPS, Runway, Walk
from ballhound.life.rerun import rerun
from ballhound.report.stretch_plots import draw_stance
from ballhound.report.study import Study
from ballhound.report.style import GREY, key, legend, line_style, new_figure, wrapped
from ballhound.runs.folder import Run
from ballhound_core.settings import STEP_SECONDS
from brain.robot.gait_learning import learned_shape

SOON_AFTER = (0, 100, 200, 400, 700, 1000, 1500, 2000, 3000, 4000, 6000, 9000, 12_000, 18_000)
SHOWN_STEPS = RUN_UP_STEPS + 100
CAPTION = (
    "The gait as it stood at each moment, tried apart from the life: a full forward command with "
    f"learning off, and the ground covered along it in {WALK_STEPS * STEP_SECONDS:g} s after a "
    "run-up. A cross marks a walk that ended in a fall. Below are the footfalls of three of those "
    "walks, with each foot's share of time on the ground."
)


@dataclass(frozen=True)
class Recovery:
    before: Walk
    since: np.ndarray  # steps from the change
    after: list[Walk]


def applies(study: Study) -> bool:
    return study.config.world.change.of_body and study.config.world.change.step < study.lived


def measure_recovery(run: Run, lived: int) -> Recovery:
    change = run.config.world.change
    _, life, _ = next(rerun(run, max(change.step, 1), lived))
    before = Runway(run.config, changed=False).walk(learned_shape(life.assembly))
    runway, walks = Runway(run.config, changed=True), {}
    for since in (since for since in SOON_AFTER if change.step + since <= lived):
        life.advance(max(change.step + since - life.tally.steps, 0))
        walks[since] = runway.walk(learned_shape(life.assembly))
    for step in run.checkpoints.steps():
        if change.step + max(walks) < step <= lived:
            life.restore(run.checkpoints.load(at_most=step))
            walks[life.tally.steps - change.step] = runway.walk(learned_shape(life.assembly))
    return Recovery(before, np.array(list(walks)), list(walks.values()))


def draw(studies: Sequence[Study]) -> Figure:
    rows = len(studies)
    figure, grid = new_figure(2.6 + 1.3 * rows, 1 + rows, 3, height_ratios=[2] + [1] * rows)
    for unused in grid[0]:
        unused.remove()
    speeds, keys = figure.add_subplot(grid[1, 0].get_gridspec()[0, :]), []
    for row, study in zip(grid[1:], studies, strict=True):
        found, style = measure_recovery(study.run, study.lived), line_style(study.index)
        seconds = found.since * STEP_SECONDS
        speed, fell = np.array([(walk.speed, walk.fell) for walk in found.after]).T
        speeds.plot(seconds, speed, marker=".", label=study.name, **style)
        speeds.plot(seconds[fell > 0], speed[fell > 0], "x", color=style["color"], label="fell")
        speeds.plot(seconds[[0, -1]], [found.before.speed] * 2, ":", color=GREY, label="before")
        keys.append(key(study.name, **style))
        moments = ("Before", "Just after", f"{seconds[-1]:.0f} s after")
        walks = (found.before, found.after[0], found.after[-1])
        for axes, moment, walk in zip(row, moments, walks, strict=True):
            draw_stance(axes, walk.stance[:SHOWN_STEPS])
            name = f"{wrapped(study.name)}\n" if rows > 1 else ""
            axes.set(title=f"{name}{moment}: {walk.speed:.2f} m/s")
            axes.set(xlim=(0, SHOWN_STEPS * STEP_SECONDS), xlabel="Time (s)")
    speeds.set_xscale("symlog", linthresh=1, linscale=0.4)
    speeds.xaxis.set_major_formatter(ScalarFormatter())
    speeds.set(xlabel="Time since the change (s)", ylabel="Speed (m/s)")
    legend(figure, [*keys, key("before the change", color=GREY, linestyle=":")])
    return figure
