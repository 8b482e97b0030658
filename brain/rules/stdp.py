"""The classic rules, in which every pair of spikes counts, whatever caused it."""

import numpy as np

from ballhound_core.arrays import F32, Unsaved
from ballhound_core.jit import kernel
from brain.assembly import BrainAssembly
from brain.network.snn import f32, flush
from brain.rules.eligibility import Eligibility, clear, deliver_and_tag, next_step


class Pair(Eligibility):
    """Reward-modulated STDP (Izhikevich 2007; Florian 2007).

    A presynaptic spike Δt before a postsynaptic one adds e^(−Δt/τ) to the eligibility, and one
    Δt after it takes away `depression` times as much.
    """

    depression: Unsaved[float]
    post_trace: F32
    debit: Unsaved[F32]  # what a presynaptic spike takes now, over κ^−t

    def build(self, context: BrainAssembly) -> None:
        super().build(context)
        self.depression = self.snn.depression
        self.post_trace, self.debit = np.zeros_like(self.surplus), np.zeros_like(self.surplus)

    @kernel
    def on_spikes(self) -> None:
        shrink, keep = next_step(self.snn, self), f32(1 / self.snn.trace_growth)
        first, end = self.net.plastic.first_target, self.net.plastic.target_end
        fired, depression = self.net.neurons.fired[first:], f32(self.depression)
        surplus, debit = self.surplus[first:end], self.debit[first:]
        post_trace = self.post_trace[first:]
        for j in range(len(surplus)):
            earlier = flush(keep * post_trace[j])
            surplus[j] += shrink * fired[j]
            debit[j] = surplus[j] + shrink * depression * earlier
            post_trace[j] = earlier + fired[j]
        deliver_and_tag(self, self.debit)

    @kernel
    def reset(self) -> None:
        clear(self)
        self.post_trace[:] = 0


class TdLtp(Pair):
    """TD-LTP (Frémaux, Sprekeler and Gerstner 2013): pre before post alone, times the TD error."""

    def build(self, context: BrainAssembly) -> None:
        super().build(context)
        self.depression = 0.0
