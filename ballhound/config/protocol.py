"""The settings of frozen trials, and which changes to them can take effect."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any

from ballhound.config import Config
from ballhound.config.defaults import require_heeded
from ballhound.config.lookup import differences, keys, marks, trial_mark, within
from ballhound_core.errors import InputError
from ballhound_core.scope import Needs
from ballhound_core.settings import MAX_STEPS

TRIAL_STEPS = 5000
MAX_LOGGED = 10**6  # steps of one trial


def trial_config(config: Config, lived: int, changes: Mapping[str, Any] | None = None) -> Config:
    """The frozen protocol, in the last stage's world after that many steps, then the changes."""
    config, changes = config.at_stage(-1), changes or {}
    asked = keys(changes)
    for key in ("gym", "stages"):  # first, or other keys would get the blame
        if changes.get(key, getattr(config, key)) != getattr(config, key):
            raise InputError(f"{key} cannot take effect in frozen trials: {trial_mark(key).reason}")
    require_heeded(config, changes, "frozen trials")
    wanted = config.changed(changes)
    for key in differences(config, wanted):
        if reason := trial_mark(key).reason:
            raise InputError(f"{key} cannot take effect in frozen trials: {reason}")
    wanted = wanted.changed({"run.record": ()})  # trials record only what they are asked to
    if config.gym:
        return wanted.changed(_onsets(config, wanted, lived * config.brain.snn.window_steps))
    changed = wanted.world.change.step < max(lived, 1)
    changed |= any(within(key, ["world.change"]) for key in asked)
    protocol = {
        "world.start_distance": wanted.world.trial_distance,
        "world.max_distance": max(wanted.world.max_distance, wanted.world.trial_distance + 1),
        "world.episode_steps": wanted.world.trial_steps,
        "world.change.step": 0 if changed else MAX_STEPS,
    }
    protocol |= {key: attrgetter(key)(wanted) for key in protocol if key in asked}
    protocol |= _onsets(config, wanted, lived)
    logged = min(max(protocol["world.episode_steps"], TRIAL_STEPS), MAX_LOGGED)
    trials = wanted.changed(protocol | {"run.log_every": 1, "run.checkpoint_every": logged})
    if trials.world.episode_steps == 0:
        raise InputError("world.episode_steps: a frozen trial needs a time limit")
    if "world.change.step" in asked and trials.world.change.step >= trials.world.episode_steps:
        raise InputError("world.change.step counts from each trial's start, and none is so long")
    require_onsets(trials, trials.world.episode_steps)
    return trials


def require_onsets(trials: Config, steps: int) -> None:
    """Every lesion and stimulus must begin within a trial of that many steps."""
    for table in ("lesions", "stimuli"):
        for name, entry in getattr(trials.brain, table).items():
            if steps <= entry.step < MAX_STEPS:
                raise InputError(
                    f"brain.{table}.{name}.step counts from each trial's start, and a trial has "
                    f"only {steps:,} steps"
                )


def _onsets(config: Config, wanted: Config, lived: int) -> dict[str, int]:
    """A lesion or stimulus of the life's own is there throughout a trial, if it was at the end."""
    onsets = {}
    for table in ("lesions", "stimuli"):
        for name, own in getattr(config.brain, table).items():
            entry = getattr(wanted.brain, table).get(name)
            if entry and entry.step == own.step:
                lasting = (
                    own.step <= max(lived - 1, 0) < own.step + getattr(own, "steps", MAX_STEPS)
                )
                onsets[f"brain.{table}.{name}.step"] = 0 if lasting or entry != own else MAX_STEPS
    return onsets


def warn_of_idle(configs: Sequence[Config], keys: Iterable[str]) -> None:
    """Not an error, since a sweep's control may switch off what its other arms tune."""
    for key in keys:
        for mark in marks(key):
            if isinstance(mark, Needs) and not any(map(mark.is_met, configs)):
                logging.getLogger("ballhound").warning(f"{key} does nothing without {mark.what}.")
