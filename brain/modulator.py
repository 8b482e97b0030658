"""The broadcast signal: reward and prediction error combined, less what a critic expected."""

import math

import numpy as np

from ballhound_core.arrays import F32, F64, U8
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.records import Record
from ballhound_core.rng import Rng, below, seeded
from brain.settings import BrainSettings, SignalSettings
from brain.snn import decay, f32, flush
from brain.task_pe import GATE

SHUFFLE_WINDOWS = 4096


class Modulator(Record):
    weights: F32  # the critic: a value for each hidden neuron
    activity: F32  # the hidden neurons' spike traces
    eligibility: F32
    expected: float = math.nan  # the last window's value; NaN after a break
    total: float = 0.0  # of the combined signal in this window
    steps: int = 0
    value: float = 0.0  # the last signal broadcast
    rng: Rng
    past: F64  # for the shuffled control
    windows: int = 0


def new_modulator(signal: SignalSettings, hidden: int, seed: int) -> Modulator:
    return Modulator(
        weights=np.zeros(hidden, f32),
        activity=np.zeros(hidden, f32),
        eligibility=np.zeros(hidden, f32),
        rng=seeded(seed, "shuffle"),
        past=np.zeros(SHUFFLE_WINDOWS if signal.shuffle else 0),
    )


@kernel
def combine(signal: SignalSettings, reward: float, error: float) -> float:
    reward = reward if signal.use_reward else 0.0
    if abs(error) <= GATE:
        return reward
    return signal.reward_weight * reward - (1.0 - signal.reward_weight) * error


@kernel
def listen(mod: Modulator, fired: U8) -> None:
    for i in range(len(mod.activity)):
        mod.activity[i] += fired[i]


@kernel
def last_word(brain: BrainSettings, reward: float) -> float:
    """The signal for an episode's final reward: its share of one window, which nothing expected."""
    signal = brain.signal
    share = signal.reward_weight * signal.use_reward * reward / brain.snn.window_steps
    return clip(share, -signal.limit, signal.limit)


@kernel
def close_window(signal: SignalSettings, mod: Modulator, window: float) -> float:
    """The signal to broadcast for the window of `window` seconds that has just ended."""
    value = mod.total / mod.steps
    mod.total, mod.steps = 0.0, 0
    if signal.critic:
        value = td_error(signal, mod, value, window)
    decay(mod.activity, math.exp(-window / signal.activity_tau))
    if signal.shuffle:
        mod.past[mod.windows % len(mod.past)] = value
        mod.windows += 1
        value = mod.past[below(mod.rng, min(mod.windows, len(mod.past)))]
    mod.value = clip(value, -signal.limit, signal.limit)
    return mod.value


@kernel
def td_error(signal: SignalSettings, mod: Modulator, received: float, window: float) -> float:
    """TD(λ) on the hidden traces, scaled to unit length. A value is a mean signal to come."""
    scale = 1 / math.sqrt(1 + dot(mod.activity, mod.activity))
    share = window / signal.horizon
    outlook = share * received + (1 - share) * scale * dot(mod.weights, mod.activity)
    error = 0.0 if math.isnan(mod.expected) else outlook - mod.expected
    change, keep = f32(signal.critic_rate * error), f32(math.exp(-window / signal.critic_tau))
    for i in range(len(mod.weights)):
        mod.weights[i] += change * mod.eligibility[i]
        mod.eligibility[i] = flush(keep * mod.eligibility[i] + f32(scale) * mod.activity[i])
    mod.expected = scale * dot(mod.weights, mod.activity)
    return error / share


@kernel
def dot(a: F32, b: F32) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel
def interrupt(mod: Modulator) -> None:
    """What comes next does not follow from what came before."""
    mod.activity[:] = 0
    mod.eligibility[:] = 0
    mod.expected = math.nan
    mod.total, mod.steps = 0.0, 0
