"""A population: what drives its neurons, whatever their model."""

import math
from statistics import NormalDist

import numpy as np

from ballhound_core.arrays import F32, Unsaved
from ballhound_core.compiler.instructions import BITS, bits, lowest_bit
from ballhound_core.jit import kernel, reducing
from ballhound_core.parts import Part
from ballhound_core.rng import Rng, below, generator
from ballhound_core.schedule import Schedule, run
from brain.assembly import BrainAssembly
from brain.network.settings import PopulationSettings, SnnSettings
from brain.network.snn import Network, f32, flush, in_use

DRAWS = 2**16  # of noise, made once; each step reads them from a random place
LEAST_DEVIATION = 1e-3  # mV; currents that are all alike are not blown up


class Population(Part):
    """With `active`, inhibition normalises its currents, so their scale does not matter."""

    settings: PopulationSettings
    snn: SnnSettings
    net: Network
    incoming: Unsaved[Schedule]  # the projections with no delay
    model: Unsaved[Schedule]
    rng: Rng
    first: Unsaved[int]  # neuron, within the network
    used: Unsaved[int] = 0
    drive: Unsaved[F32]
    held: Unsaved[F32]
    kicks: Unsaved[F32]
    first_spike: Unsaved[int] = 0  # its stretch of the network's latest
    spike_end: Unsaved[int] = 0
    gain: Unsaved[float] = 1.0  # of the normalisation, as it last was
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
        if settings.active:  # two deviations over the threshold then nearly saturate a neuron
            self.offset = snn.threshold + snn.unit_drive * NormalDist().inv_cdf(settings.active)
        spread = settings.noise * math.sqrt(1 - (1 - snn.dt / snn.membrane_tau) ** 2)
        draws = (DRAWS + size) * (spread > 0)
        self.kicks = generator(context.life_seed, "background").normal(0, spread, draws).astype(f32)

    @kernel
    def fire(self) -> None:
        self.used = in_use(self.net, self.first, len(self.drive))
        run(self.incoming)
        charge(self)
        run(self.model)
        list_spikes(self)


@kernel
def charge(population: Population) -> None:
    net, first, drive = population.net, population.first, population.drive[: population.used]
    current, bias, exploration = net.current[first:], net.bias[first:], net.exploration[first:]
    gain, offset, keep = f32(1), f32(0), f32(population.snn.synapse_keep)
    for i in range(len(drive)):
        drive[i], current[i] = current[i] + bias[i], flush(current[i] * keep)
    if not math.isnan(population.offset):
        mean, deviation = moments(drive)
        population.gain = population.snn.unit_drive / max(deviation, LEAST_DEVIATION)
        gain, offset = f32(population.gain), f32(population.offset - population.gain * mean)
    for i in range(len(drive)):
        drive[i] = gain * drive[i] + offset + exploration[i]
    if len(population.kicks):
        kicks, v = population.kicks[below(population.rng, DRAWS) :], net.neurons.v[first:]
        for i in range(len(drive)):
            v[i] += kicks[i]


@kernel
def list_spikes(population: Population) -> None:
    """Whatever its model does, a dead or unborn neuron does not fire."""
    net, fired, count = population.net, population.net.neurons.fired, population.net.listed
    end = population.first + len(population.drive)
    born = end - net.unborn * (end == net.growing_end)
    for first in range(population.first, end, BITS):
        word = bits(fired, first) & first_bits(end - first)
        able = bits(net.alive, first) & first_bits(born - first)
        word, unable = word & able, word & ~able
        while word:
            net.spikes[np.uint64(count)] = first + lowest_bit(word)
            count, word = count + 1, word & (word - 1)
        while unable:
            fired[first + lowest_bit(unable)], unable = False, unable & (unable - 1)
    population.first_spike, population.spike_end, net.listed = net.listed, count, count


@kernel
def first_bits(count: int) -> int:
    return (1 << max(count, 0)) - 1 if count < BITS else -1


@reducing
def moments(values: F32) -> tuple[float, float]:
    """The mean and the standard deviation."""
    total = squares = f32(0)
    for i in range(len(values)):
        total += values[i]
    mean = total / f32(len(values))
    for i in range(len(values)):
        squares += (values[i] - mean) * (values[i] - mean)
    return float(mean), math.sqrt(squares / len(values))
