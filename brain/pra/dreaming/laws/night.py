"""The laws by night: they are fitted afresh, and the corrector learns what they miss."""

import math

import numpy as np

from ballhound_core.arrays import F32, F64, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.records import Record
from ballhound_core.rng import uniform
from brain.perception.memory import Event, Recollection, held, load, recall, recall_end, vary
from brain.perception.statistics import usual_drift
from brain.pra.dense import Dense, forward, learn, new_dense
from brain.pra.dreaming.laws.factors import (
    MAX_CANDIDATES,
    SEEN_STILL,
    Factors,
    change_terms,
    degrees,
    describe,
    describe_outcome,
    new_factors,
    rescale,
    signal_terms,
)
from brain.pra.dreaming.laws.sparse import SAMPLE, Laws, evaluate, fit, new_laws, show
from brain.pra.settings import EventHeadSettings

BATCH, RATE = 32, 0.002  # the corrector's
FEW_EVENTS = 2000  # with fewer, the corrector is taught less, or it would learn their accidents
ENDS, FINAL = 1, 2  # the corrector's outputs after the signal: the episode's end, and its signal
ENDS_IN_BATCH = 3  # however rare they are in life
FINAL_WEIGHT = 12.0  # or those few rows would hardly shape the hidden layers
FOILS, FOIL_WEIGHT = 8, 3.0  # other events, varied as ends are: or whatever is unusual would be one
FARTHEST_DRIFT = 6.0  # usual errors; a kick may be hundreds


class Head(Record):
    factors: Factors
    changes: Laws
    signal: Laws
    corrector: Dense
    missed: F64  # the laws' usual error, for each change and the signal
    jump: F64  # each channel's mean squared change
    final_size: float = 0.0  # of the largest signal that has ended an episode
    nights: int = 0

    recalled: Unsaved[Event]
    correction: Unsaved[F32]  # what the laws miss, of each change and the signal


def new_head(settings: EventHeadSettings, memory: Recollection, rng: np.random.Generator) -> Head:
    channels, commands = len(memory.latest.channels), len(memory.latest.commands)
    factors = new_factors(memory.statistics, commands)
    return Head(
        factors=factors,
        changes=new_laws(change_terms(factors), degrees(factors), channels, settings.terms),
        signal=new_laws(signal_terms(factors), degrees(factors), 1, settings.terms),
        corrector=new_dense((BATCH, factors.bends + channels, channels + FINAL + 1), rng),
        missed=np.zeros(channels + 1),
        jump=np.zeros(channels),
        recalled=Event.of(channels, commands),
        correction=np.zeros(channels + 1, np.float32),
    )


@kernel
def present(head: Head, event: Event, row: int) -> None:
    """Make an event's factors, and a row of the corrector's inputs."""
    factors, inputs = head.factors, head.corrector.inputs[row]
    describe(factors, event)
    for i in range(factors.bends):
        inputs[i] = factors.values[i]
    for c, drift in enumerate(event.drift):
        usual = usual_drift(factors.known, c, head.missed[c])
        relative = drift / usual if usual > 0 else 0.0
        inputs[factors.bends + c] = clip(relative, -FARTHEST_DRIFT, FARTHEST_DRIFT) / 2


@kernel
def consolidate(head: Head, memory: Recollection, batches: int) -> None:
    head.nights += 1
    for teaching in memory.lasts.teaching[: held(memory.lasts)]:
        head.final_size = max(head.final_size, abs(teaching))
    rescale(head.factors)
    _fit_laws(head, memory)
    batches = round(batches * held(memory.events) / (held(memory.events) + FEW_EVENTS))
    for batch in range(batches):
        _train(head, memory, RATE * min(1.0, 2 * (1 - batch / batches)))


@kernel
def _fit_laws(head: Head, memory: Recollection) -> None:
    factors, event, rows = head.factors, head.recalled, min(held(memory.events), SAMPLE)
    for row in range(rows):
        _sample(head, memory, row, rows)
        show(head.changes, row, factors.values, event.change)
    for c in range(len(event.change)):
        head.missed[c] = fit(head.changes, c, rows, _own_cause(factors, c))
    for row in range(rows):
        _sample(head, memory, row, rows)
        _find_surprise(head, event)
        head.correction[-1] = event.teaching
        show(head.signal, row, factors.values, head.correction[-1:])
    head.missed[-1] = fit(head.signal, 0, rows, 0)  # the constant


@kernel
def _sample(head: Head, memory: Recollection, row: int, rows: int) -> None:
    """Recall and describe an event from that share of the memory."""
    events = held(memory.events)
    load(memory.events, int((row + uniform(memory.rng)) * events / rows) % events, head.recalled)
    describe(head.factors, head.recalled)


@kernel
def _own_cause(factors: Factors, c: int) -> int:
    """The body's motion fades unless it is driven: neither term shows without the other."""
    for f in range(factors.causes, min(factors.bends, MAX_CANDIDATES)):
        if factors.channel[f] == c:
            return f  # the first candidates are the factors themselves
    return -1


@kernel
def _train(head: Head, memory: Recollection, rate: float) -> None:
    last, event, n = head.corrector.last, head.recalled, len(head.recalled.change)
    ends, foils = (ENDS_IN_BATCH, FOILS) if held(memory.lasts) else (0, 0)
    for row in range(BATCH):
        if row < ends:
            recall_end(memory, memory.rng, event)
        else:
            recall(memory.events, memory.rng, event)
        if ends <= row < ends + foils:
            vary(memory, memory.rng, event)
        present(head, event, row)
        _targets(head, event, last.error[row])
        last.error[row, n + FINAL] = event.teaching / head.final_size if head.final_size else 0.0
    forward(head.corrector, BATCH, False)
    for row in range(BATCH):
        ended, error, output = row < ends, last.error[row], last.output[row]
        foil = ends <= row < ends + foils
        for c in range(n + 1):
            error[c] = 0.0 if ended or foil else output[c] - error[c]
        belief = 1 / (1 + math.exp(min(4 - 4 * output[n + ENDS], 20.0)))  # a half at an output of 1
        error[n + ENDS] = 4 * (belief - ended) * (FOIL_WEIGHT if foil else 1.0)
        error[n + FINAL] = FINAL_WEIGHT * (output[n + FINAL] - error[n + FINAL]) * ended
    learn(head.corrector, rate, 0.0)


@kernel
def _find_surprise(head: Head, event: Event) -> None:
    """Leave what the laws miss of the event just described in `correction`, and in its factors."""
    for c, change in enumerate(event.change):
        head.correction[c] = change - evaluate(head.changes, c, head.factors.values)
    describe_outcome(
        head.factors, event.change, head.jump, head.correction, head.missed, SEEN_STILL
    )


@kernel
def _targets(head: Head, event: Event, targets: F32) -> None:
    """The same with the signal, in units of the laws' usual error."""
    _find_surprise(head, event)
    head.correction[-1] = event.teaching - evaluate(head.signal, 0, head.factors.values)
    for c in range(len(head.missed)):
        targets[c] = head.correction[c] / head.missed[c] if head.missed[c] > 0 else 0.0
