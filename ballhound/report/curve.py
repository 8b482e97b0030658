"""A run's learning curve. The log keeps running totals, so a few rows give it."""

import math
from dataclasses import dataclass

import numpy as np

from ballhound.life.base import Life
from ballhound.life.metrics import FRAME_STEPS
from ballhound.runs.folder import Run

WINDOWS = 30  # at most


@dataclass(frozen=True)
class Curve:
    steps: np.ndarray  # the last step of each window
    mean: np.ndarray  # the life's score in that window: its share of near frames, or mean return
    mean_so_far: np.ndarray  # the same for the life up to there

    @property
    def near(self) -> np.ndarray:
        return self.mean


def learning_curve(run: Run, lived: int | None = None) -> Curve:
    """Exact even from a thinned log. A window with nothing to score is left out."""
    if lived is None:
        lived = run.checkpoints.newest_step()
    every, score = row_steps(run), Life.kind(run.config).score
    window = round_up(round_up(lived / WINDOWS, score.window), every)
    last = lived // every * every
    ends = [*range(window, last - window // 2, window), last]  # a short rest joins the last window
    names = ["step", score.total, score.over]
    parts = (part for end in ends for part in run.log.read(names, end, end))
    rows = np.vstack([[0, 0, 0], *(np.column_stack([part[n] for n in names]) for part in parts)])
    steps, total, count = rows[np.diff(rows[:, 2], prepend=-1) > 0].T
    count = count // score.per
    return Curve(steps[1:].astype(int), np.diff(total) / np.diff(count), total[1:] / count[1:])


def row_steps(run: Run) -> int:
    """Steps between two rows of the log."""
    return FRAME_STEPS * run.config.run.log_every


def round_up(steps: float, unit: int) -> int:
    """To a whole number of units, and at least one."""
    return max(math.ceil(steps / unit), 1) * unit
