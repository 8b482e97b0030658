"""What the robot sees in a frozen trial, beside what it does."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ballhound.life.logger import pose_columns
from ballhound.life.metrics import FRAME_STEPS
from ballhound.report.study import Study
from ballhound.report.style import BLACK, BLUE, GREY, VERMILION, WIDTH, key, legend, wrapped
from ballhound.runs.frame_log import Columns
from ballhound_core.eye import HALF_VIEW
from ballhound_core.settings import STEP_SECONDS
from sim.view.viewfinder import Viewfinder

SECONDS, PICTURES = 5.0, 6
CAPTION = (
    f"The first {SECONDS:g} s of the frozen trial whose ball starts behind the robot. Above is the "
    "retina at the times marked: colour, and under it depth, nearer being lighter. Its rows crowd "
    "at the horizon. Below are the ball's true bearing, with the field of view shaded, the bearing "
    "that the encoder's first head gives the network, and the network's commands."
)


def applies(study: Study) -> bool:
    return study.config.world.has("retina")


def _pictures(study: Study, frames: Columns) -> dict[float, np.ndarray]:
    """By time, s."""
    finder = Viewfinder(study.config.task)
    poses = np.column_stack([frames[key] for key in pose_columns(study.life.simulation.model)])
    rows = np.linspace(0, len(poses) - 1, 2 * PICTURES + 1).astype(int)[1::2]
    moments = zip(poses[rows], frames["step"][rows].tolist(), strict=True)
    return {step * STEP_SECONDS: finder.picture(pose, step) for pose, step in moments}


def draw(runs: Sequence[Study]) -> Figure:
    figure = Figure(figsize=(WIDTH, 0.3 + 3.3 * len(runs)), layout="constrained")
    grid = figure.add_gridspec(3 * len(runs), PICTURES, height_ratios=(1, 1.1, 0.8) * len(runs))
    count = round(SECONDS / (FRAME_STEPS * STEP_SECONDS))
    for i, run in enumerate(runs):
        behind = run.trials[len(run.trials) // 2]
        frames = {name: column[:count] for name, column in behind.frames.items()}
        pictures = _pictures(run, frames)
        for column, (time, picture) in enumerate(pictures.items()):
            axes = figure.add_subplot(grid[3 * i, column])
            axes.imshow(picture, interpolation="none", label=f"retina at {time:g} s")
            axes.set_title(f"{wrapped(run.name)}\n" * (column == 0) + f"{time:.1f} s")
            axes.set_axis_off()
        _traces(frames, pictures, *(figure.add_subplot(grid[3 * i + row, :]) for row in (1, 2)))
    lines = {"ball": VERMILION, "attended": BLACK, "turn": BLUE, "speed": GREY}
    legend(figure, [key(label, color=colour) for label, colour in lines.items()])
    return figure


def _traces(frames: Columns, marked: Iterable[float], bearings: Axes, commands: Axes) -> None:
    view = np.degrees(HALF_VIEW)
    times = frames["step"] * STEP_SECONDS
    bearings.axhspan(-view, view, color="0.93", linewidth=0)
    bearings.plot(times, np.degrees(frames["bearing"]), ".", color=VERMILION, label="ball")
    for name in frames.keys() & {"focus_heading", "focus_heading_0"}:
        bearings.plot(times, 180 * frames[name], ".", color=BLACK, ms=1.5, label="attended")
    bearings.set(ylim=(-190, 190), yticks=range(-180, 181, 90), ylabel="Bearing (°, left +)")
    for label, colour in (("turn", BLUE), ("speed", GREY)):
        commands.plot(times, frames[f"{label}_command"], color=colour, label=label)
    commands.set(ylim=(-1.1, 1.1), ylabel="Command", xlabel="Time (s)")
    for axes in (bearings, commands):
        axes.set(xlim=(0, SECONDS))
        for time in marked:
            axes.axvline(time, color="0.8", linewidth=0.6, zorder=0.9)
