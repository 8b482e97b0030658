"""Curiosity and competence: what an action, and the observation it leads to, are worth."""

import math

import numpy as np

from ballhound_core.arrays import F32, F64, I64, F32x2, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.records import Record
from brain.pra.averages import blend, share_of
from brain.pra.settings import PraSettings


class Drives(Record):
    uses: I64  # of each action
    recent_error: F64
    older_error: F64
    memory: F32x2  # channel, slot: a ring of standardised observations
    spacing: Unsaved[int] = 1  # events for each observation that is remembered
    remembered: int = 0  # how many have entered it
    last_action: int = 0
    last_outcome: F64
    distances: Unsaved[F32]


def new_drives(settings: PraSettings, obs_dim: int, n_actions: int) -> Drives:
    return Drives(
        uses=np.zeros(n_actions, np.int64),
        recent_error=np.ones(n_actions),
        older_error=np.ones(n_actions),
        memory=np.zeros((obs_dim, settings.memory), np.float32),
        last_outcome=np.zeros(obs_dim),
        distances=np.zeros(settings.memory, np.float32),
    )


@kernel
def relative_error(settings: PraSettings, guess: F64, truth: F64) -> float:
    missed = size = 0.0
    for i in range(len(truth)):
        missed += (guess[i] - truth[i]) ** 2
        size += truth[i] ** 2
    return math.sqrt(missed / max(size, settings.min_norm**2))


@kernel
def appraise(
    settings: PraSettings, drives: Drives, before: F64, action: int, guess: F64, after: F64
) -> tuple[float, float]:
    """Remember a standardised event. Returns the guess's error, and that of guessing no change."""
    error = relative_error(settings, guess, after)
    drives.uses[action] += 1
    for errors, span in (
        (drives.recent_error, settings.recent_errors),
        (drives.older_error, settings.older_errors),
    ):
        errors[action] = blend(errors[action], error, share_of(drives.uses[action], span))
    slot, since = divmod(drives.remembered, drives.spacing)
    for i in range(len(before)):
        if since == 0:
            drives.memory[i, slot % settings.memory] = before[i]
        drives.last_outcome[i] = after[i]
    drives.remembered += 1
    drives.last_action = action
    return error, relative_error(settings, before, after)


@kernel
def progress(drives: Drives, action: int) -> float:
    """How far the action's error has lately fallen, from 0 to 1."""
    return clip(drives.older_error[action] - drives.recent_error[action], 0.0, 1.0)


@kernel
def mastery(drives: Drives, action: int) -> float:
    return max(0.0, 1.0 - drives.recent_error[action])


@kernel
def novelty(settings: PraSettings, drives: Drives, outcome: F64) -> float:
    """The relative distance to the nearest remembered observation, from 0 to 1."""
    slots, distances = (
        min(-(-drives.remembered // drives.spacing), settings.memory),
        drives.distances,
    )
    for slot in range(slots):
        distances[slot] = 0.0
    size = 0.0
    for i in range(len(outcome)):
        size += outcome[i] ** 2
        value = np.float32(outcome[i])
        for slot in range(slots):
            gap = drives.memory[i, slot] - value
            distances[slot] += gap * gap
    size = nearest = max(size, settings.min_norm**2)
    for slot in range(slots):
        if distances[slot] < nearest:
            nearest = distances[slot]
    return math.sqrt(nearest / size)


@kernel
def worth(settings: PraSettings, drives: Drives, action: int, outcome: F64) -> float:
    """The configured drive's value for an action that leads to a standardised outcome."""
    unfamiliar = novelty(settings, drives, outcome)
    if settings.curious:
        return settings.w_progress * progress(drives, action) + settings.w_novelty * unfamiliar
    return mastery(drives, action) + 1.0 - unfamiliar
