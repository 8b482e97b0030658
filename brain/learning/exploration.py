"""Exploration: slow noise, opposite in opposed pools, so that the body has time to answer it.

Each noise is an Ornstein–Uhlenbeck process.
"""

import numpy as np

from ballhound_core.arrays import F32, F64, Learned, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.numerics import wander
from ballhound_core.parts import Part
from ballhound_core.rng import Rng, uniform
from ballhound_core.settings import STEP_SECONDS
from ballhound_core.signals import reads, writes
from brain.assembly import BrainAssembly
from brain.network.settings import MOTOR, SnnSettings
from brain.settings import MotorSettings

MOOD_STEPS = 1000  # after which restlessness is drawn afresh, so that every scale of it is tried
MOOD_TAUS = (0.15, 4.5)  # s


class Exploration(Part):
    settings: MotorSettings
    snn: SnnSettings
    rng: Rng
    restless: F64  # slower noise, which only the waking body gets
    mood: float = 0.0  # its strength, as a multiple of the other's
    mood_tau: float = 1.0
    age: Learned[int] = 0  # waking steps since the world last changed
    known_upheavals: Learned[int] = 0
    upheavals: Unsaved[F64]
    strength: Unsaved[F64]  # mV
    currents: Unsaved[F32]  # of the motor neurons

    noise: F64 = writes("noise", "Of unit variance, for each command", shape="commands", log=False)
    frozen: bool = reads("frozen")
    asleep: bool = reads("asleep")
    pace: float = reads("pace")

    def build(self, context: BrainAssembly) -> None:
        self.rng = context.rng("exploration")
        self.strength = np.array([command.exploration for command in context.anatomy.commands])
        self.upheavals = context.view("upheavals")
        self.restless = np.zeros_like(self.strength)
        self.every = self.snn.window_steps
        self.currents = context.net.exploration[context.anatomy.layers[MOTOR][0] :]

    @kernel
    def step(self) -> None:
        pool, share = self.snn.motor_pool, self.pace**self.settings.calming
        share *= self.settings.dream_exploration if self.asleep else 1.0
        restless = self.settings.restlessness > 0 and not (self.asleep or self.frozen)
        if restless:
            change_mood(self)
        for c in range(len(self.noise)):
            current, tau = 0.0, self.settings.exploration_tau
            if not self.frozen:
                self.noise[c] = wander(self.rng, self.noise[c], max(tau / self.every, STEP_SECONDS))
                current = share * self.strength[c] * self.noise[c]
            if restless:
                self.restless[c] = wander(self.rng, self.restless[c], self.mood_tau / self.every)
                current += self.mood * self.strength[c] * self.restless[c]
            for i in range(2 * c * pool, (2 * c + 1) * pool):
                self.currents[i], self.currents[pool + i] = current, -current


@kernel
def change_mood(part: Exploration) -> None:
    if part.upheavals[0] > part.known_upheavals:  # a changed world must be searched again
        part.age, part.known_upheavals = 0, int(part.upheavals[0])
    if part.age % MOOD_STEPS < part.every:
        calm = 1 + part.age * STEP_SECONDS / part.settings.restless_youth
        part.mood = part.settings.restlessness * uniform(part.rng) ** 2 / calm
        part.mood_tau = MOOD_TAUS[0] * (MOOD_TAUS[1] / MOOD_TAUS[0]) ** uniform(part.rng)
    part.age += part.every
