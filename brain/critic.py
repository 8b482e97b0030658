"""The broadcast signal: what the teacher gave, less what a critic expected."""

import math

import numpy as np

from ballhound_core.arrays import F32, F64, Learned, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.parts import Part
from ballhound_core.rng import Rng, below
from ballhound_core.schedule import Schedule, run
from ballhound_core.signals import reads, writes
from brain.mind import Mind
from brain.settings import SignalSettings, SnnSettings
from brain.snn import Network, decay, f32, flush

SHUFFLE_WINDOWS = 4096
ERRORS_SPANNED = 2000
BASELINE_RATE = 0.003


class Critic(Part):
    settings: SignalSettings
    snn: SnnSettings
    net: Network
    first: Unsaved[int]  # hidden neuron
    commands: Unsaved[F64]
    effort: Unsaved[F64]
    listeners: Schedule
    weights: Learned[F32]  # a value for each hidden neuron
    activity: F32  # their spike traces
    eligibility: F32
    expected: float = math.nan  # the last window's value; NaN after a break
    total: float = 0.0  # of the teaching signal in this window
    steps: int = 0
    rng: Rng
    past: F64  # for the shuffled control
    windows: int = 0
    settled: bool = False  # a window has passed since the last break
    value: float = 0.0  # the mean of the weights of the neurons that now fire
    baseline: Learned[float] = 0.0  # a value that they all share
    power: Learned[float] = 0.0  # the running mean square of the errors
    errors: Learned[int] = 0
    age: Learned[int] = 0  # waking windows since the world last changed
    upheavals: Unsaved[F64]
    known_upheavals: Learned[int] = 0
    stepped: Unsaved[bool] = False  # each waking window is a whole step of an agent's

    plastic: bool = reads("plastic")
    teaching: float = reads("teaching")
    reward: float = reads("reward")
    terminal: bool = reads("terminal")
    asleep: bool = reads("asleep")
    modulator: float = writes("modulator", "The signal last broadcast to the synapses")

    def build(self, context: Mind) -> None:
        anatomy, signals = context.anatomy, context.signals
        self.first, self.commands = int(anatomy.layers["hidden"][0]), context.commands
        self.effort = np.array([command.effort for command in anatomy.commands])
        self.upheavals = signals.view("upheavals") if "upheavals" in signals else np.zeros(1)
        self.listeners = context.schedule("on_signal")
        self.weights, self.activity, self.eligibility = np.zeros((3, self.snn.hidden), f32)
        self.rng = context.rng("shuffle")
        self.past = np.zeros(SHUFFLE_WINDOWS if self.settings.shuffle else 0)

    @kernel
    def on_spikes(self) -> None:
        for i in self.net.spikes[: self.net.n_spikes]:
            if self.first <= i < self.first + len(self.activity):
                self.activity[np.int64(i) - self.first] += 1

    @kernel
    def step(self) -> None:
        if self.plastic:
            self.total += self.teaching
            for k in range(len(self.effort)):  # a young brain has more pressing things to learn
                self.total -= (1 - pace(self)) * self.effort[k] * self.commands[k] ** 2
            self.steps += 1
            if self.steps >= self.snn.window_steps:
                broadcast(self, close_window(self.settings, self, self.snn.window))

    @kernel
    def end_episode(self) -> None:
        """Learn from the final reward, which no step brings."""
        signal = self.settings
        if signal.scale_free:
            if self.plastic and not signal.critic:
                broadcast(self, pace(self) * limited(self, relative(self, self.teaching)))
            elif self.plastic and not math.isnan(self.expected):
                share = self.snn.window / signal.horizon
                if self.stepped:  # after a time limit, things would have gone on as they were
                    forgone = self.expected * (1.0 if self.terminal else share)
                else:  # far from the ball the robot expects the worst, yet a fall is no escape
                    forgone = max(self.expected, 0.0) * self.terminal
                error = share * self.teaching - forgone
                credit(self, error)
                broadcast(self, pace(self) * limited(self, relative(self, error)))
        elif self.reward != 0 and not self.asleep:
            share = signal.reward_weight * signal.use_reward * self.reward / self.snn.window_steps
            broadcast(self, clip(share, -signal.limit, signal.limit))

    @kernel
    def reset(self) -> None:
        self.activity[:] = 0
        self.eligibility[:] = 0
        self.expected, self.settled = math.nan, False
        self.total, self.steps = 0.0, 0


@kernel
def broadcast(critic: Critic, signal: float) -> None:
    if critic.plastic:
        critic.modulator = signal
        run(critic.listeners)


@kernel
def close_window(signal: SignalSettings, critic: Critic, window: float) -> float:
    """The signal to broadcast for the window of `window` seconds that has just ended."""
    value = critic.total / critic.steps
    critic.total, critic.steps = 0.0, 0
    if critic.upheavals[0] > critic.known_upheavals:
        critic.age, critic.known_upheavals = 0, int(critic.upheavals[0])
    critic.age += not critic.asleep
    if signal.scale_free:
        value = relative(critic, mean_td_error(critic, value) if signal.critic else value)
    elif signal.critic:
        value = td_error(signal, critic, value, window)
    decay(critic.activity, math.exp(-window / signal.activity_tau))
    return pace(critic) * limited(critic, value)


@kernel
def limited(critic: Critic, value: float) -> float:
    if critic.settings.shuffle:
        critic.past[critic.windows % len(critic.past)] = value
        critic.windows += 1
        value = critic.past[below(critic.rng, min(critic.windows, len(critic.past)))]
    return clip(value, -critic.settings.limit, critic.settings.limit)


@kernel
def pace(critic: Critic) -> float:
    """Learning slows with age, so that a skill does not wander off."""
    signal = critic.settings
    return max(signal.old_pace, 1 / (1 + critic.age * critic.snn.window / signal.youth))


@kernel
def relative(critic: Critic, error: float) -> float:
    """In units of the usual error, so that the reward's own units do not matter."""
    if error == 0:
        return 0.0
    critic.errors += 1
    critic.power += (error * error - critic.power) / min(critic.errors, ERRORS_SPANNED)
    return error / math.sqrt(critic.power + 1e-300)


@kernel
def mean_td_error(critic: Critic, received: float) -> float:
    """TD(λ), where a value is the mean of the hidden neurons' weights, by how much each fires."""
    signal, window, activity = critic.settings, critic.snn.window, critic.activity
    spikes, power, worth = 1e-3, 1.0, 0.0
    for i in range(len(activity)):
        if activity[i] > 0:
            spikes, power = spikes + activity[i], power + activity[i] * activity[i]
            worth += activity[i] * critic.weights[i]
    critic.value, share, error = worth / spikes, window / signal.horizon, 0.0
    if not math.isnan(critic.expected):
        error = share * received + (1 - share) * (critic.value + critic.baseline) - critic.expected
        credit(critic, error)
    if critic.settled or (critic.stepped and not critic.asleep):
        keep, gain = f32(math.exp(-window / signal.critic_tau)), f32(spikes / power)
        for i in range(len(activity)):
            critic.eligibility[i] = flush(keep * critic.eligibility[i] + gain * activity[i])
        critic.expected = dot(critic.weights, activity) / spikes + critic.baseline
    critic.settled = True
    return error


@kernel
def credit(critic: Critic, error: float) -> None:
    change = f32(critic.settings.critic_rate * math.sqrt(pace(critic)) * error)
    for i in range(len(critic.weights)):
        critic.weights[i] += change * critic.eligibility[i]
    critic.baseline += BASELINE_RATE * error


@kernel
def td_error(signal: SignalSettings, critic: Critic, received: float, window: float) -> float:
    """TD(λ) on the hidden traces, scaled to unit length. A value is a mean signal to come."""
    scale = 1 / math.sqrt(1 + dot(critic.activity, critic.activity))
    share = window / signal.horizon
    outlook = share * received + (1 - share) * scale * dot(critic.weights, critic.activity)
    error = 0.0 if math.isnan(critic.expected) else outlook - critic.expected
    change, keep = f32(signal.critic_rate * error), f32(math.exp(-window / signal.critic_tau))
    for i in range(len(critic.weights)):
        critic.weights[i] += change * critic.eligibility[i]
        critic.eligibility[i] = flush(
            keep * critic.eligibility[i] + f32(scale) * critic.activity[i]
        )
    critic.expected = scale * dot(critic.weights, critic.activity)
    return error / share


@kernel
def dot(a: F32, b: F32) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total
