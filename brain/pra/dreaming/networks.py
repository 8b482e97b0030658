"""The kinds of frame that are networks, and the rows in which they meet events.

A row is 1, the channels, the commands, two more numbers for each declared angle or size, and the
channels' last changes. An output is each change, the teaching, the final one, and an end's odds.
"""

import math

import numpy as np

from ballhound_core.arrays import F32x2, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.records import Record
from ballhound_core.rng import Rng, below, uniform
from brain.perception.memory import Event, Memory, Recollection, held, load, recall_end
from brain.perception.statistics import Statistics
from brain.pra import dense
from brain.pra.dreaming import posed
from brain.pra.dreaming.posed import BATCH, DECAY, EXTRAS
from brain.pra.dreaming.scales import Scales, measure
from brain.settings import LOG, RING

LAWS, POSED, DIRECT, HISTORY = range(4)  # the kinds
TEACHING, FINAL, ENDS = range(EXTRAS)  # outputs, after the changes
RECENT, RECENT_SHARE = 8, 0.3  # the last eighth of a memory that is still filling gets that share
ENDS_SHARE = 0.03  # of a batch, however rare they are in life; the odds are put right afterwards
FARTHEST = 8.0  # deviations, beyond which a channel counts for no more
ON_OFF_GAIN = 10.0  # from a pose's move to the odds of a channel that is on or off


class Networks(Record):
    posed: posed.Posed
    direct: dense.Dense  # with a path past the pose, so it reconstructs all
    history: dense.Dense  # the same, and it also hears the last changes
    scales: Scales
    ends: float = 0.0  # their share of a batch
    end_odds: float = 0.0  # by which that raises them, as a logarithm
    known: Unsaved[Statistics]
    recalled: Unsaved[Event]
    targets: Unsaved[F32x2]


def new_networks(memory: Recollection, rng: np.random.Generator) -> Networks:
    n, commands = len(memory.latest.channels), len(memory.latest.commands)
    width = 1 + n + commands + 2 * int(np.isin(memory.statistics.kind, (LOG, RING)).sum())
    direct, history = (
        dense.new_dense((BATCH, inputs, n + EXTRAS), rng, smooth=True)
        for inputs in (width, width + n)
    )
    direct.inputs = history.inputs
    return Networks(
        posed=posed.new_posed(n, commands, rng),
        direct=direct,
        history=history,
        scales=Scales.of(n),
        known=memory.statistics,
        recalled=Event.of(n, commands),
        targets=np.zeros((BATCH, n + EXTRAS), np.float32),
    )


@kernel
def rescale(nets: Networks, memory: Recollection, least_weight: float) -> None:
    scales, gain, reach = nets.scales, nets.posed.gain, 0.0
    measure(scales, memory, least_weight)
    for c in range(len(gain)):
        usual = scales.channels.deviation[c] / scales.change.deviation[c] / scales.weight[c]
        gain[c] = ON_OFF_GAIN if scales.on_off[c] else usual
        reach -= math.log(gain[c]) / len(gain)
    nets.posed.reach, odds = math.exp(reach), memory.lasts.offered / memory.events.offered
    nets.ends = max(odds / (1 + odds), ENDS_SHARE) if odds else 0.0
    nets.end_odds = math.log(nets.ends / (1 - nets.ends) / odds) if odds else math.inf


@kernel
def present(nets: Networks, event: Event, row: int) -> None:
    given, scales, known, n = nets.history.inputs[row], nets.scales, nets.known, len(event.channels)
    given[0], extra = 1, 1 + n + len(event.commands)
    for c, x in enumerate(event.channels):
        standard = (x - scales.channels.mean[c]) / scales.channels.deviation[c]
        given[1 + c] = scales.weight[c] * clip(standard, -FARTHEST, FARTHEST)
        given[c - n] = clip(event.drift[c] / scales.drift[c], -FARTHEST, FARTHEST)
        if known.kind[c] == RING:
            angle = x * math.tau / (known.high[c] - known.low[c])
            given[extra], given[extra + 1], extra = math.cos(angle), math.sin(angle), extra + 2
        elif known.kind[c] == LOG:
            size = max(x, known.low[c]) / math.sqrt(known.low[c] * known.high[c])
            given[extra], given[extra + 1], extra = math.log(size), 1 / size, extra + 2
    for k, command in enumerate(event.commands):
        given[1 + n + k] = command


@kernel
def forward(nets: Networks, kind: int, rows: int, averaged: bool) -> None:
    """From the rows that have been presented."""
    if kind == POSED:
        posed.forward(nets.posed, nets.history.inputs, rows, averaged)
    else:
        dense.forward(nets.direct if kind == DIRECT else nets.history, rows, averaged)


@kernel
def read(nets: Networks, kind: int, event: Event, rng: Rng, drawn: bool) -> None:
    """The outcome that `forward` gave for one row: the expected one, or one drawn by its odds."""
    net, scales, n = nets.direct if kind == DIRECT else nets.history, nets.scales, len(event.change)
    output = (nets.posed.output if kind == POSED else net.last.output)[0]
    ended = event.terminated = drawn and uniform(rng) < sigmoid(output[n + ENDS] - nets.end_odds)
    scale, bounds = scales.final if ended else scales.teaching, scales.bounds[int(ended)]
    teaching = scale.mean[0] + scale.deviation[0] * output[n + (FINAL if ended else TEACHING)]
    event.teaching = clip(teaching, bounds[0], bounds[1])
    event.usual_error[n], chance = scales.teaching.deviation[0], uniform(rng) if drawn else 0.0
    for c in range(n):
        event.change[c] = scales.change.mean[c] + scales.change.deviation[c] * output[c]
        event.usual_error[c] = scales.change.deviation[c]
        if scales.on_off[c]:  # one draw serves all, so that a one-hot code stays one-hot
            chance += sigmoid(output[c])
            event.change[c] = (1.0 * (chance >= 1) if drawn else chance) - event.channels[c]
            chance = chance % 1 if drawn else 0.0


@kernel
def remembered_row(events: Memory, rng: Rng) -> int:
    if events.offered == held(events) and uniform(rng) < RECENT_SHARE:
        return held(events) - 1 - below(rng, held(events) // RECENT)
    return below(rng, held(events))


@kernel
def draw_batch(nets: Networks, memory: Recollection, rng: Rng) -> None:
    event, scales, n = nets.recalled, nets.scales, len(nets.recalled.change)
    for row in range(BATCH):
        target, ended = nets.targets[row], uniform(rng) < nets.ends
        if ended:
            recall_end(memory, rng, event)
        else:
            load(memory.events, remembered_row(memory.events, rng), event)
        present(nets, event, row)
        for c in range(n):
            standard = (event.change[c] - scales.change.mean[c]) / scales.change.deviation[c]
            target[c] = event.channels[c] + event.change[c] if scales.on_off[c] else standard
        scale = scales.final if ended else scales.teaching
        teaching = (event.teaching - scale.mean[0]) / scale.deviation[0]
        target[n + TEACHING], target[n + FINAL], target[n + ENDS] = teaching, teaching, ended


@kernel
def learn(nets: Networks, kind: int, rate: float, gate: float) -> None:
    """From the batch that has been drawn."""
    forward(nets, kind, BATCH, False)
    if kind == POSED:
        find_errors(nets, nets.posed.output, nets.posed.error)
        posed.learn(nets.posed, rate, gate)
    else:
        net = nets.direct if kind == DIRECT else nets.history
        find_errors(nets, net.last.output, net.last.error)
        dense.learn(net, rate, DECAY)


@kernel
def find_errors(nets: Networks, outputs: F32x2, errors: F32x2) -> None:
    """Huber's loss, and for odds the logistic. An end has no change, and no ordinary teaching."""
    n = len(nets.recalled.change)
    for row in range(BATCH):
        output, error, target = outputs[row], errors[row], nets.targets[row]
        ended = target[n + ENDS] > 0
        for k in range(n + EXTRAS):
            odds = k == n + ENDS or (k < n and nets.scales.on_off[k])
            counts = k == n + ENDS or ended == (k == n + FINAL)
            error[k] = counts * clip((sigmoid(output[k]) if odds else output[k]) - target[k], -1, 1)


@kernel
def sigmoid(x: float) -> float:
    return 1 / (1 + math.exp(min(-x, 50.0)))
