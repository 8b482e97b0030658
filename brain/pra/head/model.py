"""The event head, a model of one tick: sparse laws, and a network for what they miss."""

import numpy as np

from ballhound_core.arrays import F64, Learned
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.rng import generator
from ballhound_core.signals import reads
from brain.assembly import BrainAssembly
from brain.perception.memory import held
from brain.perception.model import DreamModel
from brain.pra.head.corrector import forward
from brain.pra.head.factors import describe_surprise, track_inverses
from brain.pra.head.laws import evaluate
from brain.pra.head.night import ENDS, FINAL, Head, consolidate, new_head, present
from brain.pra.settings import EventHeadSettings
from brain.settings import LINE

DRIFT_SHARE = 0.4  # of the latest tick, in the running mean of what the laws miss
STATIC_EVENTS, STATIC_JUMP = 15, 1.2  # white noise has a mean squared change of 2 variances


class EventHead(DreamModel):
    """What the laws miss may go on, as a ball that rolls does. An event's `drift` keeps it."""

    settings: EventHeadSettings
    head: Learned[Head]
    jump: Learned[F64]  # each channel's mean squared change

    frozen: bool = reads("frozen")

    def build(self, context: BrainAssembly) -> None:
        self.head = new_head(self.settings, self.memory, generator(context.life_seed, "corrector"))
        self.jump = np.zeros(context.axes["channels"])

    @kernel
    def learn(self) -> None:
        consolidate(self.settings, self.head, self.memory)

    @kernel
    def step(self) -> None:
        head, event, n = self.head, self.event, len(self.jump)
        values, output = head.factors.values, head.corrector.last.output[0]
        present(head, event, 0)
        forward(head.corrector, 1)
        for c in range(n + 1):
            head.correction[c], event.usual_error[c] = output[c] * head.missed[c], head.missed[c]
        for c in range(n):
            event.change[c] = evaluate(head.changes, c, values) + head.correction[c]
            event.drift[c] += DRIFT_SHARE * (head.correction[c] - event.drift[c])
        describe_surprise(head.factors, head.correction, head.missed)
        teaching = evaluate(head.signal, 0, values) + head.correction[n]
        event.terminated = held(self.memory.lasts) > 0 and output[n + ENDS] > 1
        if event.terminated:
            teaching = clip(output[n + FINAL], -1.0, 1.0) * head.final_size
        event.teaching = float(np.float32(teaching))  # as a memory would hold it

    @kernel
    def observe(self) -> None:
        lived, known = self.memory.latest, self.memory.statistics
        for c in range(len(self.jump) if self.head.nights else 0):
            lawless = lived.change[c] - self.event.change[c] + self.head.correction[c]
            lived.drift[c] += DRIFT_SHARE * (lawless - lived.drift[c])
        if self.frozen:
            return
        track_inverses(self.head.factors, lived.channels)
        for c, change in enumerate(lived.change):
            self.jump[c] += (change * change - self.jump[c]) / known.events
            if self.settings.ignore_static and known.events % STATIC_EVENTS == 0:
                known.static[c] = is_static(self, c)


@kernel
def is_static(model: EventHead, c: int) -> bool:
    """Whether a channel owes nothing to its past, and the signal owes nothing to it."""
    known, signal = model.memory.statistics, model.head.signal
    if known.kind[c] != LINE or model.jump[c] <= STATIC_JUMP * known.variance[c]:
        return False
    for k in range(signal.weight.shape[1]):
        along = signal.candidates[signal.chosen[0, k], 2]
        if signal.weight[0, k] != 0 and model.head.factors.channel[along] == c:
            return False
    return True
