"""A projection: the synapses from one population to another, and their first weights.

Nothing here knows left from right. Every source reaches all motor pools alike, by default at zero.
"""

from typing import NamedTuple

import numpy as np

from ballhound_core.arrays import F32, U32, Learned, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.parts import Part
from ballhound_core.signals import reads
from brain.assembly import BrainAssembly
from brain.network.health import Census, count_weights
from brain.network.population import Population
from brain.network.settings import ProjectionSettings, SnnSettings
from brain.network.snn import Membranes, Network, decay, in_use
from brain.network.synapses import Synapses, add_rows, connect
from brain.settings import SleepSettings

HEADROOM = 4.0  # deviations of the first weights that their bound must leave room for


class Projection(Part):
    """It is also the network as its rule sees it, in `Rule.net`."""

    settings: ProjectionSettings
    snn: SnnSettings
    network: Network
    source: Population
    synapses: Learned[Synapses]
    sleep: SleepSettings
    census: Unsaved[Census]
    learns: Unsaved[bool] = False
    rule_delivers: Unsaved[bool] = False

    plastic: Unsaved[Synapses]  # the same synapses
    bound: Unsaved[float]  # mV, on the size of a plastic weight
    neurons: Unsaved[Membranes]
    sign: Unsaved[F32]
    spikes: Unsaved[U32]
    n_spikes: int = reads("spike_count")
    learning: bool = reads("plastic")

    _sources: range
    _targets: range
    _equivalents: float  # the sources at a usual rate that would give as many spikes

    def build(self, context: BrainAssembly) -> None:
        settings, net, rng = self.settings, self.network, context.wiring_rng
        self.neurons, self.sign, self.spikes = net.neurons, net.sign, net.spikes
        pairs = _draw_pairs(settings, self._sources, self._targets, rng)
        synapses = connect(context.anatomy.size, self._sources, self._targets, pairs)
        self.synapses, self.plastic, self.learns = synapses, synapses, bool(settings.rule)
        mean, spread = (
            (w or 0) / self.snn.synapse_seconds for w in (settings.weight, settings.spread)
        )
        weight = rng.normal(mean, spread, len(synapses.weight)) if spread else mean
        sign = net.sign[synapses.sources()] if mean or spread else np.zeros(1)
        synapses.weight[:] = np.where(sign, sign * np.abs(weight), weight)
        share = len(synapses.weight) / (len(self._sources) * len(self._targets))
        bound = self.snn.max_weight / self.snn.synapse_seconds / (self._equivalents * share)
        self.bound = max(bound, abs(mean) + HEADROOM * spread)

    @kernel
    def deliver(self) -> None:
        if self.learning and self.rule_delivers:
            return
        synapses, current, first = self.synapses, self.network.current, self.synapses.first_target
        spikes = self.spikes[first_spike(self) : self.source.spike_end]
        if synapses.dense:
            used = in_use(self.network, first, synapses.target_end - first)
            add_rows(synapses, spikes, current[first : first + used])
            return
        for i in spikes:
            for s in range(synapses.start[i], synapses.start[i + 1]):
                current[synapses.target[s]] += synapses.weight[s]

    @kernel
    def weaken(self) -> None:
        """On the first night in a changed world."""
        if self.learns and self.synapses.target_end == len(self.sign):  # onto the motor neurons
            decay(self.synapses.weight, self.sleep.kept)

    @kernel
    def review(self) -> None:
        if self.learns:
            count_weights(self.census, self.network, self.synapses, self.bound)


@kernel
def first_spike(projection: Projection) -> int:
    """Of those that it carries. The body's input neurons come first, and may go unheard."""
    k, source = projection.source.first_spike, projection.source
    while k < source.spike_end and projection.spikes[k] < projection.synapses.first_source:
        k += 1
    return k


class GradedProjection(Projection):
    """From `channels`, whose cells give a steady current as if they fired at their `net.bias`."""

    inflow: F32  # to each target, on each network step

    def build(self, context: BrainAssembly) -> None:
        super().build(context)
        self.inflow = np.zeros(len(self._targets), np.float32)
        self.every = context.settings.snn.window_steps

    @kernel
    def step(self) -> None:
        synapses, inflow = self.synapses, self.inflow
        inflow[:] = 0
        for i in range(synapses.first_source, synapses.source_end):
            rate, row = self.network.bias[i], synapses.weight[synapses.start[i] :]
            if rate == 0:
                continue
            for j in range(len(inflow) * synapses.dense):
                inflow[j] += rate * row[j]
            for s in range(synapses.start[i], synapses.start[i + 1] * (not synapses.dense)):
                inflow[synapses.target[s] - synapses.first_target] += rate * synapses.weight[s]

    @kernel
    def deliver(self) -> None:
        current = self.network.current[self.synapses.first_target :]
        for j in range(len(self.inflow)):
            current[j] += self.inflow[j]


def _draw_pairs(
    settings: ProjectionSettings, sources: range, targets: range, rng: np.random.Generator
) -> tuple[np.ndarray, ...]:
    """One partner from each of equal stretches, which treats all channels, or all pools, alike."""
    if settings.dense:
        return ()
    choosers, chosen = (targets, sources) if settings.fan_in else (sources, targets)
    shape = settings.table(len(sources), len(targets))
    edges = np.arange(shape[1] + 1) * len(chosen) // shape[1]
    drawn = chosen.start + rng.integers(edges[:-1], np.maximum(edges[1:], edges[:-1] + 1), shape)
    pairs = np.array(choosers)[:, None], drawn
    return pairs[::-1] if settings.fan_in else pairs


class Bundle(NamedTuple):
    """A projection's synapses, or those of it that reach one motor pool."""

    projection: Projection
    source: str
    target: str
    members: np.ndarray  # their places in the projection's synapses
    ends: tuple[np.ndarray, np.ndarray]  # their two neurons, counted within their populations


def bundle_names(brain: BrainAssembly) -> dict[str, str]:
    """Such as `hidden-motor` and `hidden-left`, each with the projection that it lies in."""
    names = {name: name for name in brain.settings.network.projections}
    onto_motor = brain.settings.network.sources_of("motor")
    return names | {f"{s}-{pool}": f"{s}-motor" for s in onto_motor for pool in brain.anatomy.pools}


def bundle(brain: BrainAssembly, name: str) -> Bundle:
    projection, (source, target) = brain.projections[bundle_names(brain)[name]], name.split("-")
    known = brain.anatomy.cells | brain.anatomy.populations
    sources, targets = known[source], known[target]
    reached = projection.synapses.target
    members = np.flatnonzero((reached >= targets[0]) & (reached <= targets[-1]))
    ends = projection.synapses.sources()[members] - sources[0], reached[members] - targets[0]
    return Bundle(projection, source, target, members, ends)
