"""Critics: what a window brought, less what was expected of it."""

import math

import numpy as np

from ballhound_core.arrays import F32, F64, I64, U8, F32x2, F64x2, Learned, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.parts import Part
from ballhound_core.records import Record
from ballhound_core.rng import Rng, below, generator
from ballhound_core.signals import reads, writes
from brain.assembly import BrainAssembly
from brain.network.settings import SnnSettings
from brain.network.snn import Network
from brain.perception.memory import copy
from brain.pra import dense
from brain.settings import SignalSettings

FIRST_WINDOWS = 40  # before which the scales are too unsure to learn by
ENDS = 3.0  # units, that the best or worst end of an episode is worth at most
NEAREST_HORIZON = 0.5  # as a share of the whole
RECENT = 4096  # windows that are rehearsed: few enough to show the network as it now is
BATCH, RUN = 64, 8  # a batch holds runs of consecutive windows
EVERY = 8  # windows between batches
ADAM, DECAY = 1 / 60, 0.01  # Adam's step over `critic_rate`, and the weights' decay
BREAK, FOLLOWS, TERMINATES = range(3)  # how a window is linked to the one before it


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

    def is_finite(self) -> bool:
        return True


class Scale(Record):
    """What the waking life has brought."""

    windows: int = 0
    trace: float = 0.0  # the discounted sum so far in this episode
    power: float = 0.0  # its mean square
    least: float = 0.0
    most: float = 0.0
    worst_end: float = 0.0
    best_end: float = 0.0


class ValueCritic(Critic):
    """A model of the teaching to come, from the channels. It has no spikes, and serves any network.

    A value is a discounted sum, in units of its usual size. It learns by TD(λ) (Sutton 1988).
    """

    settings: SignalSettings
    rng: Rng
    values: Learned[dense.Dense]
    scale: Learned[Scale]
    moments: F32x2  # these three: a ring of the latest windows, lived or dreamt
    teachings: F32
    links: U8
    windows: int = 0
    rows: Unsaved[I64]  # of the batch, within the ring
    stepped: Unsaved[bool]
    unpaid: Unsaved[F64]
    last_value: float = math.nan  # NaN after a break
    settled: bool = False  # a window has passed since the last break

    asleep: bool = reads("asleep")
    pace: float = reads("pace")
    step_size: float = reads("step_size")
    standard: F64x2 = reads("standard", (2, "channels"))

    def build(self, context: BrainAssembly) -> None:
        inputs, self.stepped = 1 + 2 * context.axes["channels"], context.anatomy.stepped
        self.unpaid = context.view("unpaid")
        rng = generator(context.life_seed, "values")
        self.values, self.scale = dense.new_dense((BATCH, inputs, 1), rng, smooth=True), Scale()
        self.moments, self.rows = np.ones((RECENT, inputs), np.float32), np.zeros(BATCH, np.int64)
        self.teachings, self.links = np.zeros(RECENT, np.float32), np.zeros(RECENT, np.uint8)

    def is_finite(self) -> bool:
        return bool(np.isfinite(self.teachings).all() & np.isfinite(self.values.last.weight).all())

    @kernel
    def judge(self) -> None:
        if not self.asleep:
            note(self.scale, self.received, discount(self), self.final, self.terminal)
        self.error = 0.0
        if self.settled or (self.stepped and not self.asleep):
            appraise(self, remember(self))
        self.settled = True

    @kernel
    def reset(self) -> None:
        self.last_value, self.settled = math.nan, False


@kernel
def discount(critic: ValueCritic) -> float:
    """While nights have little to go on, it looks less far ahead, which is sooner learned."""
    horizon = critic.settings.horizon * max(critic.step_size, NEAREST_HORIZON)
    return max(1 - critic.snn.window / horizon, 0.0)


@kernel
def note(scale: Scale, received: float, discount: float, final: bool, terminal: bool) -> None:
    scale.windows += 1
    scale.trace = discount * scale.trace + received
    scale.power += (scale.trace**2 - scale.power) / scale.windows
    scale.trace *= not final
    if terminal:
        scale.worst_end = min(scale.worst_end, received)
        scale.best_end = max(scale.best_end, received)
    else:
        scale.least, scale.most = min(scale.least, received), max(scale.most, received)


@kernel
def unit(scale: Scale) -> float:
    return max(math.sqrt(scale.power), max(scale.best_end, -scale.worst_end) / ENDS) + 1e-300


@kernel
def remember(critic: ValueCritic) -> int:
    """A time limit is a break, since what would have followed is unknown.

    So is a robot's fall where it expected the worst, or falling would be an escape. And until it
    has been paid, so is an end that costs nothing, or curiosity would shun the ends.
    """
    row, (halves, channels) = critic.windows % RECENT, critic.standard.shape
    for half in range(halves):
        for c in range(channels):
            critic.moments[row, 1 + half * channels + c] = critic.standard[half, c]
    escapes = max(critic.last_value, critic.received) <= 0
    harmless = critic.unpaid[0] > 0 and -critic.received < critic.scale.most
    counts = critic.stepped or not (escapes or harmless)
    link = TERMINATES * (critic.terminal and counts) if critic.final else FOLLOWS
    critic.links[row] = BREAK if math.isnan(critic.last_value) else link
    critic.teachings[row] = critic.received
    critic.windows += 1
    return row


@kernel
def appraise(critic: ValueCritic, row: int) -> None:
    """The temporal-difference error."""
    before, critic.last_value = critic.last_value, 0.0
    if critic.scale.windows < FIRST_WINDOWS:
        return
    copy(critic.moments[row], critic.values.inputs[0])
    dense.forward(critic.values, 1, True)
    critic.last_value = critic.values.last.output[0, 0]
    if not math.isnan(before):
        later = discount(critic) * critic.last_value * (critic.links[row] == FOLLOWS)
        if critic.links[row] == BREAK:  # a robot's last reward comes with no window of its own
            later = before * (discount(critic) if critic.stepped else 1.0)
        critic.error = critic.received / unit(critic.scale) + later - before
    if critic.windows % EVERY == 0:
        rehearse(critic)


@kernel
def rehearse(critic: ValueCritic) -> None:
    """No value may be better or worse than what life has brought could add up to."""
    net, scale, rows, held = critic.values, critic.scale, critic.rows, min(critic.windows, RECENT)
    for first in range(0, BATCH, RUN):
        start = critic.windows - held + below(critic.rng, held - RUN + 1)
        for k in range(first, first + RUN):
            rows[k] = (start + k - first) % RECENT
            copy(critic.moments[rows[k]], net.inputs[k])
    dense.forward(net, BATCH, False)
    keep, gamma = math.exp(-critic.snn.window / critic.settings.critic_tau), discount(critic)
    worst = (scale.least / (1 - gamma) + scale.worst_end) / unit(scale)
    best = (scale.most / (1 - gamma) + scale.best_end) / unit(scale)
    values, target = net.last.output, 0.0
    for k in range(BATCH - 1, -1, -1):
        link = critic.links[rows[k + 1]] if (k + 1) % RUN else BREAK
        if link == BREAK:
            target = values[k, 0]
        else:
            later = clip(keep * target + (1 - keep) * values[k + 1, 0], worst, best)
            target = critic.teachings[rows[k + 1]] / unit(scale) + gamma * later * (link == FOLLOWS)
        net.last.error[k, 0] = values[k, 0] - target
    dense.learn(net, ADAM * critic.settings.critic_rate * math.sqrt(critic.pace), DECAY)
