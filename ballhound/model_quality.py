"""How good a run's world model is: its error beside copying, and what its poses hold."""

import logging
import math
from contextlib import suppress
from typing import Any

import numpy as np

from ballhound.runs.folder import Run
from ballhound_core.errors import InputError
from brain.foresight import model_observations
from brain.latent.diagnostics import diagnose, split_by_episode
from brain.mind import Mind
from brain.pra.model import poses

POSE_ROWS = 5000
SEEN = ("episode", "speed", "turn_rate", "believed_distance", "believed_bearing")


def world_model_figures(run: Run, mind: Mind, lived: int) -> dict[str, Any]:
    """Errors are means over the last third of the life. What the log cannot tell is left out."""
    if not mind.settings.world_model.enabled:
        return {}
    model = mind.fore.model
    figures: dict[str, Any] = {"population": model.frames.count, "best_dim": model.best_dim}
    try:
        figures |= _errors(run, lived)
    except InputError as error:  # a damaged part of the log must not hide the other figures
        logging.getLogger("ballhound").warning("%s", error)
    if run.config.world.ball and mind.settings.world_model == run.config.brain.world_model:
        with suppress(InputError):  # too short to split into episodes
            figures |= _pose_diagnostics(run, mind, lived)
    return figures


def _errors(run: Run, lived: int) -> dict[str, float]:
    totals, rows = {"model_error": 0.0, "copy_error": 0.0}, 0
    for part in run.log.read(list(totals), 2 * lived // 3 + 1, lived):
        known = np.isfinite(part["model_error"])
        rows += known.sum()
        for name in totals:
            totals[name] += part[name][known].sum(dtype=float)
    if rows == 0:
        return {}
    return {"error": totals["model_error"] / rows, "copy_error": totals["copy_error"] / rows}


def _pose_diagnostics(run: Run, mind: Mind, lived: int) -> dict[str, float]:
    """An affine readout from the best frame's poses, scored on episodes that it was not fit to."""
    names = [*SEEN, "distance", "bearing"]
    frames = run.frames(names, steps=(0, lived), last=10 * POSE_ROWS)
    stride = math.ceil(len(frames["episode"]) / POSE_ROWS)
    episode, *seen, distance, bearing = (frames[name][::stride] for name in names)
    train, held_out = split_by_episode(episode)
    codes = poses(mind.settings.world_model.pra, mind.fore.model, model_observations(*seen))
    direction, nearness = (
        diagnose(codes[train], labels[train], codes[held_out], labels[held_out])
        for labels in (np.c_[np.cos(bearing), np.sin(bearing)], np.log(distance.clip(0.1)))
    )
    return {
        "least_spread": min(direction.spread),
        "covariance": direction.C,
        "bearing_error": direction.error,
        "bearing_mean_error": direction.mean_error,
        "bearing_explained": direction.explained,
        "distance_explained": nearness.explained,
    }
