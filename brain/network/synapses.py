"""The synapses from one stretch of neurons to another, dense or in compressed rows."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ballhound_core.arrays import F32, U32, Unsaved
from ballhound_core.compiler.lanes import LANES, aligned, load, store
from ballhound_core.errors import InputError
from ballhound_core.jit import kernel
from ballhound_core.records import Record, State

PAIR = 2 * LANES  # targets whose currents are summed at once


class Synapses(Record):
    """Neuron i's synapses are `start[i]` up to `start[i + 1]`. Neurons count through the network.

    Where they are dense, a row reaches every target in order, and only the weights are stored.
    """

    start: U32
    target: U32
    weight: F32
    dense: Unsaved[bool]
    first_source: Unsaved[int]
    source_end: Unsaved[int]
    first_target: Unsaved[int]
    target_end: Unsaved[int]

    def export(self) -> State:
        return {"weight": self.weight.copy()} if self.dense else super().export()

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        """Kernels check no index, so a file's are checked here."""
        super().restore(
            {**saved, "start": self.start, "target": self.target} if self.dense else saved
        )
        outside = (self.target < self.first_target) | (self.target >= self.target_end)
        if outside.any() or (self.start > len(self.target)).any():
            self.start[:] = 0
            raise InputError("the saved synapses lead outside the network")

    def sources(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.start) - 1), np.diff(self.start))


def connect(
    size: int, sources: range, targets: range, pairs: tuple[ArrayLike, ...] = ()
) -> Synapses:
    """With no weight yet: each source to each target, or else those `pairs` of the two."""
    every = np.array(sources, np.uint32)[:, None], np.array(targets, np.uint32)
    source, target = (ends.ravel() for ends in np.broadcast_arrays(*pairs or every))
    order = np.lexsort((target, source)) if pairs else slice(None)
    return Synapses(
        start=np.searchsorted(source[order], np.arange(size + 1)).astype(np.uint32),
        target=target[order].astype(np.uint32),
        weight=aligned(len(target)),
        dense=not pairs,
        first_source=sources.start,
        source_end=sources.stop,
        first_target=targets.start,
        target_end=targets.stop,
    )


@kernel
def add_rows(synapses: Synapses, spikes: U32, current: F32) -> None:
    """Deliver spikes through dense synapses to the first targets' `current`."""
    start, weight, whole = synapses.start, synapses.weight, len(current) - len(current) % PAIR
    for j in range(0, whole, PAIR):
        low, high = load(current, j), load(current, j + LANES)
        for i in spikes:
            low, high = low + load(weight, start[i] + j), high + load(weight, start[i] + j + LANES)
        store(current, j, low)
        store(current, j + LANES, high)
    for i in spikes[: len(spikes) * (whole < len(current))]:
        row, rest = weight[start[i] + whole :], current[whole:]
        for j in range(len(rest)):
            rest[j] += row[j]
