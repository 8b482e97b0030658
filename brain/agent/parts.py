"""What an agent has in place of the robot's teacher and fixed ranges."""

import math

import numpy as np

from ballhound_core.arrays import F64, I64, F64x2, Learned
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.parts import Part
from ballhound_core.records import Record
from ballhound_core.signals import reads, writes
from brain.assembly import BrainAssembly
from brain.settings import BrainSettings

WITNESSES = 3  # outlying values, of which the median is believed
FAR_REWARD = 2.0  # times the largest so far


class Doubts(Record):
    """For each channel, the outlying values that have yet to be believed."""

    values: F64x2
    counts: I64

    @classmethod
    def of(cls, channels: int) -> Doubts:
        return cls(values=np.zeros((channels, WITNESSES)), counts=np.zeros(channels, np.int64))


@kernel
def confirmed(doubts: Doubts, c: int, outlier: float) -> float:
    """NaN, or for every third outlier the median of the three: one alone may be a glitch."""
    doubts.values[c, doubts.counts[c]] = outlier
    doubts.counts[c] = (doubts.counts[c] + 1) % WITNESSES
    a, b = doubts.values[c, 0], doubts.values[c, 1]
    return math.nan if doubts.counts[c] else clip(outlier, min(a, b), max(a, b))


class Rewarder(Part):
    """The environment's reward is the whole teaching signal. An outlying one is clipped."""

    settings: BrainSettings
    doubts: Learned[Doubts]
    largest: Learned[float] = 0.0

    frozen: bool = reads("frozen")
    reward: float = reads("reward")
    terminated: bool = reads("terminated")
    combined: float = writes("combined", log=False)

    def build(self, context: BrainAssembly) -> None:
        self.doubts, self.every = Doubts.of(1), self.settings.snn.window_steps

    @kernel
    def step(self) -> None:
        self.combined = _believed_reward(self, 1.0)

    @kernel
    def end_episode(self) -> None:
        """A goal or a fall may be worth all the steps of a horizon."""
        steps = self.settings.signal.horizon / self.settings.snn.window
        self.combined = _believed_reward(self, steps if self.terminated else 1.0)


@kernel
def _believed_reward(part: Rewarder, steps: float) -> float:
    size = abs(part.reward)
    if not part.frozen:
        if size > FAR_REWARD * part.largest > 0:
            size = confirmed(part.doubts, 0, size)
        if size > part.largest:
            part.largest = size
    limit = FAR_REWARD * part.largest * steps
    return clip(part.reward, -limit, limit)


class Ranges(Part):
    """Spreads each channel's neurons over the values that it has taken so far, but for outliers:
    those that would more than double its range."""

    least: Learned[F64]
    most: Learned[F64]
    doubts: Learned[Doubts]

    frozen: bool = reads("frozen")
    sensed: F64 = reads("sensed", "channels")
    ranges: F64x2 = writes(
        "ranges", "Each channel's low and high", shape=("channels", 2), log=False
    )
    guessing: bool = writes("guessing", "A reading is too far out to learn from", log=False)

    def build(self, context: BrainAssembly) -> None:
        self.least = np.full(len(context.anatomy.channels), math.inf)
        self.most, self.doubts = -self.least, Doubts.of(len(self.least))
        self.every = context.settings.snn.window_steps

    @kernel
    def step(self) -> None:
        self.guessing = False
        for c, value in enumerate(self.sensed):
            if not self.frozen:
                take_in(self, c, value)
            known = self.least[c] < self.most[c]
            self.ranges[c, 0] = self.least[c] if known else value - abs(value) - 1
            self.ranges[c, 1] = self.most[c] if known else value + abs(value) + 1


@kernel
def is_bit(value: float) -> bool:
    return value * (1 - value) == 0


@kernel
def take_in(part: Ranges, c: int, value: float) -> None:
    least, most, sure = part.least[c], part.most[c], value
    switched = is_bit(least) and is_bit(most) and is_bit(value)
    if not (switched or 2 * least - most <= value <= 2 * most - least):
        part.guessing, sure = True, confirmed(part.doubts, c, value)
    if not math.isnan(sure):
        part.least[c], part.most[c] = min(least, sure), max(most, sure)
