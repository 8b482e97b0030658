"""The network's spikes and synaptic operations, as NeuroBench counts its effective ones.

An operation is a spike, or a graded cell's activity, meeting a weight that is not zero.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ballhound_core.arrays import F32, I64, U32, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.parts import Part
from ballhound_core.records import Record
from ballhound_core.schedule import Schedule, run
from ballhound_core.settings import STEP_SECONDS
from ballhound_core.signals import reads
from brain.assembly import BrainAssembly
from brain.network.settings import CHANNELS
from brain.network.snn import Network
from brain.network.synapses import Synapses

SURVEY_STEPS = 200  # between counts of the weights, which cost as much as a change to them


class Meter(Part):
    net: Network
    fan_out: U32  # each neuron's weights that are not zero
    plastic: I64 = np.zeros(1, np.int64)  # the synapses that have a rule, and a source that is born
    surveying: Unsaved[Schedule]
    due: int = 0  # steps until the next survey
    graded: Unsaved[F32]  # the activities of `channels`
    first_graded: Unsaved[int]

    steps: int = 0  # awake
    spikes: I64 = np.zeros(2, np.int64)  # these three: awake, and asleep
    accumulates: I64 = np.zeros(2, np.int64)
    multiplies: I64 = np.zeros(2, np.int64)
    updates: int = 0

    asleep: bool = reads("asleep")

    def build(self, context: BrainAssembly) -> None:
        cells = context.anatomy.cells[CHANNELS]
        self.graded, self.first_graded = self.net.bias[cells.start : cells.stop], cells.start
        self.every = context.settings.snn.window_steps
        self.fan_out, self.surveying = np.zeros(context.anatomy.size, np.uint32), Schedule.empty()
        shared: dict[str, Any] = {"net": self.net, "fan_out": self.fan_out, "plastic": self.plastic}
        surveys = [
            Survey(synapses=each.synapses, learns=each.learns, **shared)
            for each in context.projections.values()
        ]
        self.surveying.fill("survey", surveys)

    @kernel
    def reset(self) -> None:
        self.due = 0

    @kernel
    def step(self) -> None:
        if self.due <= 0:
            self.fan_out[:], self.plastic[0], self.due = 0, 0, SURVEY_STEPS
            run(self.surveying)
        self.due -= self.every
        self.steps += self.every * (not self.asleep)
        for i, activity in enumerate(self.graded):
            if activity != 0:
                self.multiplies[int(self.asleep)] += self.fan_out[self.first_graded + i]

    @kernel
    def listen(self) -> None:
        reached = 0
        for i in self.net.spikes[: self.net.n_spikes]:
            reached += self.fan_out[i]
        self.spikes[int(self.asleep)] += self.net.n_spikes
        self.accumulates[int(self.asleep)] += reached

    @kernel
    def on_signal(self) -> None:
        self.updates += self.plastic[0]


class Survey(Record):
    """Adds one projection to the meter's counts."""

    net: Network
    synapses: Synapses
    learns: bool
    fan_out: U32
    plastic: I64

    @kernel
    def survey(self) -> None:
        synapses, end = self.synapses, self.net.growing_end
        for i in range(synapses.first_source, synapses.source_end):
            row, found = synapses.weight[synapses.start[i] : synapses.start[i + 1]], 0
            for j in range(len(row)):
                found += row[j] != 0
            self.fan_out[i] += found
            if self.learns and not end - self.net.unborn <= i < end:
                self.plastic[0] += len(row)


def per_second(meter: Mapping[str, np.ndarray]) -> dict[str, float]:
    """From a meter's saved state, for each waking second. A life with no count has no figures."""
    if not (seconds := meter.get("steps", 0) * STEP_SECONDS):
        return {}
    acting, dreaming = meter["accumulates"] + meter["multiplies"]
    totals = {
        "spikes": meter["spikes"][0],
        "synaptic_operations": acting,
        "multiply_accumulates": meter["multiplies"][0],
        "learning_operations": meter["updates"],
        "dreaming_spikes": meter["spikes"][1],
        "dreaming_operations": dreaming,
    }
    return {name: float(total / seconds) for name, total in totals.items()}
