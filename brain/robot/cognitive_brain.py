"""The robot's brain as a Python class."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ballhound_core.errors import InputError
from ballhound_core.observation import BODY, NAMED, SIZE
from ballhound_core.support.checks import copy_checked, finite
from brain.interface.base import Brain
from brain.interface.brain_file import BrainFile
from brain.interface.inputs import Inputs
from brain.learning.broadcast import Broadcast, broadcast
from brain.plan import robot_brain
from brain.robot.gait_learning import learned_shape
from brain.robot.teacher import combine
from brain.settings import BrainSettings
from cpg.generator import Cpg

IN_OBS = {"body": range(BODY)} | {name: range(at, at + 1) for name, at in NAMED.items()}


class CognitiveBrain(Brain):
    """A world model, a spiking network that learns from one broadcast signal, and a gait."""

    _rebuilt = (*Brain._rebuilt, "_output")

    def __init__(self, settings: BrainSettings | None = None, seed: int = 0) -> None:
        if not isinstance(settings, BrainSettings | None):
            raise InputError(f"expected `config.brain`, not a {type(settings).__name__}")
        self.settings = settings or BrainSettings()
        self.assembly = robot_brain(self.settings, seed)
        self._inputs = Inputs(self.assembly, SIZE, IN_OBS)
        self._output = self.assembly.signals.view("targets")

    @classmethod
    def _reborn(cls, saved: BrainFile) -> Self:
        brain = object.__new__(cls)
        CognitiveBrain.__init__(brain, saved.settings, saved.birth.get("seed", 0))
        return brain

    def process(
        self,
        obs: ArrayLike,
        reward: float = 0.0,
        extra_sensor_data: Mapping[str, Any] | None = None,
    ) -> np.ndarray:
        """Take one 5 ms step, and return twelve joint angles. `reward` is the last step's."""
        if isinstance(obs, np.ndarray) and obs.size > SIZE:
            obs = obs[:SIZE]  # other senses follow, and reach the brain by their names
        copy_checked("observation", obs, self._inputs.obs)
        self._inputs.tell(reward, extra_sensor_data or {})
        return self._output.copy()

    def apply_rstdp(self, reward: float, prediction_error: float) -> None:
        """One plasticity step on the combined signal, with no critic. `process` takes its own."""
        error = finite("prediction_error", prediction_error)
        signal = combine(self.settings.signal, finite("reward", reward), error)
        with self.assembly.explaining():
            broadcast(self.assembly.part(Broadcast), signal)

    def learned_gait(self) -> Cpg:
        """A copy of its gait as it now stands, which takes your commands and learns no more."""
        return Cpg(self.settings.cpg, learned_shape(self.assembly))

    @property
    def task_prediction_error(self) -> float:
        return self.signal("task_pe")

    @property
    def command(self) -> tuple[float, float]:
        """The last speed and turn given to the gait."""
        return self.signal("speed_command"), self.signal("turn_command")
