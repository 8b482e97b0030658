"""A network as data, and the constants that its neurons and rules share."""

import math
import re
from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeVar

from pydantic import Field, field_validator, model_validator

from ballhound_core.code.choice import BuiltIn, Choice
from ballhound_core.errors import InputError, unknown
from ballhound_core.scope import Acting, Constant, Learning, Needs, Robot, Suited, Wiring
from ballhound_core.settings import STEP_SECONDS, Settings

MAX_NEURONS = 200_000
MAX_SYNAPSES = 20_000_000
MAX_POPULATIONS = 32
UNBOUNDED = 1e4  # mV, of `swing`
INPUT, MOTOR = "input", "motor"  # the populations that come from the senses and the commands
CHANNELS = "channels"  # cells with no spikes, two for each channel
ACTIVITY = 0.4  # of a neuron's top rate: the natural unit, which one unit of drive brings about

NEURONS = {"lif": "brain.network.neurons:Lif", "alif": "brain.network.neurons:AdaptiveLif"}
RULES = {
    "perturbation": "brain.rules.perturbation:Perturbation",
    "pair": "brain.rules.stdp:Pair",
    "td-ltp": "brain.rules.stdp:TdLtp",
    "eprop": "brain.rules.eprop:Eprop",
}

T = TypeVar("T")
OfSpikeTiming = Annotated[
    Learning[T],
    Needs(
        "a rule other than `eprop`",
        lambda c: c.brain.network.times_spikes,
    ),
]


class GrowthSettings(Settings):
    drive: float = Field(default=32.0, gt=0, le=1000)
    """A grown neuron's drive on its own pattern, mV above threshold."""
    veto: float = Field(default=3.3, gt=0, le=100)
    """The inhibition from one wholly different channel, as a multiple of that drive."""


class SnnSettings(Settings):
    growth: Wiring[GrowthSettings] = GrowthSettings()
    motor_pool: Wiring[int] = Field(default=8, ge=1, le=MAX_NEURONS // 2)
    """Neurons in each motor pool. A command has two."""
    proprioception: Robot[Wiring[bool]] = False
    """The network hears the body's speed and turn too. It slows learning about the ball."""
    substeps: int = Field(default=1, ge=1, le=50)
    """Network steps in each 5 ms step."""
    membrane_tau: float = Field(default=0.1, ge=0.005, le=1)
    """Membrane time constant, s."""
    synapse_tau: float = Field(default=0.0, ge=0, le=1)
    """Time constant of synaptic currents, s. With 0, one lasts a network step."""
    swing: Constant[float] = Field(default=10.0, ge=0, le=UNBOUNDED)
    """A potential goes no farther than this under rest, or after a spike over threshold, mV."""
    motor_bias: Constant[Wiring[float]] = Field(default=200.0, ge=0, le=1e4)
    """The motor neurons' mean drive, mV: over threshold, so that a pool can answer both ways."""
    threshold: Constant[float] = Field(default=20.0, gt=0, le=1000)
    """Firing threshold, mV above rest."""
    refractory: float = Field(default=0.0, ge=0, le=0.1)
    """Refractory period, s."""
    learning_rate: Learning[float] = Field(default=0.038, ge=0, le=1e4)
    """Size of the weight changes: for a rule that times spikes, in units of `max_weight`."""
    max_weight: OfSpikeTiming[float] = Field(default=15.0, gt=0, le=1e4)
    """Bound on plastic weights, as mV of input per Hz of the source's mean activity."""
    softness: OfSpikeTiming[float] = Field(default=0.16, ge=0, le=1)
    """How much a weight's growth slows towards its bound: 0 is a hard bound, 1 a soft one."""
    depression: OfSpikeTiming[float] = Field(default=0.5, ge=0, le=100)
    """For the rule `pair`: the post-before-pre side of its window, as a share of the other."""
    stdp_tau: OfSpikeTiming[float] = Field(default=0.03, ge=0.01, le=1)
    """Time constant of the presynaptic trace, s."""
    eligibility_tau: Learning[float] = Field(default=0.3, ge=0.01, le=100)
    """Time constant of the eligibility trace, s."""
    random_feedback: Learning[bool] = False
    """A control: `eprop`'s feedback goes through fixed random weights, not the synapses' own."""
    window_steps: Learning[int] = Field(default=10, ge=1, le=20)
    """Steps between applications of the learning signal."""

    @property
    def dt(self) -> float:
        return STEP_SECONDS / self.substeps

    @property
    def held_steps(self) -> int:
        return round(self.refractory / self.dt)

    @property
    def synapse_keep(self) -> float:
        """The share of a current that is left after a network step."""
        return math.exp(-self.dt / self.synapse_tau) if self.synapse_tau else 0.0

    @property
    def synapse_seconds(self) -> float:
        """For how long a spike's current counts."""
        return self.synapse_tau or self.dt

    @property
    def unit_spikes(self) -> float:
        """The natural unit of activity, in spikes for each network step."""
        return ACTIVITY / (1 + self.held_steps)

    @property
    def unit_drive(self) -> float:
        """About the drive over threshold that brings a LIF neuron to it, mV."""
        return ACTIVITY * self.threshold * self.membrane_tau / self.dt * (1 + self.held_steps)

    @property
    def trace_growth(self) -> float:
        """The inverse of the same for the presynaptic trace."""
        return math.exp(self.dt / self.stdp_tau)

    @property
    def window(self) -> float:
        return STEP_SECONDS * self.window_steps

    def restated_by(self, entry: Settings) -> Self:
        """With the values that a population or a projection gives for itself."""
        own = {name: v for name, v in entry if name in type(self).model_fields and v is not None}
        return self.model_copy(update=own)


class PopulationSettings(Settings):
    size: int = Field(ge=1, le=MAX_NEURONS)
    """Its neurons; if it grows, the most that can."""
    neuron: Annotated[Choice, BuiltIn(NEURONS)] = Choice(part="lif")
    """The neuron model: a built-in one's name, or your own `file.py:Class`."""
    grows: bool = False
    """It is silent at birth. Where it hardly answers the inputs, a free neuron takes them on."""
    active: float | None = Field(default=None, ge=0, lt=1)
    """The share of it that inhibition keeps over threshold. By default 0.15, or 0 for no such
    inhibition if it grows or a projection to it gives its weights."""
    bias: float = Field(default=0.0, ge=-1e4, le=1e4)
    """A steady drive, mV."""
    bias_spread: float = Field(default=0.0, ge=0, le=1e4)
    """Each neuron's is drawn from within this of `bias`, mV."""
    noise: Suited[Acting[float]] = Field(default=0.0, ge=0, le=1000)
    """Standard deviation that background noise gives a neuron's free potential, mV."""
    dale: bool = False
    """Dale's law: half of its neurons only excite, and half only inhibit."""
    membrane_tau: Acting[float | None] = Field(default=None, ge=0.005, le=1)
    """In place of that of `brain.snn`."""
    refractory: Acting[float | None] = Field(default=None, ge=0, le=0.1)
    """The same."""
    adaptation: Acting[float] = Field(default=3.0, ge=0, le=1000)
    """For `alif`: how far each spike raises the neuron's threshold, mV."""
    adaptation_tau: Acting[float] = Field(default=0.2, ge=0.005, le=1000)
    """For `alif`: the time constant with which that fades, s."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.grows and (self.active or self.bias or self.bias_spread):
            raise ValueError("growth sets each neuron's drive: leave out `active` and `bias`")
        for name in ("adaptation", "adaptation_tau") * (self.neuron != "alif"):
            if getattr(self, name) != PopulationSettings.model_fields[name].default:
                raise ValueError(f"`{name}` needs the neuron `alif`")
        return self


class ProjectionSettings(Settings):
    rule: Learning[Annotated[Choice | None, BuiltIn(RULES)]] = None
    """How it learns: a built-in rule's name, or your own `file.py:Class`. With none it is fixed."""
    density: float = Field(default=1.0, gt=0, le=1)
    """The share of the targets that each source reaches."""
    fan_in: int | None = Field(default=None, ge=1, le=MAX_NEURONS)
    """Or the sources that each target hears, one from each of so many stretches of them."""
    delay: int = Field(default=1, ge=0, le=1)
    """Network steps until a spike arrives. Only a projection to a later population may have 0."""
    weight: float | None = Field(default=None, ge=-1e4, le=1e4)
    """The first weights' mean, as mV of input for each Hz at which a source fires."""
    spread: float | None = Field(default=None, ge=0, le=1e4)
    """Their standard deviation. With neither, they are random, and 0 onto the motor neurons."""
    learning_rate: Learning[float | None] = Field(default=None, ge=0, le=1e4)
    """In place of that of `brain.snn`."""
    max_weight: Learning[float | None] = Field(default=None, gt=0, le=1e4)
    """The same."""

    @property
    def dense(self) -> bool:
        return self.density == 1 and self.fan_in is None

    @property
    def weighted(self) -> bool:
        return not (self.weight is None and self.spread is None)

    def table(self, sources: int, targets: int) -> tuple[int, int]:
        """Its synapses fill so many rows and columns."""
        if self.fan_in:
            return targets, self.fan_in
        return sources, max(round(self.density * targets), 1)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.fan_in and self.density < 1:
            raise ValueError("give a density or a fan_in, not both")
        if not self.rule and (self.learning_rate is not None or self.max_weight):
            raise ValueError("learning_rate and max_weight need a rule")
        if self.rule == "eprop" and self.max_weight:
            raise ValueError("`eprop` has a bound of its own, so leave out max_weight")
        return self


def by_name(projections: Any) -> Any:
    """A list of entries with `from` and `to`, as a table whose keys are `FROM-TO`."""
    if not isinstance(projections, list | tuple):
        return projections
    table = {}
    for given in projections:
        entry = {k.lower(): v for k, v in given.items()} if isinstance(given, Mapping) else {}
        if not {"from", "to"} <= entry.keys():
            raise InputError("each projection needs a `from` and a `to`")
        if (name := f"{entry.pop('from')}-{entry.pop('to')}".lower()) in table:
            raise InputError(f"the projection {name} is listed twice")
        table[name] = entry
    return table


class NetworkSettings(Settings):
    populations: dict[str, PopulationSettings] = Field(
        default={
            "first": PopulationSettings(size=64, active=0.47),
            "hidden": PopulationSettings(size=64, active=0, bias=10),
        },
        max_length=MAX_POPULATIONS,
    )
    """Those between `input` and `motor`, by names of your choice: see [networks](network.md)."""
    projections: dict[str, ProjectionSettings] = {
        name: ProjectionSettings(rule=Choice(part="eprop"), delay=0)
        for name in ("channels-first", "first-hidden", "hidden-motor")
    }
    """A list of entries with `from` and `to`, or a table whose keys are `FROM-TO`."""

    _listed = field_validator("projections", mode="before")(by_name)

    @property
    def times_spikes(self) -> bool:
        return any(each.rule not in (None, "eprop") for each in self.projections.values())

    def sources_of(self, population: str) -> dict[str, ProjectionSettings]:
        onto = {name: p for name, p in self.projections.items() if name.endswith(f"-{population}")}
        return {name.partition("-")[0]: projection for name, projection in onto.items()}

    def reaches(self, population: str) -> set[str]:
        """Those that it is or drives, directly or through others."""
        found, ends = {population}, [name.split("-") for name in self.projections]
        for _ in self.populations.keys() | {MOTOR}:
            found |= {target for source, target in ends if source in found}
        return found

    def check_size(self, sizes: Mapping[str, int]) -> None:
        ends = {name: [sizes[end] for end in name.split("-")] for name in self.projections}
        count = sum(math.prod(each.table(*ends[name])) for name, each in self.projections.items())
        if count > MAX_SYNAPSES:
            raise InputError(
                f"the network has {count:,} synapses, and the limit is {MAX_SYNAPSES:,}"
            )

    def uses(self, population: str) -> bool:
        return any(population in name.split("-") for name in self.projections)

    @model_validator(mode="after")
    def _is_connected(self) -> Self:
        for name in self.populations:
            if name in (INPUT, CHANNELS, MOTOR) or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
                raise ValueError(f"{name!r} is taken, or is not one word: rename that population")
        known = [INPUT, CHANNELS, *self.populations, MOTOR]
        for name, projection in self.projections.items():
            source, _, target = name.partition("-")
            for end in {source, target}.difference(known):
                raise ValueError(f"{name}: {unknown('population', end, known)}")
            if target in (INPUT, CHANNELS):
                raise ValueError(f"{name}: only the senses drive `{target}`")
            timed = projection.rule in ("perturbation", "pair", "td-ltp")
            if timed and (source == CHANNELS or not projection.delay):
                raise ValueError(f"{name}: its rule needs spikes at both ends, and a delay of 1")
            if not projection.delay and known.index(source) >= known.index(target):
                raise ValueError(f"{name}: a loop needs a delay of 1")
            if projection.rule == "eprop" and MOTOR not in self.reaches(target):
                raise ValueError(f"{name}: `eprop` needs {target} to lead to motor")
            if projection.rule == "perturbation" and target != MOTOR:
                raise ValueError(f"{name}: `perturbation` needs exploration, which only motor has")
        if not self.sources_of(MOTOR):
            raise ValueError("no projection reaches `motor`")
        for name, population in self.populations.items():
            if not (self.sources_of(name) or population.bias or population.noise):
                raise ValueError(f"no projection reaches {name!r}, so it would never fire")
            if population.grows and self.sources_of(name).get(INPUT) != ProjectionSettings():
                raise ValueError(f"{name!r} grows, so it needs a plain projection from `input`")
        if sum(population.grows for population in self.populations.values()) > 1:
            raise ValueError("only one population may grow")
        if sum(population.size for population in self.populations.values()) > MAX_NEURONS:
            raise ValueError(f"the limit is {MAX_NEURONS:,} neurons in all")
        return self
