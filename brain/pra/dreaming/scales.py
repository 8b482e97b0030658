"""The units in which frames see an event. Each night measures them again."""

import math
from typing import Self

import numpy as np

from ballhound_core.arrays import F32, F64, U8, F32x2
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.records import Record
from brain.perception.memory import Memory, Recollection, held
from brain.perception.statistics import is_on_off, usual_drift

SAMPLE = 1024  # events that a measurement looks at
TAIL = 3.0  # deviations, beyond which a value counts for no more: a footfall may be hundreds
UNCHANGING = 1e-6  # of a channel's deviation: that of its changes, if it has had none
SETTLED, SHARE = 300, 0.2  # events after which a night moves the scales by only that share


class Scale(Record):
    mean: F64
    deviation: F64

    @classmethod
    def of(cls, size: int) -> Self:
        return cls(mean=np.zeros(size), deviation=np.ones(size))


class Scales(Record):
    channels: Scale
    change: Scale
    teaching: Scale
    final: Scale  # the teaching that ends an episode
    bounds: F32x2  # the least and the most of those two
    drift: F64  # its usual size
    weight: F64  # of each channel: low for one that owes little to its past
    on_off: U8  # it has only been 0 or 1, so its next value is drawn and not averaged

    @classmethod
    def of(cls, channels: int) -> Self:
        return cls(
            channels=Scale.of(channels),
            change=Scale.of(channels),
            teaching=Scale.of(1),
            final=Scale.of(1),
            bounds=np.zeros((2, 2), np.float32),
            drift=np.ones(channels),
            weight=np.ones(channels),
            on_off=np.zeros(channels, np.uint8),
        )


@kernel
def measure(scales: Scales, memory: Recollection, least_weight: float) -> None:
    events, known = memory.events, memory.statistics
    rows, share = held(events), 1.0 if held(events) < SETTLED else SHARE
    for c in range(len(scales.weight)):
        follow(scales.channels, c, events.channels[:rows, c], share)
        follow(scales.change, c, events.change[:rows, c], share)
        if known.still[c] == 1:  # such as a target, which must then stand still in dreams too
            scales.change.deviation[c] = UNCHANGING * scales.channels.deviation[c]
        scales.drift[c] = usual_drift(known, c, scales.change.deviation[c]) or 1.0
        scales.on_off[c] = is_on_off(known.mean[c], known.variance[c]) and known.variance[c] > 0
        if scales.on_off[c]:
            scales.channels.deviation[c] = 0.5
        jump = scales.change.deviation[c] / scales.channels.deviation[c]
        persistence = 1 - jump**2 / 2  # its autocorrelation
        scales.weight[c] = 1.0 if scales.on_off[c] else clip(persistence, least_weight or 1.0, 1.0)
    measure_teaching(scales.teaching, scales.bounds[0], events, share)
    measure_teaching(scales.final, scales.bounds[1], memory.lasts, share)


@kernel
def measure_teaching(scale: Scale, bounds: F32, memory: Memory, share: float) -> None:
    if held(memory):
        teaching = memory.teaching[: held(memory)]
        follow(scale, 0, teaching, share)
        bounds[0], bounds[1] = teaching[np.argmin(teaching)], teaching[np.argmax(teaching)]


@kernel
def follow(scale: Scale, c: int, values: F32, share: float) -> None:
    sample = values[:: len(values) // SAMPLE + 1]
    mean, deviation = winsorised(sample, -math.inf, math.inf)
    mean, deviation = winsorised(sample, mean - TAIL * deviation, mean + TAIL * deviation)
    scale.mean[c] += share * (mean - scale.mean[c])
    if deviation > 1e-6 * abs(mean):
        scale.deviation[c] += share * (deviation - scale.deviation[c])


@kernel
def winsorised(values: F32, low: float, high: float) -> tuple[float, float]:
    total = squares = 0.0
    for value in values:
        total += clip(np.float64(value), low, high) / len(values)
    for value in values:
        squares += (clip(np.float64(value), low, high) - total) ** 2
    return total, math.sqrt(squares / len(values))
