"""The settings of frozen trials, and which changes to them can take effect."""

from collections.abc import Mapping
from operator import attrgetter
from typing import Any

from ballhound.config import Config, differences, keys, within
from ballhound_core.errors import InputError
from ballhound_core.settings import MAX_STEPS

TRIAL_STEPS = 5000
MAX_LOGGED = 10**6  # steps of one trial

# Fixed when a brain is born. A key stands for all the settings under it.
WIRING = (
    *("brain.inputs", "brain.world_model.static_channels"),
    *(f"brain.vision.{name}" for name in ("enabled", "encoder", "heads", "nearest")),
    *(f"brain.snn.{name}" for name in ("hidden", "inhibitory", "motor_pool", "fan_out")),
    *(f"brain.snn.{name}" for name in ("inhibition", "proprioception", "growth", "dale")),
)
# Chosen to suit a wiring, so they come with it.
WITH_WIRING = ("brain.snn", "brain.coding", "brain.motor", "brain.sleep", "brain.signal.youth")
PLASTICITY = tuple(
    f"brain.snn.{name}"
    for name in (
        *("rule", "learning_rate", "max_weight", "softness", "depression"),
        *("stdp_tau", "eligibility_tau", "window_steps"),
    )
)
EXPLORATION = tuple(
    f"brain.motor.{name}"
    for name in (
        "exploration",
        "speed_exploration",
        "exploration_tau",
        "dream_exploration",
        "calming",
    )
)
NO_EFFECT = {
    "the number of trials is --trials, and their length world.episode_steps": (
        "steps",
        "world.trial_steps",
    ),
    "their seed is --seed": ("seed",),
    "a run has one environment": ("gym", "gym_kwargs", "gym_wrappers"),
    "they write no run": ("run",),
    "they place the ball at bearings round the circle": ("world.placement",),
    "it is part of the run's wiring": WIRING,
    "nothing learns in them": (
        *("brain.learn", "brain.gait", "brain.signal", "sim.reward", "brain.world_model.pra"),
        *("brain.sleep", "brain.world_model.event_head", "brain.motor.turn_effort"),
        *PLASTICITY,
        *(f"brain.vision.{name}" for name in ("learning_rate", "guard", "relevance")),
    ),
    "nothing explores in them": EXPLORATION,
    "the run has lived in its files as they were fitted": ("sim.adapt",),
}
STILL_USED = tuple(  # by a world model that no longer learns
    f"brain.world_model.pra.{name}" for name in ("drive", "w_novelty", "random_actions")
)


def trial_config(config: Config, lived: int, changes: Mapping[str, Any] | None = None) -> Config:
    """The frozen protocol, in the world as it stood after that many steps, and then the changes."""
    changes = changes or {}
    asked = keys(changes)
    wanted = config.changed(changes)
    for key in differences(config, wanted):
        for reason, idle in NO_EFFECT.items():
            if within(key, idle) and key not in STILL_USED:
                raise InputError(f"{key} cannot take effect in frozen trials: {reason}")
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
