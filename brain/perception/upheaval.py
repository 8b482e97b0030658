"""How a brain finds that its world has changed, and what it then forgets or recalls."""

from typing import Self

import numpy as np

from ballhound_core.arrays import F64, F64x2, Learned, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.records import Record
from brain.perception.memory import Event, Recollection, held, load, offer

TINY = 1e-9  # keeps a fading doubt from going subnormal
DOUBT_LIMIT = 0.75  # the share of the latest telling ticks that must contradict the model
CHANGE_TICKS, TEACHING_TICKS = 45, 80  # so many of them
LATELY_TICKS = 30  # of the running mean from which an outcome swings
USUAL_TICKS = 2000  # far more, so that a changed world does not become the usual at once
TELLING = 0.4  # of the usual error, which a few wild ticks inflate
DOUBTFUL_EVENTS = 200  # the last before an upheaval, which may be of either world
PRIZE = 10.0  # usual errors, over which an episode's last teaching is one
SURE_PRIZES, MISSES = 6, 2  # episodes in a row with one, and then without
PROMISES = 60  # ticks of those on which the model must have foretold one, or the body just failed
NONE = -1


class Doubt(Record):
    shares: Learned[F64]  # for each change, and for the teaching
    lately: F64x2  # their running means: the real, and the guessed
    missed: F64  # their mean gap, for a model that states no usual error
    ticks: int = 0
    refuted: Learned[int] = NONE  # the one of them that last showed a changed world
    prizes: int = 0  # episodes in a row that ended in one
    misses: int = 0  # and those since
    promised: int = 0  # ticks since
    leaving: Unsaved[Event]
    returning: Unsaved[Event]

    @classmethod
    def of(cls, channels: int, commands: int) -> Self:
        return cls(
            shares=np.zeros(channels + 1),
            lately=np.zeros((2, channels + 1)),
            missed=np.zeros(channels + 1),
            leaving=Event.of(channels, commands),
            returning=Event.of(channels, commands),
        )


@kernel
def is_contradicted(doubt: Doubt, lived: Event, guess: Event) -> bool:
    """Whether some outcome keeps going the opposite way to the guess, by a telling amount.

    Only swings tell: in an orbit a reversed cause and a sound one can cancel, and a robot that is
    stuck shows one mistake over and over. The teaching must also have the wrong sign itself.
    """
    lately, most = doubt.lately, 0.0
    doubt.ticks += 1
    for c, stated in enumerate(guess.usual_error):
        changes = c < len(lived.change)
        real = lived.change[c] if changes else lived.teaching
        guessed = guess.change[c] if changes else guess.teaching
        gap = TINY + abs(real - guessed)
        doubt.missed[c] += (gap - doubt.missed[c]) / min(doubt.ticks, USUAL_TICKS)
        usual = stated or doubt.missed[c]
        lately[0, c] += (TINY + real - lately[0, c]) / LATELY_TICKS
        lately[1, c] += (TINY + guessed - lately[1, c]) / LATELY_TICKS
        swings = real - lately[0, c], guessed - lately[1, c]
        telling = min(abs(swings[0]), abs(swings[1])) > TELLING * usual and real != 0
        if changes:
            real, guessed = swings
        else:
            telling &= min(abs(real), abs(guessed)) > usual
        if telling and not guess.terminated:
            span = CHANGE_TICKS if changes else TEACHING_TICKS
            doubt.shares[c] += (TINY + (real * guessed < 0) - doubt.shares[c]) / span
        most = max(most, doubt.shares[c])
    return most > DOUBT_LIMIT


@kernel
def change_worlds(doubt: Doubt, memory: Recollection, recalling: bool) -> None:
    """A sample of the events is shelved. If the same outcome is reversed again, it comes back."""
    events, former, refuted = memory.events, memory.former, int(np.argmax(doubt.shares))
    sure = max(held(events) - DOUBTFUL_EVENTS, 0)
    shelved = min(sure, len(former.teaching))
    recalled = held(former) if recalling and refuted == doubt.refuted else 0
    forget(memory)
    for row in range(max(shelved, recalled)):  # each row is read before it is written
        load(events, row * sure // shelved if row < shelved else 0, doubt.leaving)
        load(former, row, doubt.returning)
        if row < shelved:
            offer(former, doubt.leaving, memory.rng)
        if row < recalled:
            offer(events, doubt.returning, memory.rng)
    doubt.shares[:], doubt.refuted = 0, refuted


@kernel
def forget(memory: Recollection) -> None:
    memory.events.offered = memory.former.offered = memory.lasts.offered = memory.consolidated = 0
    memory.upheavals += 1


@kernel
def is_prize(terminated: bool, teaching: float, guess: Event) -> bool:
    return terminated and teaching > PRIZE * guess.usual_error[-1] > 0


@kernel
def count_end(doubt: Doubt, memory: Recollection, prize: bool) -> None:
    """When a sure prize keeps failing to come, its place is forgotten, but not the world's ways."""
    if prize:
        doubt.prizes, doubt.misses, doubt.promised = 1 + doubt.prizes * (doubt.misses == 0), 0, 0
        return
    doubt.misses += 1
    if doubt.prizes >= SURE_PRIZES and doubt.misses >= MISSES and doubt.promised >= PROMISES:
        memory.lasts.offered = doubt.prizes = 0
        memory.upheavals += 1
