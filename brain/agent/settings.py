"""An agent's defaults. A step of its environment counts as 50 ms."""

from itertools import pairwise
from typing import Any

from brain.settings import BrainSettings

LAYERS = {"first": {"size": 64, "active": 0.47}, "second": {"size": 64, "active": 0, "bias": 10}}
PATHS = (
    ("channels", "actor_first", "actor_second", "motor"),
    ("channels", "critic_first", "critic_second", "value"),
)

DIFFERENCES: dict[str, Any] = {
    "inputs": {"obs": {"neurons": 12}},
    "coding": {"width": 2.5},
    "network": {
        "populations": {
            f"{role}_{name}": layer
            for role in ("actor", "critic")
            for name, layer in LAYERS.items()
        },
        "projections": {
            f"{source}-{target}": {"rule": "eprop", "delay": 0}
            for path in PATHS
            for source, target in pairwise(path)
        },
    },
    "snn": {
        "membrane_tau": 0.1,
        "synapse_tau": 0.0,
        "refractory": 0.0,
        "swing": 10.0,
        "motor_pool": 8,
        "motor_bias": 200.0,
        "learning_rate": 0.024,
        "eligibility_tau": 0.12,
    },
    "signal": {
        "critic": "network",
        "horizon": 5.0,
        "youth": 900.0,
        "old_pace": 0.25,
        "critic_rate": 0.4,
        "critic_tau": 0.43,
        "limit": 15.0,
    },
    "motor": {
        "exploration": 44.0,
        "calming": 1.2,
        "exploration_tau": 0.1,
        "dream_exploration": 1.0,
        "restlessness": 7.0,
        "full_scale": 80.0,
        "readout_tau": 0.0,
    },
    "world_model": {
        "event_head": {"memory": 32768, "turnover": 1, "spacing": 0.05, "longest_day": 250},
    },
    "sleep": {"depth": 200.0, "trend": 1.0, "dream_ticks": 30},
}
AGENT = BrainSettings.model_validate(DIFFERENCES)

# With a network that has no `value`, the linear critic reads it, and these suit that better.
WITHOUT_VALUE: dict[str, Any] = {
    "inputs": DIFFERENCES["inputs"],
    "coding": DIFFERENCES["coding"],
    "network": {"populations": {"hidden": {"size": 1024, "grows": True, "dale": True}}},
    "snn": {
        "membrane_tau": 0.01,
        "synapse_tau": 0.008,
        "learning_rate": 0.025,
        "max_weight": 11.0,
        "softness": 0.21,
    },
    "signal": {"horizon": 3.0, "youth": 300.0, "critic_rate": 0.13},
    "motor": {
        "exploration": 10.0,
        "exploration_tau": 0.15,
        "dream_exploration": 1.5,
        "full_scale": 18.0,
        "readout_tau": 0.015,
    },
    "world_model": {
        "frame_kinds": "laws",
        "event_head": {"ignore_static": False},  # a fresh cue looks like noise
    },
    "sleep": {"depth": 50.0, "trend": -0.2, "dream_ticks": 60},
}
