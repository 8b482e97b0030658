"""A run's learning curve: its headline metric, by step and by episode."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from ballhound.config import Config
from ballhound.config.lookup import differences, value_of, within
from ballhound.life.metrics import SAMPLE_STEPS
from ballhound.runs.folder import Run
from ballhound.runs.headline import NEAR_FRACTION
from ballhound_core.settings import MAX_STEPS

WINDOWS = 30  # at most, but for those that stages and events cut
EPISODE_STEPS = 5000  # by default. A shorter window shows mostly where in an episode it fell


@dataclass(frozen=True)
class Curve:
    steps: np.ndarray  # the last step of each window
    mean: np.ndarray  # of the headline: over its samples, or the episodes that ended in it
    mean_so_far: np.ndarray  # the same for the life up to there

    @property
    def near(self) -> np.ndarray:
        return self.mean


def learning_curve(run: Run, lived: int | None = None) -> Curve:
    """Exact even from a thinned log. A window with nothing to score is left out."""
    lived = run.checkpoints.newest_step() if lived is None else lived
    near = run.headline == NEAR_FRACTION
    logged = near or run.config.gym  # as running totals, so that a few rows give the curve
    every = row_steps(run) if logged else 1
    unit = round_up(min(EPISODE_STEPS, lived / 4), 1) if near else 1
    window = round_up(round_up(lived / WINDOWS, unit), every)
    bounds = {*(stage.last_step for stage in run.stages(lived)), *events(run.config).values()}
    spans = pairwise(sorted({min(bound, lived) // every * every for bound in (0, *bounds, lived)}))
    ends = [end for a, b in spans for end in (*range(a + window, b - window // 2, window), b)]
    if logged:
        names = ["step", *(("near_frames", "step") if near else ("earned", "episode"))]
        parts = (part for end in ends for part in run.log.read(names, end, end))
        rows = [np.column_stack([part[name] for name in names]) for part in parts]
    else:
        table = run.episodes()
        known = np.isfinite(values := table[run.headline.column])
        counts = np.searchsorted(table["step"][known], ends, "right")
        rows = [np.c_[ends, np.r_[0, np.cumsum(values[known])][counts], counts]]
    totals = np.vstack([[0, 0, 0], *rows])
    steps, total, count = totals[np.diff(totals[:, 2], prepend=-1) > 0].T
    count = count // (SAMPLE_STEPS if near else 1)
    return Curve(steps[1:].astype(int), np.diff(total) / np.diff(count), total[1:] / count[1:])


def course(run: Run, lived: int) -> dict[str, Any]:
    """What the figures of learning need of a life, as JSON. Only lives of one `task` compare."""
    config, headline, curve = run.config, run.headline, learning_curve(run, lived)
    by_episode: dict[str, list[Any]] = {"step": [], "stage": [], "value": []}
    if run.has_episodes and lived and headline.column in (table := run.episodes()):
        table = table | {"value": table[headline.column]}
        for name in by_episode:
            column = table[name][table["step"] <= lived].tolist()
            by_episode[name] = [value if math.isfinite(value) else None for value in column]
    return {
        "curved": headline._asdict(),  # an old run has not logged its task's headline
        "task": "" if headline == NEAR_FRACTION else task_name(config),
        "steps_of": config.gym_id,
        "curve": [curve.steps.tolist(), curve.mean.tolist()],
        "so_far": [curve.steps.tolist(), curve.mean_so_far.tolist()],
        "by_episode": by_episode,
        "events": {name: step for name, step in events(config).items() if 0 < step < lived},
    }


def task_name(config: Config) -> str:
    task = config.world.task.part if config.world.ball else "no ball"
    return config.gym_id or task.rpartition(":")[2]


def events(config: Config) -> dict[str, int]:
    """What befalls a life, each with its step."""
    tables: dict[str, Any] = {"lesion": config.brain.lesions, "stimulus": config.brain.stimuli}
    per_step = config.brain.snn.window_steps if config.gym else 1
    found = {f"{k} {name}": e.step // per_step for k in tables for name, e in tables[k].items()}
    return found | ({change: config.world.change.step} if (change := change_name(config)) else {})


def change_name(config: Config) -> str:
    keys = (key for key in differences(config, config.defaults) if within(key, ["world.change"]))
    said = {key.rpartition(".")[2].replace("_", " "): value_of(config, key) for key in keys}
    return ", ".join(k if v is True else f"{k} {plain(v)}" for k, v in said.items() if k != "step")


def plain(value: Any) -> str:
    """A setting in one line. Of a table's empty entries, only a stage's changes are shown."""
    if isinstance(value, dict):
        given = (
            f"{k}: {plain(v)}" for k, v in value.items() if v not in (None, "", {}) or "." in k
        )
        return "{" + ", ".join(given) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(plain, value))}]"
    return "none" if value is None else "no limit" if value == MAX_STEPS else str(value)


def row_steps(run: Run) -> int:
    """Steps between two rows of the log."""
    return SAMPLE_STEPS * run.config.run.log_every


def round_up(steps: float, unit: int) -> int:
    """To a whole number of units, and at least one."""
    return max(math.ceil(steps / unit), 1) * unit
