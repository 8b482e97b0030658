"""What the robot sees in a frozen trial, beside what it does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ballhound.evaluation.trials import Trial
from ballhound.life.logger import pose_columns
from ballhound.life.loop import RobotLife
from ballhound.life.metrics import FRAME_STEPS
from ballhound.report.style import BLACK, BLUE, GREY, VERMILION, WIDTH, key, legend, wrapped
from ballhound.runs.frame_log import Columns
from ballhound_core.eye import HALF_VIEW
from ballhound_core.settings import STEP_SECONDS
from sim.view.viewfinder import Viewfinder

SECONDS, PICTURES = 5.0, 6
SIGHT = (
    f"The first {SECONDS:g} s of the frozen trial whose ball starts behind the robot. Above is the "
    "retina at the times marked: colour, and under it depth, nearer being lighter. Its rows crowd "
    "at the horizon. Below are the ball's true bearing, with the field of view shaded, the bearing "
    "that the encoder's first head gives the network, and the network's commands."
)


@dataclass(frozen=True)
class Glimpses:
    name: str
    frames: Columns
    pictures: dict[float, np.ndarray]  # by time, s


def glimpses(name: str, life: RobotLife, trials: Sequence[Trial]) -> Glimpses | None:
    if not (finder := Viewfinder.of(life.config.task)):
        return None
    count = round(SECONDS / (FRAME_STEPS * STEP_SECONDS))
    frames = {key: column[:count] for key, column in trials[len(trials) // 2].frames.items()}
    poses = np.column_stack([frames[key] for key in pose_columns(life.simulation.model)])
    rows = np.linspace(0, len(poses) - 1, 2 * PICTURES + 1).astype(int)[1::2]
    steps = frames["step"][rows].tolist()
    pictures = [finder.picture(pose, step) for pose, step in zip(poses[rows], steps, strict=True)]
    return Glimpses(
        name, frames, dict(zip(np.multiply(steps, STEP_SECONDS), pictures, strict=True))
    )


def sight(runs: Sequence[Glimpses]) -> Figure:
    figure = Figure(figsize=(WIDTH, 0.3 + 3.3 * len(runs)), layout="constrained")
    grid = figure.add_gridspec(3 * len(runs), PICTURES, height_ratios=(1, 1.1, 0.8) * len(runs))
    for i, run in enumerate(runs):
        for column, (time, picture) in enumerate(run.pictures.items()):
            axes = figure.add_subplot(grid[3 * i, column])
            axes.imshow(picture, interpolation="none", label=f"retina at {time:g} s")
            axes.set_title(f"{wrapped(run.name)}\n" * (column == 0) + f"{time:.1f} s")
            axes.set_axis_off()
        _traces(run, *(figure.add_subplot(grid[3 * i + row, :]) for row in (1, 2)))
    lines = {"ball": VERMILION, "attended": BLACK, "turn": BLUE, "speed": GREY}
    legend(figure, [key(label, color=colour) for label, colour in lines.items()])
    return figure


def _traces(run: Glimpses, bearings: Axes, commands: Axes) -> None:
    frames, view = run.frames, np.degrees(HALF_VIEW)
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
        for time in run.pictures:
            axes.axvline(time, color="0.8", linewidth=0.6, zorder=0.9)
