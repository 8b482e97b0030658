"""Parts that silence neurons, cut synapses, or inject a current."""

import numpy as np

from ballhound_core.arrays import U32, Unsaved
from ballhound_core.errors import InputError, unknown
from ballhound_core.jit import kernel
from ballhound_core.parts import Listed, Part
from ballhound_core.rng import generator
from brain.assembly import BrainAssembly
from brain.network.lesion_settings import LesionSettings, StimulusSettings
from brain.network.projections import bundle_names
from brain.network.settings import SnnSettings
from brain.network.snn import Network
from brain.network.synapses import Synapses
from brain.settings import BrainSettings

UNKNOWN = -1


class _Lesion(LesionSettings):
    of: str


class _Stimulus(StimulusSettings):
    of: str


def interventions(settings: BrainSettings) -> dict[str, Listed]:
    """A part for each entry of `brain.lesions` and `brain.stimuli`."""
    parts: dict[str, Listed] = {}
    for name, lesion in settings.lesions.items():
        parts[_word("lesion", name)] = (
            Cut if "-" in name else Silence,
            _Lesion(of=name, **dict(lesion)),
        )
    for name, stimulus in settings.stimuli.items():
        parts[_word("stimulus", name)] = Stimulus, _Stimulus(of=name, **dict(stimulus))
    return parts


def _word(kind: str, name: str) -> str:
    return f"{kind}_{''.join(c if c.isalnum() else '_' for c in name)}"


def _order(settings: _Lesion | _Stimulus, context: BrainAssembly, count: int) -> np.ndarray:
    rng = generator(context.life_seed, f"{settings.of} {settings.seed}")
    return rng.permutation(count).astype(np.uint32)


def _neurons(
    settings: _Lesion | _Stimulus, context: BrainAssembly, also: bool = False
) -> np.ndarray:
    known = context.anatomy.populations
    if (group := known.get(settings.of)) is None:
        others = bundle_names(context) if also else {}
        raise InputError(unknown("population", settings.of, [*known, *others]))
    for neuron in settings.neurons:
        if not 0 <= neuron < len(group):
            raise InputError(f"{settings.of} has the neurons 0 to {len(group) - 1}, not {neuron}")
    drawn = _order(settings, context, len(group))[: round(settings.share * len(group))]
    return np.unique(group[list(settings.neurons) or drawn]).astype(np.uint32)


class Silence(Part):
    settings: _Lesion
    net: Network
    neurons: Unsaved[U32]
    age: int = 0

    def build(self, context: BrainAssembly) -> None:
        self.neurons = _neurons(self.settings, context, also=True)

    @kernel
    def step(self) -> None:
        self.age += 1
        for i in self.neurons:
            self.net.alive[i] = self.age <= self.settings.step


class Cut(Part):
    """A cut synapse is held at zero, whatever it learns."""

    settings: _Lesion
    synapses: Unsaved[Synapses]
    targets: Unsaved[U32]  # the first neuron and the last
    order: Unsaved[U32]  # of all the synapses, and then of those that reach the targets
    cut: Unsaved[int] = UNKNOWN
    age: int = 0

    def build(self, context: BrainAssembly) -> None:
        settings, known = self.settings, bundle_names(context)
        if settings.of not in known:
            raise InputError(unknown("projection", settings.of, known))
        if settings.neurons:
            raise InputError(f"{settings.of} is a projection: give a share of it, not neurons")
        self.synapses = context.projections[known[settings.of]].synapses
        targets = (context.anatomy.cells | context.anatomy.populations)[settings.of.split("-")[1]]
        self.targets = np.array([targets[0], targets[-1]], np.uint32)
        self.order = _order(settings, context, len(self.synapses.weight))

    @kernel
    def step(self) -> None:
        self.age += 1
        _cut(self)

    @kernel
    def listen(self) -> None:
        _cut(self)


@kernel
def _cut(part: Cut) -> None:
    if part.cut == UNKNOWN:  # not at birth, since a saved brain brings its own wiring
        found = 0
        for s in part.order:
            part.order[found] = s
            found += part.targets[0] <= part.synapses.target[s] <= part.targets[1]
        part.cut = round(part.settings.share * found)
    if part.age > part.settings.step:
        for k in range(part.cut):
            part.synapses.weight[part.order[k]] = 0


class Stimulus(Part):
    """The current comes in through the synapses, and so rises and fades as theirs do."""

    settings: _Stimulus
    snn: SnnSettings
    net: Network
    neurons: Unsaved[U32]
    age: int = 0

    def build(self, context: BrainAssembly) -> None:
        self.neurons = _neurons(self.settings, context)

    @kernel
    def step(self) -> None:
        self.age += 1

    @kernel
    def listen(self) -> None:
        if 0 < self.age - self.settings.step <= self.settings.steps:
            inflow = self.settings.current * (1 - self.snn.synapse_keep)
            for i in self.neurons:
                self.net.current[i] += inflow
