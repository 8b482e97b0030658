"""An agent's defaults, one set for all tasks. A step of its environment counts as 50 ms."""

from typing import Any

from brain.settings import BrainSettings

DIFFERENCES: dict[str, Any] = {
    "inputs": {"obs": {"neurons": 12}},
    "coding": {"width": 2.5},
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
    "world_model": {"event_head": {"ignore_static": False}},  # a fresh cue looks like noise
    "sleep": {"depth": 50.0, "trend": -0.2, "dream_ticks": 60},
}
AGENT = BrainSettings.model_validate(DIFFERENCES)
