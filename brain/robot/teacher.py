"""The teaching signal: reward and prediction error, combined."""

import math

from ballhound_core import task_pe
from ballhound_core.errors import InputError
from ballhound_core.jit import kernel
from ballhound_core.parts import Part
from ballhound_core.signals import reads, writes
from brain.assembly import BrainAssembly
from brain.settings import BrainSettings, SignalSettings


class Teacher(Part):
    settings: BrainSettings
    pe: task_pe.TaskPe
    was_unseen: bool = False

    reward: float = reads("reward")
    distance: float = reads("believed_distance")
    ball_unseen: bool = reads("ball_unseen")
    told_error: float = reads("task_error", optional=True)
    model_error: float = reads("model_error", optional=True)
    guessing: float = reads("guessing", optional=True)
    drive: float = reads("drive", optional=True)
    felt_error: float = writes("felt_error", "The task PE by the robot's own senses", log=False)
    error: float = writes("task_pe", "The task PE that teaches")
    combined: float = writes("combined", "Reward and PE together", log=False)
    unpaid: bool = writes("unpaid", "Only curiosity has brought a gain so far", log=False)
    paused: bool = writes("paused", "Nothing should be learned now", log=False)

    def build(self, context: BrainAssembly) -> None:
        if not (self.settings.signal.from_task or "model_error" in context.signals):
            raise InputError("signal.error is world_model, but sleep.model writes no model_error")
        self.pe, self.unpaid = task_pe.new_task_pe(self.settings.task_pe), True

    @kernel
    def end_episode(self) -> None:
        self.unpaid &= self.reward <= 0
        self.combined = (
            self.settings.signal.use_reward * self.reward / self.settings.snn.window_steps
        )

    @kernel
    def reset(self) -> None:
        self.pe.count, self.was_unseen = 0, False
        self.error = self.felt_error = 0.0

    @kernel
    def step(self) -> None:
        settings, signal, blind = self.settings, self.settings.signal, math.isnan(self.distance)
        unseen = self.ball_unseen or self.guessing > 0
        if unseen != self.was_unseen:  # no departure may span a belief and a sighting
            self.pe.count, self.was_unseen = 0, unseen
        self.paused = self.guessing > 0 or (unseen and not signal.while_unseen)
        if blind:
            self.pe.value, self.pe.count = 0.0, 0
        else:
            task_pe.update(settings.task_pe, self.pe, self.distance)
        self.felt_error = self.pe.value
        told = not math.isnan(self.told_error)
        self.error = self.told_error if told else self.felt_error
        self.unpaid &= self.reward <= 0 and self.error >= 0
        if blind and not (told or settings.has_senses):
            error = -known(self.drive)  # with nothing to seek, curiosity teaches
        elif not signal.from_task:
            error = min(known(self.model_error), task_pe.LIMIT)
        else:
            error = self.error if told or not self.ball_unseen else 0.0  # a belief teaches nothing
        reward = self.reward + signal.drive_weight * known(self.drive)
        self.combined = combine(signal, reward, error)


@kernel
def known(value: float) -> float:
    return 0.0 if math.isnan(value) else value


@kernel
def combine(signal: SignalSettings, reward: float, error: float) -> float:
    reward = reward if signal.use_reward else 0.0
    if abs(error) <= task_pe.GATE:
        return reward
    return signal.reward_weight * reward - (1.0 - signal.reward_weight) * error
