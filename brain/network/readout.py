"""The commands, read from the motor pools' spikes."""

import numpy as np

from ballhound_core.arrays import F64, U8, I64x2, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip, relax
from ballhound_core.parts import Part
from ballhound_core.signals import writes
from brain.assembly import BrainAssembly
from brain.network.settings import MOTOR, SnnSettings
from brain.settings import MotorSettings


class Readout(Part):
    """Each command is the difference in rate between two opposed pools.

    Of the commands that make up a choice, the strongest becomes 1 and the others −1.
    """

    motor: MotorSettings
    snn: SnnSettings
    fired: Unsaved[U8]
    rates: F64  # the differences, in units of a full command
    counted: int = 0  # network steps in this window
    rest: Unsaved[F64]
    low: Unsaved[F64]
    choices: Unsaved[I64x2]

    commands: F64 = writes("commands", "The network's, in [−1, 1]", shape="commands", log=False)

    def build(self, context: BrainAssembly) -> None:
        commands = context.anatomy.commands
        self.fired = context.net.neurons.fired[context.anatomy.layers[MOTOR][0] :]
        self.rest, self.low = np.transpose([(each.rest, each.low) for each in commands]).copy()
        self.rates = np.zeros(len(commands))
        self.choices = np.array(context.anatomy.choices, np.int64).reshape(-1, 2)

    @kernel
    def reset(self) -> None:
        """The rates stay, so that after a night the body goes on from the waking ones."""
        self.commands[:], self.counted = 0.0, 0

    @kernel
    def listen(self) -> None:
        settings, pool = self.motor, self.snn.motor_pool
        scale = 1 / (pool * self.snn.dt * settings.full_scale)
        tau = settings.readout_tau * self.snn.substeps  # `relax` takes whole steps
        window = self.snn.window_steps * self.snn.substeps
        if not tau and self.counted % window == 0:
            self.rates[:] = 0.0
        self.counted += 1
        for c in range(len(self.rates)):
            lead, up, down = (
                np.int64(0),
                self.fired[2 * c * pool :],
                self.fired[(2 * c + 1) * pool :],
            )
            for i in range(pool):
                lead += np.int64(up[i]) - np.int64(down[i])
            rate = self.rates[c]
            self.rates[c] = relax(rate, lead * scale, tau) if tau else rate + lead * scale / window

    @kernel
    def step(self) -> None:
        if not self.motor.readout_tau and self.counted % (
            self.snn.window_steps * self.snn.substeps
        ):
            return
        for c in range(len(self.rates)):
            self.commands[c] = clip(self.rest[c] + self.rates[c], self.low[c], 1.0)
        for k in range(len(self.choices)):
            first, end = self.choices[k, 0], self.choices[k, 1]
            best = first + np.argmax(self.rates[first:end])
            self.commands[first:end] = -1.0
            if end - first > 1 or self.rates[best] > 0:  # one alone chooses by its sign
                self.commands[best] = 1.0
