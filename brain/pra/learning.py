"""What frames do with an event: predict it, be judged on it, and then learn from it."""

import math

import numpy as np

from ballhound_core.arrays import F32, F64, F32x2
from ballhound_core.compiler.lanes import (
    LANES,
    Lanes,
    clamp,
    fma,
    load,
    splat,
    sqrt,
    store,
    zero_lanes,
)
from ballhound_core.jit import kernel
from ballhound_core.records import Record
from brain.pra.averages import blend
from brain.pra.channels import NEGLIGIBLE, Channels
from brain.pra.frames import NEXT, NOW, USUAL_CHANNELS, Frames
from brain.pra.network import backward, descend, forward, padded
from brain.pra.settings import PraSettings

FIT, MISS, EFFORT, STEP = range(4)  # the rows of `Event.verdict`


class Event(Record):
    """Scratch space for one event, in standardised units."""

    before: F64
    after: F64
    guess: F64  # the best frame's prediction of `after`
    prediction: F32x2  # that of every frame in the current block
    verdict: F32x2  # their squared errors, and the step that each may take


def new_event(obs_dim: int) -> Event:
    vectors = {name: np.zeros(obs_dim) for name in ("before", "after", "guess")}
    return Event(prediction=zero_lanes(obs_dim), verdict=zero_lanes(4), **vectors)


@kernel
def _weighted(settings: PraSettings, channels: Channels, i: int, value: Lanes) -> Lanes:
    return value * channels.weight[i] if settings.weighting else value


@kernel
def weighted_norm(settings: PraSettings, channels: Channels, values: F64) -> float:
    """The denominator of a relative error."""
    total = 0.0
    for i in range(len(values)):
        total += _weighted(settings, channels, i, values[i]) ** 2
    return max(math.sqrt(total), settings.min_norm)


@kernel
def block_dim(frames: Frames, block: int) -> int:
    """The largest dimension in a block, which is as far as its loops need to run."""
    dim = 1
    for f in range(block * LANES, min(frames.count, (block + 1) * LANES)):
        dim = max(dim, frames.dim[f])
    return dim


@kernel
def present(settings: PraSettings, frames: Frames, channels: Channels, event: Event) -> None:
    """Give every lane's encoder the weighted observation."""
    for i in range(len(event.before)):
        store(frames.encoder.x, i, _weighted(settings, channels, i, event.before[i]))


@kernel
def predict_block(
    settings: PraSettings, frames: Frames, event: Event, block: int, dim: int, action: int
) -> None:
    """Encode, move the pose by the action, and decode both poses."""
    parameters, channels = frames.parameters[block], len(event.before)
    encoder, transition, decoder = frames.encoder, frames.transition, frames.decoder
    forward(parameters, encoder, 0, channels, dim)
    for d in range(padded(dim)):
        store(transition.x, d, load(encoder.y, d))
    forward(parameters, transition, action, dim, dim)
    for d in range(padded(dim)):
        store(decoder.x, (d, NOW), load(encoder.y, d))
        store(decoder.x, (d, NEXT), load(transition.y, d))
    forward(parameters, decoder, 0, dim, channels)
    carry = frames.carry.start
    for i in range(channels):
        unexplained = event.before[i] - load(decoder.y, (i, NOW))
        carried = fma(load(parameters, carry + i), unexplained, load(decoder.y, (i, NEXT)))
        store(event.prediction, i, carried)


@kernel
def measure(
    settings: PraSettings, frames: Frames, channels: Channels, event: Event, dim: int
) -> None:
    """Square the weighted errors, and leave them at the decoder's output for `learn`."""
    decoder = frames.decoder
    fit = miss = effort = splat(0.0)
    for i in range(len(event.before)):
        misfit = _weighted(settings, channels, i, load(decoder.y, (i, NOW)) - event.before[i])
        missed = _weighted(settings, channels, i, load(event.prediction, i) - event.after[i])
        fit, miss = fma(misfit, misfit, fit), fma(missed, missed, miss)
        store(decoder.dy, (i, NOW), misfit)
        store(decoder.dy, (i, NEXT), missed)
    for d in range(dim):
        moved = load(decoder.x, (d, NEXT)) - load(decoder.x, (d, NOW))
        effort = fma(moved, moved, effort)
    store(event.verdict, FIT, fit)
    store(event.verdict, MISS, miss)
    store(event.verdict, EFFORT, effort)


@kernel
def judge(
    settings: PraSettings, frames: Frames, event: Event, block: int, norms: tuple[float, float]
) -> int:
    """Every frame is judged; only those that pass the fit gate get a step. Returns how many."""
    first, last = block * LANES, min((block + 1) * LANES, frames.count)
    verdict, share, mapped = event.verdict, 1.0 - settings.ema_decay, 0
    for row in (FIT, MISS, EFFORT):
        store(verdict, row, sqrt(load(verdict, row)))
    _average(frames.recon_error[first:last], verdict[FIT], norms[NOW], share)
    _average(frames.pred_error[first:last], verdict[MISS], norms[NEXT], share)
    _average(frames.effort[first:last], verdict[EFFORT], 1.0, share)
    rate = settings.learning_rate * min(1.0, USUAL_CHANNELS / len(event.before))
    seen = frames.seen[first:last]
    store(verdict, STEP, 0.0)
    for lane in range(len(seen)):
        maps = verdict[FIT, lane] / norms[NOW] < settings.fit_gate
        youth = settings.settling / (settings.settling + seen[lane])
        verdict[STEP, lane] = -rate * max(youth, settings.settled_rate) if maps else 0.0
        seen[lane] += 1
        mapped += maps
    return mapped


@kernel
def _average(averages: F64, errors: F32, norm: float, share: float) -> None:
    for lane in range(len(averages)):
        averages[lane] = blend(averages[lane], errors[lane] / norm, share)


@kernel
def _significant(error: Lanes) -> Lanes:
    """Without this dead zone, the weights into a constant channel would decay to subnormals."""
    return error - clamp(error, -NEGLIGIBLE, NEGLIGIBLE)


@kernel
def learn(
    settings: PraSettings, frames: Frames, event: Event, block: int, dim: int, action: int
) -> None:
    """Descend on ½ Σ w·(recon − obs)² + ½ Σ w·(prediction − next_obs)²."""
    parameters, channels = frames.parameters[block], len(event.before)
    encoder, transition, decoder = frames.encoder, frames.transition, frames.decoder
    step, clip = load(event.verdict, STEP), splat(settings.gradient_clip)
    carry = frames.carry.start
    for i in range(channels):
        missed = _significant(load(decoder.dy, (i, NEXT)))
        taught = missed if settings.learns_world else splat(0.0)
        misfit = _significant(load(decoder.dy, (i, NOW)))
        store(decoder.dy, (i, NOW), misfit - load(parameters, carry + i) * taught)
        store(decoder.dy, (i, NEXT), taught)
        if settings.carry:
            unexplained = event.before[i] - load(decoder.y, (i, NOW))
            descend(parameters, carry + i, missed * unexplained, step, clip)
    backward(parameters, decoder, 0, dim, channels, step, clip, True)
    for d in range(dim):
        if settings.learns_world:
            store(transition.dy, d, load(decoder.dx, (d, NEXT)))
        else:
            target = load(encoder.y, d) if settings.learns_same else splat(0.0)
            store(transition.dy, d, _significant(load(decoder.x, (d, NEXT)) - target))
    backward(parameters, transition, action, dim, dim, step, clip, True)
    for d in range(dim):
        onward = load(transition.dx, d) if settings.learns_world else splat(0.0)
        store(encoder.dy, d, load(decoder.dx, (d, NOW)) + onward)
    backward(parameters, encoder, 0, channels, dim, step, clip, False)
