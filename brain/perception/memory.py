"""Events, and the memory of them. An event is one tick of a life or of a dream."""

from typing import Self

import numpy as np

from ballhound_core.arrays import F32, F64, F32x2, Learned, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.records import Record
from ballhound_core.rng import Rng, below, uniform
from brain.anatomy import Anatomy
from brain.perception.statistics import Statistics, turn
from brain.settings import MOTION, BrainSettings

MILESTONES = 256  # episodes' first events that are remembered, and as many last ones
SHELVED = 2048  # events of a former world
VARIED_ENDS = 0.75  # the rest are recalled as they were, and outweigh a refuted guess


class Event(Record):
    channels: F32  # at its start
    commands: F32  # their mean over it
    drift: F32  # a number for each channel, in which a model may keep what it knows of the past
    change: F32  # of each channel
    teaching: float = 0.0
    terminated: bool = False
    usual_error: Unsaved[F64]  # of a guess's changes and teaching: a smaller one is no surprise

    @classmethod
    def of(cls, channels: int, commands: int) -> Self:
        start, drift, change = np.zeros((3, channels), np.float32)
        given, usual = np.zeros(commands, np.float32), np.zeros(channels + 1)
        return cls(channels=start, commands=given, drift=drift, change=change, usual_error=usual)


class Memory(Record):
    """A row for each event until there is no room, and then a random sample: reservoir sampling."""

    channels: F32x2
    commands: F32x2
    drift: F32x2
    change: F32x2
    teaching: F32
    offered: int = 0
    turnover: Unsaved[int] = (
        8  # times its size: the age at which a row has most likely been replaced
    )

    @classmethod
    def of(cls, size: int, channels: int, commands: int) -> Self:
        start, drift, change = np.zeros((3, size, channels), np.float32)
        given, teaching = np.zeros((size, commands), np.float32), np.zeros(size, np.float32)
        return cls(channels=start, commands=given, drift=drift, change=change, teaching=teaching)


class Recollection(Record):
    """All that is remembered. No event spans a reset, or a moment at which a channel was stale."""

    events: Learned[Memory]
    former: Learned[Memory]  # of the world before it last changed
    firsts: Learned[Memory]  # of episodes
    lasts: Learned[Memory]  # of those that terminated. They have no change.
    statistics: Learned[Statistics]
    rng: Learned[Rng]
    consolidated: Learned[int] = 0  # `events.offered` at the last night
    upheavals: Learned[int] = 0  # times that the world was found changed, and the events dropped
    drift_gain: Learned[F64]  # by which the policy hears each `drift`; 0 if it need not
    latest: Event  # the tick in progress

    @classmethod
    def of(cls, settings: BrainSettings, anatomy: Anatomy, rng: Rng) -> Self:
        shape = len(anatomy.channels), len(anatomy.commands)
        events = Memory.of(settings.world_model.event_head.memory, *shape)
        events.turnover = 1  # the latest events matter most, since the policy has moved on
        return cls(
            events=events,
            former=Memory.of(min(SHELVED, len(events.teaching)), *shape),
            firsts=Memory.of(MILESTONES, *shape),
            lasts=Memory.of(MILESTONES, *shape),
            statistics=Statistics.of(
                anatomy.channels, settings.coding, settings.world_model.traces
            ),
            rng=rng,
            drift_gain=np.zeros(shape[0]),
            latest=Event.of(*shape),
        )


@kernel
def held(memory: Memory) -> int:
    """The rows in use."""
    return min(max(memory.offered, 0), len(memory.teaching))


@kernel
def offer(memory: Memory, event: Event, rng: Rng) -> None:
    size, row = len(memory.teaching), held(memory)
    memory.offered += 1
    if row == size:
        row = below(rng, min(memory.offered, memory.turnover * size))
    if row < size:
        copy(event.channels, memory.channels[row])
        copy(event.commands, memory.commands[row])
        copy(event.drift, memory.drift[row])
        copy(event.change, memory.change[row])
        memory.teaching[row] = event.teaching


@kernel
def load(memory: Memory, row: int, event: Event) -> None:
    copy(memory.channels[row], event.channels)
    copy(memory.commands[row], event.commands)
    copy(memory.drift[row], event.drift)
    copy(memory.change[row], event.change)
    event.teaching = memory.teaching[row]


@kernel
def recall(memory: Memory, rng: Rng, event: Event) -> None:
    load(memory, below(rng, held(memory)), event)


@kernel
def recall_end(memory: Recollection, rng: Rng, event: Event) -> None:
    """Ends are rare. So until life refutes it, each holds however the body faces and moves."""
    recall(memory.lasts, rng, event)
    if uniform(rng) < VARIED_ENDS:
        vary(memory, rng, event)


@kernel
def vary(memory: Recollection, rng: Rng, event: Event) -> None:
    """The same place, with the body facing any way, and moving as in some other event."""
    events, known = memory.events, memory.statistics
    turn(known, event.channels, uniform(rng))
    if known.kind[0] == MOTION:
        other = below(rng, held(events))
        copy(events.commands[other], event.commands)
        for c in range(len(known.kind)):
            event.drift[c] += (1 - known.still[c]) * (events.drift[other, c] - event.drift[c])
            if known.kind[c] == MOTION:
                event.channels[c] = events.channels[other, c]


@kernel
def copy(source: F32, target: F32) -> None:
    for i in range(len(target)):
        target[i] = source[i]
