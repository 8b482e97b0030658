"""From a network's description to its parts. Ballhound's own brains come through here too."""

import math
from typing import Any

import numpy as np

from ballhound_core.compiler.lanes import aligned
from ballhound_core.errors import InputError
from ballhound_core.parts import Listed, Part, chosen
from brain.assembly import BrainAssembly
from brain.network.growth import ANSWER
from brain.network.neurons import Neuron
from brain.network.population import Population
from brain.network.projections import GradedProjection, Projection
from brain.network.settings import (
    CHANNELS,
    INPUT,
    MOTOR,
    NEURONS,
    RULES,
    NetworkSettings,
    PopulationSettings,
)
from brain.network.snn import Network
from brain.rules import Rule

MOTOR_SPREAD = (0.7, 1.3)  # of a pool's biases, so that its neurons do not fire as one
ACTIVE = 0.15  # of a population that is given no weights: few enough to tell places apart
ACTIVE_RATE = 35.0  # Hz, about that of such a population's active neurons
USUAL_RATE = 1.55  # Hz, the mean rate that `max_weight` reckons with
LOOP_SHARE = 0.3  # of a forward projection's random weights, so that a loop does not drown them


def network_parts(network: NetworkSettings) -> dict[str, Listed]:
    """The last rule is named plain `rule`."""
    parts: dict[str, Listed] = {}
    for name, population in _populations(network).items():
        parts[f"{name}_population"] = Population, population
        parts[f"{name}_neurons"] = chosen(population.neuron, Neuron, NEURONS)
    for name, projection in network.projections.items():
        graded = name.startswith(f"{CHANNELS}-")
        parts[projection_part(name)] = GradedProjection if graded else Projection, projection
        if projection.rule:
            parts[_rule_part(network, name)] = chosen(projection.rule, Rule, RULES)
    return parts | {"network": (Network, None)}


def projection_part(name: str) -> str:
    return name.replace("-", "_to_")


def _rule_part(network: NetworkSettings, name: str) -> str:
    last = [name for name, projection in network.projections.items() if projection.rule][-1]
    return "rule" if name == last else f"{projection_part(name)}_rule"


def _populations(network: NetworkSettings) -> dict[str, PopulationSettings]:
    described = {}
    for name, population in network.populations.items():
        weighted = any(entry.weighted for entry in network.sources_of(name).values())
        random = network.sources_of(name) and not (weighted or population.grows)
        active = ACTIVE * bool(random) if population.active is None else population.active
        described[name] = population.model_copy(update={"active": active})
    plain = PopulationSettings(size=1)  # the anatomy has these two's sizes
    return ({INPUT: plain} if network.uses(INPUT) else {}) | described | {MOTOR: plain}


def wire(brain: BrainAssembly) -> None:
    """Give each of the network's parts its own neurons or synapses, before any is built."""
    anatomy, snn, network = brain.anatomy, brain.settings.snn, brain.settings.network
    parts: dict[str, Any] = brain.parts
    network.check_size({name: len(anatomy.reach(name)) for name in anatomy.cells})
    brain.name_commands()
    brain.build_now(net := parts["network"])
    brain.build_now(parts["health"])
    for name, neurons in anatomy.layers.items():
        population, own = parts[f"{name}_population"], slice(neurons[0], neurons[-1] + 1)
        model: Neuron = parts[f"{name}_neurons"]
        population.first, population.held = own.start, net.neurons.held[own]
        population.snn = model.snn = snn.restated_by(population.settings)
        population.drive = model.drive = aligned(len(neurons))
        model.population, model.v, model.fired = (
            population,
            net.neurons.v[own],
            net.neurons.fired[own],
        )
        _require_hook(model, "fire")
        population.model = brain.schedule("fire", [model])
        brain.build_now(population)
    net.bias[anatomy.layers[MOTOR]] = np.tile(
        snn.motor_bias * np.linspace(*MOTOR_SPREAD, snn.motor_pool), len(anatomy.pools)
    )
    for name, settings in network.projections.items():
        source, target = name.split("-")
        projection = brain.projections[name] = parts[projection_part(name)]
        projection.snn, projection.census = snn.restated_by(settings), parts["health"].census
        projection._sources, projection._targets = anatomy.reach(source), anatomy.reach(target)
        projection._equivalents = _equivalents(brain, source)
        projection.source = parts.get(f"{source}_population", projection.source)
        if not (settings.weighted or _starts_at_zero(network, source, target)):
            spread = _random_spread(brain, source, target)
            projection.settings = settings.model_copy(update={"spread": spread})
        brain.build_now(projection)
        if source == CHANNELS and target in network.populations and not settings.weighted:
            spread = snn.unit_drive / math.sqrt(len(projection._sources))  # as of one more channel
            net.bias[anatomy.layers[target]] += brain.wiring_rng.normal(
                0, spread, len(projection._targets)
            )
        if settings.rule:
            rule = brain.rules[name] = parts[_rule_part(network, name)]
            rule.net, rule.snn, projection.rule_delivers = projection, projection.snn, rule.delivers
    _schedule_delivery(brain)


def _schedule_delivery(brain: BrainAssembly) -> None:
    """Populations fire in order. Each first takes what reaches it with no delay."""
    populations: dict[str, Any] = {n: brain.parts[f"{n}_population"] for n in brain.anatomy.layers}
    late = dict(brain.projections)
    for target, population in populations.items():
        names = (f"{source}-{target}" for source in brain.settings.network.sources_of(target))
        at_once = [late.pop(name) for name in names if not late[name].settings.delay]
        population.incoming = brain.schedule("deliver", at_once)
    brain.net.firing = brain.schedule("fire", [*populations.values()])
    brain.net.delivering = brain.schedule("deliver", [*late.values()])


def _require_hook(part: Part, hook: str) -> None:
    if not hasattr(part, hook):
        raise InputError(f"{part._where}: a {type(part).__name__} needs the hook `{hook}`")


def _starts_at_zero(network: NetworkSettings, source: str, target: str) -> bool:
    return target == MOTOR or (source == INPUT and network.populations[target].grows)


def _random_spread(brain: BrainAssembly, source: str, target: str) -> float:
    """Sources at their natural activity then spread the targets' drives by their natural unit."""
    sizes = len(brain.anatomy.reach(source)), len(brain.anatomy.reach(target))
    settings, order = (
        brain.settings.network.projections[f"{source}-{target}"],
        [*brain.anatomy.cells],
    )
    share = 1.0 if order.index(source) < order.index(target) else LOOP_SHARE
    fan_in = math.prod(settings.table(*sizes)) / sizes[1]
    return share * natural_weight(brain, source, target) / math.sqrt(fan_in)


def natural_weight(brain: BrainAssembly, source: str, target: str) -> float:
    """In mV for each Hz: it turns a unit of the source's activity into one of drive."""
    ends = (brain.settings.network.populations.get(end) for end in (source, target))
    before, after = (brain.settings.snn.restated_by(e) if e else brain.settings.snn for e in ends)
    return after.unit_drive * before.dt / before.unit_spikes


def _equivalents(brain: BrainAssembly, name: str) -> float:
    """So that `max_weight` and `learning_rate` carry over to other sizes and kinds of source."""
    if name == CHANNELS:
        return len(brain.anatomy.reach(name))
    population: Any = brain.parts[f"{name}_population"]
    if population.settings.grows:
        return ANSWER / USUAL_RATE
    size, active = len(brain.anatomy.reach(name)), population.settings.active
    return size * active * ACTIVE_RATE / USUAL_RATE if active else size
