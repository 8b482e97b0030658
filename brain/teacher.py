"""The teaching signal: reward and prediction error, combined."""

import math

from ballhound_core import task_pe
from ballhound_core.jit import kernel
from ballhound_core.parts import Part
from ballhound_core.schedule import Schedule, run
from ballhound_core.signals import reads, writes
from brain.belief import Belief
from brain.critic import Critic
from brain.mind import Mind
from brain.rules import Rule
from brain.settings import BrainSettings, SignalSettings


class Teacher(Part):
    settings: BrainSettings
    belief: Belief
    pe: task_pe.TaskPe
    forget: Schedule
    was_unseen: bool = False

    frozen: bool = reads("frozen")
    reward: float = reads("reward")
    told_error: float = reads("task_error", optional=True)
    model_error: float = reads("model_error", optional=True)
    guessing: float = reads("guessing", optional=True)
    drive: float = reads("drive", optional=True)
    felt_error: float = writes("felt_error", "The task PE by the robot's own senses", log=False)
    error: float = writes("task_pe", "The task PE that teaches")
    teaching: float = writes("teaching", "Reward and PE combined", log=False)
    plastic: bool = writes("plastic", "Synapses may change", log=False)

    def build(self, context: Mind) -> None:
        self.pe = task_pe.new_task_pe(self.settings.task_pe)
        self.forget = context.schedule("reset", of=(Rule, Critic))
        self.plastic = self.settings.learn

    @kernel
    def end_episode(self) -> None:
        self.teaching = (
            self.settings.signal.use_reward * self.reward / self.settings.snn.window_steps
        )

    @kernel
    def reset(self) -> None:
        self.teaching = 0.0
        self.pe.count, self.was_unseen = 0, False
        self.error = self.felt_error = 0.0
        self.plastic = self.settings.learn and not self.frozen

    @kernel
    def step(self) -> None:
        settings, signal, belief = self.settings, self.settings.signal, self.belief
        unseen = belief.unseen or self.guessing > 0
        if unseen != self.was_unseen:  # no departure may span a belief and a sighting
            self.pe.count, self.was_unseen = 0, unseen
            if not signal.while_unseen:
                run(self.forget)
        paused = unseen and not signal.while_unseen
        self.plastic = settings.learn and not (self.frozen or paused)
        if belief.blind:
            self.pe.value, self.pe.count = 0.0, 0
        else:
            task_pe.update(settings.task_pe, self.pe, belief.distance)
        self.felt_error = self.pe.value
        told = not math.isnan(self.told_error)
        self.error = self.told_error if told else self.felt_error
        playing = belief.blind and not (told or settings.has_senses)
        if playing and not settings.world_model.steers:
            error = -known(self.drive)  # curiosity teaches
        elif playing or not signal.from_task:
            error = min(known(self.model_error), task_pe.LIMIT)
        else:
            error = self.error if told or not belief.unseen else 0.0  # a belief teaches nothing
        reward = self.reward + signal.drive_weight * known(self.drive)
        self.teaching = combine(signal, reward, error)


@kernel
def known(value: float) -> float:
    return 0.0 if math.isnan(value) else value


@kernel
def combine(signal: SignalSettings, reward: float, error: float) -> float:
    reward = reward if signal.use_reward else 0.0
    if abs(error) <= task_pe.GATE:
        return reward
    return signal.reward_weight * reward - (1.0 - signal.reward_weight) * error
