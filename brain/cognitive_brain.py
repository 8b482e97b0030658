"""The whole brain as a Python class."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ballhound_core import observation
from ballhound_core.arrays import F64
from ballhound_core.checks import all_finite, copy_checked, finite
from ballhound_core.errors import InputError
from ballhound_core.jit import kernel
from ballhound_core.records import Record
from ballhound_core.sighting import Sighting
from brain import mind as minds
from brain.mind import Mind
from brain.modulator import combine
from brain.settings import BrainSettings


class _Senses(Record):
    mind: Mind
    obs: F64
    seen: Sighting


class CognitiveBrain:
    """A world model, a spiking network that learns by R-STDP, and a gait."""

    def __init__(self, settings: BrainSettings | None = None, seed: int = 0) -> None:
        if not isinstance(settings, BrainSettings | None):
            raise InputError(f"expected `config.brain`, not a {type(settings).__name__}")
        self.settings = settings or BrainSettings()
        self.mind = minds.new_mind(self.settings, seed)
        self._obs, self._targets = np.zeros(observation.SIZE), self.mind.gait.targets
        self._senses = _Senses(mind=self.mind, obs=self._obs, seen=Sighting())

    def process(
        self,
        obs: ArrayLike,
        reward: float = 0.0,
        extra_sensor_data: Mapping[str, Any] | None = None,
    ) -> np.ndarray:
        """Take one 5 ms step, and return twelve joint angles. `reward` is the last step's."""
        copy_checked("observation", obs, self._obs)
        data = extra_sensor_data or {}
        if present := "ball_distance" in data or "ball_heading" in data:
            try:
                distance, heading = float(data["ball_distance"]), float(data["ball_heading"])
            except (KeyError, TypeError, ValueError):
                raise InputError("a sighting is two numbers: ball_distance, ball_heading") from None
        else:
            distance = heading = 0.0
        visible = present and bool(data.get("ball_visible", True))
        _process(self._senses, finite("reward", reward), present, visible, distance, heading)
        return self._targets.copy()

    def new_episode(self, final_reward: float = 0.0) -> None:
        """Learn from the ended episode's last reward, and clear the traces. Weights stay."""
        minds.new_episode(self.mind, finite("final_reward", final_reward))

    def apply_rstdp(self, reward: float, prediction_error: float) -> None:
        """One plasticity step on the combined signal, with no critic. `process` takes its own."""
        error = finite("prediction_error", prediction_error)
        signal = combine(self.settings.signal, finite("reward", reward), error)
        minds.apply_rstdp(self.mind, signal)

    def freeze(self) -> None:
        """Turn plasticity and exploration off, and the world model's learning."""
        minds.freeze(self.mind)

    @property
    def task_prediction_error(self) -> float:
        return self.mind.pe.value

    @property
    def command(self) -> tuple[float, float]:
        """The last speed and turn given to the gait."""
        return self.mind.speed, self.mind.turn

    @property
    def weights(self) -> np.ndarray:
        """A copy of the plastic weights, in mV: one row for each hidden neuron."""
        return self.mind.net.plastic.weight.reshape(self.settings.snn.hidden, -1).copy()


@kernel
def _process(
    senses: _Senses, reward: float, present: bool, visible: bool, distance: float, heading: float
) -> None:
    if not all_finite(senses.obs):
        raise InputError("the observation must be finite")
    if not (0 <= distance < math.inf and abs(heading) <= 1):
        raise InputError("ball_distance must be finite and not negative, ball_heading in [-1, 1]")
    seen = senses.seen
    seen.present, seen.visible, seen.distance, seen.heading = present, visible, distance, heading
    minds.think(senses.mind, senses.obs, reward, seen)
