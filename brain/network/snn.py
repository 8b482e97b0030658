"""The network: every population's neurons side by side, and the order of one network step.

    drive = I + bias + exploration       τ_s dI/dt = −I       a spike of neuron i: I_j += w_ij

Potentials are in mV above rest. Currents are written as the potential that they would hold, so
they are in mV too. `neurons.py` turns a drive into spikes.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ballhound_core.arrays import F32, U8, U32, Learned, Unsaved
from ballhound_core.compiler.instructions import BITS
from ballhound_core.compiler.lanes import aligned
from ballhound_core.errors import InputError
from ballhound_core.jit import kernel
from ballhound_core.parts import Part
from ballhound_core.records import Record
from ballhound_core.schedule import Schedule, run
from ballhound_core.signals import reads, writes
from brain.network.settings import CHANNELS, SnnSettings

f32 = np.float32
TINY = f32(1e-12)  # decaying values stop here, well short of slow subnormal numbers
VECTOR = 32  # the unborn are skipped so many at a time, so that loops have no slow remainder


class Membranes(Record):
    v: F32
    held: F32  # network steps of refractory period left
    fired: Unsaved[U8]


def new_membranes(v: np.ndarray, first: int = 0) -> Membranes:
    potentials, held = aligned(len(v), first), aligned(len(v), first)
    potentials[:] = v
    fired = np.zeros(len(v) + BITS, np.uint8)[: len(v)]  # they are read so many at a time
    return Membranes(v=potentials, held=held, fired=fired)


class Network(Part):
    """Any part may have `before_spikes` and `on_spikes`, run while learning, and `listen`."""

    settings: SnnSettings
    neurons: Membranes
    current: F32
    bias: Learned[F32]  # the coder sets the input neurons'
    exploration: F32
    alive: Unsaved[U8]
    sign: Unsaved[F32]  # that each neuron's plastic weights must keep; 0 for either
    unborn: Learned[int] = 0  # the growing population's last neurons, which cost nothing yet
    growing_end: Unsaved[int] = 0
    spikes: Unsaved[U32]  # the first `n_spikes` are the neurons that have just fired
    listed: Unsaved[int] = 0  # by the populations so far

    preparing: Unsaved[Schedule]
    firing: Unsaved[Schedule]
    delivering: Unsaved[Schedule]
    learning: Unsaved[Schedule]
    listening: Unsaved[Schedule]

    learns: bool = reads("plastic")
    n_spikes: int = writes("spike_count", "In the latest network step", log=False)

    def build(self, context: Any) -> None:
        size, first = context.anatomy.size, context.anatomy.cells[CHANNELS].stop
        v = context.wiring_rng.uniform(0, self.settings.threshold, size)
        self.neurons, self.spikes = new_membranes(v, first), np.zeros(size, np.uint32)
        self.current, self.bias, self.exploration, self.sign = (
            aligned(size, first) for _ in range(4)
        )
        self.alive = np.ones(size + BITS, np.uint8)[:size]
        self.preparing, self.learning, self.listening = map(
            context.schedule, ("before_spikes", "on_spikes", "listen")
        )

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        super().restore(saved)
        if not 0 <= self.unborn <= self.growing_end:
            self.unborn = 0
            raise InputError("the saved network has more neurons to grow than it holds")

    @kernel
    def step(self) -> None:
        for _ in range(self.settings.substeps):
            if self.learns:
                run(self.preparing)
            self.listed = 0
            run(self.firing)
            self.n_spikes = self.listed
            run(self.delivering)
            if self.learns:
                run(self.learning)
            run(self.listening)


@kernel
def in_use(net: Network, first: int, size: int) -> int:
    """How many of a population's neurons are worth computing."""
    return size - net.unborn // VECTOR * VECTOR if first + size == net.growing_end else size


@kernel
def flush(value: np.float32) -> np.float32:
    return value if abs(value) > TINY else f32(0)


@kernel
def decay(values: F32, factor: float) -> None:
    for i in range(len(values)):
        values[i] = flush(values[i] * f32(factor))
