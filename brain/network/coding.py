"""Each channel as the drives of its input neurons, or as the activity of one graded cell."""

import math

import numpy as np

from ballhound_core.arrays import F32, F64, I64, F64x2, Learned, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.parts import Part
from ballhound_core.signals import reads, writes
from brain.assembly import BrainAssembly
from brain.network.settings import CHANNELS, SnnSettings
from brain.network.snn import Network
from brain.perception.statistics import is_on_off, welford
from brain.settings import LOG, RING, SCALES, CodingSettings

FARTHEST = 5.0  # deviations, beyond which a channel counts for no more
WAVE, EVEN = math.sqrt(2), math.sqrt(3)  # bring a wave, and an even spread over ±1, to a size of 1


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
        channels, self.ranges = context.anatomy.channels, ranges_of(context)
        self.start = np.array([0, *(channel.neurons.stop for channel in channels)])
        self.scale = scales_of(context)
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
                tune_line(coding, bias, log_place(value, low, high))
            elif self.scale[c] == RING:
                tune_ring(coding, bias, (value - low) / (high - low) % 1.0)
            else:
                tune_line(coding, bias, (value - low) / (high - low))


class Standardiser(Part):
    """Two numbers for each channel: its deviations from its mean, and its `drift`.

    That is what the model keeps of its past: its last change, or what laws miss, as a ball's roll.
    A declared angle gives its cosine and sine instead, and a declared size its logarithm.
    The critic reads them, and they are the activities of the cells `channels`.
    """

    snn: SnnSettings
    activity: Unsaved[F32]
    ranges: Unsaved[F64x2]
    scale: Unsaved[I64]
    mean: Learned[F64]
    variance: Learned[F64]
    count: Learned[int] = 0
    guessing: Unsaved[F64]
    paused: Unsaved[F64]

    frozen: bool = reads("frozen")
    asleep: bool = reads("asleep")
    channels: F64 = reads("channels", "channels")
    drift: F64 = reads("drift", "channels")
    standard: F64x2 = writes("standard", "Those two numbers", shape=(2, "channels"), log=False)

    def build(self, context: BrainAssembly) -> None:
        cells, self.ranges = context.anatomy.cells[CHANNELS], ranges_of(context)
        self.activity, self.scale = context.net.bias[cells.start : cells.stop], scales_of(context)
        self.mean, self.variance = np.zeros((2, len(self.scale)))
        self.guessing, self.paused = map(context.view, ("guessing", "paused"))
        self.every = self.snn.window_steps

    @kernel
    def step(self) -> None:
        tracking = not (self.frozen or self.asleep or self.guessing[0] or self.paused[0])
        self.count += tracking
        for c, value in enumerate(self.channels):
            if math.isnan(value):
                self.standard[0, c] = self.standard[1, c] = 0.0
                continue
            if tracking:
                moments = welford(self.mean[c], self.variance[c], value, self.count)
                self.mean[c], self.variance[c] = moments
            for half, number in enumerate(standardised(self, c, value)):
                self.standard[half, c] = clip(number, -FARTHEST, FARTHEST)
        heard, unit = len(self.activity) // 2, self.snn.unit_spikes
        for k in range(heard):
            c = k + len(self.channels) - heard  # the body's come first, and may go unheard
            self.activity[k] = unit * self.standard[0, c]
            self.activity[heard + k] = unit * self.standard[1, c]


@kernel
def standardised(part: Standardiser, c: int, value: float) -> tuple[float, float]:
    low, high, mean, variance = part.ranges[c, 0], part.ranges[c, 1], part.mean[c], part.variance[c]
    if part.scale[c] == RING:
        angle = math.tau * (value - (low + high) / 2) / (high - low)
        return WAVE * math.cos(angle), WAVE * math.sin(angle)
    if part.scale[c] == LOG:
        return EVEN * (2 * log_place(value, low, high) - 1), part.drift[c]
    deviation = math.sqrt(variance) if variance > 0 else abs(mean) + 1
    deviation = 0.5 if is_on_off(mean, variance) else deviation  # however rarely it is on
    return (value - mean) / deviation, part.drift[c]


@kernel
def log_place(value: float, low: float, high: float) -> float:
    return math.log(max(value / low, 1.0)) / math.log(high / low)


def scales_of(context: BrainAssembly) -> I64:
    return np.array([SCALES.index(channel.coded.scale) for channel in context.anatomy.channels])


def ranges_of(context: BrainAssembly) -> F64x2:
    """Those that a part fits to the life, or else those that the inputs declare."""
    if "ranges" in context.signals:
        return context.signals.view("ranges")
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
