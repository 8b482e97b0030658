"""The numbers that laws multiply, made from an event with no regard to what its channels mean."""

import math
from collections.abc import Iterator
from itertools import accumulate, chain, combinations_with_replacement, islice, product

import numpy as np

from ballhound_core.arrays import F32, F64, I64, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.records import Record
from brain.perception.memory import Event
from brain.perception.statistics import Statistics
from brain.settings import LINE, LOG, MOTION, RING

BENDS = 12  # places along a channel at which the signal's law may bend
MAX_CANDIDATES = 512
TINY = 1e-30
# Of a usual change: one of this size goes half way. A guessed one is unsure, so needs more, or a
# dreamer would be paid in full for creeping.
SEEN_STILL, GUESSED_STILL = 0.15, 0.7
WAVE_GAIN, COMMAND_GAIN, BEND_GAIN = 1.4, 1.5, 3  # each brings its factor to a size of about 1


class Factors(Record):
    known: Unsaved[Statistics]
    # `values` holds 1 and the state, and then each of these in turn.
    causes: Unsaved[int]
    bends: Unsaved[int]
    surprises: Unsaved[int]
    ways: Unsaved[int]
    values: Unsaved[F32]
    channel: Unsaved[I64]  # that each is made from; −1 for none

    inverse_power: F64  # over the life
    centre: F64  # at the last consolidation
    gain: F64
    inverse_gain: F64
    first_bend: F64
    bend_step: F64


def new_factors(known: Statistics, commands: int) -> Factors:
    kind = known.kind

    def owners(*counts: int) -> list[int]:
        """Each channel, as often as its kind gives a factor."""
        return np.repeat(range(len(kind)), np.take(counts, kind)).tolist()

    state, causing = [-1, *owners(1, 2, 2, 0)], owners(0, 0, 0, 1) + [-1] * commands
    groups = state, causing, owners(BENDS, BENDS, 0, 0), *[owners(1, 1, 1, 0)] * 2
    causes, bends, surprises, ways, size = accumulate(map(len, groups))
    kept = "inverse_power centre gain inverse_gain first_bend bend_step"
    return Factors(
        known=known,
        causes=causes,
        bends=bends,
        surprises=surprises,
        ways=ways,
        values=np.ones(size, np.float32),
        channel=np.array([*chain(*groups)]),
        **{name: np.zeros(len(kind)) for name in kept.split()},
    )


def degrees(factors: Factors) -> np.ndarray:
    """A bend counts double: a straight line also holds beyond what the life has met."""
    found = np.ones(len(factors.values))
    found[0], found[factors.bends :] = 0, 2
    return found


def change_terms(factors: Factors) -> np.ndarray:
    """A cause or none, times up to two numbers of the state."""
    state, causes = range(1, factors.causes), range(factors.causes, factors.bends)

    def simplest_first() -> Iterator[tuple[int, ...]]:
        yield from product([0], [0], range(factors.bends))
        yield from product(causes, [0], state)
        for cause in (0, *causes):
            yield from ((cause, *pair) for pair in combinations_with_replacement(state, 2))

    return np.array([*islice(simplest_first(), MAX_CANDIDATES)])


def signal_terms(factors: Factors) -> np.ndarray:
    """Bent lines along one channel, which may depend on the way that it goes, or a number of the
    state times a change that no law explains.

    A richer choice fits a young life's accidents, and the network then learns to exploit them.
    """
    owner = factors.channel
    inverses = [f for f in range(2, factors.causes) if owner[f] == owner[f - 1]]
    inverses = [f for f in inverses if factors.known.kind[owner[f]] == LOG]
    state = [f for f in range(factors.causes) if f not in inverses]
    bends = range(factors.bends, factors.surprises)
    surprises = product(range(factors.surprises, factors.ways), [0], state)
    ways = product(range(factors.ways, len(owner)), [0], [*state, *bends])
    own_ways = (term for term in ways if owner[term[2]] in (-1, owner[term[0]]))
    terms = chain(product([0], [0], [*state, *bends]), surprises, own_ways)
    return np.array([*islice(terms, MAX_CANDIDATES)])


@kernel
def track_inverses(factors: Factors, channels: F32) -> None:
    known = factors.known
    for c in range(len(channels)):
        if known.kind[c] == LOG:
            inverse = max(np.float64(channels[c]), known.low[c]) ** -2
            factors.inverse_power[c] += 1 / known.events * (inverse - factors.inverse_power[c])


@kernel
def rescale(factors: Factors) -> None:
    """Give each factor a size of about 1. Only a LINE has no zero of its own."""
    known = factors.known
    for c in range(len(known.kind)):
        factors.centre[c] = known.mean[c] if known.kind[c] == LINE else 0.0
        power = known.variance[c] + (known.mean[c] - factors.centre[c]) ** 2
        factors.gain[c] = 1 / math.sqrt(power) if power > TINY else 0.0
        if known.kind[c] == LOG:
            least = max(known.least[c], known.low[c])
            factors.inverse_gain[c] = 1 / math.sqrt(factors.inverse_power[c])
            factors.bend_step[c] = (max(known.most[c], least) / least) ** (1 / (BENDS + 1))
            factors.first_bend[c] = least * factors.bend_step[c]
        else:
            factors.bend_step[c] = (known.most[c] - known.least[c]) / (BENDS + 1)
            factors.first_bend[c] = known.least[c] + factors.bend_step[c]


@kernel
def describe(factors: Factors, event: Event) -> None:
    values, known = factors.values, factors.known
    state, cause, bend = 1, factors.causes, factors.bends
    for c in range(len(known.kind)):
        x, kind, place = event.channels[c], known.kind[c], factors.first_bend[c]
        scaled = (x - factors.centre[c]) * factors.gain[c]
        met = max(x, known.least[c])  # a bend says nothing of what lies beyond
        if kind == MOTION:
            values[cause], cause = scaled, cause + 1
        elif kind == RING:
            angle = np.float32(x * math.tau / (known.high[c] - known.low[c]))
            values[state], values[state + 1] = (
                WAVE_GAIN * math.cos(angle),
                WAVE_GAIN * math.sin(angle),
            )
            state += 2
        elif kind == LOG:
            values[state] = scaled
            values[state + 1] = factors.inverse_gain[c] / max(x, known.low[c])
            for k in range(bend, bend + BENDS):
                values[k] = BEND_GAIN * (1 - met / place) if met < place and place > 0 else 0.0
                place *= factors.bend_step[c]
            state, bend = state + 2, bend + BENDS
        else:
            values[state] = scaled
            for k in range(bend, bend + BENDS):
                values[k] = BEND_GAIN * max(place - met, 0.0) * factors.gain[c]
                place += factors.bend_step[c]
            state, bend = state + 1, bend + BENDS
    for k, command in enumerate(event.commands):
        values[cause + k] = COMMAND_GAIN * command


@kernel
def describe_outcome(
    factors: Factors, change: F32, jump: F64, lawless: F32, usual: F64, still: float
) -> None:
    """The factors that are known only with the tick's change, such as a ball's own motion.

    `jump` is each change's mean square, and `usual` the size of what the laws miss.
    """
    for k in range(factors.ways - factors.surprises):
        c = factors.channel[factors.ways + k]
        factors.values[factors.surprises + k] = lawless[c] / usual[c] if usual[c] > 0 else 0.0
        slight = still * math.sqrt(jump[c]) + TINY
        factors.values[factors.ways + k] = change[c] / (abs(change[c]) + slight)
