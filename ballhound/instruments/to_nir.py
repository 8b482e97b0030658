"""A frozen network in the Neuromorphic Intermediate Representation (NIR).

NIR's neurons reset to zero and have no refractory period, so with our parameters they fire up to
2.5 times as fast. Their time constant and gain are therefore fitted to our neurons' rates.
"""

import io
import json
import math
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ballhound.evaluation.trials import frozen_life
from ballhound.runs.folder import Run
from ballhound.runs.saved_brain import open_run
from ballhound_core.errors import InputError
from ballhound_core.storage.files import check_destination, replacing, write_text
from brain.assembly import BrainAssembly
from brain.network.coding import Coder
from brain.network.neurons import integrate
from brain.network.population import Population
from brain.network.projections import bundle
from brain.network.settings import CHANNELS, INPUT, MOTOR, UNBOUNDED, SnnSettings
from brain.network.snn import new_membranes

DT = 0.001  # s. Importers take a spike for a 1 that lasts a step, so weights suit one step only.
MAX_WEIGHTS = 10**8  # NIR's matrices are dense
FIT_DRIVES = np.linspace(1, 6, 101)  # thresholds
FIT_SECONDS = 2.0


class Neuron(NamedTuple):
    """NIR's stand-in for ours. It is driven by threshold + gain × (our drive − threshold)."""

    tau: float
    gain: float
    saturation: float  # mV: the drive beyond which ours fires no faster


def export_nir(run: Run | str | Path, file: str | Path, fitted: bool = True) -> Path:
    """Writes `file`, and beside it the JSON file of its coding and readout, which it returns."""
    run, file = open_run(run), Path(file)
    check_destination(file, ".nir")
    run.config.require_robot("the export")
    try:
        import nir
    except ImportError:
        raise InputError("the export needs NIR: pip install nir, in Python 3.14") from None
    life = frozen_life(run.config, run.state())
    life.advance(1)  # so that its lesions take hold
    brain = life.assembly
    for part in _beyond_nir(brain):
        raise InputError(f"the graph would lack {part}. The preset `grown` can be exported.")
    neurons = {
        name: fit_neuron(snn)
        if fitted
        else Neuron(snn.membrane_tau, 1.0, brain.settings.coding.peak)
        for name, snn in ((name, _population(brain, name).snn) for name in brain.anatomy.layers)
    }
    nir.write(contents := io.BytesIO(), _graph(nir, brain, neurons))
    with replacing(file) as stream:
        stream.write(contents.getvalue())
    beside = file.with_name(f"{file.name}.json")
    write_text(beside, json.dumps(_interface(brain, neurons[INPUT]), indent=2) + "\n")
    return beside


def _population(brain: BrainAssembly, name: str) -> Population:
    population = brain.parts[f"{name}_population"]
    assert isinstance(population, Population)
    return population


def _beyond_nir(brain: BrainAssembly) -> Iterator[str]:
    settings = brain.settings
    for name in settings.network.populations:
        population = _population(brain, name).settings
        if population.neuron != "lif":
            yield f"the neuron model of {name} ({population.neuron.class_name})"
        if population.noise:
            yield f"the background noise of {name}"
        if population.active:
            yield f"the inhibition that holds the activity of {name} (`active`)"
        if not settings.network.sources_of(name):
            yield f"{name}, which no projection reaches"
    for part, present in {
        "sight encoder (brain.vision)": settings.vision.enabled,
        "stimuli (brain.stimuli)": any(each.step == 0 for each in settings.stimuli.values()),
        "own parts (brain.parts)": settings.parts,
        "cells with no spikes": settings.network.uses(CHANNELS),
        "bound on potentials (brain.snn.swing)": settings.snn.swing < UNBOUNDED,
        "currents with no time constant (brain.snn.synapse_tau)": not settings.snn.synapse_tau,
        "counted readout (brain.motor.readout_tau)": not settings.motor.readout_tau,
        "own coder": settings.coding.coder.home,
        "own readout": settings.motor.readout.home,
    }.items():
        if present:
            yield f"its {part}"


@cache
def fit_neuron(snn: SnnSettings) -> Neuron:
    """By least squares, over the steady drives from the threshold to saturation."""
    drives = (FIT_DRIVES * snn.threshold).astype(np.float32)
    cells, ours = new_membranes(0 * drives), np.zeros(len(drives))
    for _ in range(round(FIT_SECONDS / snn.dt)):
        integrate(snn, drives, cells.v, cells.held, cells.fired)
        ours += cells.fired[: len(drives)] / FIT_SECONDS
    rising = slice(1, np.argmax(ours >= 0.99 * ours.max()) + 1)
    taus, gains = np.meshgrid(np.geomspace(2 * DT, 0.2, 100), np.geomspace(0.02, 20, 100))
    above = gains[..., None] * (FIT_DRIVES[rising] - 1)
    steps = np.log(above / (1 + above)) / np.log(1 - DT / taus[..., None]) + 0.5
    best = np.argmin(((1 / (steps * DT) - ours[rising]) ** 2).sum(axis=-1))
    return Neuron(float(taus.flat[best]), float(gains.flat[best]), float(drives[rising][-1]))


def _graph(nir: Any, brain: BrainAssembly, neurons: dict[str, Neuron]) -> Any:
    """Each layer's bias goes with the first matrix that reaches it."""
    net, snn, layers = brain.net, brain.settings.snn, brain.anatomy.layers
    inputs, gain = len(layers[INPUT]), neurons[INPUT].gain
    charge = snn.dt / (1 - math.exp(-snn.dt / snn.synapse_tau))  # s, that a spike's current lasts
    nodes = {
        "input": nir.Input(np.array([inputs])),
        "drive": nir.Affine(gain * np.eye(inputs), np.full(inputs, (1 - gain) * snn.threshold)),
        **{f"{n}_neurons": _layer(nir, snn, neurons[n], n, len(g)) for n, g in layers.items()},
        "output": nir.Output(np.array([len(layers[MOTOR])])),
    }
    edges, biased = [("input", "drive"), ("drive", "input_neurons")], set()
    for projection, source, target, _, ends in (bundle(brain, name) for name in brain.projections):
        shape, gain = (len(layers[target]), len(layers[source])), neurons[target].gain
        if math.prod(shape) > MAX_WEIGHTS:
            raise InputError(f"{source}-{target} passes the limit of {MAX_WEIGHTS:,} weights")
        weights, alive = np.zeros(shape, np.float32), net.alive[layers[target]]
        np.add.at(weights, ends[::-1], projection.synapses.weight)
        weights *= gain * charge / DT * np.outer(alive, net.alive[layers[source]])
        bias = alive * (gain * net.bias[layers[target]] + (1 - gain) * snn.threshold)
        name = f"{source}_to_{target}"
        nodes[name] = nir.Linear(weights) if target in biased else nir.Affine(weights, bias)
        edges += [(f"{source}_neurons", name), (name, f"{target}_neurons")]
        biased.add(target)
    return nir.NIRGraph(nodes, [*edges, ("motor_neurons", "output")], metadata={"dt": DT})


def _layer(nir: Any, snn: SnnSettings, neuron: Neuron, name: str, size: int) -> Any:
    ones = np.ones(size)
    shared = {"r": ones, "v_leak": 0 * ones, "v_threshold": snn.threshold * ones}
    if name == "input":
        return nir.LIF(tau=neuron.tau * ones, **shared)
    return nir.CubaLIF(tau_mem=neuron.tau * ones, tau_syn=snn.synapse_tau * ones, **shared)


def _interface(brain: BrainAssembly, neuron: Neuron) -> dict[str, Any]:
    coding, motor, coder = brain.settings.coding, brain.settings.motor, brain.part(Coder)
    first = brain.anatomy.layers["motor"][0]
    return {
        "format": 1,
        "dt": DT,
        "coding": {
            "rule": "place = (value - low) / (high - low), of their logs on a log scale. Of n "
            "neurons, centre = clip(place, 0, 1) * (n - 1); on a ring, (place % 1) * n - 0.5, with "
            "gaps taken round it. Neuron i's input is min(saturation, peak * max(0, 1 - "
            "|centre - i| / width)), or 0 for a missing value. Channels follow one another.",
            "peak": coding.peak,
            "saturation": neuron.saturation,
            "channels": [
                {"signal": channel.signal, "index": channel.place, "scale": channel.coded.scale}
                | {"low": low, "high": high, "neurons": len(channel.neurons)}
                | {"width": coding.heading_width if channel.coded.scale == "ring" else coding.width}
                for channel, (low, high) in zip(brain.anatomy.channels, coder.ranges, strict=True)
            ],
        },
        "readout": {
            "rule": "lead = the mean rate in Hz of the outputs `plus`, less that of `minus`, "
            "low-passed with the time constant tau. "
            "command = clip(rest + lead / full_scale, low, 1).",
            "tau": motor.readout_tau,
            "full_scale": motor.full_scale,
            "commands": [
                {"name": command.name, "rest": command.rest, "low": command.low}
                | {
                    side: (brain.anatomy.populations[pool] - first).tolist()
                    for side, pool in zip(("plus", "minus"), command.pools, strict=True)
                }
                for command in brain.anatomy.commands
            ],
        },
    }
