"""The laws by day. What they miss may go on, as a ball that rolls does: `drift` keeps it."""

import numpy as np

from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from brain.perception.memory import Event, Recollection, held
from brain.perception.statistics import next_drift
from brain.pra.dense import forward
from brain.pra.dreaming.laws.factors import GUESSED_STILL, describe_outcome, track_inverses
from brain.pra.dreaming.laws.night import ENDS, FINAL, Head, present
from brain.pra.dreaming.laws.sparse import evaluate
from brain.settings import LINE

DRIFT_SHARE = 0.4  # of the latest tick, in the running mean of what the laws miss
STATIC_EVENTS, STATIC_JUMP = 15, 1.2  # white noise has a mean squared change of 2 variances


@kernel
def predict(head: Head, memory: Recollection, event: Event) -> None:
    values, output, n = head.factors.values, head.corrector.last.output[0], len(head.jump)
    present(head, event, 0)
    forward(head.corrector, 1, False)
    for c in range(n + 1):
        head.correction[c], event.usual_error[c] = output[c] * head.missed[c], head.missed[c]
    for c in range(n):
        event.change[c] = evaluate(head.changes, c, values) + head.correction[c]
        move_drift(head, event, c, head.correction[c])
    describe_outcome(
        head.factors, event.change, head.jump, head.correction, head.missed, GUESSED_STILL
    )
    teaching = evaluate(head.signal, 0, values) + head.correction[n]
    event.terminated = held(memory.lasts) > 0 and output[n + ENDS] > 1
    if event.terminated:
        teaching = clip(output[n + FINAL], -1.0, 1.0) * head.final_size
    event.teaching = float(np.float32(teaching))  # as a memory would hold it


@kernel
def follow_drift(head: Head, lived: Event, guess: Event) -> None:
    for c in range(len(head.jump) if head.nights else 0):
        move_drift(head, lived, c, lived.change[c] - guess.change[c] + head.correction[c])


@kernel
def move_drift(head: Head, event: Event, c: int, lawless: float) -> None:
    mean = event.drift[c] + DRIFT_SHARE * (lawless - event.drift[c])
    event.drift[c] = next_drift(head.factors.known, c, event.drift[c], event.change[c], mean)


@kernel
def track(head: Head, memory: Recollection) -> None:
    lived, known = memory.latest, memory.statistics
    track_inverses(head.factors, lived.channels)
    for c, change in enumerate(lived.change):
        head.jump[c] += (change * change - head.jump[c]) / known.events
        if known.events % STATIC_EVENTS == 0:
            known.static[c] = is_static(head, c)


@kernel
def is_static(head: Head, c: int) -> bool:
    """Whether a channel owes nothing to its past, and the signal owes nothing to it."""
    known, signal = head.factors.known, head.signal
    if known.kind[c] != LINE or head.jump[c] <= STATIC_JUMP * known.variance[c]:
        return False
    for k in range(signal.weight.shape[1]):
        along = signal.candidates[signal.chosen[0, k], 2]
        if signal.weight[0, k] != 0 and head.factors.channel[along] == c:
            return False
    return True
