"""What a life has shown of each channel, and what values that kind of channel can take."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from ballhound_core.arrays import F32, F64, I64, U8, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.records import Record
from brain.anatomy import Channel
from brain.settings import LINE, LOG, MOTION, RING, SCALES, CodingSettings

FAMILIAR = 0.1  # of a channel's range: a dream ends this far beyond what the life has met


class Statistics(Record):
    kind: Unsaved[I64]  # LINE, LOG, RING or MOTION
    low: Unsaved[F64]  # the declared range, which only LOG and RING need
    high: Unsaved[F64]
    traces: Unsaved[bool]
    events: int = 0
    mean: F64
    variance: F64
    least: F64
    most: F64
    still: F64  # the share of events in which it did not change at all
    static: U8  # mere noise, which the network is spared

    @classmethod
    def of(cls, channels: Sequence[Channel], coding: CodingSettings, traces: bool) -> Self:
        kinds = [MOTION if each.bodily else SCALES.index(each.coded.scale) for each in channels]
        low, high = np.transpose([coding.range_of(each.coded) for each in channels]).copy()
        zeros: dict[str, Any] = {
            n: np.zeros_like(low) for n in ("mean", "variance", "least", "most", "still")
        }
        static = np.zeros(len(kinds), np.uint8)
        return cls(kind=np.array(kinds), low=low, high=high, traces=traces, static=static, **zeros)


@kernel
def track(known: Statistics, channels: F32, changes: F32) -> None:
    known.events += 1
    first = known.events == 1
    for c in range(len(channels)):
        x = np.float64(channels[c])
        known.mean[c], known.variance[c] = welford(
            known.mean[c], known.variance[c], x, known.events
        )
        known.least[c] = x if first else min(known.least[c], x)
        known.most[c] = x if first else max(known.most[c], x)
        known.still[c] += ((changes[c] == 0) - known.still[c]) / known.events


@kernel
def next_drift(known: Statistics, c: int, drift: float, change: float, moving: float) -> float:
    """`moving` is that of a channel that never stands still.

    One that mostly does, such as a cue, keeps a trace of each change until about the next is due.
    """
    kept = known.still[c] * known.traces
    return kept * (drift + change) + (1 - kept) * moving


@kernel
def usual_drift(known: Statistics, c: int, moving: float) -> float:
    """The same for its usual size: a trace is as large as the channel."""
    return known.still[c] * math.sqrt(known.variance[c]) + (1 - known.still[c]) * moving


@kernel
def welford(mean: float, variance: float, value: float, count: int) -> tuple[float, float]:
    """The two, with one more value among so many."""
    share, gap = 1 / count, value - mean
    return mean + share * gap, variance + share * ((1 - share) * gap * gap - variance)


@kernel
def is_on_off(mean: float, variance: float) -> bool:
    """Whether these are the moments of a channel that is only ever 0 or 1."""
    return abs(mean * (1 - mean) - variance) < 1e-9


@kernel
def shortest(known: Statistics, c: int, change: float) -> float:
    """Round a ring, the shorter way."""
    if known.kind[c] != RING:
        return change
    period = known.high[c] - known.low[c]
    return change - period * math.floor(change / period + 0.5)


@kernel
def moved(known: Statistics, c: int, value: float, change: float) -> float:
    """A channel's next value, kept to what that kind of channel can be."""
    value, low, high = value + change, known.low[c], known.high[c]
    margin = 0.0 if known.kind[c] == MOTION else (known.most[c] - known.least[c]) / 2
    if known.kind[c] == RING:
        return low + (value - low) % (high - low)
    if known.kind[c] == LOG:
        return min(max(value, min(low, known.least[c])), max(high, known.most[c]) + margin)
    return min(max(value, known.least[c] - margin), known.most[c] + margin)


@kernel
def turn(known: Statistics, channels: F32, share: float) -> None:
    """Move every angle on by that share of its ring, as turning on the spot moves all bearings."""
    for c in range(len(channels)):
        if known.kind[c] == RING:
            channels[c] = moved(known, c, channels[c], share * (known.high[c] - known.low[c]))


@kernel
def is_familiar(known: Statistics, c: int, value: float) -> bool:
    margin = FAMILIAR * (known.most[c] - known.least[c])
    return known.kind[c] != LINE or known.least[c] - margin <= value <= known.most[c] + margin
