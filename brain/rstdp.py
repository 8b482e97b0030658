"""Reward-modulated STDP: a local eligibility trace times one broadcast signal.

    τ_x dx_i/dt = −x_i              a spike of i: x_i += 1
    τ_e de_ij/dt = −e_ij            each network step: e_ij += x_i ξ_j
    Δw_ij = η M e_ij                once a window, towards a soft bound

ξ_j is neuron j's spikes beyond what was expected: its own, less those of a twin that has the
same input but no exploration current.

The sum of x_i ξ_j over a window is exact, yet no synapse is visited on every step. With κ the
trace's decay per step and t counted from the window's start, let A_j(t) = Σ_{s≤t} κ^s ξ_j(s).
A spike of i at time u then adds κ^−u (A_j(end) − A_j(u)). The second term is taken at the spike,
and the first for all of i's spikes at once, when the weights change.
"""

import math

import numpy as np

from ballhound_core.arrays import F32
from ballhound_core.jit import kernel
from ballhound_core.records import Record
from brain.settings import SnnSettings
from brain.snn import Membranes, Network, decay, f32, flush, integrate, new_membranes


class Plasticity(Record):
    twins: Membranes  # of the network's last neurons, which include every plastic target
    eligibility: F32
    trace: F32  # x_i κ^−t
    surplus: F32  # A_j
    growth: float = 1.0  # κ^−t
    bound: float  # mV


def new_plasticity(net: Network, bound: float) -> Plasticity:
    return Plasticity(
        twins=new_membranes(net.neurons.v[net.plastic.target.min() :]),
        eligibility=np.zeros_like(net.plastic.weight),
        trace=np.zeros_like(net.current),
        surplus=np.zeros_like(net.current),
        bound=bound,
    )


@kernel
def expect(snn: SnnSettings, net: Network, rule: Plasticity) -> None:
    """Step the twins. Call it before the network's step, so that both see the same current."""
    first = len(net.current) - len(rule.twins.v)
    current, drive = net.current[first:], net.drive[first:]
    for j in range(len(current)):
        integrate(snn, rule.twins, j, current[j] + drive[j])


@kernel
def tag(snn: SnnSettings, net: Network, rule: Plasticity) -> None:
    """Enter the spikes of the step just taken into the eligibility traces."""
    rule.growth *= math.exp(snn.dt / snn.stdp_tau)
    growth, shrink = f32(rule.growth), f32(1 / rule.growth)
    first = len(net.current) - len(rule.twins.v)
    surplus, fired = rule.surplus[first:], net.neurons.fired[first:]
    for j in range(len(surplus)):
        surplus[j] += shrink * (f32(fired[j]) - f32(rule.twins.fired[j]))
    plastic = net.plastic
    for i in net.spikes[: net.n_spikes]:
        rule.trace[i] += growth
        for s in range(plastic.start[i], plastic.start[i + 1]):
            rule.eligibility[s] -= growth * rule.surplus[plastic.target[s]]


@kernel
def apply_rstdp(snn: SnnSettings, net: Network, rule: Plasticity, modulator: float) -> None:
    """Close the window: complete the eligibilities and move the weights."""
    plastic, bound, soft = net.plastic, f32(rule.bound), f32(snn.softness)
    rate = f32(snn.learning_rate * modulator * snn.window)
    keep = f32(math.exp(-snn.window / snn.eligibility_tau))
    for i in range(len(rule.trace)):
        trace = rule.trace[i]
        for s in range(plastic.start[i], plastic.start[i + 1]):
            eligibility = rule.eligibility[s] + trace * rule.surplus[plastic.target[s]]
            change, weight = rate * eligibility, plastic.weight[s]
            weight += change * bound - soft * abs(change) * weight
            plastic.weight[s] = min(max(weight, -bound), bound)
            rule.eligibility[s] = flush(keep * eligibility)
    decay(rule.trace, 1 / rule.growth)
    rule.surplus[:] = 0
    rule.growth = 1.0


@kernel
def clear(rule: Plasticity) -> None:
    rule.eligibility[:] = 0
    rule.trace[:] = 0
    rule.surplus[:] = 0
    rule.growth = 1.0
