"""The feedback that each neuron receives for e-prop (Bellec et al. 2020), once in each window.

A motor neuron's is the exploration that it felt. Any other's is its
targets', through its own synapses, times its slope. Nothing goes back through time or a loop.
Activities and drives are in their natural units, so no neuron model or time constant matters here.
"""

import math
from typing import Any

import numpy as np

from ballhound_core.arrays import F32, F64, I64, I64x2, Learned, Unsaved
from ballhound_core.jit import kernel, reducing
from ballhound_core.numerics import clip
from ballhound_core.parts import Entries, Part
from ballhound_core.rng import generator
from ballhound_core.schedule import Schedule, run
from ballhound_core.settings import Settings
from ballhound_core.signals import reads
from brain.assembly import BrainAssembly
from brain.network.population import Population
from brain.network.settings import ACTIVITY, CHANNELS, MOTOR, NetworkSettings, SnnSettings
from brain.network.snn import Network, f32
from brain.network.synapses import Synapses
from brain.network.wiring import natural_weight
from brain.settings import MotorSettings

SPANNED = 1000  # windows, by the usual sizes
FLAT_SLOPE = 0.1  # of a silent or saturated neuron, so that it can come back
CENTRING = 0.01  # a weak pull on every command, beside the strong one beyond ±1
CHOICE_GAIN = 1.2  # brings a choice's credit to about that of a continuous command
SHARPNESS = 1.3  # of the softmax that matches the strongest of noisy commands


class Feedback(Part):
    """What it holds is of the last whole window, which earned the error that comes next."""

    snn: SnnSettings
    motor: MotorSettings
    net: Network
    spikes: F32  # of each neuron, in this window
    activity: F32
    feedback: Unsaved[F32]
    effect: float = 0.0  # that this window's eligibilities would have on the commands
    usual: Learned[float] = 0.0
    keep: float = 0.0  # of the eligibilities
    gain: float = 0.0
    windows: Learned[int] = 0
    share: Unsaved[float] = 0.0  # of this window in the usual sizes
    steps: int = 0

    units: Unsaved[F32]  # of each neuron's activity, in spikes for each window
    graded: Unsaved[I64]  # the cells of `channels`
    drives: Unsaved[F32]  # the motor neurons'
    sums: F64  # for each command, over this window: the noise, and the drive without it
    leads: F64
    credit: F64
    pull: F64
    choices: Unsaved[I64x2]
    strength: Unsaved[F64]
    rest: Unsaved[F64]
    low: Unsaved[F64]

    relaying: Unsaved[Schedule]
    holding: Unsaved[Schedule]
    tagging: Unsaved[Schedule]

    noise: F64 = reads("noise", "commands")
    commands: F64 = reads("commands", "commands")
    error: float = reads("td_error")
    modulator: float = reads("modulator")
    pace: float = reads("pace")

    def build(self, context: BrainAssembly) -> None:
        anatomy, parts = context.anatomy, context.parts
        self.spikes, self.activity, self.feedback = np.zeros((3, anatomy.size), f32)
        self.units = np.full(anatomy.size, self.snn.unit_spikes, f32)
        for name, neurons in anatomy.layers.items():
            population: Any = parts[f"{name}_population"]
            self.units[neurons], self.drives = population.snn.unit_spikes, population.drive
        self.graded = np.array(anatomy.cells[CHANNELS], np.int64)
        self.sums, self.leads, self.credit, self.pull = np.zeros((4, len(anatomy.commands)))
        self.choices = np.array(anatomy.choices, np.int64).reshape(-1, 2)
        ranges = [(each.exploration, each.rest, each.low) for each in anatomy.commands]
        self.strength, self.rest, self.low = np.transpose(ranges).copy()
        self.relaying, self.holding, self.tagging = map(context.schedule, ("relay", "hold", "tag"))

    @kernel
    def on_spikes(self) -> None:
        spikes, fired = self.spikes, self.net.neurons.fired
        for i in range(len(spikes)):
            spikes[i] += fired[i]
        pool, felt = self.snn.motor_pool, self.net.exploration[len(spikes) - len(self.drives) :]
        for c in range(len(self.leads)):
            more, less = 2 * c * pool, (2 * c + 1) * pool
            self.leads[c] += self.drives[more] - felt[more] - self.drives[less] + felt[less]
            self.sums[c] += self.noise[c]
        self.steps += 1

    @kernel
    def step(self) -> None:
        if self.steps >= self.snn.window_steps * self.snn.substeps:
            close_window(self)

    @kernel
    def before_signal(self) -> None:
        """One gain for all synapses makes the commands' change follow the broadcast signal,
        whatever the task and the size of the network. An unusual eligibility takes a smaller step.
        """
        self.gain = 0.0
        if self.error == 0:  # nothing was expected
            return
        self.windows += 1
        self.share = 1 / min(self.windows, SPANNED)
        send(self)
        self.effect *= self.keep
        run(self.relaying)
        run(self.tagging)
        self.usual += self.share * (self.effect - self.usual)
        self.gain = self.snn.learning_rate * self.modulator / max(self.usual, self.effect / 2, 1.0)

    @kernel
    def reset(self) -> None:
        self.keep = 0.0
        self.activity[:], self.credit[:], self.pull[:] = 0, 0.0, 0.0
        clear(self)


@kernel
def clear(part: Feedback) -> None:
    part.spikes[:], part.sums[:], part.leads[:], part.steps = 0, 0.0, 0.0, 0


@kernel
def command_gain(part: Feedback) -> float:
    """The change in a command when one of its pools' drives rises by a unit."""
    return part.snn.unit_spikes / (part.snn.dt * part.motor.full_scale)


@kernel
def close_window(part: Feedback) -> None:
    activity, spikes, units, steps = part.activity, part.spikes, part.units, f32(part.steps)
    for i in range(len(activity)):
        activity[i] = spikes[i] / (steps * units[i])
    for i in part.graded:
        activity[i] = part.net.bias[i] / units[i]
    scale = command_gain(part) / (part.snn.unit_drive * part.steps)
    for c in range(len(part.credit)):
        part.leads[c] = lead = scale * part.leads[c] + part.rest[c]
        part.credit[c] = part.sums[c] / part.steps
        part.pull[c] = clip(lead, part.low[c], 1.0) - lead - CENTRING * (lead - part.rest[c])
    for k in range(len(part.choices)):
        credit_choice(part, part.choices[k, 0], part.choices[k, 1])
    if part.gain:
        part.keep = math.exp(-part.snn.window / part.snn.eligibility_tau)
    run(part.holding)
    clear(part)


@kernel
def credit_choice(part: Feedback, first: int, end: int) -> None:
    """Of a choice, only which option won matters: its credit is that, less how likely it was."""
    spread = 2 * command_gain(part) * part.strength[first] / part.snn.unit_drive
    sharpness = SHARPNESS / (spread * part.pace**part.motor.calming + 1e-3)
    leads, credit = part.leads[first:end], part.credit[first:end]
    top, odds = max(leads[np.argmax(leads)], 0.0), 0.0
    for k, lead in enumerate(leads):
        credit[k] = math.exp(sharpness * (lead - top))
        odds += credit[k]
    if len(leads) == 1:  # the other sign is the other option
        odds += math.exp(-sharpness * (0.3 * leads[0] + top))
    for k in range(len(leads)):
        credit[k] = CHOICE_GAIN * ((part.commands[first + k] > 0) - credit[k] / (odds + 1e-300))


@kernel
def send(part: Feedback) -> None:
    """The pull has the sign of the broadcast signal, so it always leads away from saturation."""
    feedback, pool = part.feedback, part.snn.motor_pool
    feedback[:] = 0
    motor, gain = feedback[len(feedback) - len(part.drives) :], command_gain(part) / pool
    for c in range(len(part.credit)):
        sent = gain * (part.credit[c] + math.copysign(1.0, part.modulator) * part.pull[c])
        motor[2 * c * pool : (2 * c + 1) * pool] = sent
        motor[(2 * c + 1) * pool : (2 * c + 2) * pool] = -sent


class _Of(Settings):
    name: str


class Relay(Part):
    """Takes feedback from a projection's targets to its sources."""

    settings: _Of
    hub: Feedback
    synapses: Unsaved[Synapses]
    weight: Unsaved[F32]  # theirs, unless feedback is random
    per_weight: Unsaved[float]  # natural units in a mV

    def build(self, context: BrainAssembly) -> None:
        self.synapses = context.projections[self.settings.name].synapses
        self.per_weight = 1 / natural_millivolts(context, self.settings.name)
        self.weight = self.synapses.weight
        if context.settings.snn.random_feedback:
            rng = generator(context.life_seed, f"feedback {self.settings.name}")
            self.weight = rng.normal(0, 1 / self.per_weight, len(self.weight)).astype(f32)

    @kernel
    def relay(self) -> None:
        synapses, feedback, per_weight = self.synapses, self.hub.feedback, f32(self.per_weight)
        sent = feedback[synapses.first_target : synapses.target_end]
        for i in range(synapses.first_source, synapses.source_end):
            found = f32(dot(sent, self.weight[synapses.start[i] :]) if synapses.dense else 0.0)
            for s in range(synapses.start[i], synapses.start[i + 1] * (not synapses.dense)):
                found += self.weight[s] * feedback[synapses.target[s]]
            feedback[i] += per_weight * found


class Slope(Part):
    """Scales a population's feedback by how much each neuron's activity follows its drive."""

    settings: _Of
    hub: Feedback
    population: Population
    standard: F32  # its drives in the last window, in deviations from their mean
    gain: float = 1.0

    def build(self, context: BrainAssembly) -> None:
        self.population = context.parts[f"{self.settings.name}_population"]  # type: ignore[assignment]
        self.standard = np.zeros_like(self.population.drive)

    @kernel
    def hold(self) -> None:
        population = self.population
        if not math.isnan(population.offset):
            self.gain, offset = population.gain, f32(population.offset)
            for i in range(len(self.standard)):
                self.standard[i] = (population.drive[i] - offset) * f32(
                    1 / population.snn.unit_drive
                )

    @kernel
    def relay(self) -> None:
        first, standard = self.population.first, self.standard
        feedback, activity = (
            self.hub.feedback[first : first + len(standard)],
            self.hub.activity[first:],
        )
        for i in range(len(feedback)):
            free = (activity[i] > 0) & (activity[i] < f32(0.99 / ACTIVITY))
            feedback[i] *= f32(1) if free else f32(FLAT_SLOPE)
        if not math.isnan(self.population.offset):  # inhibition undoes a shift or a stretch of all
            mean, along = (
                f32(total(feedback) / len(feedback)),
                f32(dot(feedback, standard) / len(feedback)),
            )
            for i in range(len(feedback)):
                feedback[i] = (feedback[i] - mean - along * standard[i]) * f32(self.gain)


def natural_millivolts(context: BrainAssembly, projection: str) -> float:
    snn = context.settings.snn
    return natural_weight(context, *projection.split("-")) * (1 - snn.synapse_keep) / snn.dt


@reducing
def dot(a: F32, b: F32) -> float:
    found = f32(0)
    for i in range(len(a)):
        found += a[i] * b[i]
    return float(found)


@reducing
def total(values: F32) -> float:
    found = f32(0)
    for i in range(len(values)):
        found += values[i]
    return float(found)


def feedback_parts(network: NetworkSettings) -> Entries:
    """From the last population to the first, and none unless a projection learns by `eprop`."""
    if all(projection.rule != "eprop" for projection in network.projections.values()):
        return {}
    parts: dict[str, Any] = {"feedback": Feedback}
    order = [*network.populations, MOTOR]
    for at, source in reversed([*enumerate(network.populations)]):
        for target in order[at + 1 :]:
            if (name := f"{source}-{target}") in network.projections:
                parts[f"{source}_from_{target}"] = Relay, _Of(name=name)
        parts[f"{source}_slope"] = Slope, _Of(name=source)
    return parts
