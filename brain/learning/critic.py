"""Critics: what a window brought, less what was expected of it."""

import math

import numpy as np

from ballhound_core.arrays import F32, Learned, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.parts import Part
from ballhound_core.records import Record
from ballhound_core.signals import reads, writes
from brain.assembly import BrainAssembly
from brain.network.settings import MOTOR, VALUE, SnnSettings
from brain.network.snn import Network, decay, f32, flush
from brain.settings import SignalSettings

BASELINE_RATE = 0.003  # slow, so that it takes only what all places share
LEVEL_RATE = 0.03
FIRST_WINDOWS = 100  # before which the scales are too unsure to learn by
ERRORS_SPANNED = 1000
OUTLIER = 20.0  # usual errors, at which one is clipped
ENDS = 3.0  # units, that the best or worst end of an episode is worth at most


class Critic(Part):
    """The hook `judge` sets `error` from `received`, or NaN to broadcast nothing.

    This one is the control, which expects nothing.
    """

    snn: SnnSettings
    net: Network

    received: float = reads("received")
    final: bool = reads("final")
    terminal: bool = reads("terminal")
    error: float = writes("td_error", "The critic's", log=False)

    @kernel
    def judge(self) -> None:
        self.error = self.received


class LinearCritic(Critic):
    """TD(λ) (Sutton 1988), on the neurons from the first to the last that reach the motor pools.

    A value is the mean of their weights, by how much each fires: a mean teaching signal to come.
    """

    settings: SignalSettings
    first: Unsaved[int]  # neuron that it reads
    stepped: Unsaved[bool]
    weights: Learned[F32]
    known: Learned[int] = 0  # neurons that have been born
    baseline: Learned[float] = 0.0  # a value that they all share
    activity: F32  # their spike traces
    eligibility: F32
    value: float = 0.0  # less the baseline
    expected: float = math.nan  # the last window's value; NaN after a break
    settled: bool = False  # a window has passed since the last break

    asleep: bool = reads("asleep")
    pace: float = reads("pace")

    def build(self, context: BrainAssembly) -> None:
        read = [*map(context.anatomy.reach, context.settings.network.sources_of(MOTOR))]
        self.first, end = min(each.start for each in read), max(each.stop for each in read)
        self.weights, self.activity, self.eligibility = np.zeros((3, end - self.first), f32)
        self.stepped = context.anatomy.stepped

    @kernel
    def on_spikes(self) -> None:
        while self.known < min(
            self.net.growing_end - self.net.unborn - self.first, len(self.weights)
        ):
            self.weights[self.known] = self.value  # a newborn starts from the value of its place
            self.known += 1
        for i in self.net.spikes[: self.net.n_spikes]:
            k = np.int64(i) - self.first
            if 0 <= k < len(self.activity):
                self.activity[k] += 1

    @kernel
    def judge(self) -> None:
        share = self.snn.window / self.settings.horizon
        if self.final:
            self.error = share * self.received - forgone(self, share)
            credit(self)
            return
        spikes, power, worth = 1e-3, 1.0, 0.0  # so that silence divides by no zero
        for i, activity in enumerate(self.activity):
            if activity > 0:
                spikes, power = spikes + activity, power + activity * activity
                worth += activity * self.weights[i]
        self.value = worth / spikes
        outlook = share * self.received + (1 - share) * (self.value + self.baseline)
        self.error = 0.0 if math.isnan(self.expected) else outlook - self.expected
        credit(self)
        if self.settled or (self.stepped and not self.asleep):
            expect(self, spikes, power)
        self.settled = True
        decay(self.activity, math.exp(-self.snn.window / self.settings.activity_tau))

    @kernel
    def reset(self) -> None:
        self.activity[:] = 0
        self.eligibility[:] = 0
        self.expected, self.settled = math.nan, False


class Scale(Record):
    """What the waking life has brought."""

    windows: int = 0
    trace: float = 0.0  # the discounted sum so far in this episode
    power: float = 0.0  # its mean square
    least: float = 0.0
    most: float = 0.0
    worst_end: float = 0.0
    best_end: float = 0.0


class NetworkCritic(Critic):
    """TD(λ) on the cell `value`, whose projections learn from this error as any others do.

    A value is a discounted sum of the teaching signal, in units of its usual size while awake.
    """

    settings: SignalSettings
    cell: Unsaved[int]
    stepped: Unsaved[bool]
    level: Learned[float] = 0.0  # a value that all places share, and that is learned fast
    scale: Learned[Scale]
    usual: Learned[float] = 0.0  # the error's size
    errors: Learned[int] = 0
    expected: float = math.nan
    settled: bool = False

    asleep: bool = reads("asleep")

    def build(self, context: BrainAssembly) -> None:
        self.cell, self.stepped = context.anatomy.cells[VALUE].start, context.anatomy.stepped
        self.scale = Scale()

    @kernel
    def judge(self) -> None:
        snn, scale, share = self.snn, self.scale, self.snn.window / self.settings.horizon
        steps = snn.window_steps * snn.substeps
        value = (
            self.net.current[self.cell] / (steps * snn.unit_drive * (1 - snn.synapse_keep))
            + self.level
        )
        value += self.net.bias[self.cell] / snn.unit_drive
        self.net.current[self.cell], self.error = 0, 0.0
        if not self.asleep:
            note(scale, self.received, 1 - share, self.final, self.terminal)
        if scale.windows >= FIRST_WINDOWS and not math.isnan(self.expected):
            unit = (
                max(math.sqrt(scale.power), max(scale.best_end, -scale.worst_end) / ENDS) + 1e-300
            )
            worst = (scale.least / share + scale.worst_end) / unit
            best = (scale.most / share + scale.best_end) / unit
            later = clip(self.expected * (not self.terminal) if self.final else value, worst, best)
            error = self.received / unit + (1 - share) * later - self.expected
            self.errors += 1
            self.usual += (abs(error) - self.usual) / min(self.errors, ERRORS_SPANNED)
            self.error = clip(error, -OUTLIER * self.usual, OUTLIER * self.usual)
            self.level += LEVEL_RATE * self.error
        if self.settled or (self.stepped and not self.asleep):
            self.expected = value + LEVEL_RATE * self.error
        self.settled = True

    @kernel
    def reset(self) -> None:
        self.expected, self.settled, self.net.current[self.cell] = math.nan, False, 0


@kernel
def note(scale: Scale, received: float, discount: float, final: bool, terminal: bool) -> None:
    scale.windows += 1
    scale.trace = discount * scale.trace + received
    scale.power += (scale.trace**2 - scale.power) / scale.windows
    scale.trace *= not final
    if terminal:
        scale.worst_end, scale.best_end = (
            min(scale.worst_end, received),
            max(scale.best_end, received),
        )
    else:
        scale.least, scale.most = min(scale.least, received), max(scale.most, received)


@kernel
def forgone(critic: LinearCritic, share: float) -> float:
    """What an episode's end takes from the value. It is NaN if nothing was expected."""
    if critic.stepped:  # after a time limit, things would have gone on as they were
        return critic.expected * (1.0 if critic.terminal else share)
    # Where the teaching is mostly negative, an end must still be no escape.
    return critic.expected * (critic.terminal and critic.expected > 0)


@kernel
def credit(critic: LinearCritic) -> None:
    if math.isnan(critic.error):
        return
    change = f32(critic.settings.critic_rate * math.sqrt(critic.pace) * critic.error)
    for i in range(len(critic.weights)):
        critic.weights[i] += change * critic.eligibility[i]
    critic.baseline += BASELINE_RATE * critic.error


@kernel
def expect(critic: LinearCritic, spikes: float, power: float) -> None:
    """The step is normalised, as in normalised least mean squares."""
    keep, gain = f32(math.exp(-critic.snn.window / critic.settings.critic_tau)), f32(spikes / power)
    worth = 0.0
    for i, activity in enumerate(critic.activity):
        critic.eligibility[i] = flush(keep * critic.eligibility[i] + gain * activity)
        worth += critic.weights[i] * activity
    critic.expected = worth / spikes + critic.baseline
    if not math.isfinite(worth):  # the weights overflowed, which must not pass in silence
        critic.error = math.inf
