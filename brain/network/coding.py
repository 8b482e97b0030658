"""Population coding: each channel into the drives of its input neurons."""

import math

import numpy as np

from ballhound_core.arrays import F32, F64, I64, F64x2, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.parts import Part
from ballhound_core.signals import reads
from brain.assembly import BrainAssembly
from brain.network.snn import Network
from brain.settings import LOG, RING, SCALES, CodingSettings


class Coder(Part):
    """Any coder reads `channels`, and sets the input neurons' `net.bias`."""

    settings: CodingSettings
    net: Network
    ranges: Unsaved[F64x2]  # each channel's low and high
    start: Unsaved[I64]  # each channel's first neuron, and the end of the last
    scale: Unsaved[I64]
    coded: F64  # the latest values

    asleep: bool = reads("asleep")
    channels: F64 = reads("channels", "channels")

    def build(self, context: BrainAssembly) -> None:
        channels, signals = context.anatomy.channels, context.signals
        fixed = np.array([self.settings.range_of(channel.coded) for channel in channels])
        self.ranges = signals.view("ranges") if "ranges" in signals else fixed
        self.start = np.array([0, *(channel.neurons.stop for channel in channels)])
        self.scale = np.array([SCALES.index(channel.coded.scale) for channel in channels])
        self.coded = np.full(len(channels), math.nan)
        self.every = context.settings.snn.window_steps if context.anatomy.stepped else 1

    @kernel
    def step(self) -> None:
        coding = self.settings
        for c, value in enumerate(self.channels):
            if self.asleep and value == self.coded[c]:  # a dream stands still through a tick
                continue
            self.coded[c], low, high = value, self.ranges[c, 0], self.ranges[c, 1]
            bias = self.net.bias[self.start[c] : self.start[c + 1]]
            if math.isnan(value):
                bias[:] = 0
            elif self.scale[c] == LOG:
                tune_line(coding, bias, math.log(max(value / low, 1.0)) / math.log(high / low))
            elif self.scale[c] == RING:
                tune_ring(coding, bias, (value - low) / (high - low) % 1.0)
            else:
                tune_line(coding, bias, (value - low) / (high - low))


@kernel
def tune_line(coding: CodingSettings, bias: F32, place: float) -> None:
    """Triangular tuning curves, from the first neuron at 0 to the last at 1."""
    centre = clip(place, 0.0, 1.0) * (len(bias) - 1)
    for i in range(len(bias)):
        bias[i] = coding.peak * max(1.0 - abs(centre - i) * (1 / coding.width), 0.0)


@kernel
def tune_ring(coding: CodingSettings, bias: F32, place: float) -> None:
    """The same round a circle, on which 0 and 1 meet midway between two neurons."""
    centre = place * len(bias) - 0.5
    for i in range(len(bias)):
        gap = min(abs(centre - i), len(bias) - abs(centre - i))
        bias[i] = coding.peak * max(1.0 - gap * (1 / coding.heading_width), 0.0)
