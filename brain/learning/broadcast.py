"""The one signal that reaches every plastic synapse: the critic's error, once in each window."""

import math

import numpy as np

from ballhound_core.arrays import F64, Learned, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.parts import Part
from ballhound_core.rng import Rng, below
from ballhound_core.schedule import Schedule, run
from ballhound_core.signals import reads, writes
from brain.assembly import BrainAssembly
from brain.network.settings import SnnSettings
from brain.settings import SignalSettings

SHUFFLE_WINDOWS = 4096  # a few minutes, over which the shuffled control draws
ERRORS_SPANNED = 2000  # by the usual size: long enough to hold several episodes
UNEARNED = 2  # windows at a dream's start, before any command has brought anything
NEVER_ZERO = 1e-300


class Broadcast(Part):
    settings: SignalSettings
    snn: SnnSettings
    judging: Unsaved[Schedule]
    preparing: Unsaved[Schedule]
    listeners: Unsaved[Schedule]
    total: float = 0.0  # of the teaching signal in this window
    steps: int = 0
    judged: int = 0  # windows since the last break
    effort: Unsaved[F64]
    power: Learned[float] = 0.0  # the running mean square of the errors
    errors: Learned[int] = 0
    age: Learned[int] = 0  # waking windows since the world last changed
    known_upheavals: Learned[int] = 0
    rng: Rng
    past: F64  # for the shuffled control
    windows: int = 0

    upheavals: Unsaved[F64]
    commands: F64 = reads("commands", "commands")
    plastic: bool = reads("plastic")
    asleep: bool = reads("asleep")
    teaching: float = reads("teaching")
    step_size: float = reads("step_size")
    error: float = reads("td_error")
    received: float = writes("received", "The mean teaching of a window, less effort", log=False)
    final: bool = writes("final", "That was the episode's last", log=False)
    pace: float = writes("pace", "Of learning, which slows so that a skill stays", log=False)
    modulator: float = writes("modulator", "The signal last broadcast to the synapses")

    def build(self, context: BrainAssembly) -> None:
        self.judging, self.preparing, self.listeners = map(
            context.schedule, ("judge", "before_signal", "on_signal")
        )
        self.effort = np.array([command.effort for command in context.anatomy.commands])
        self.rng = context.rng("shuffle")
        self.past, self.pace = np.zeros(SHUFFLE_WINDOWS * self.settings.shuffle), 1.0
        self.upheavals = context.view("upheavals")

    @kernel
    def step(self) -> None:
        if not self.plastic:
            return
        # Effort costs a share of what is gained, or it would stop the search for a gain.
        # And a young brain has more pressing things to learn.
        taxed = (1 - self.pace) * max(self.teaching, 0.0)
        self.total += self.teaching
        for k in range(len(self.effort)):
            self.total -= taxed * self.effort[k] * self.commands[k] ** 2
        self.steps += 1
        if self.steps >= self.snn.window_steps:
            grow_older(self)
            teach(self, self.total / self.steps, False)
            self.total, self.steps = 0.0, 0

    @kernel
    def end_episode(self) -> None:
        """Learn from the final reward, which no step brings."""
        if self.plastic:
            teach(self, self.teaching, True)

    @kernel
    def reset(self) -> None:
        self.total, self.steps, self.judged = 0.0, 0, 0


@kernel
def grow_older(part: Broadcast) -> None:
    if part.upheavals[0] > part.known_upheavals:
        part.age, part.known_upheavals = 0, int(part.upheavals[0])
    part.age += not part.asleep
    youth = 1 / (1 + part.age * part.snn.window / part.settings.youth)
    part.pace = max(part.settings.old_pace, youth)


@kernel
def teach(part: Broadcast, received: float, final: bool) -> None:
    part.received, part.final = received, final
    run(part.judging)
    part.judged += 1
    if part.asleep and part.judged <= UNEARNED and not final:
        broadcast(part, 0.0)
    elif not math.isnan(part.error):
        error, limit = shuffled(part, relative(part, part.error)), part.settings.limit
        broadcast(part, part.pace * part.step_size * clip(error, -limit, limit))


@kernel
def broadcast(part: Broadcast, signal: float) -> None:
    if part.plastic:
        part.modulator = signal
        run(part.preparing)
        run(part.listeners)


@kernel
def relative(part: Broadcast, error: float) -> float:
    """In units of the usual error, so that the reward's own units do not matter."""
    if error == 0:
        return 0.0
    part.errors += 1
    part.power += (error * error - part.power) / min(part.errors, ERRORS_SPANNED)
    return error / math.sqrt(part.power + NEVER_ZERO)


@kernel
def shuffled(part: Broadcast, error: float) -> float:
    if not part.settings.shuffle:
        return error
    part.past[part.windows % len(part.past)] = error
    part.windows += 1
    return part.past[below(part.rng, min(part.windows, len(part.past)))]
