"""e-prop (Bellec et al. 2020), with normalised steps. Once in each window,

    e_ij ← κ e_ij + x_i L_j        Δw_ij = gain × e_ij

x_i is the source's activity about its mean, and L_j the feedback that the target receives, each
over its own usual size. The gain is the broadcast signal's: see `feedback.py`.
"""

import math

import numpy as np

from ballhound_core.arrays import F32, Learned, Unsaved
from ballhound_core.compiler.lanes import LANES, aligned, clamp, load, store
from ballhound_core.jit import kernel, reducing
from brain.assembly import BrainAssembly
from brain.network.settings import CHANNELS, INPUT, MOTOR
from brain.network.snn import TINY, f32, flush
from brain.rules import Rule
from brain.rules.feedback import Feedback, dot, natural_millivolts, total

FIRST_SHARE = 10.0  # a projection from the senses learns as fast as if it had so many sources
LAST_SHARE = 0.12  # large weights onto the motor neurons only amplify spike noise
BENEATH_SHARE = 0.15  # of the rate, under another rule that must keep up with what it reads
FLOOR = 0.01  # under a usual size, so that a neuron that says little is not magnified
BOUND = 8.0  # natural weights


class Eprop(Rule):
    """Each target's bias learns too, as a synapse from a source that never changes."""

    hub: Feedback
    eligibility: F32
    bias_eligibility: F32
    mean: Learned[F32]  # of each source's activity
    power: Learned[F32]  # its variance
    feedback_power: Learned[F32]
    pre: Unsaved[F32]  # x and L
    post: Unsaved[F32]
    constant: Unsaved[float] = 0.0  # the bias's x
    share: Unsaved[float]  # of the step, beside other projections'
    own_rate: Unsaved[float]  # over that of `brain.snn`
    weight_unit: Unsaved[float]  # mV
    bias_unit: Unsaved[float]

    def build(self, context: BrainAssembly) -> None:
        [name] = (name for name, rule in context.rules.items() if rule is self)
        (source, target), settings = name.split("-"), context.settings
        sources, targets = (len(context.anatomy.reach(end)) for end in (source, target))
        self.eligibility = aligned(len(self.net.plastic.weight))
        self.mean, self.power, self.pre = np.zeros((3, sources), f32)
        self.bias_eligibility, self.feedback_power, self.post = map(aligned, [targets] * 3)
        senses = {INPUT: sources, CHANNELS: len(context.anatomy.heard)}
        self.share = FIRST_SHARE / (senses[source] + 1) if source in senses else 1.0
        self.share *= LAST_SHARE if target == MOTOR else 1.0
        self.own_rate = self.snn.learning_rate / (settings.snn.learning_rate or 1.0)
        onto_motor = settings.network.sources_of(MOTOR).values()
        if any(each.rule not in (None, "eprop") for each in onto_motor):
            self.own_rate *= BENEATH_SHARE
        self.weight_unit = natural_millivolts(context, name)
        self.net.bound = BOUND * self.weight_unit
        own = settings.network.populations.get(target)
        self.bias_unit = (settings.snn.restated_by(own) if own else settings.snn).unit_drive

    @kernel
    def tag(self) -> None:
        synapses, hub, share = self.net.plastic, self.hub, f32(self.hub.share)
        activity = hub.activity[synapses.first_source : synapses.source_end]
        feedback = hub.feedback[synapses.first_target : synapses.target_end]
        from_sources = standardise(activity, self.mean, self.power, self.pre, share)
        self.constant = 1 - dot(self.mean, self.pre)  # so that the mean drive is left as it is
        power, post, rate = self.feedback_power, self.post, f32(self.share)
        for j in range(len(post)):
            power[j] = flush(power[j] + share * (feedback[j] * feedback[j] - power[j]))
        floor = f32(FLOOR * total(power) / len(power) + 1e-12)
        for j in range(len(post)):
            post[j] = rate * feedback[j] / math.sqrt(power[j] + floor)
        reached = len(synapses.weight) / (len(activity) * len(post))
        self.hub.effect += (reached * from_sources + 1) * dot(feedback, post)

    @kernel
    def on_signal(self) -> None:
        if self.hub.error == 0:
            return
        net, synapses, post, keep = self.net, self.net.plastic, self.post, f32(self.hub.keep)
        step, bound = f32(self.hub.gain * self.own_rate * self.weight_unit), f32(net.bound)
        weight, eligibility = synapses.weight, self.eligibility
        whole = len(post) // LANES * LANES * synapses.dense  # of a row, which go as vectors
        for k, x in enumerate(self.pre):
            if self.power[k] == 0:  # it has never varied, so has no eligibility
                continue
            i = synapses.first_source + k
            low, high = f32(0) if net.sign[i] > 0 else -bound, f32(0) if net.sign[i] < 0 else bound
            start = np.int64(synapses.start[i])
            for j in range(0, whole, LANES):
                trace = load(eligibility, start + j) * keep + (load(post, j) * x + TINY)
                store(eligibility, start + j, trace)
                store(weight, start + j, clamp(load(weight, start + j) + trace * step, low, high))
            for s in range(start + whole, synapses.start[i + 1]):
                felt = post[synapses.target[s] - synapses.first_target]
                eligibility[s] = flush(keep * eligibility[s] + x * felt)
                weight[s] = min(max(weight[s] + step * eligibility[s], low), high)
        bias, traces = net.network.bias[synapses.first_target :], self.bias_eligibility
        step, x = f32(self.hub.gain * self.own_rate * self.bias_unit), f32(self.constant)
        for j in range(len(post)):
            traces[j] = flush(keep * traces[j] + x * post[j])
            bias[j] += step * traces[j]


@reducing
def standardise(activity: F32, mean: F32, power: F32, out: F32, share: np.float32) -> float:
    """Returns the sum of each deviation times what it became."""
    found = f32(0)
    for i in range(len(out)):
        mean[i] = flush(mean[i] + share * (activity[i] - mean[i]))
        deviation = activity[i] - mean[i]
        power[i] = flush(power[i] + share * (deviation * deviation - power[i]))
        out[i] = deviation / math.sqrt(power[i] + f32(FLOOR))
        found += deviation * out[i]
    return float(found)
