"""A dream model for any task: a line through the remembered events, weighted by their nearness."""

import numpy as np

from ballhound_core.arrays import F64, F64x2, F64x3, Learned
from ballhound_core.jit import kernel
from brain.perception import DreamModel
from brain.perception.memory import held

PLACES, RIDGE = 96, 0.05  # remembered moments, round each of which a line is fitted
REACH = 0.5  # deviations, within which an event counts for a place


class LocalLines(DreamModel):
    spread: Learned[F64]  # of each channel
    places: Learned[F64x2]
    lines: Learned[F64x3]  # place, term, outcome: each channel's change, and then the teaching

    def build(self, context):
        channels, commands = context.axes["channels"], context.axes["commands"]
        self.spread, self.places = np.ones(channels), np.zeros((PLACES, channels))
        self.lines = np.zeros((PLACES, channels + commands + 1, channels + 1))

    @kernel
    def learn(self):
        events, n = self.memory.events, held(self.memory.events)
        self.spread[:] = np.sqrt(self.memory.statistics.variance) + 1e-6
        moments = events.channels[:n] / self.spread
        outcomes = np.column_stack((events.change[:n], events.teaching[:n])).astype(np.float64)
        for k in range(PLACES):
            self.places[k] = moments[k * n // PLACES]
            gaps = moments - self.places[k]
            terms = np.column_stack((gaps, events.commands[:n], np.ones(n)))
            weighted = terms.T / (1 + (gaps**2).sum(axis=1) / REACH**2) ** 2
            overlap = weighted @ terms + RIDGE * np.eye(len(weighted))
            self.lines[k] = np.linalg.solve(overlap, weighted @ outcomes)

    @kernel
    def step(self):
        gaps = self.event.channels / self.spread - self.places
        k = np.argmin((gaps**2).sum(axis=1))
        outcome = np.append(np.append(gaps[k], self.event.commands), 1.0) @ self.lines[k]
        self.event.change[:], self.event.teaching = outcome[:-1], outcome[-1]
