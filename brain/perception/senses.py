"""Signals from the senses, gathered into channels, each with a flag for whether it is valid now."""

import numpy as np

from ballhound_core.arrays import F64, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.parts import Part
from ballhound_core.schedule import Wire, carry
from ballhound_core.signals import reads, writes
from brain.assembly import BrainAssembly


class Senses(Part):
    """A channel is NaN in a world that lacks it, and `valid` is 0 while it is stale."""

    values: Unsaved[Wire]
    flags: Unsaved[Wire]

    sensed: F64 = writes("sensed", "Every channel", shape="channels", log=False)
    valid: F64 = writes("valid", shape="channels", log=False)

    def build(self, context: BrainAssembly) -> None:
        channels, signals = context.anatomy.channels, context.signals
        for name, _, coded, *_ in channels:
            shape = coded.size if coded.size > 1 else ()
            context.read(
                reads(name, shape, optional=coded.optional, log=False, where="brain.inputs")
            )
            if coded.valid:
                context.read(reads(coded.valid, optional=coded.optional, where="brain.inputs"))
        self.valid[:] = True
        taken = [signals[channel.signal].start + channel.place for channel in channels]
        self.values = Wire.between(signals.array, taken, self.sensed, range(len(channels)))
        flagged = np.flatnonzero([bool(channel.coded.valid) for channel in channels])
        taken = [signals[channels[c].coded.valid].start for c in flagged]
        self.flags = Wire.between(signals.array, taken, self.valid, flagged)

    @kernel
    def step(self) -> None:
        carry(self.values)
        carry(self.flags)
