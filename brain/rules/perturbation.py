"""Node perturbation (Fiete and Seung 2006): credit for the spikes that exploration caused.

ξ_j is neuron j's spikes beyond what was expected: its own, less those of a twin that has the
same input but no exploration current.
"""

from ballhound_core.arrays import F32, Unsaved
from ballhound_core.jit import kernel
from brain.assembly import BrainAssembly
from brain.network.neurons import integrate
from brain.network.snn import Membranes, f32, new_membranes
from brain.rules.eligibility import Eligibility, deliver_and_tag, next_step


class Perturbation(Eligibility):
    twins: Membranes  # of the motor neurons
    drive: Unsaved[F32]

    def build(self, context: BrainAssembly) -> None:
        super().build(context)
        self.twins = new_membranes(self.net.neurons.v[self.net.plastic.first_target :])
        self.drive = 0 * self.twins.v

    @kernel
    def before_spikes(self) -> None:
        net, first, twins = self.net.network, self.net.plastic.first_target, self.twins
        current, bias = net.current[first:], net.bias[first:]
        for j in range(len(self.drive)):
            self.drive[j] = current[j] + bias[j]
        integrate(self.snn, self.drive, twins.v, twins.held, twins.fired)

    @kernel
    def on_spikes(self) -> None:
        shrink, first = next_step(self.snn, self), self.net.plastic.first_target
        surplus, fired = self.surplus[first:], self.net.neurons.fired[first:]
        for j in range(len(surplus)):
            surplus[j] += shrink * (f32(fired[j]) - f32(self.twins.fired[j]))
        deliver_and_tag(self, self.surplus)
