"""From a network's description to its parts. Ballhound's own brains come through here too."""

import math
from typing import Any

import numpy as np

from ballhound_core.errors import InputError
from ballhound_core.parts import Listed, Part, chosen
from brain.anatomy import Anatomy
from brain.assembly import BrainAssembly
from brain.network.neurons import Neuron
from brain.network.population import Population
from brain.network.projections import Projection, partners
from brain.network.settings import (
    INPUT,
    MAX_SYNAPSES,
    MOTOR,
    NEURONS,
    RULES,
    NetworkSettings,
    PopulationSettings,
)
from brain.network.snn import Network
from brain.rules import Rule

MOTOR_BIAS = (24.5, 45.5)  # mV; above threshold, so that a pool can answer in both directions
ACTIVE = 0.15  # of a population that is given no weights: few enough to tell places apart
ACTIVE_RATE = 35.0  # Hz, about that of such a population's active neurons
USUAL_RATE = 1.55  # Hz, the mean rate that `max_weight` reckons with
LOOP_SHARE = 0.3  # of a forward projection's random weights, so that a loop does not drown them


def network_parts(network: NetworkSettings) -> dict[str, Listed]:
    """In the order in which their hooks run. The last rule is named plain `rule`."""
    parts: dict[str, Listed] = {"network": (Network, None)}
    for name, population in _populations(network).items():
        parts[f"{name}_population"] = Population, population
        parts[f"{name}_neurons"] = chosen(population.neuron, Neuron, NEURONS)
    for name, projection in network.projections.items():
        parts[projection_part(name)] = Projection, projection
        if projection.rule:
            parts[_rule_part(network, name)] = chosen(projection.rule, Rule, RULES)
    return parts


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
    return {INPUT: plain, **described, MOTOR: plain}


def wire(brain: BrainAssembly) -> None:
    """Give each of the network's parts its own neurons or synapses, before any is built."""
    anatomy, snn, network = brain.anatomy, brain.settings.snn, brain.settings.network
    parts: dict[str, Any] = brain.parts
    _check_size(network, anatomy)
    brain.name_commands()
    brain.build_now(net := parts["network"])
    brain.build_now(parts["health"])
    for name, neurons in anatomy.layers.items():
        population, own = parts[f"{name}_population"], slice(neurons[0], neurons[-1] + 1)
        model: Neuron = parts[f"{name}_neurons"]
        population.first, population.held = own.start, net.neurons.held[own]
        population.snn = model.snn = snn.restated_by(population.settings)
        population.drive = model.drive = np.zeros(len(neurons), np.float32)
        model.population, model.v, model.fired = (
            population,
            net.neurons.v[own],
            net.neurons.fired[own],
        )
        _require_hook(model, "fire")
        brain.build_now(population)
    net.bias[anatomy.layers[MOTOR]] = np.tile(
        np.linspace(*MOTOR_BIAS, snn.motor_pool), len(anatomy.pools)
    )
    for name, settings in network.projections.items():
        source, target = name.split("-")
        projection = brain.projections[name] = parts[projection_part(name)]
        projection.snn, projection.census = snn.restated_by(settings), parts["health"].census
        projection._sources, projection._targets = anatomy.reach(source), anatomy.reach(target)
        projection._equivalents = _equivalents(brain, source)
        if not (settings.weighted or _starts_at_zero(network, source, target)):
            spread = _random_spread(network, anatomy, source, target)
            projection.settings = settings.model_copy(update={"spread": spread})
        brain.build_now(projection)
        if settings.rule:
            rule = brain.rules[name] = parts[_rule_part(network, name)]
            rule.net, rule.snn, projection.rule_delivers = projection, projection.snn, rule.delivers


def _require_hook(part: Part, hook: str) -> None:
    if not hasattr(part, hook):
        raise InputError(f"{part._where}: a {type(part).__name__} needs the hook `{hook}`")


def _starts_at_zero(network: NetworkSettings, source: str, target: str) -> bool:
    return target == MOTOR or (source == INPUT and network.populations[target].grows)


def _random_spread(network: NetworkSettings, anatomy: Anatomy, source: str, target: str) -> float:
    """Each forward projection then adds about as much to the spread of its targets' currents."""
    sizes = len(anatomy.reach(source)), len(anatomy.reach(target))
    fan_in = math.prod(partners(network.projections[f"{source}-{target}"], *sizes)) / sizes[1]
    order = list(anatomy.layers)
    return (1.0 if order.index(source) < order.index(target) else LOOP_SHARE) / math.sqrt(fan_in)


def _equivalents(brain: BrainAssembly, name: str) -> float:
    """So that `max_weight` and `learning_rate` carry over to other sizes and kinds of source."""
    population: Any = brain.parts[f"{name}_population"]
    if population.settings.grows:
        return brain.settings.snn.growth.answer / USUAL_RATE
    size, active = len(brain.anatomy.reach(name)), population.settings.active
    return size * active * ACTIVE_RATE / USUAL_RATE if active else size


def _check_size(network: NetworkSettings, anatomy: Anatomy) -> None:
    count = 0
    for name, projection in network.projections.items():
        count += math.prod(partners(projection, *(len(anatomy.reach(e)) for e in name.split("-"))))
    if count > MAX_SYNAPSES:
        raise InputError(f"the network has {count:,} synapses, and the limit is {MAX_SYNAPSES:,}")
