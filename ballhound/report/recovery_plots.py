"""The figure of a recovery: speed against time, and the footfalls at three moments."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from ballhound.evaluation.walking import RUN_UP_STEPS
from ballhound.report.stretch_plots import draw_stance
from ballhound.report.study import RobotStudy
from ballhound.report.style import GREY, key, legend, line_style, new_figure, wrapped
from ballhound_core.settings import STEP_SECONDS

SHOWN_STEPS = RUN_UP_STEPS + 100


def recovery(studies: Sequence[RobotStudy]) -> Figure:
    rows = len(studies)
    figure, grid = new_figure(2.6 + 1.3 * rows, 1 + rows, 3, height_ratios=[2] + [1] * rows)
    for unused in grid[0]:
        unused.remove()
    speeds, keys = figure.add_subplot(grid[1, 0].get_gridspec()[0, :]), []
    for row, study in zip(grid[1:], studies, strict=True):
        found, style = study.recovery, line_style(study.index)
        assert found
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
