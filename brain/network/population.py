"""A population: what drives its neurons, whatever their model."""

import math
from statistics import NormalDist

import numpy as np

from ballhound_core.arrays import F32, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.parts import Part
from ballhound_core.rng import Rng, below, generator
from brain.assembly import BrainAssembly
from brain.network.settings import PopulationSettings, SnnSettings
from brain.network.snn import Network, f32, flush, in_use

DRAWS = 2**16  # of noise, made once; each step reads them from a random place
CONTRAST = 60.0  # mV for one deviation of the currents: two over the threshold nearly saturate


class Population(Part):
    """With `active`, inhibition normalises its currents, so their scale does not matter."""

    settings: PopulationSettings
    snn: SnnSettings
    net: Network
    rng: Rng
    first: Unsaved[int]  # neuron, within the network
    used: Unsaved[int] = 0
    drive: Unsaved[F32]
    held: Unsaved[F32]
    kicks: Unsaved[F32]
    offset: Unsaved[float] = math.nan  # the normalised drive of a mean current, mV

    def build(self, context: BrainAssembly) -> None:
        settings, snn, net, size = self.settings, self.snn, self.net, len(self.drive)
        own = slice(self.first, self.first + size)
        net.bias[own] = settings.bias
        if settings.bias_spread:
            net.bias[own] += settings.bias_spread * context.wiring_rng.uniform(-1, 1, size)
        net.sign[own] = settings.dale * np.resize([1, -1], size)
        if settings.grows:
            net.unborn, net.growing_end = size, own.stop
        if settings.active:
            self.offset = snn.threshold + CONTRAST * NormalDist().inv_cdf(settings.active)
        spread = settings.noise * math.sqrt(1 - (1 - snn.dt / snn.membrane_tau) ** 2)
        draws = (DRAWS + size) * (spread > 0)
        self.kicks = generator(context.life_seed, "background").normal(0, spread, draws).astype(f32)

    @kernel
    def fire(self) -> None:
        """Runs just before its neurons' own."""
        net, first, drive, keep = self.net, self.first, self.drive, f32(self.snn.synapse_keep)
        self.used = in_use(net, first, len(drive))
        current, bias = net.current[first : first + self.used], net.bias[first:]
        exploration, gain, offset = net.exploration[first:], f32(1), f32(0)
        if not math.isnan(self.offset):
            mean, deviation = moments(current)
            gain = f32(CONTRAST / deviation if deviation > 0 else 0.0)
            offset = f32(self.offset - gain * mean)
        for i in range(len(current)):
            drive[i] = gain * current[i] + offset + bias[i] + exploration[i]
            current[i] = flush(current[i] * keep)
        if len(self.kicks):
            kicks, v = self.kicks[below(self.rng, DRAWS) :], net.neurons.v[first:]
            for i in range(len(current)):
                v[i] += kicks[i]


@kernel
def moments(values: F32) -> tuple[float, float]:
    """The mean and the standard deviation."""
    total = squares = 0.0
    for value in values:
        total, squares = total + value, squares + np.float64(value) ** 2
    mean = total / len(values)
    return mean, math.sqrt(max(squares / len(values) - mean * mean, 0.0))
