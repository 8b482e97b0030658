"""Each channel as the drives of its input neurons, or as the activity of one graded cell."""

import math

import numpy as np

from ballhound_core.arrays import F32, F64, I64, F64x2, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.parts import Part
from ballhound_core.signals import reads
from brain.assembly import BrainAssembly
from brain.network.settings import CHANNELS, SnnSettings
from brain.network.snn import Network
from brain.settings import LOG, RING, SCALES, CodingSettings

FARTHEST = 5.0  # deviations, beyond which a channel counts for no more


class Coder(Part):
    """Any coder reads `channels`, and sets the input neurons' `net.bias`."""

    coding: CodingSettings
    net: Network
    ranges: Unsaved[F64x2]  # each channel's low and high
    start: Unsaved[I64]  # each channel's first neuron, and the end of the last
    scale: Unsaved[I64]
    coded: F64  # the latest values

    asleep: bool = reads("asleep")
    channels: F64 = reads("channels", "channels")

    def build(self, context: BrainAssembly) -> None:
        channels, self.ranges = context.anatomy.channels, ranges_of(context, "ranges")
        self.start = np.array([0, *(channel.neurons.stop for channel in channels)])
        self.scale = np.array([SCALES.index(channel.coded.scale) for channel in channels])
        self.coded = np.full(len(channels), math.nan)
        self.every = context.settings.snn.window_steps if context.anatomy.stepped else 1

    @kernel
    def step(self) -> None:
        coding = self.coding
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


class Standardiser(Part):
    """Two cells for each channel: its deviations from the middle, and those of its last change.

    The second is silent unless the model has found that the channels hide something.
    """

    snn: SnnSettings
    activity: Unsaved[F32]
    ranges: Unsaved[F64x2]  # one deviation to either side

    channels: F64 = reads("channels", "channels")
    drift: F64 = reads("drift", "channels")

    def build(self, context: BrainAssembly) -> None:
        cells, self.ranges = context.anatomy.cells[CHANNELS], ranges_of(context, "deviations")
        self.activity = context.net.bias[cells.start : cells.stop]
        self.every = self.snn.window_steps if context.anatomy.stepped else 1

    @kernel
    def step(self) -> None:
        heard, unit = len(self.activity) // 2, self.snn.unit_spikes
        for k in range(heard):
            c = k + len(self.channels) - heard  # the body's come first, and may go unheard
            low, high = self.ranges[c, 0], self.ranges[c, 1]
            standard = clip((2 * self.channels[c] - low - high) / (high - low), -FARTHEST, FARTHEST)
            self.activity[k] = 0.0 if math.isnan(standard) else unit * standard
            self.activity[heard + k] = unit * clip(self.drift[c], -FARTHEST, FARTHEST)


def ranges_of(context: BrainAssembly, signal: str) -> F64x2:
    """Those that a part fits to the life, or else those that the inputs declare."""
    if signal in context.signals:
        return context.signals.view(signal)
    return np.array([context.settings.coding.range_of(c.coded) for c in context.anatomy.channels])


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
