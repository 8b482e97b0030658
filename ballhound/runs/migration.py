"""Checkpoints of earlier formats, under the names that the parts now give their fields."""

import math

import numpy as np

from ballhound_core.observation import BODY
from ballhound_core.records import nest, section
from brain.interface.migration import moved, upgraded_state

State = dict[str, np.ndarray]

TURN, SPEED_COS, SPEED_SIN_OVER_DISTANCE = 6, 9, 41  # among the terms of a law
TICK_SECONDS, WAVE_GAIN = 0.05, 1.4

# The first of these that a name starts with is replaced.
RENAMED = {
    "task.rng.": "world.rng.",
    "task.ball.": "world.task.ball.",
    "task.physics.": "world.physics.",
    "task.friction": "world.grip.friction",
    "task.life_step": "world.signals.truth.life_step",
    "task.episode_step": "world.signals.truth.episode_step",
    "task.sighting.": "world.signals.ball_",
    "task.outcome.closeness": "world.signals.reward_closeness",
    "task.outcome.effort": "world.signals.reward_effort",
    "task.outcome.fall": "world.signals.reward_fall",
    "task.outcome.reward": "world.signals.reward",
    "task.outcome.unstable": "world.signals.unstable",
    "task.outcome.": "world.signals.truth.",
    "brain.belief.distance": "brain.signals.believed_distance",
    "brain.belief.visible": "brain.signals.ball_visible",
    "brain.pe.": "brain.teacher.pe.",
    "brain.fore.error": "brain.signals.model_error",
    "brain.fore.copy_error": "brain.signals.copy_error",
    "brain.fore.drive": "brain.signals.drive",
    "brain.fore.": "brain.world_model.",
    "brain.net.drive": "brain.network.bias",
    "brain.net.": "brain.network.",
    "brain.rule.bound": "brain.network.bound",
    "brain.mod.value": "brain.signals.modulator",
    "brain.mod.": "brain.critic.",
    "brain.motor.rng.": "brain.exploration.rng.",
    "brain.gait.": "brain.legs.gait.",
    "brain.health.rate": "brain.signals.firing_rate",
    "brain.health.silent": "brain.signals.silent",
    "brain.health.saturated": "brain.signals.saturated",
    "brain.health.mean_weight": "brain.signals.mean_weight",
    "brain.speed": "brain.signals.speed_command",
    "brain.turn": "brain.signals.turn_command",
    "brain.paused": "brain.teacher.was_unseen",
    "brain.frozen": "brain.signals.frozen",
    "errors.": "brain.errors.",
}


def upgraded(state: State, format: int) -> State:
    if format < 2:
        state = _from_format_1(state)
    if format < 3:
        brain = section("brain", state)
        state = {name: value for name, value in state.items() if not name.startswith("brain.")}
        state |= nest("brain", upgraded_state(brain))
    return state


def _from_format_1(old: State) -> State:
    old = dict(old)
    del old["task.sighting.present"], old["brain.belief.present"]  # the settings tell
    obs, qpos = old.pop("task.obs"), old["task.physics.qpos"]
    w, i, j, k = qpos[3:7]
    joined = {
        "world.signals.body": obs[:BODY],
        "world.signals.truth.sighting": obs[BODY:],
        "world.signals.truth.pose": qpos[:7],
        "world.signals.truth.yaw": math.atan2(2 * (w * k + i * j), 1 - 2 * (j * j + k * k)),
        "brain.exploration.noise": [old.pop(f"brain.motor.{n}_noise") for n in ("turn", "speed")],
        "brain.readout.rates": [old.pop(f"brain.motor.{n}") for n in ("turn", "speed")],
        "brain.belief.started": old["task.episode_step"] > 0,
        "brain.errors.steps": old["tally.steps"],
    }
    if (dims := old.get("brain.fore.model.frames.dim")) is not None:
        joined["brain.signals.population"] = len(dims)
        joined["brain.signals.best_dim"] = old["brain.fore.model.best_dim"]
    new = old | joined | _imagination()
    return {moved(name, RENAMED): np.asarray(value) for name, value in new.items()}


def _imagination() -> State:
    """It moved an unseen ball on in a model that is no longer asked. These laws do so instead,
    until a night fits its own: the heading's and the distance's, for a ball at rest."""
    chosen, weight = np.zeros((4, 12), np.int64), np.zeros((4, 12), np.float32)
    chosen[2, :2], weight[2, :2] = (TURN, SPEED_SIN_OVER_DISTANCE), (-1, 1 / WAVE_GAIN)
    chosen[3, 0], weight[3, 0] = SPEED_COS, -math.pi / WAVE_GAIN
    return nest(
        "brain.model.head",
        {
            "changes.chosen": chosen,
            "changes.weight": weight * TICK_SECONDS / math.pi,
            "factors.gain": np.ones(4),
            "factors.inverse_gain": np.ones(4),
        },
    )
