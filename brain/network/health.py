"""Signs of a sick network: neurons that fall silent, and weights that pile up at their bounds."""

import numpy as np

from ballhound_core.arrays import I64, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.parts import Part
from ballhound_core.records import Record
from ballhound_core.schedule import Schedule, run
from ballhound_core.settings import STEP_SECONDS
from ballhound_core.signals import reads, writes
from brain.assembly import BrainAssembly
from brain.network.snn import Network
from brain.network.synapses import Synapses

REVIEW_STEPS = 1000
SILENT_STEPS = 50_000  # long, because a neuron tuned to a far ball rests while the ball is near
AT_BOUND = 0.95


class Census(Record):
    """Of the plastic synapses, to which each projection adds its own."""

    synapses: int = 0
    saturated: int = 0
    total: float = 0.0  # of their sizes, as shares of their bounds


@kernel
def count_weights(census: Census, net: Network, synapses: Synapses, bound: float) -> None:
    for weight in synapses.weight:
        census.saturated += abs(weight) >= AT_BOUND * bound
        census.total += abs(weight) / bound
    unborn = synapses.start[net.growing_end] - synapses.start[net.growing_end - net.unborn]
    census.synapses += len(synapses.weight) - int(np.int64(unborn))


class Health(Part):
    net: Network
    census: Unsaved[Census]
    reviewing: Unsaved[Schedule]
    last_spike: I64  # each neuron's, as a count of earlier steps; −1 for never
    graded: Unsaved[int]  # cells that never spike
    steps: int = 0
    spikes: int = 0  # since the last review

    asleep: bool = reads("asleep")
    rate: float = writes("firing_rate", "The mean over all neurons", "Hz")
    silent: float = writes("silent", "The share of neurons that have long been silent")
    saturated: float = writes("saturated", "The share of plastic weights at a bound")
    mean_weight: float = writes("mean_weight", "Their mean size, as a share of the bound")

    def build(self, context: BrainAssembly) -> None:
        self.census, self.reviewing = Census(), context.schedule("review")
        self.last_spike = np.full(context.anatomy.size, -1)
        self.graded = context.anatomy.size - sum(map(len, context.anatomy.layers.values()))

    @kernel
    def listen(self) -> None:
        if not self.asleep:
            self.spikes += self.net.n_spikes
            for i in self.net.spikes[: self.net.n_spikes]:
                self.last_spike[i] = self.steps

    @kernel
    def step(self) -> None:
        self.steps += 1
        if self.steps % REVIEW_STEPS:
            return
        mute = self.net.unborn + self.graded  # which are not ill
        census, neurons, silent = self.census, len(self.last_spike) - mute, 0
        for last_spike in self.last_spike:
            silent += self.steps - last_spike >= SILENT_STEPS
        if self.steps + 1 >= SILENT_STEPS:
            silent -= mute
        census.synapses, census.saturated, census.total = 0, 0, 0.0
        run(self.reviewing)
        self.rate, self.spikes = self.spikes / (neurons * REVIEW_STEPS * STEP_SECONDS), 0
        self.silent, self.saturated = silent / neurons, census.saturated / max(census.synapses, 1)
        self.mean_weight = census.total / max(census.synapses, 1)
