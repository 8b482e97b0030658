"""Attention that learns by latent prediction, on a batch of remembered pairs after each image.

It descends L + guard × (V + C). L is the squared error of the predicted place,
as far as both images hold the head's attention. V and C are those of `brain.latent.moments`, on
the code presence × place. Beside that, the first head turns to the thing that reward goes with,
and the others from it.
"""

import math

import numpy as np

from ballhound_core.arrays import I64, F32x3, F64x2, F64x3, Learned, Unsaved
from ballhound_core.eye import IMAGE_STEPS
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip, rotated
from ballhound_core.rng import below
from ballhound_core.signals import reads, writes
from brain.assembly import BrainAssembly
from brain.latent import moments as penalties
from brain.vision.attention import CODE_UNIT, PRESENCE, SEEN, Attention, attend, encode
from brain.vision.palette import AREA, COLOURS, X, Y, in_use
from brain.vision.predictor import TURNED, WALKED, move
from brain.vision.relevance import Relevance, note

REMEMBERED = 1024  # images
PAIRS = 32  # in a batch
FOLLOWS = 2  # in a moment, after the motion that led to it: it is not an episode's first
BOUND = 7.0  # on a weight, which is a logarithm: about a thousandfold either way
RATE = 0.05  # the usual step of such a weight, for each image
SMOOTHING = 0.05  # of a gradient's running mean square
MOSTLY = 0.9  # of the first head's attention must fall on colours that matter

spread_of, spread_slope = kernel(penalties.spread_of), kernel(penalties.spread_slope)
covariance_slope = kernel(penalties.covariance_slope)


class LearnedAttention(Attention):
    images: F32x3  # a ring of their sums
    moments: F64x2
    count: int = 0
    relevance: Learned[Relevance]
    power: F64x2  # of each weight's gradient

    batch: Unsaved[I64]  # the first and second image of each pair in turn
    codes: Unsaved[F64x3]  # head, image: presence, x and y
    slopes: Unsaved[F64x3]  # of the loss, by those
    centred: Unsaved[F64x2]  # coordinate, image
    gradient: Unsaved[F64x2]

    reward: float = reads("reward")
    loss: float = writes("latent_error", "L, on the latest batch", "m²")
    turned: bool = writes("new_meaning", "The code has just become another thing's", log=False)
    spread: float = writes("latent_spread", "The code's widest spread, on that batch")

    def build(self, context: BrainAssembly) -> None:
        super().build(context)
        heads = self.settings.heads
        self.images = np.zeros((REMEMBERED, COLOURS, 3), np.float32)
        self.moments, self.relevance = np.zeros((REMEMBERED, FOLLOWS + 1)), Relevance()
        self.power, self.gradient = np.zeros((2, heads, COLOURS))
        self.batch, self.centred = np.zeros(2 * PAIRS, np.int64), np.zeros((2 * heads, 2 * PAIRS))
        self.codes, self.slopes = np.zeros((2, heads, 2 * PAIRS, 3))

    @kernel
    def step(self) -> None:
        attend(self)
        self.turned = False
        if (self.steps - 1) % IMAGE_STEPS == 0 and not self.frozen:
            remember(self)
            if self.count > PAIRS:
                draw_batch(self)
                find_gradient(self)
                descend(self)
            doubt(self)


@kernel
def remember(part: LearnedAttention) -> None:
    slot, part.count = part.count % REMEMBERED, part.count + 1
    for c in range(COLOURS):
        for i in range(3):
            part.images[slot, c, i] = part.sums[c, i]
    for k in (WALKED, TURNED):
        part.moments[slot, k] = part.motion[k]
    part.moments[slot, FOLLOWS] = part.steps > 1
    left = note(part.relevance, part.sums[: in_use(part.palette)], part.reward)
    part.turned = left and part.settings.relevance > 0


@kernel
def doubt(part: LearnedAttention) -> None:
    """The world model should not learn from a code that is about the wrong thing."""
    presence, relevant = part.found[0, PRESENCE], 0.0
    for c in range(in_use(part.palette)):
        if part.relevance.kinship[c] > 0:
            relevant += part.gains[0, c] * part.sums[c, AREA] * (1 - presence)
    if presence > SEEN:
        part.doubting = part.settings.relevance > 0 and relevant < MOSTLY * presence
    part.guessing |= part.doubting


@kernel
def draw_batch(part: LearnedAttention) -> None:
    for pair in range(PAIRS):
        second = part.count - 1 - below(part.rng, min(part.count, REMEMBERED) - 1)
        part.batch[2 * pair] = (second - 1) % REMEMBERED
        part.batch[2 * pair + 1] = second % REMEMBERED


@kernel
def find_gradient(part: LearnedAttention) -> None:
    used = in_use(part.palette)
    for h, codes in enumerate(part.codes):
        for i, code in enumerate(codes):
            code[PRESENCE], code[X], code[Y] = encode(
                part.gains[h, :used], part.images[part.batch[i]]
            )
    part.slopes[:], part.gradient[:] = 0.0, 0.0
    add_prediction(part)
    add_guard(part)
    for h, codes in enumerate(part.codes):
        for i, (presence, x, y) in enumerate(codes):
            sums, slope = part.images[part.batch[i]], part.slopes[h, i]
            for c in range(used):
                share = part.gains[h, c] * sums[c, AREA] * (1 - presence)
                pull = slope[X] * (sums[c, X] - x) + slope[Y] * (sums[c, Y] - y)
                part.gradient[h, c] += share * (slope[PRESENCE] * (1 - presence) + pull / presence)


@kernel
def add_prediction(part: LearnedAttention) -> None:
    """Both images of a pair pass gradients to the encoder: nothing holds the target still."""
    part.loss, turn_gain = 0.0, part.predictor.gains[TURNED]
    for h, codes in enumerate(part.codes):
        for i in range(0, 2 * PAIRS, 2):
            first, second, moment = codes[i], codes[i + 1], part.moments[part.batch[i + 1]]
            x, y = move(part.predictor, moment, first[X], first[Y])
            x, y, share = x - second[X], y - second[Y], moment[FOLLOWS] / PAIRS
            error, both = share * (x * x + y * y), 2 * share * first[PRESENCE] * second[PRESENCE]
            part.loss += error * first[PRESENCE] * second[PRESENCE]
            before, after = part.slopes[h, i], part.slopes[h, i + 1]
            before[PRESENCE], after[PRESENCE] = error * second[PRESENCE], error * first[PRESENCE]
            after[X], after[Y] = -both * x, -both * y
            before[X], before[Y] = rotated(both * x, both * y, -turn_gain * moment[TURNED])


@kernel
def add_guard(part: LearnedAttention) -> None:
    centred, (size, count) = part.centred, part.centred.shape
    for k in range(size):
        codes, mean = part.codes[k // 2], 0.0
        for i in range(count):
            centred[k, i] = codes[i, PRESENCE] * codes[i, X + k % 2] / CODE_UNIT
            mean += centred[k, i] / count
        for i in range(count):
            centred[k, i] -= mean
    part.spread = 0.0
    for k in range(size):
        codes, slopes, axis = part.codes[k // 2], part.slopes[k // 2], X + k % 2
        for other in range(size):
            covariance = 0.0
            for i in range(count):
                covariance += centred[k, i] * centred[other, i] / count
            push = covariance_slope(covariance, size)
            if other == k:
                spread = spread_of(covariance)
                push = spread_slope(spread)
                part.spread = max(part.spread, spread)
            push *= part.settings.guard / (size * count * CODE_UNIT)
            for i in range(count):
                slopes[i, PRESENCE] += push * centred[other, i] * codes[i, axis]
                slopes[i, axis] += push * centred[other, i] * codes[i, PRESENCE]


@kernel
def descend(part: LearnedAttention) -> None:
    """RMSProp: each gradient is divided by its usual size, which spans many powers of ten."""
    for h, gradient in enumerate(part.gradient):
        for c, slope in enumerate(gradient[: in_use(part.palette)]):
            kinship = part.relevance.kinship[c]
            step = part.settings.relevance * (max(kinship, 0.0) if h else -kinship)
            if slope * slope > 0:
                part.power[h, c] += SMOOTHING * (slope * slope - part.power[h, c])
                step += slope / math.sqrt(part.power[h, c])
            weight = part.weights[h, c] - RATE * step
            part.weights[h, c] = clip(weight, -BOUND, BOUND)
