"""Where the defaults of an agent, or of a network that learns from spike timing, differ."""

from typing import Any

# A step of its environment counts as 50 ms, but may be worth far more than so much of a robot's.
# And an action takes effect in that step, where the gait follows a command 0.2 s late.
AGENT_DIFFERENCES: dict[str, Any] = {
    "inputs": {"obs": {"neurons": 12}},
    "sleep": {"trend": 1.0},
    "snn": {"eligibility_tau": 0.12},
    "motor": {"exploration_tau": 0.15},
}

# `eprop` counts spikes, so the default neurons merely integrate. A rule that times spikes needs
# neurons with biological time constants, and gentler currents.
SPIKE_TIMING: dict[str, Any] = {
    "network": {
        "populations": {"hidden": {"size": 256, "grows": True, "dale": True}},
        "projections": {"input-hidden": {}, "hidden-motor": {"rule": "perturbation"}},
    },
    "snn": {
        "membrane_tau": 0.02,
        "synapse_tau": 0.018,
        "refractory": 0.005,
        "swing": 1e4,
        "motor_pool": 6,
        "motor_bias": 35.0,
        "learning_rate": 0.014,
        "eligibility_tau": 0.2,
    },
    "signal": {"horizon": 1.4, "youth": 200.0, "old_pace": 0.15, "limit": 2.4},
    "motor": {
        "exploration": 11.0,
        "speed_exploration": 2.0,
        "dream_exploration": 2.0,
        "calming": 0.5,
        "exploration_tau": 0.2,
        "restlessness": 0.0,
        "full_scale": 24.0,
        "readout_tau": 0.05,
        "resting_speed": 0.35,
        "turn_effort": 0.9,
        "min_speed": 0.0,  # or it may settle for creeping backwards to the ball
    },
    "sleep": {"new_angles": 1.0},
}
AGENT_SPIKE_TIMING: dict[str, Any] = {
    "coding": {"width": 2.5},
    "network.populations.hidden.size": 1024,
    "snn": {
        "membrane_tau": 0.01,
        "synapse_tau": 0.008,
        "learning_rate": 0.025,
        "max_weight": 11.0,
        "softness": 0.21,
    },
    "signal": {"horizon": 3.0, "youth": 300.0},
    "motor": {
        "exploration": 10.0,
        "exploration_tau": 0.15,
        "dream_exploration": 1.5,
        "full_scale": 18.0,
        "readout_tau": 0.015,
    },
}
