"""A life's log reduced to a few hundred bins, reading one part at a time."""

from dataclasses import dataclass

import numpy as np

from ballhound.life.metrics import LONG_STREAK, SAMPLE_STEPS
from ballhound.report.curve import round_up, row_steps
from ballhound.runs.folder import Run
from brain.network.health import REVIEW_STEPS, SILENT_STEPS

FINE_BINS, COARSE_BINS = 750, 30
COARSE_UNIT = 2500  # steps; a shorter mean is mostly noise
MODEL = ("model_error", "copy_error", "population", "best_dim")
# Columns, each with the step from which it is measured. The log holds zeros before that.
TRENDS = {
    "silent": SILENT_STEPS + 1,
    **dict.fromkeys(("firing_rate", "saturated", "mean_weight"), REVIEW_STEPS),
    **dict.fromkeys(MODEL, 0),
}


class Bins:
    """A column's mean and range in equal stretches of a life. NaN where the log has no value."""

    def __init__(self, lived: int, unit: int, at_most: int) -> None:
        self.width = round_up(lived / at_most, unit)
        self.edges = np.r_[0 : max(lived, 1) : self.width, lived]
        self.steps = (self.edges[:-1] + self.edges[1:]) / 2
        self._total, self._count = np.zeros((2, len(self.steps)))
        self.low, self.high = np.full((2, len(self.steps)), np.nan)

    def add(self, steps: np.ndarray, values: np.ndarray) -> None:
        known = np.isfinite(values)
        index, values = (steps[known] - 1) // self.width, values[known]
        starts = np.flatnonzero(np.diff(index, prepend=-1))
        bins = index[starts]
        self._total[bins] += np.add.reduceat(values, starts, dtype=float)
        self._count[bins] += np.diff(starts, append=len(values))
        self.low[bins] = np.fmin(self.low[bins], np.minimum.reduceat(values, starts))
        self.high[bins] = np.fmax(self.high[bins], np.maximum.reduceat(values, starts))

    @property
    def mean(self) -> np.ndarray:
        return self._total / np.where(self._count > 0, self._count, np.nan)


@dataclass(frozen=True)
class History:
    distance: Bins
    in_streak: np.ndarray  # the share of each of its bins that lay in long streaks
    falls: np.ndarray  # the middle of each of its bins in which the count of falls rose
    trends: dict[str, Bins]


def read_history(run: Run, lived: int) -> History:
    distance, falls = (Bins(lived, row_steps(run), FINE_BINS) for _ in range(2))
    unit = round_up(COARSE_UNIT, row_steps(run))
    trends = {name: Bins(lived, unit, COARSE_BINS) for name in TRENDS}
    in_streak, covered = np.zeros(len(distance.steps)), 0
    modelled = run.config.brain.has_frames and not run.config.walks
    logged = [n for n in trends if modelled or n not in MODEL]
    for part in run.log.read(["step", "distance", "falls", "streak", *logged], last=lived):
        steps = part["step"]
        distance.add(steps, part["distance"])
        falls.add(steps, part["falls"])
        for name in logged:
            measured = steps >= TRENDS[name]
            trends[name].add(steps[measured], part[name][measured])
        if (long := part["streak"] > LONG_STREAK).any():
            ends, lengths = steps[long], SAMPLE_STEPS * part["streak"][long]
            # Each row adds the part of its streak that the row before did not cover.
            starts = np.maximum(ends - lengths, np.r_[covered, ends[:-1]])
            in_streak += _overlap(starts, ends, distance.edges)
            covered = ends[-1]
    fell = np.diff(np.fmax.accumulate(np.r_[0, falls.high])) > 0
    return History(distance, in_streak, falls.steps[fell], trends)


def _overlap(starts: np.ndarray, ends: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The share of each bin that lies in the spans, which are in order and do not overlap."""
    total = np.cumsum(ends - starts)
    corners = np.c_[starts, ends].ravel(), np.c_[total - (ends - starts), total].ravel()
    return np.diff(np.interp(edges, *corners)) / np.diff(edges)
