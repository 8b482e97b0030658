"""PRA's own kind of frame: an encoder, a transition that takes the commands, and a decoder."""

import numpy as np

from ballhound_core.arrays import F32, F32x2, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.records import Record
from brain.pra import dense
from brain.pra.dense import Dense, new_dense, pass_back
from brain.pra.matrices import matrix

BATCH = 128
EXTRAS = 3  # outputs that come from the transition, and not through the decoder
SPARE_DIMS = 2  # of a pose, beyond the channels
DECAY = 0.05  # of the weights, which keeps a frame smooth where it has no data


class Posed(Record):
    """A change is decode(next pose) − decode(pose), so a misfit cancels."""

    encoder: Dense
    transition: Dense
    decoder: Dense  # it takes the poses, and after them the next poses
    gain: F32  # each channel's deviation over that of its change
    reach: float = 1.0  # of a pose's usual move
    output: Unsaved[F32x2]
    error: Unsaved[F32x2]
    from_decoder: Unsaved[F32x2]
    from_transition: Unsaved[F32x2]


def new_posed(channels: int, commands: int, rng: np.random.Generator) -> Posed:
    dim = channels + SPARE_DIMS

    def network(rows: int, inputs: int, outputs: int, last_gain: float) -> Dense:
        return new_dense((rows, 1 + inputs, outputs), rng, False, True, last_gain)

    return Posed(
        encoder=network(BATCH, channels, dim, 1.0),
        transition=network(BATCH, dim + commands, dim + EXTRAS, 0.0),
        decoder=network(2 * BATCH, dim, channels, 1.0),
        gain=np.ones(channels, np.float32),
        output=matrix(BATCH, channels + EXTRAS),
        error=matrix(BATCH, channels + EXTRAS),
        from_decoder=matrix(2 * BATCH, 1 + dim),
        from_transition=matrix(BATCH, 1 + dim + commands),
    )


@kernel
def forward(frame: Posed, given: F32x2, rows: int, averaged: bool) -> None:
    encoder, transition, decoder = frame.encoder, frame.transition, frame.decoder
    channels, dim = len(frame.gain), encoder.last.outputs
    for row in range(rows):
        for i in range(1 + channels):
            encoder.inputs[row, i] = given[row, i]
    dense.forward(encoder, rows, averaged)
    for row in range(rows):
        transition.inputs[row, 0] = decoder.inputs[row, 0] = decoder.inputs[rows + row, 0] = 1
        for d in range(dim):
            transition.inputs[row, 1 + d] = encoder.last.output[row, d]
        for k in range(1 + channels, transition.inputs.shape[1] - SPARE_DIMS):
            transition.inputs[row, k + SPARE_DIMS] = given[row, k]
    dense.forward(transition, rows, averaged)
    for row in range(rows):
        for d in range(dim):
            pose = decoder.inputs[row, 1 + d] = encoder.last.output[row, d]
            decoder.inputs[rows + row, 1 + d] = pose + frame.reach * transition.last.output[row, d]
    dense.forward(decoder, 2 * rows, averaged)
    for row in range(rows):
        now, then = decoder.last.output[row], decoder.last.output[rows + row]
        for c in range(channels):
            frame.output[row, c] = (then[c] - now[c]) * frame.gain[c]
        for k in range(EXTRAS):
            frame.output[row, channels + k] = transition.last.output[row, dim + k]


@kernel
def misfit(frame: Posed, row: int) -> float:
    """How far the reconstruction is from what was encoded, over that one's size."""
    missed = size = 0.0
    for c in range(len(frame.gain)):
        seen = frame.encoder.inputs[row, 1 + c]
        missed, size = missed + (frame.decoder.last.output[row, c] - seen) ** 2, size + seen**2
    return (missed / max(size, 1.0)) ** 0.5


@kernel
def learn(frame: Posed, rate: float, gate: float) -> None:
    """Descend on `error` and on the misfit, but only for the events that the frame maps."""
    encoder, transition, decoder = frame.encoder, frame.transition, frame.decoder
    channels, dim = len(frame.gain), encoder.last.outputs
    for row in range(BATCH):
        maps = misfit(frame, row) < gate
        for c in range(channels):
            missed = maps * frame.error[row, c] * frame.gain[c]
            unfit = clip(decoder.last.output[row, c] - encoder.inputs[row, 1 + c], -1.0, 1.0)
            decoder.last.error[row, c], decoder.last.error[BATCH + row, c] = (
                maps * unfit - missed,
                missed,
            )
        for k in range(EXTRAS):
            transition.last.error[row, dim + k] = maps * frame.error[row, channels + k]
    dense.learn(decoder, rate, DECAY)
    pass_back(decoder.first, frame.from_decoder)
    for row in range(BATCH):
        for d in range(dim):
            transition.last.error[row, d] = frame.reach * frame.from_decoder[BATCH + row, 1 + d]
    dense.learn(transition, rate, DECAY)
    pass_back(transition.first, frame.from_transition)
    for row in range(BATCH):
        now, then = frame.from_decoder[row], frame.from_decoder[BATCH + row]
        for d in range(dim):
            encoder.last.error[row, d] = (
                now[1 + d] + then[1 + d] + frame.from_transition[row, 1 + d]
            )
    dense.learn(encoder, rate, DECAY)
