"""What the brain goes by: each channel as it is sensed, or while it is stale, as it is expected."""

import math

from ballhound_core.arrays import F64
from ballhound_core.jit import kernel
from ballhound_core.parts import Part
from ballhound_core.signals import reads, writes
from brain.settings import BrainSettings


class Belief(Part):
    settings: BrainSettings
    started: bool = False  # this episode

    sensed: F64 = reads("sensed", "channels")
    valid: F64 = reads("valid", "channels")
    expected: F64 = reads("expected", "channels", optional=True, log=False)
    values: F64 = writes("belief", "Every channel", shape="channels", log=False)

    @kernel
    def reset(self) -> None:
        self.started = False

    @kernel
    def step(self) -> None:
        """Between the model's ticks, a stale channel is held."""
        imagining = self.started and self.settings.imagine and self.settings.world_model.enabled
        for c, expected in enumerate(self.expected):
            if not math.isnan(expected):
                self.values[c] = expected
            elif self.valid[c] or not imagining:
                self.values[c] = self.sensed[c]
        self.started = True
