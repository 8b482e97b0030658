"""A dream model of the ball task: least squares on products of the moment and its causes."""

import math

import numpy as np

from ballhound_core.arrays import F64x2, Learned
from ballhound_core.jit import kernel
from brain.perception import DreamModel
from brain.perception.memory import held, load

PLACES = np.geomspace(0.35, 6, 9)  # m, at which the teaching signal may bend
TERMS = 5 * 5 + len(PLACES)
RIDGE = 0.1


class Regression(DreamModel):
    weights: Learned[F64x2]  # term, outcome: each channel's change, and then the teaching

    def build(self, context):
        self.weights = np.zeros((TERMS, context.axes["channels"] + 1))

    @kernel
    def learn(self):
        events, event = self.memory.events, self.event
        overlap, agreement = RIDGE * np.eye(TERMS), np.zeros_like(self.weights)
        for row in range(held(events)):
            load(events, row, event)
            x = terms(event)
            overlap += np.outer(x, x)
            agreement += np.outer(x, np.append(event.change, event.teaching))
        self.weights[:, :-1] = fit(overlap, agreement[:, :-1], 0, 25)
        self.weights[:, -1:] = fit(overlap, agreement[:, -1:], 25, TERMS)

    @kernel
    def step(self):
        outcome = terms(self.event) @ self.weights
        self.event.change[:], self.event.teaching = outcome[:-1], outcome[-1]


@kernel
def fit(overlap, agreement, first, end):
    """With those terms alone."""
    weights = np.zeros(agreement.shape)
    weights[first:end] = np.linalg.solve(overlap[first:end, first:end], agreement[first:end])
    return weights


@kernel
def terms(event):
    speed, turn, heading, distance = event.channels
    cos, sin, distance = (
        math.cos(math.pi * heading),
        math.sin(math.pi * heading),
        max(distance, 0.3),
    )
    causes = np.array([1, speed, turn, event.commands[0], event.commands[1]])
    products = np.outer(causes, np.array([1, cos, sin, cos / distance, sin / distance]))
    gaps = np.log(min(distance, PLACES[-1]) / PLACES) / math.log(PLACES[1] / PLACES[0])
    return np.append(products, np.maximum(1 - np.abs(gaps), 0))
