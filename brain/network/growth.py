"""A population that grows: where it hardly answers the inputs, a free neuron takes them on.

It grows as a resource-allocating network does (Platt 1991), but by novelty alone.
A grown neuron fires by its own bias, unless input neurons veto it. Those that were most active
when it was born do not, so it answers that conjunction of all channels, and its neighbourhood.
"""

import numpy as np

from ballhound_core.arrays import F32, I64, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.parts import Part
from ballhound_core.rng import Rng, uniform
from ballhound_core.signals import reads, writes
from brain.assembly import BrainAssembly
from brain.network.settings import INPUT, GrowthSettings, SnnSettings
from brain.network.snn import Network
from brain.network.synapses import Synapses
from brain.settings import CodingSettings

ANSWER = 280.0  # spikes a second of the whole population, under which a neuron is added
SETTLING = 2  # windows after a break, in which the layer still answers what came before
PATIENCE = 0.6  # the wanted answer over the one assumed at a birth, until the newborn is heard
TRIAL_STEPS = 100  # network steps over which an input neuron's rate is worked out


class Growth(Part):
    settings: GrowthSettings
    snn: SnnSettings
    coding: CodingSettings
    net: Network
    synapses: Unsaved[Synapses]  # from the inputs
    rng: Rng
    heard: Unsaved[I64]  # the input neurons that reach the layer
    channel: Unsaved[I64]  # of each
    first: Unsaved[int]  # neuron of the population
    stepped: Unsaved[bool]
    mismatch: Unsaved[F32]
    spikes: int = 0  # in this window
    answer: float = 0.0  # their running mean
    steps: int = 0

    frozen: bool = reads("frozen")
    asleep: bool = reads("asleep")
    grown: int = writes("grown", "Hidden neurons in use")

    def build(self, context: BrainAssembly) -> None:
        [name] = (n for n, each in context.settings.network.populations.items() if each.grows)
        self.synapses = context.projections[f"{INPUT}-{name}"].synapses
        self.first, self.stepped = self.synapses.first_target, context.anatomy.stepped
        channels = context.anatomy.heard
        self.heard = np.array([neuron for channel in channels for neuron in channel.neurons])
        self.channel = np.repeat(range(len(channels)), [len(each.neurons) for each in channels])
        self.mismatch = np.zeros(len(self.heard), np.float32)

    @kernel
    def reset(self) -> None:
        self.spikes = self.steps = 0

    @kernel
    def listen(self) -> None:
        for i in self.net.spikes[: self.net.n_spikes]:
            self.spikes += self.first <= i < self.net.growing_end

    @kernel
    def step(self) -> None:
        self.steps += 1
        windows, early = divmod(self.steps, self.snn.window_steps)
        if early:
            return
        rate, self.spikes = self.spikes / self.snn.window, 0
        settling = 0 if self.stepped and not self.asleep else SETTLING
        self.answer = rate if windows <= max(settling, 1) else (self.answer + rate) / 2
        free = 0 < self.net.unborn <= self.net.growing_end - self.first and not self.frozen
        if free and windows > settling and self.answer < ANSWER:
            imprint(self)
            self.answer = ANSWER / PATIENCE
        self.grown = self.net.growing_end - self.net.unborn - self.first


@kernel
def imprint(growth: Growth) -> None:
    net, snn, settings = growth.net, growth.snn, growth.settings
    total = own = 0.0
    used = net.growing_end - net.unborn - growth.first
    channels, last = 0, -1
    for k, i in enumerate(growth.heard):
        rate = firing_rate(snn, net.bias[i])
        growth.mismatch[k] = max(1 - net.bias[i] / growth.coding.peak, 0.0) ** 2
        total, own = total + rate, own + rate * growth.mismatch[k]
        if rate > 0 and growth.channel[k] != last:
            channels, last = channels + 1, growth.channel[k]
    if channels == 0:
        return
    veto = settings.veto * settings.drive * channels / total  # mV for each Hz
    per_spike = veto * (1 - snn.synapse_keep) / snn.dt
    for k, i in enumerate(growth.heard):
        growth.synapses.weight[growth.synapses.start[i] + used] = -per_spike * growth.mismatch[k]
    neuron = growth.first + used
    net.bias[neuron] = snn.threshold + settings.drive + veto * own
    net.current[neuron] = -veto * own
    net.neurons.v[neuron] = snn.threshold * uniform(growth.rng)
    net.unborn -= 1


@kernel
def firing_rate(snn: SnnSettings, bias: float) -> float:
    """An input neuron's, on that drive."""
    v, held, spikes = 0.0, 0, 0
    for _ in range(TRIAL_STEPS):
        if held:
            held -= 1
            continue
        v += (bias - v) * snn.dt / snn.membrane_tau
        if v >= snn.threshold:
            v, held, spikes = v - snn.threshold, snn.held_steps, spikes + 1
    return spikes / (TRIAL_STEPS * snn.dt)
