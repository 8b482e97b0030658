"""An exploratory Hebbian rule: credit a synapse when its target fires above its recent mean."""

import numpy as np

from ballhound_core.arrays import F64
from ballhound_core.jit import kernel
from ballhound_core.settings import Settings
from brain.rules import Rule


class HebbSettings(Settings):
    rate: float = 0.0003
    """Size of the weight changes, as a share of their bound."""
    memory: float = 2.0
    """Seconds over which a neuron's mean activity is taken."""


class Hebb(Rule):
    settings: HebbSettings
    spikes: F64  # each neuron's, in this window
    mean: F64  # the same in recent windows
    eligibility: F64

    def build(self, context):
        self.spikes, self.mean = np.zeros((2, context.anatomy.size))
        self.eligibility = np.zeros(len(self.net.plastic.weight))

    @kernel
    def on_spikes(self):
        for i in self.net.spikes[: self.net.n_spikes]:
            self.spikes[i] += 1

    @kernel
    def on_signal(self):
        synapses, bound, spikes, mean = self.net.plastic, self.net.bound, self.spikes, self.mean
        keep = np.exp(-self.snn.window / self.snn.eligibility_tau)
        step = self.settings.rate * self.modulator * bound
        for i in range(len(spikes)):
            low, high = -bound * (self.net.sign[i] <= 0), bound * (self.net.sign[i] >= 0)  # Dale
            for s in range(synapses.start[i], synapses.start[i + 1]):
                j = synapses.target[s]
                trace = keep * self.eligibility[s] + spikes[i] * (spikes[j] - mean[j])
                self.eligibility[s] = trace if abs(trace) > 1e-9 else 0.0
                synapses.weight[s] = min(max(synapses.weight[s] + step * trace, low), high)
        mean += (spikes - mean) * self.snn.window / self.settings.memory
        spikes[:] = 0

    @kernel
    def reset(self):
        self.eligibility[:] = 0
        self.spikes[:] = 0
