"""Neuron models. Leaky integrate-and-fire (LIF) neurons obey

    τ_m dv/dt = −v + drive        v ≥ θ: spike, v −= θ, then a refractory hold

and adaptive ones feel less drive after each spike, as if their threshold had risen:

    τ_a da/dt = −a                a spike: a += adaptation
"""

import math

import numpy as np

from ballhound_core.arrays import F32, U8, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.parts import Part
from brain.assembly import BrainAssembly
from brain.network.population import Population
from brain.network.settings import SnnSettings
from brain.network.snn import f32, flush


class Neuron(Part):
    """One population's neurons. The hook `fire` moves `v` on by `snn.dt`, and sets `fired`."""

    snn: SnnSettings
    population: Population
    drive: Unsaved[F32]  # mV; a LIF neuron starts to fire at `snn.threshold`
    v: Unsaved[F32]  # mV above rest. The network saves it.
    fired: Unsaved[U8]


class Lif(Neuron):
    @kernel
    def fire(self) -> None:
        population = self.population
        integrate(self.snn, self.drive[: population.used], self.v, population.held, self.fired)


class AdaptiveLif(Neuron):
    adaptation: F32

    def build(self, context: BrainAssembly) -> None:
        self.adaptation = np.zeros_like(self.v)

    @kernel
    def fire(self) -> None:
        settings, drive, adaptation = self.population.settings, self.drive, self.adaptation
        keep, jump = f32(math.exp(-self.snn.dt / settings.adaptation_tau)), f32(settings.adaptation)
        for i in range(self.population.used):
            adaptation[i] = flush(keep * adaptation[i])
            drive[i] -= adaptation[i]
        integrate(self.snn, drive[: self.population.used], self.v, self.population.held, self.fired)
        for i in range(self.population.used):
            adaptation[i] += jump * self.fired[i]

    @kernel
    def reset(self) -> None:
        self.adaptation[:] = 0


@kernel
def integrate(snn: SnnSettings, drive: F32, potentials: F32, holds: F32, spikes: U8) -> None:
    """One step of LIF neurons, by Euler's method."""
    leak, threshold, hold = f32(snn.dt / snn.membrane_tau), f32(snn.threshold), f32(snn.held_steps)
    lowest, highest = f32(-snn.swing), f32(snn.threshold + snn.swing)
    for i in range(len(drive)):
        v, held = potentials[i], holds[i]
        free = f32(held <= 0)  # a product, since a masked store is slow on some processors
        charged = flush(v + (drive[i] - v) * (leak * free))
        fired = (charged >= threshold) & (held <= 0)
        potentials[i] = min(max(charged - f32(fired) * threshold, lowest), highest)
        holds[i] = hold if fired else max(held - f32(1), f32(0))
        spikes[i] = fired
