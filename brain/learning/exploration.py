"""Exploration: slow noise, opposite in opposed pools, so that the body has time to answer it."""

import numpy as np

from ballhound_core.arrays import F32, F64, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.numerics import wander
from ballhound_core.parts import Part
from ballhound_core.rng import Rng
from ballhound_core.signals import reads
from brain.assembly import BrainAssembly
from brain.network.settings import MOTOR, SnnSettings
from brain.settings import MotorSettings


class Exploration(Part):
    settings: MotorSettings
    snn: SnnSettings
    rng: Rng
    noise: F64  # an Ornstein–Uhlenbeck process for each command
    strength: Unsaved[F64]  # mV
    currents: Unsaved[F32]  # of the motor neurons

    frozen: bool = reads("frozen")
    asleep: bool = reads("asleep")
    pace: float = reads("pace")

    def build(self, context: BrainAssembly) -> None:
        self.rng = context.rng("exploration")
        self.strength = np.array([command.exploration for command in context.anatomy.commands])
        self.noise = np.zeros_like(self.strength)
        self.currents = context.net.exploration[context.anatomy.layers[MOTOR][0] :]

    @kernel
    def step(self) -> None:
        pool, share = self.snn.motor_pool, self.pace**self.settings.calming
        share *= self.settings.dream_exploration if self.asleep else 1.0
        for c in range(len(self.noise)):
            current = 0.0
            if not self.frozen:
                self.noise[c] = wander(self.rng, self.noise[c], self.settings.exploration_tau)
                current = share * self.strength[c] * self.noise[c]
            for i in range(2 * c * pool, (2 * c + 1) * pool):
                self.currents[i], self.currents[pool + i] = current, -current
