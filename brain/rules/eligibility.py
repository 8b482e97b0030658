"""What the built-in rules share: an eligibility trace times the broadcast signal M.

    τ_x dx_i/dt = −x_i              a spike of i: x_i += 1
    τ_e de_ij/dt = −e_ij            each network step: e_ij += x_i ξ_j
    Δw_ij = η M e_ij                once a window, towards a soft bound

A rule says what ξ_j is. The sum of x_i ξ_j over a window is exact, yet no synapse is visited on
every step. With κ the trace's decay per step and t counted from the window's start, let
A_j(t) = Σ_{s≤t} κ^s ξ_j(s). A spike of i at time u then adds κ^−u (A_j(end) − A_j(u)). The second
term is taken at the spike, and the first for all of i's spikes at once, when the weights change.
"""

import math

import numpy as np

from ballhound_core.arrays import F32, U8
from ballhound_core.compiler.instructions import prefetch
from ballhound_core.compiler.lanes import aligned
from ballhound_core.jit import kernel
from brain.assembly import BrainAssembly
from brain.network.projections import first_spike
from brain.network.settings import SnnSettings
from brain.network.snn import decay, f32, flush
from brain.network.synapses import add_rows
from brain.rules import Rule

LOOK_AHEAD = 2  # spikes
STREAM = np.uint32(512)  # synapses that are fetched, and then moved, together
CACHED = 1_000_000  # synapses; fewer need no prefetching


class Eligibility(Rule):
    eligibility: F32
    trace: F32  # x_i κ^−t
    surplus: F32  # A_j
    growth: float = 1.0  # κ^−t
    idle: U8  # the neurons that have not fired since the last reset, so have no eligibility

    delivers = True

    def build(self, context: BrainAssembly) -> None:
        self.eligibility = aligned(len(self.net.plastic.weight))
        self.trace, self.surplus = np.zeros((2, context.anatomy.size), f32)
        self.idle = np.zeros(context.anatomy.size, np.uint8)

    @kernel
    def on_signal(self) -> None:
        close_window(self, self.modulator)

    @kernel
    def reset(self) -> None:
        clear(self)


@kernel
def clear(rule: Eligibility) -> None:
    rule.eligibility[:] = 0
    rule.trace[:] = 0
    rule.surplus[:] = 0
    rule.growth = 1.0
    rule.idle[:] = True


@kernel
def next_step(snn: SnnSettings, rule: Eligibility) -> np.float32:
    """Returns κ^t, by which this step's ξ enters A."""
    rule.growth *= snn.trace_growth
    return f32(1 / rule.growth)


@kernel
def deliver_and_tag(rule: Eligibility, debit: F32) -> None:
    """Each spike adds to its targets' currents, and takes from its synapses' eligibilities."""
    plastic, current, growth = rule.net.plastic, rule.net.network.current, f32(rule.growth)
    spikes = rule.net.spikes[first_spike(rule.net) : rule.net.source.spike_end]
    start, target = plastic.start, plastic.target
    weight, eligibility = plastic.weight, rule.eligibility
    for i in spikes:
        rule.trace[i] += growth
        rule.idle[i] = False
    if plastic.dense:
        add_rows(plastic, spikes, current[plastic.first_target : plastic.target_end])
        debits = debit[plastic.first_target : plastic.target_end]
        for i in spikes:
            row = eligibility[start[i] :]
            for j in range(len(debits)):
                row[j] -= growth * debits[j]
        return
    if len(target) < CACHED:
        for i in spikes:
            for s in range(start[i], start[i + 1]):
                current[target[s]] += weight[s]
                eligibility[s] -= growth * debit[target[s]]
        return
    # Two passes, so that the cache need hold only one of the two arrays that are read at random.
    for k, i in enumerate(spikes):
        ahead = start[spikes[min(k + LOOK_AHEAD, len(spikes) - 1)]] - start[i]
        for s in range(start[i], start[i + 1]):
            prefetch(target, s + ahead)
            prefetch(weight, s + ahead)
            current[target[s]] += weight[s]
    for k, i in enumerate(spikes):
        ahead = start[spikes[min(k + LOOK_AHEAD, len(spikes) - 1)]] - start[i]
        for s in range(start[i], start[i + 1]):
            prefetch(eligibility, s + ahead)
            eligibility[s] -= growth * debit[target[s]]


@kernel
def close_window(rule: Eligibility, modulator: float) -> None:
    """Complete the eligibilities and move the weights."""
    snn, net, plastic, bound = rule.snn, rule.net, rule.net.plastic, f32(rule.net.bound)
    surplus = rule.surplus[plastic.first_target :]
    rate, softness = f32(snn.learning_rate * modulator * snn.window), f32(snn.softness)
    keep = f32(math.exp(-snn.window / snn.eligibility_tau))
    first, end = plastic.first_source, plastic.source_end
    for i in range(first, end):
        if rule.idle[i]:
            first = i + 1
            continue
        start, stop, trace = plastic.start[i], plastic.start[i + 1], rule.trace[i]
        eligibility, sign = rule.eligibility[start:stop], net.sign[i]
        if trace > 0 and plastic.dense:
            for j in range(len(eligibility)):
                eligibility[j] += trace * surplus[j]
        elif trace > 0:
            for s in range(start, stop):
                prefetch(plastic.weight, s + STREAM)
                rule.eligibility[s] += trace * rule.surplus[plastic.target[s]]
        alike = i + 1 < end and not rule.idle[i + 1] and net.sign[i + 1] == sign
        if alike and stop - plastic.start[first] < STREAM:  # short rows move together, as vectors
            continue
        start, first = plastic.start[first], i + 1
        weight, eligibility = plastic.weight[start:stop], rule.eligibility[start:stop]
        low, high = f32(0) if sign > 0 else -bound, f32(0) if sign < 0 else bound
        for s in range(len(weight)):
            change = rate * eligibility[s]
            moved = weight[s] + change * bound - softness * abs(change) * weight[s]
            weight[s] = min(max(moved, low), high)
            eligibility[s] = flush(keep * eligibility[s])
    decay(rule.trace, 1 / rule.growth)
    rule.surplus[:] = 0
    rule.growth = 1.0
