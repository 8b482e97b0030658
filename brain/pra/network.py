"""A network of one tanh layer and one linear layer, for a block of 16 frames at a time.

A pass takes two units at once: one running sum would leave the processor waiting, and more would
not fit its registers. Layers are padded to match with zero weights, whose gradients keep them zero.
"""

import math
from typing import Any

import numpy as np

from ballhound_core.arrays import F32x2, F32x3
from ballhound_core.compiler.lanes import (
    Lanes,
    clamp,
    fma,
    fold,
    load,
    store,
    zero_lanes,
    zero_like,
)
from ballhound_core.jit import inlined, kernel
from ballhound_core.records import Record
from ballhound_core.rng import Rng, uniform

TILE = 2
SATURATED = 4.97  # where the approximant of tanh reaches 1

Units = F32x2 | F32x3  # a vector, or a twin, for each unit


class Layer(Record):
    """Where a layer lies in a block's parameters. A row is a bias and then its weights."""

    start: int
    variants: int  # a transition has one for each action
    outputs: int
    inputs: int
    deviation: float  # of new weights

    @property
    def padded_shape(self) -> tuple[int, int, int]:
        return self.variants, padded(self.outputs), 1 + padded(self.inputs)

    @property
    def end(self) -> int:
        return self.start + math.prod(self.padded_shape)

    def positions(self) -> np.ndarray:
        """The index of each parameter, by variant, output, and bias + inputs."""
        every = np.arange(self.start, self.end).reshape(self.padded_shape)
        return every[:, : self.outputs, : 1 + self.inputs]


class Perceptron(Record):
    """Two layers, the last pass through them (x → h → y), and a loss's gradient at each stage."""

    hidden: Layer
    output: Layer
    x: F32x2
    h: F32x2
    y: F32x2
    dx: F32x2
    dh: F32x2
    dy: F32x2


class TwinPerceptron(Record):
    """A network that takes two inputs in one pass over its weights."""

    hidden: Layer
    output: Layer
    x: F32x3
    h: F32x3
    y: F32x3
    dx: F32x3
    dh: F32x3
    dy: F32x3


def stages(hidden: Layer, output: Layer, *twin: int) -> dict[str, Any]:
    """The fields of a network with these layers."""
    sizes = {"x": padded(hidden.inputs), "h": padded(hidden.outputs), "y": padded(output.outputs)}
    arrays = {d + name: zero_lanes(size, *twin) for name, size in sizes.items() for d in ("", "d")}
    return {"hidden": hidden, "output": output, **arrays}


@inlined
def tanh(x: Lanes) -> Lanes:
    """The [7/6] Padé approximant, within 1e-4 everywhere."""
    x = clamp(x, -SATURATED, SATURATED)
    s = x * x
    above = fma(fma(s + 378.0, s, 17325.0), s, 135135.0)
    below = fma(fma(fma(s, 28.0, 3150.0), s, 62370.0), s, 135135.0)
    return x * above / below


@inlined
def padded(units: int) -> int:
    return (units + TILE - 1) // TILE * TILE


@inlined
def _rows(layer: Layer, variant: int) -> tuple[int, int]:
    """Where a variant's first row starts, and the length of a row."""
    stride = 1 + padded(layer.inputs)
    return layer.start + variant * padded(layer.outputs) * stride, stride


@inlined
def _affine(
    parameters: F32x2, rows: tuple[int, int], x: Units, inputs: int, y: Units, outputs: int
) -> None:
    """y = W·x + b."""
    first, stride = rows
    zero = zero_like(load(x, 0))
    for i in range(0, outputs, TILE):
        at = first + i * stride
        a, b = zero + load(parameters, at), zero + load(parameters, at + stride)
        for j in range(inputs):
            at += 1
            value = load(x, j)
            a = fma(load(parameters, at), value, a)
            b = fma(load(parameters, at + stride), value, b)
        store(y, i, a)
        store(y, i + 1, b)


@inlined
def forward(
    parameters: F32x2, net: Perceptron | TwinPerceptron, variant: int, inputs: int, outputs: int
) -> None:
    """y = W2·tanh(W1·x + b1) + b2, over the leading `inputs` and `outputs`."""
    h = net.h
    _affine(parameters, _rows(net.hidden, variant), net.x, inputs, h, len(h))
    for i in range(len(h)):
        store(h, i, tanh(load(h, i)))
    _affine(parameters, _rows(net.output, variant), h, len(h), net.y, outputs)


@inlined
def descend(parameters: F32x2, at: int, gradient: Lanes, step: Lanes, clip: Lanes) -> None:
    """Move one parameter by `step`, which is minus the rate, times its clipped gradient."""
    clipped = clamp(fold(gradient), 0.0 - clip, clip)
    store(parameters, at, fma(step, clipped, load(parameters, at)))


@inlined
def _learn_affine(
    parameters: F32x2,
    rows: tuple[int, int],
    x: Units,
    dx: Units,
    inputs: int,
    dy: Units,
    outputs: int,
    step: Lanes,
    clip: Lanes,
    need_dx: bool,
) -> None:
    """dx = Wᵀ·dy, then descend on W and b."""
    first, stride = rows
    for i in range(outputs):
        descend(parameters, first + i * stride, load(dy, i), step, clip)
    for j in range(inputs):
        value = load(x, j)
        total = zero_like(value)
        for i in range(outputs):
            at, error = first + i * stride + 1 + j, load(dy, i)
            total = fma(load(parameters, at), error, total)
            descend(parameters, at, error * value, step, clip)
        if need_dx:  # known once inlined, so that unneeded sums are compiled away
            store(dx, j, total)


@inlined
def backward(
    parameters: F32x2,
    net: Perceptron | TwinPerceptron,
    variant: int,
    inputs: int,
    outputs: int,
    step: Lanes,
    clip: Lanes,
    need_dx: bool,
) -> None:
    """Backpropagate dy through the last pass to dx, and descend on every weight on the way."""
    h, dh = net.h, net.dh
    rows = _rows(net.output, variant)
    _learn_affine(parameters, rows, h, dh, len(h), net.dy, outputs, step, clip, True)
    for i in range(len(h)):
        store(dh, i, load(dh, i) * (1.0 - load(h, i) * load(h, i)))
    rows = _rows(net.hidden, variant)
    _learn_affine(parameters, rows, net.x, net.dx, inputs, dh, len(h), step, clip, need_dx)


@kernel
def randomise(
    parameters: F32x2, lane: int, layer: Layer, inputs: int, outputs: int, rng: Rng
) -> None:
    """Draw one frame's weights between the leading `inputs` and `outputs`."""
    span = layer.deviation * math.sqrt(12.0)
    for variant in range(layer.variants):
        first, stride = _rows(layer, variant)
        for i in range(outputs):
            for j in range(inputs):
                parameters[first + i * stride + 1 + j, lane] = span * (uniform(rng) - 0.5)
