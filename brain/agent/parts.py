"""What an agent has in place of the robot's teacher, fixed ranges and gait."""

import math

import numpy as np

from ballhound_core.arrays import F64, I64, F64x2, I64x2, Learned, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.parts import Part
from ballhound_core.records import Record
from ballhound_core.signals import reads, writes
from brain.coding import Coder
from brain.mind import Mind
from brain.motor import Readout
from brain.settings import BrainSettings

WITNESSES = 3  # outlying values, of which the median is believed
FAR_REWARD = 2.0  # times the largest so far


class Doubts(Record):
    """For each channel, the outlying values that have yet to be believed."""

    values: F64x2
    counts: I64

    @classmethod
    def of(cls, channels: int) -> "Doubts":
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
    terminal: bool = reads("terminal")
    felt_error: float = writes("felt_error", log=False)
    teaching: float = writes("teaching", log=False)
    plastic: bool = writes("plastic", "Synapses may change", log=False)

    def build(self, context: Mind) -> None:
        self.plastic, self.doubts = self.settings.learn, Doubts.of(1)
        self.every = self.settings.snn.window_steps

    @kernel
    def step(self) -> None:
        self.teaching = _believed_reward(self, 1.0)
        self.plastic = self.settings.learn and not self.frozen

    @kernel
    def end_episode(self) -> None:
        """A goal or a fall may be worth all the steps of a horizon."""
        steps = self.settings.signal.horizon / self.settings.snn.window
        self.teaching = _believed_reward(self, steps if self.terminal else 1.0)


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

    coder: Coder
    least: Learned[F64]
    most: Learned[F64]
    doubts: Learned[Doubts]

    frozen: bool = reads("frozen")
    guessing: bool = writes("guessing", "A reading is too far out to learn from", log=False)

    def build(self, context: Mind) -> None:
        self.least = np.full(len(context.anatomy.channels), math.inf)
        self.most, self.doubts = -self.least, Doubts.of(len(self.least))
        self.every = self.coder.every = context.settings.snn.window_steps

    @kernel
    def step(self) -> None:
        self.guessing = False
        for c, value in enumerate(self.coder.belief.values):
            if not self.frozen:
                span, sure = self.most[c] - self.least[c], value
                if not self.least[c] - span <= value <= self.most[c] + span:
                    self.guessing, sure = True, confirmed(self.doubts, c, value)
                if not math.isnan(sure):
                    self.least[c], self.most[c] = min(self.least[c], sure), max(self.most[c], sure)
            known = self.least[c] < self.most[c]
            self.coder.low[c] = self.least[c] if known else value - abs(value) - 1
            self.coder.high[c] = self.most[c] if known else value + abs(value) + 1


class Decision(Readout):
    """In each group of commands the strongest becomes 1 and the others −1. One alone is a sign."""

    groups: Unsaved[I64x2]  # where each starts and stops

    def build(self, context: Mind) -> None:
        super().build(context)
        self.groups = np.zeros((0, 2), np.int64)

    @kernel
    def step(self) -> None:
        for c in range(len(self.rates)):
            self.commands[c] = clip(self.rates[c], -1.0, 1.0)
        for group in range(len(self.groups)):
            start, stop = self.groups[group, 0], self.groups[group, 1]
            best = start
            for c in range(start, stop):
                best = c if self.rates[c] > self.rates[best] else best
                self.commands[c] = -1.0
            if stop - start > 1 or self.rates[best] > 0:
                self.commands[best] = 1.0
