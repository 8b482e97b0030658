"""The spiking neurons of Izhikevich (2003), whose v and u are in mV and whose time is in ms."""

import numpy as np

from ballhound_core.arrays import F32
from ballhound_core.jit import kernel
from ballhound_core.settings import Settings
from brain.network import Neuron

REST, PEAK = -70.0, 30.0  # mV
STEP = 1.0  # ms: the equations are stiff, so a network step is cut into these


class IzhikevichSettings(Settings):
    a: float = 0.02
    b: float = 0.2
    c: float = -65.0
    d: float = 2.0
    gain: float = 0.6  # I, for each mV of drive over the threshold of a LIF neuron


class Izhikevich(Neuron):
    settings: IzhikevichSettings
    u: F32

    def build(self, context):
        self.u = np.full_like(self.v, self.settings.b * REST)

    @kernel
    def fire(self):
        s = self.settings
        for i in range(self.population.used):
            current = max(4 + s.gain * (self.drive[i] - self.snn.threshold), 0)  # it fires from 4
            v, u, self.fired[i] = REST + self.v[i], np.float64(self.u[i]), False
            for _ in range(round(1000 * self.snn.dt / STEP)):
                v += STEP * (0.04 * v * v + 5 * v + 140 - u + current)
                u += STEP * s.a * (s.b * min(v, PEAK) - u)
                if v >= PEAK:
                    v, u, self.fired[i] = s.c, u + s.d, True
            self.v[i], self.u[i] = v - REST, u
